"""The one boundary between a store and what is published: every public value is filled in here, field by field."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from arena.common.progress import Listener
from arena.report.aliases import Aliases
from arena.report.explanations import publish_explanations
from arena.report.game_selection import Choice, Highlights, LostGame, lost_games
from arena.report.games import GamePublisher
from arena.report.leaderboards import publish_leaderboard, publish_standings, results_by_seat
from arena.report.site.public import Highlight, Loss, PublicBot, PublicLeague
from arena.results.ratings.standings import Standings
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot


def publish_league(
    store: StoreReader, aliases: Aliases, games_a_bot: int | None, listener: Listener
) -> tuple[PublicLeague, list[int]]:
    """A snapshot's league, and the games that its highlights name, most wanted first. `games_a_bot` are reviewed."""
    settings, bots = store.settings, store.bots()
    names = {bot.version: aliases.name(bot.name) for bot in bots}
    standings = Standings(store, aliases=names)
    submitted = [names[bot.version] for bot in store.versions() if bot.submitted and bot.version in names]
    overall = publish_leaderboard(standings, settings, None, submitted)
    explanations, examples = publish_explanations(store, standings, aliases, games_a_bot, listener)
    sizes_apart = settings.seats if len(settings.seats) > 1 else ()
    ratings = {name: row["rating"] for name, row in overall.rows.items()}
    highlights = Highlights(standings.outcomes, ratings, store.games(), names)
    featured, telling = highlights.of_league(), {name: highlights.of_bot(name) for name in overall.rows}
    losses = lost_games(standings.outcomes)
    always_kept = [
        *(pick.game for pick in featured),
        *(lost.game for games in losses.values() for lost in games if lost.is_to_the_worst),
        *(pick.game for name in overall.rows for pick in highlights.forfeits_of(name)),
    ]
    league = PublicLeague(
        heading=GamePublisher(store, aliases).heading,
        format=settings.format,
        sizes=settings.seats,
        limits=settings.limits,
        games_to_play=0 if standings.is_ladder else store.games_to_play(),
        unconfined=[] in store.protections(),
        bots=sorted((_bot(bot, names[bot.version]) for bot in bots), key=lambda bot: bot.name),
        standings=publish_standings(standings),
        overall=overall,
        by_size=[publish_leaderboard(Standings(store, size, names), settings, size, submitted) for size in sizes_apart],
        featured=_highlights(featured, aliases),
        always_kept={*map(aliases.game, always_kept)},
        losses={name: _losses(games, aliases) for name, games in losses.items()},
        telling={name: _highlights(choices, aliases) for name, choices in telling.items()},
        by_seat={name: results_by_seat(standings.outcomes, name) for name in overall.rows},
        explanations=explanations,
    )
    wanted = chain(
        always_kept,
        _in_turn([lost.game for lost in games] for games in losses.values()),
        _in_turn([*(pick.game for pick in picks), *examples[name]] for name, picks in telling.items()),
    )
    return league, list(dict.fromkeys(wanted))


def _bot(bot: StoredBot, name: str) -> PublicBot:
    language = bot.language if name == bot.name else ""  # Everyone knows who writes Rust.
    return PublicBot(name, language, bot.staff, bot.excluded_kind, bot.may_be_blameless)


def _highlights(choices: Sequence[Choice], aliases: Aliases) -> list[Highlight]:
    return [Highlight(aliases.game(choice.game), choice.reason, choice.move) for choice in choices]


def _losses(games: Sequence[LostGame], aliases: Aliases) -> list[Loss]:
    return [Loss(aliases.game(lost.game), lost.seats, lost.opponent, lost.forfeited) for lost in games]


def _in_turn(by_bot: Iterable[Sequence[int]]) -> Iterator[int]:
    """Every bot gets its first game before any gets its second."""
    return filter(None, chain.from_iterable(zip_longest(*by_bot)))
