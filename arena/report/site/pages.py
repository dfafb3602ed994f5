"""Write the pages of the public site."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from arena.league.model import GAUNTLET
from arena.report.site.names import labels
from arena.report.site.public import PublicGame, PublicLeague
from arena.report.site.rendering import STATIC, render
from arena.report.site.replay import GUIDE_PAGE, ReplayRenderer
from arena.submissions.languages.registry import LANGUAGES

MAX_TOTAL_REPLAY_BYTES = 25_000_000
"""All the site's replays together may have this size. Only those in `PublicLeague.always_kept` may exceed it."""

_SITE_FILES = ("site.css", "leaderboard.css", "heat.css", "chart.css", "site.js", "leaderboard.js", "heat.js")


@dataclass(frozen=True)
class GameCard:
    """A game card links to a replay and shows the game's result.

    The server stores cards as JSON with these field names.
    """

    page: str
    bots: list[str]
    places: list[int]
    has_a_winner: bool
    """A game has no winner if all players forfeited. They then tie for a first place that means nothing."""

    @classmethod
    def of(cls, label: str, bots: list[str], places: list[int], forfeits: int) -> Self:
        return cls(f"games/{label}.html", bots, places, forfeits < len(bots))


def write_site(league: PublicLeague, games: Iterable[PublicGame], folder: Path, served: bool = False) -> None:
    """Write the whole site. Replays are written in the order of `games`, until the size limit is reached.

    `served` is true if a live competition serves the site.
    """
    for name in ("assets", "games"):
        (folder / name).mkdir()
    replays = ReplayRenderer(league.heading)
    for name, text in site_assets(replays).items():
        (folder / "assets" / name).write_text(text, encoding="utf-8")
    (folder / GUIDE_PAGE).write_bytes(replays.guide_page())
    bot_pages = {bot.name: f"bots/{number}.html" for number, bot in enumerate(league.bots, 1)}
    cards = _write_replays(replays, games, league, bot_pages, folder)
    write_pages(league, cards, bot_pages, folder, served)


def site_assets(replays: ReplayRenderer) -> dict[str, str]:
    """Return the text of the site's style sheets and scripts, by file name."""
    return replays.assets | {name: (STATIC / name).read_text(encoding="utf-8") for name in _SITE_FILES}


def write_pages(
    league: PublicLeague, cards: Mapping[str, GameCard], bot_pages: Mapping[str, str], folder: Path, served: bool
) -> None:
    """Write the leaderboards and the bots' pages.

    `cards` has the games that have a replay, by label. With `served`, the pages link to the rest of a live competition.
    """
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
        "game_cards": cards,
        "served": served,
    }
    featured = [highlight for highlight in league.featured if highlight.game in cards]
    for board in (league.overall, *league.by_size):
        shown = [highlight for highlight in featured if board.seats in (None, len(cards[highlight.game].bots))]
        (folder / board.page).write_bytes(render("league.html", **shared, root="", board=board, featured=shown))
    for bot in league.bots:
        shown = [highlight for highlight in league.bot_highlights.get(bot.name, []) if highlight.game in cards]
        bot_values = {"by_seat": league.by_seat.get(bot.name), "explanation": league.explanations.get(bot.name)}
        page = render(
            "bot.html",
            **shared,
            **bot_values,
            root="../",
            bot=bot,
            bot_highlights=shown,
            losses=league.losses.get(bot.name),
        )
        (folder / bot_pages[bot.name]).write_bytes(page)


def _write_replays(
    replays: ReplayRenderer,
    games: Iterable[PublicGame],
    league: PublicLeague,
    bot_pages: Mapping[str, str],
    folder: Path,
) -> dict[str, GameCard]:
    cards = {}
    bytes_left = MAX_TOTAL_REPLAY_BYTES
    for game in games:
        choices = [choice for review in league.explanations.values() for choice in review.choices_in(game.label)]
        page = replays.page(game, bot_pages, choices=choices)
        bytes_left -= len(page)
        if bytes_left < 0 and game.label not in league.always_kept:
            break
        cards[game.label] = GameCard.of(game.label, game.bots, game.places, len(game.forfeits))
        (folder / cards[game.label].page).write_bytes(page)
    return cards
