"""Serve plain http under a name that is not localhost. Browsers treat it as insecure, like a school's server."""

import contextlib
import functools
import threading
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

HOST = "class.test"  # Both browsers are told that this is 127.0.0.1.


class Handler(SimpleHTTPRequestHandler):
    def send_error(self, code, message=None, explain=None):
        # Browsers ask for an icon by themselves, so a missing one is not the page's fault.
        if self.path == "/favicon.ico":
            self.send_response(HTTPStatus.NO_CONTENT)
            self.end_headers()
        else:
            super().send_error(code, message, explain)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serving(folder):
    """Serve a folder on the loopback interface, and yield its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as server:
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05})
        thread.start()
        try:
            yield f"http://{HOST}:{server.server_port}/"
        finally:
            server.shutdown()
            thread.join()
