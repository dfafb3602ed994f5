"""Serve the page on which a member plays against the built-in bots."""

from http import HTTPStatus

from flask import Blueprint, Response, jsonify, request
from flask_wtf.csrf import generate_csrf

from arena.practice.opponents import builtin_opponents
from arena.practice.pages import PracticePages
from arena.practice.saved_game import load_game
from arena.server.errors import RequestRefusedError
from arena.server.web.access import MEMBERS, open_to, viewer
from arena.server.web.context import current_competition, current_site

routes = Blueprint("practice", __name__, url_prefix="/play")

_IF_UNREACHABLE = "The server does not answer. Your game is saved, so try again in a moment."


@routes.get("/")
@open_to(MEMBERS)
def play_page() -> Response:
    pages = _pages()
    page = pages.play_page(builtin_opponents(pages.game), _IF_UNREACHABLE, "/me", generate_csrf())
    return Response(page, mimetype="text/html")


@routes.post("/api")
@open_to(MEMBERS)
def answer() -> Response | tuple[Response, int]:
    reply = current_site().supervisor.practice.answer(viewer().id, request.get_data())
    return (
        (jsonify(waiting=True), HTTPStatus.ACCEPTED) if reply is None else Response(reply, mimetype="application/json")
    )


@routes.get("/replay.html")
@open_to(MEMBERS)
def replay() -> Response:
    site, pages = current_site(), _pages()
    page = pages.replay_page(load_game(current_competition().practice_file(viewer().id), site.archive.game_spec))
    if page is None:
        raise RequestRefusedError("You have no finished game. A replay shows every card.", HTTPStatus.NOT_FOUND)
    return Response(page, mimetype="text/html")


def _pages() -> PracticePages:
    if (pages := current_site().archive.practice_pages) is None:
        raise RequestRefusedError("This server cannot load its game. Tell the staff.", HTTPStatus.SERVICE_UNAVAILABLE)
    return pages
