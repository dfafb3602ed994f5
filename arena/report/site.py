"""Writes the public site."""

import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from arena.languages.registry import LANGUAGES
from arena.league.model import GAUNTLET
from arena.report.highlights import Highlight, Highlights
from arena.report.leaderboard import read_leaderboard
from arena.report.output import replacing
from arena.report.public import PublicStore
from arena.report.rendering import STATIC, render
from arena.report.replay import Replays
from arena.store.folder import REPORT
from arena.store.reader import StoreReader
from arena.store.records import StoredGame

REPLAY_BYTES = 25_000_000
"""What all the site's replays may weigh together."""

_SITE_FILES = ("site.css", "site.js")


@dataclass(frozen=True)
class _KeptGame:
    page: str
    game: StoredGame


def write_report(store: StoreReader, anonymous: bool) -> Path:
    public = PublicStore(store, anonymous)
    with replacing(store.folder / REPORT) as draft:
        for name in ("assets", "bots", "games"):
            (draft / name).mkdir()
        _write_site(public, draft)
    return store.folder / REPORT / "index.html"


def _write_site(store: PublicStore, folder: Path) -> None:
    settings, bots, replays = store.settings, store.bots(), Replays(store)
    for name, text in replays.assets().items():
        (folder / "assets" / name).write_text(text, encoding="utf-8")
    for name in _SITE_FILES:
        shutil.copyfile(STATIC / name, folder / "assets" / name)

    overall = read_leaderboard(store)
    by_size = [read_leaderboard(store, seats) for seats in settings.seats] if len(settings.seats) > 1 else []
    bot_pages = {bot.name: f"bots/{number}.html" for number, bot in enumerate(bots, 1)}
    highlights = Highlights(overall, store.games())
    featured = highlights.of_league()
    telling = {name: highlights.of_bot(name) for name in overall.rows}
    # Every bot gets its first game before any gets its second.
    wanted = chain(featured, filter(None, chain.from_iterable(zip_longest(*telling.values()))))
    kept = _write_replays(store, replays, wanted, bot_pages, folder)
    shared = {
        "league": settings.name,
        "game_title": replays.title,
        "sizes": settings.seats,
        "limits": settings.limits,
        "gauntlet": settings.format == GAUNTLET,
        "games_to_play": store.games_to_play(),
        "unconfined": [] in store.protections(),
        "languages": {key: language.title for key, language in LANGUAGES.items()},
        "bots": {bot.name: bot for bot in bots},
        "staff": [bot.name for bot in bots if bot.staff],
        "bot_pages": bot_pages,
        "overall": overall,
        "by_size": by_size,
        "kept": kept,
    }
    for board in (overall, *by_size):
        shown = [
            pick for pick in featured if pick.game in kept and board.seats in (None, len(kept[pick.game].game.bots))
        ]
        (folder / board.page).write_bytes(render("league.html", **shared, root="", board=board, featured=shown))
    for bot in bots:
        shown = [pick for pick in telling.get(bot.name, []) if pick.game in kept]
        (folder / bot_pages[bot.name]).write_bytes(render("bot.html", **shared, root="../", bot=bot, telling=shown))


def _write_replays(
    store: PublicStore, replays: Replays, wanted: Iterable[Highlight], bot_pages: Mapping[str, str], folder: Path
) -> dict[int, _KeptGame]:
    kept, room = {}, REPLAY_BYTES
    for game_id in dict.fromkeys(highlight.game for highlight in wanted):
        game = store.game(game_id)
        page = replays.page(game, bot_pages)
        if (room := room - len(page)) < 0:
            break
        kept[game_id] = _KeptGame(f"games/{store.aliases.game(game_id)}.html", game)
        (folder / kept[game_id].page).write_bytes(page)
    return kept
