"""Serve a Python index and an npm registry on loopback, and build tiny packages to put in them."""

import base64
import hashlib
import html
import io
import json
import os
import re
import tarfile
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote

USER = "teacher"


def wheel(name, version="1.0", requires=(), files=None, tag="py3-none-any", requires_python=None):
    """Return a wheel's file name and its bytes. By default, the wheel holds one module that defines `VERSION`."""
    module = re.sub(r"[-.]", "_", name)
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    if requires_python:
        metadata.append(f"Requires-Python: {requires_python}")
    metadata += [f"Requires-Dist: {requirement}" for requirement in requires]
    info = f"{module}-{version}.dist-info"
    contents = ({f"{module}.py": f"VERSION = {version!r}\n"} if files is None else files) | {
        f"{info}/METADATA": "\n".join(metadata) + "\n",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{info}/RECORD": "",
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, content in contents.items():
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return f"{module}-{version}-{tag}.whl", data.getvalue()


def tarball(name, version="1.0.0", files=None, links=None, **manifest):
    """Return the bytes of an npm tarball. By default, it holds one module that exports its version."""
    contents = {"index.js": f"module.exports = {json.dumps(version)};\n"} if files is None else dict(files)
    contents["package.json"] = json.dumps({"name": name, "version": version, **manifest})
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for path, target in (links or {}).items():
            item = tarfile.TarInfo(f"package/{path}")
            item.type, item.linkname = tarfile.SYMTYPE, target
            archive.addfile(item)
        for path, content in contents.items():
            content = content if isinstance(content, bytes) else content.encode()
            item = tarfile.TarInfo(f"package/{path}")
            item.size = len(content)
            archive.addfile(item, io.BytesIO(content))
    return data.getvalue()


def integrity(data):
    return "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode()


class FakePackageServer:
    """A fake server runs from its creation until `stop` is called or its `with` block ends."""

    def __init__(self, password=None, tls=None):
        self.password = password
        self.clear()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.host = f"127.0.0.1:{self._http.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def clear(self):
        self.pages = {}
        """This maps a path to bytes, or to a function that takes the request's handler and answers by itself."""
        self.requests = []
        """This lists the path of each request."""
        self.authorizations = []
        self.status = None
        """If set, every answer is this error."""
        self.status_if_missing = 404

    def stop(self):
        self._http.shutdown()
        self._http.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def accepts(self, authorization):
        basic = base64.b64encode(f"{USER}:{self.password}".encode()).decode()
        return self.password is None or authorization in (f"Basic {basic}", f"Bearer {self.password}")

    @property
    def downloads(self):
        return [path.rpartition("/")[2] for path in self.requests if path.endswith((".whl", ".tgz", ".tar.gz"))]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server.owner, unquote(self.path)
        server.requests.append(path)
        if authorization := self.headers["Authorization"]:
            server.authorizations.append(authorization)
        page = server.pages.get(path)
        if server.status:
            status = server.status
        elif not server.accepts(authorization):
            status = 401
        else:
            status = server.status_if_missing if page is None else 200
        with suppress(OSError):  # A client may disconnect if the answer is too large.
            if status == 200 and callable(page):
                return page(self)
            body = page if status == 200 else b""
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if path.endswith("/") else "application/octet-stream")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def do_HEAD(self):
        """Say that parts of a file cannot be requested. uv asks this before it reads a wheel's metadata."""
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


class FakePythonIndex(FakePackageServer):
    def clear(self):
        super().clear()
        self.add("pip")  # Every mirror has pip. An empty index looks like a mistyped address.

    def add(self, name, version="1.0", requires=(), yanked=False, metadata=False, **details):
        """Publish a wheel, and return its SHA-256. With `metadata`, its METADATA is served alone too."""
        file, data = wheel(name, version, requires, **details)
        attributes = " data-yanked" if yanked else ""
        if "requires_python" in details:
            attributes += f' data-requires-python="{html.escape(details["requires_python"])}"'
        if metadata:
            attributes += ' data-core-metadata="true"'
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                path = next(path for path in archive.namelist() if path.endswith("/METADATA"))
                self.pages[f"/files/{file}.metadata"] = archive.read(path)
        return self.add_file(name, file, data, attributes)

    def add_file(self, name, file, data, attributes="", address=None):
        digest = hashlib.sha256(data).hexdigest()
        self.pages[f"/files/{file}"] = data
        page = f"/simple/{re.sub(r'[-_.]+', '-', name).lower()}/"
        href = html.escape(address or f"../../files/{quote(file)}")
        link = f'<a href="{href}#sha256={digest}"{attributes}>{file}</a>\n'
        self.pages[page] = self.pages.get(page, b"") + link.encode()
        return digest

    @property
    def address(self):
        """Return the index's URL, including the password."""
        credentials = f"{USER}:{quote(self.password, safe='')}@" if self.password else ""
        return self.url.replace("://", f"://{credentials}") + "/simple"

    def variables(self):
        """Return environment variables that make pip use only this index."""
        emptied = ("PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_NO_INDEX", "PIP_PROXY", "PIP_CONSTRAINT")
        return dict.fromkeys(emptied, "") | {
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": self.address,
            "PIP_RETRIES": "0",
            "NETRC": os.devnull,
            "no_proxy": "127.0.0.1",
        }


class FakeNpmRegistry(FakePackageServer):
    def clear(self):
        super().clear()
        self.pages["/-/ping"] = b"{}"

    def add(self, name, version="1.0.0", files=None, links=None, address=None, tag="latest", **manifest):
        """Publish a package, and return its integrity. `manifest` is the rest of its package.json."""
        data = tarball(name, version, files, links, **manifest)
        path = f"/{name}/-/{name.rpartition('/')[2]}-{version}.tgz"
        packument = json.loads(self.pages.get(f"/{name}", '{"versions": {}, "dist-tags": {}}'))
        dist = {"tarball": address or self.url + path, "integrity": integrity(data)}
        packument["versions"][version] = {"name": name, "version": version, **manifest, "dist": dist}
        packument["dist-tags"][tag] = version
        self.pages |= {path: data, f"/{name}": json.dumps({"name": name, **packument}).encode()}
        return integrity(data)

    def variables(self, folder):
        """Return environment variables that make npm use only this registry. Write its token to a file in `folder`."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "npmrc").write_text(f"//{self.host}/:_authToken={self.password}\n" if self.password else "")
        return {
            "npm_config_registry": self.url,
            "npm_config_userconfig": str(folder / "npmrc"),
            "npm_config_globalconfig": os.devnull,
            "npm_config_fetch_retries": "0",
            "no_proxy": "127.0.0.1",
        }
