"""Writes the public site."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from arena.league.model import GAUNTLET
from arena.report.site.names import labels
from arena.report.site.public import PublicGame, PublicLeague
from arena.report.site.rendering import STATIC, render
from arena.report.site.replay import GUIDE_PAGE, Replays
from arena.submissions.languages.registry import LANGUAGES

REPLAY_BYTES = 25_000_000
"""What all the site's replays may weigh together. Only those that are always kept may pass it."""

_SITE_FILES = ("site.css", "leaderboard.css", "heat.css", "chart.css", "site.js", "leaderboard.js", "heat.js")


@dataclass(frozen=True)
class GameCard:
    """What leads to a replay."""

    page: str
    bots: list[str]
    places: list[int]
    has_a_winner: bool
    """If all forfeit, they tie for a first place that means nothing."""

    @classmethod
    def of(cls, label: str, bots: list[str], places: list[int], forfeits: int) -> Self:
        return cls(f"games/{label}.html", bots, places, forfeits < len(bots))


def write_site(league: PublicLeague, games: Iterable[PublicGame], folder: Path, served: bool = False) -> None:
    """It takes the games in order, for as long as they fit. `served` is as for `write_pages`."""
    for name in ("assets", "games"):
        (folder / name).mkdir()
    replays = Replays(league.heading)
    for name, text in site_assets(replays).items():
        (folder / "assets" / name).write_text(text, encoding="utf-8")
    (folder / GUIDE_PAGE).write_bytes(replays.guide_page())
    bot_pages = {bot.name: f"bots/{number}.html" for number, bot in enumerate(league.bots, 1)}
    write_pages(
        league, _write_replays(replays, games, league.always_kept, bot_pages, folder), bot_pages, folder, served
    )


def site_assets(replays: Replays) -> dict[str, str]:
    """By file name."""
    return replays.assets | {name: (STATIC / name).read_text(encoding="utf-8") for name in _SITE_FILES}


def write_pages(
    league: PublicLeague, kept: Mapping[str, GameCard], bot_pages: Mapping[str, str], folder: Path, served: bool
) -> None:
    """The leaderboards and the bots' pages. Those that are `served` lead to the rest of a live competition."""
    (folder / "bots").mkdir()
    shared = {
        "league": league.heading.league,
        "game_title": league.heading.game_title,
        "sizes": league.sizes,
        "limits": league.limits,
        "format": league.format,
        "gauntlet": league.format == GAUNTLET,
        "games_to_play": league.games_to_play,
        "unconfined": league.unconfined,
        "languages": {key: language.title for key, language in LANGUAGES.items()},
        "bots": {bot.name: bot for bot in league.bots},
        "staff": [bot.name for bot in league.bots if bot.staff],
        "bot_pages": bot_pages,
        "labels": labels(bot_pages),
        "overall": league.overall,
        "by_size": league.by_size,
        "kept": kept,
        "served": served,
    }
    featured = [pick for pick in league.featured if pick.game in kept]
    for board in (league.overall, *league.by_size):
        shown = [pick for pick in featured if board.seats in (None, len(kept[pick.game].bots))]
        (folder / board.page).write_bytes(render("league.html", **shared, root="", board=board, featured=shown))
    for bot in league.bots:
        shown = [pick for pick in league.telling.get(bot.name, []) if pick.game in kept]
        own = {"by_seat": league.by_seat.get(bot.name), "explanation": league.explanations.get(bot.name)}
        page = render(
            "bot.html", **shared, **own, root="../", bot=bot, telling=shown, losses=league.losses.get(bot.name)
        )
        (folder / bot_pages[bot.name]).write_bytes(page)


def _write_replays(
    replays: Replays,
    games: Iterable[PublicGame],
    always_kept: Collection[str],
    bot_pages: Mapping[str, str],
    folder: Path,
) -> dict[str, GameCard]:
    kept, room = {}, REPLAY_BYTES
    for game in games:
        page = replays.page(game, bot_pages)
        if (room := room - len(page)) < 0 and game.label not in always_kept:
            break
        kept[game.label] = GameCard.of(game.label, game.bots, game.places, len(game.forfeits))
        (folder / kept[game.label].page).write_bytes(page)
    return kept
