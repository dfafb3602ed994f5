"""Serve what everyone may see: the ladder's pages and replays, and the final's pages once they are revealed."""

from http import HTTPStatus
from mimetypes import guess_type
from pathlib import Path

from flask import Blueprint, Response, g, request, send_from_directory

from arena.server import editions, final_results
from arena.server.class_state import list_readable_uploads
from arena.server.errors import RequestRefusedError
from arena.server.reviews import reviewed_choices
from arena.server.web.access import ANYONE, open_to
from arena.server.web.context import current_competition, current_site

routes = Blueprint("public", __name__)

_STATIC = Path(__file__).parent.with_name("static")


@routes.get("/")
@routes.get("/index.html")
@routes.get("/seats-<int:seats>.html")
@routes.get("/bots/<name>.html")
@open_to(ANYONE)
def edition_page(**_: object) -> Response:
    edition = editions.visible_edition(current_competition())
    folder = editions.folder_of(current_competition(), edition.number) / editions.PAGES_FOLDER
    return _send_file(folder, request.path.lstrip("/") or "index.html")


@routes.get("/how-to-play.html")
@open_to(ANYONE)
def guide() -> Response:
    return Response(current_site().archive.guide_page, mimetype="text/html")


@routes.get("/assets/<name>")
@open_to(ANYONE)
def asset(name: str) -> Response:
    if name not in current_site().archive.assets:
        raise RequestRefusedError("There is no such file.", HTTPStatus.NOT_FOUND)
    response = Response(current_site().archive.assets[name], mimetype=guess_type(name)[0])
    response.add_etag()
    response.cache_control.no_cache = True
    response.make_conditional(request)
    return response


@routes.get("/static/<name>")
@open_to(ANYONE)
def static_file(name: str) -> Response:
    return _send_file(_STATIC, name)


@routes.get("/games/<int:number>.html")
@open_to(ANYONE)
def replay(number: int) -> Response:
    """Serve a game's replay. Only a bot's authors and the staff get its log and its review with it.

    While the pages are frozen, only those people may see a newer game.
    """
    competition, archive = current_competition(), current_site().archive
    edition = editions.visible_edition(competition)
    game = next(iter(archive.stored.games([number])), None)
    readable = _readable_versions(game.versions) if game else []
    is_frozen = editions.frozen_number(competition) is not None
    if game is None or (is_frozen and not edition.includes_table(game.table) and not readable):
        raise RequestRefusedError("There is no such game, or it is not public yet.", HTTPStatus.NOT_FOUND)
    label = archive.names().game(game.id)
    choices = [choice for version in readable for choice in reviewed_choices(competition, version, label)]
    logs = archive.stored.game_logs([game], readable)[game.id]
    page = archive.replay(game, archive.stored.events(game), edition.bot_pages, logs, choices)
    return Response(page, mimetype="text/html")


@routes.get("/final/")
@routes.get("/final/<path:name>")
@open_to(ANYONE)
def final_page(name: str = "index.html") -> Response:
    is_staff = g.viewer and g.viewer.is_staff
    if not (
        final_results.is_public(current_competition())
        or (is_staff and final_results.read_outcome(current_competition()))
    ):
        raise RequestRefusedError("The final results have not been revealed.", HTTPStatus.NOT_FOUND)
    response = _send_file(final_results.folder_of(current_competition()) / final_results.SITE_FOLDER, name)
    response.cache_control.private = True
    return response


def _send_file(folder: Path, name: str) -> Response:
    """Send a file. A browser may cache it, but must ask each time whether it has changed."""
    try:
        return send_from_directory(folder, name, max_age=0)
    except ValueError:  # The name has a null byte.
        raise RequestRefusedError("There is no such page.", HTTPStatus.NOT_FOUND) from None


def _readable_versions(versions: list[str]) -> list[str]:
    """Return those of the versions whose private details the viewer may read."""
    if g.viewer is None:
        return []
    if g.viewer.is_staff:
        return versions
    own = {upload.version for upload in list_readable_uploads(current_competition().database, g.viewer)}
    return [version for version in versions if version in own]
