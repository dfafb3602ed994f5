"""Run `arena serve`: open the competition, start its background processes, and answer requests until stopped."""

import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from arena.common.errors import HostError
from arena.common.progress import ProgressListener, progress_note
from arena.report.site.rendering import compile_templates
from arena.server.startup import first_link, open_for_serving
from arena.server.supervisor import Supervisor
from arena.server.web.access import find_sender
from arena.server.web.app import create_app
from arena.server.web.context import TEMPLATES
from arena.server.web.http_server import ListenAddress, create_waitress_server, listening_socket
from arena.tournament.run import RunOptions


@dataclass(frozen=True)
class StartupDetails:
    """These are the details that the server announces when it has started."""

    folder: Path
    address: str
    """People reach the server at this URL."""
    direct_url: str
    """The server itself listens at this URL, which differs from `address` behind a proxy."""
    link: str | None
    """This is a sign-in link for the first staff account. It is None once any of the staff has signed in."""


def serve(
    league: Path,
    out: Path | None,
    listen_address: ListenAddress,
    options: RunOptions,
    listener: ProgressListener,
    announce: Callable[[StartupDetails], object],
) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.setswitchinterval(0.0005)  # By default, a quick page would wait 5 ms for a slow one at each of its queries.
    with listening_socket(listen_address) as socket, open_for_serving(league, out, options, listener) as competition:
        port = socket.getsockname()[1]
        link = None
        try:
            competition.database.set_fact("address", listen_address.public_url(port))
            link = first_link(competition)
        except HostError as error:  # The server starts even on a full disk, so that its pages can still be read.
            listener(progress_note(str(error)))
        for warning in listen_address.warnings():
            listener(progress_note(warning))
        with Supervisor(competition, RunOptions(options.workers, options.cluster), listener) as supervisor:
            app = create_app(competition, supervisor, listener)
            compile_templates(TEMPLATES)
            server = create_waitress_server(
                socket, app, listen_address, lambda: competition.league.server.upload_size, partial(find_sender, app)
            )
            with suppress(KeyboardInterrupt):  # From here on, Ctrl-C is the normal way to stop the server.
                announce(
                    StartupDetails(
                        competition.folder, listen_address.public_url(port), listen_address.direct_url(port), link
                    )
                )
                server.run()
