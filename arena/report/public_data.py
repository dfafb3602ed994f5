"""Copy what may be published of a league out of its store, field by field.

`site/public.py` lists those values. This module fills them in, with `leaderboards.py`, `games.py` and
`explanations.py`.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from arena.common.progress import ProgressListener
from arena.report.aliases import Aliases
from arena.report.explanations import publish_explanations
from arena.report.game_selection import Highlights, LostGame, SelectedGame, lost_games
from arena.report.games import GamePublisher
from arena.report.leaderboards import publish_leaderboard, publish_standings, results_by_seat
from arena.report.site.public import Highlight, Loss, PublicBot, PublicLeague
from arena.results.ratings.standings import Standings
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot


def publish_league(
    store: StoreReader, aliases: Aliases, games_per_bot: int | None, listener: ProgressListener
) -> tuple[PublicLeague, list[int]]:
    """Return the public form of a league, and the ids of the games that it links to, most important first.

    `store` must be a snapshot. `games_per_bot` is the number of each bot's games to review, or None for the default.
    """
    settings = store.settings
    bots = store.bots()
    names = {bot.version: aliases.name(bot.name) for bot in bots}
    standings = Standings(store, aliases=names)
    submitted = [names[bot.version] for bot in store.versions() if bot.submitted and bot.version in names]
    overall = publish_leaderboard(standings, settings, None, submitted)
    explanations, examples = publish_explanations(store, standings, aliases, games_per_bot, listener)
    separate_sizes = settings.seats if len(settings.seats) > 1 else ()
    ratings = {name: row["rating"] for name, row in overall.rows.items()}
    highlights = Highlights(standings.outcomes, ratings, store.games_by_id(standings.first_forfeits()), names)
    featured = highlights.of_league()
    bot_highlights = {name: highlights.of_bot(name) for name in overall.rows}
    losses = lost_games(standings.outcomes)
    always_kept = [
        *(selected.game for selected in featured),
        *(lost.game for games in losses.values() for lost in games if lost.is_to_hardest_opponent),
        *(selected.game for name in overall.rows for selected in highlights.forfeits_of(name)),
    ]
    league = PublicLeague(
        heading=GamePublisher(store, aliases).heading,
        format=settings.format,
        sizes=settings.seats,
        limits=settings.limits,
        games_to_play=0 if standings.is_ladder else store.games_to_play(),
        unconfined=[] in store.protections(),
        bots=sorted((_public_bot(bot, names[bot.version]) for bot in bots), key=lambda bot: bot.name),
        standings=publish_standings(standings),
        overall=overall,
        by_size=[
            publish_leaderboard(Standings(store, size, names), settings, size, submitted) for size in separate_sizes
        ],
        featured=_public_highlights(featured, aliases),
        always_kept={*map(aliases.game, always_kept)},
        losses={name: _public_losses(games, aliases) for name, games in losses.items()},
        bot_highlights={name: _public_highlights(games, aliases) for name, games in bot_highlights.items()},
        by_seat={name: results_by_seat(standings.outcomes, name) for name in overall.rows},
        explanations=explanations,
    )
    loss_ids_by_bot = [[lost.game for lost in games] for games in losses.values()]
    highlight_ids_by_bot = []
    for name, selection in bot_highlights.items():
        highlight_ids_by_bot.append([selected.game for selected in selection] + examples[name])
    game_ids = chain(always_kept, _interleave(loss_ids_by_bot), _interleave(highlight_ids_by_bot))
    return league, list(dict.fromkeys(game_ids))


def _public_bot(bot: StoredBot, name: str) -> PublicBot:
    language = bot.language if name == bot.name else ""  # A rare language could reveal who is behind an alias.
    return PublicBot(name, language, bot.staff, bot.excluded_kind, bot.may_be_blameless)


def _public_highlights(selection: Sequence[SelectedGame], aliases: Aliases) -> list[Highlight]:
    return [Highlight(aliases.game(selected.game), selected.reason, selected.move) for selected in selection]


def _public_losses(games: Sequence[LostGame], aliases: Aliases) -> list[Loss]:
    return [Loss(aliases.game(lost.game), lost.seats, lost.opponent, lost.forfeited) for lost in games]


def _interleave(by_bot: Iterable[Sequence[int]]) -> Iterator[int]:
    """Interleave the bots' games, so that every bot gets its first game before any bot gets its second."""
    return filter(None, chain.from_iterable(zip_longest(*by_bot)))
