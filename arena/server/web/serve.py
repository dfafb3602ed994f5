"""`arena serve`: opens the competition, starts its background processes, and answers requests until it is stopped."""

import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena.common.errors import HostError
from arena.common.progress import Listener, note
from arena.server.startup import first_link, opened
from arena.server.supervisor import Supervisor
from arena.server.web.app import create_app
from arena.server.web.listener import Place, listening_socket, waitress_on
from arena.tournament.run import RunOptions


@dataclass(frozen=True)
class Started:
    folder: Path
    address: str
    listening: str
    link: str | None
    """For the first of the staff, until one has signed in."""


def serve(
    league: Path,
    out: Path | None,
    place: Place,
    how: RunOptions,
    listener: Listener,
    announce: Callable[[Started], object],
) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.setswitchinterval(0.0005)  # Or a quick page would wait 5 ms for a slow one at each of its queries.
    with listening_socket(place) as socket, opened(league, out, how, listener) as competition:
        port, link = socket.getsockname()[1], None
        try:
            competition.database.set_fact("address", place.address(port))
            link = first_link(competition)
        except HostError as error:  # With a full disk, all that is there can still be read.
            listener(note(str(error)))
        for caution in place.cautions():
            listener(note(caution))
        with Supervisor(competition, RunOptions(how.workers, how.cluster), listener) as supervisor:
            app = create_app(competition, supervisor, listener)
            server = waitress_on(socket, app, place, lambda: competition.league.server.upload_size)
            with suppress(KeyboardInterrupt):  # From here on, Ctrl-C is how it is meant to end.
                announce(Started(competition.folder, place.address(port), place.own_address(port), link))
                server.run()
