"""The one boundary between a store and what is published: every public value is filled in here, field by field."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

import numpy as np

from arena.league.model import BY_SCORE
from arena.progress import Listener
from arena.ratings.bands import Meeting, meetings_with, rank_bands
from arena.ratings.outcomes import Outcomes
from arena.ratings.standings import Row, Standings, margin_of
from arena.report.aliases import Aliases
from arena.report.explanations import publish_explanations
from arena.report.games import GamePublisher
from arena.report.highlights import Choice, Highlights
from arena.site.chart import settling_chart
from arena.site.leaderboard import Leaderboard, SeatResult
from arena.site.progress import progress_chart
from arena.site.public import Highlight, PublicBot, PublicGame, PublicLeague
from arena.store.reader import StoreReader
from arena.store.records import StoredBot

_PUBLIC_KEYS = (
    "rank", "bot", "rating", "rank_range", "games", "win_rate", "mean_place", "faults", "faults_by_kind",
    "mean_move_ms", "slowest_move_ms", "peak_memory_mb", "score",
)  # fmt: skip


def publish_league(
    store: StoreReader, anonymous: bool, games_a_bot: int | None, listener: Listener
) -> tuple[PublicLeague, Iterator[PublicGame]]:
    """The league, and the games that its highlights name, the most wanted first. `games_a_bot` are reviewed."""
    store = store.snapshot()
    settings, bots = store.settings, store.bots()
    aliases = Aliases(settings, bots, anonymous)
    names = {bot.version: aliases.name(bot.name) for bot in bots}
    standings = Standings(store, aliases=names)
    submitted = [names[bot.version] for bot in store.versions() if bot.submitted and bot.version in names]
    overall = _leaderboard(standings, None, submitted)
    explanations, examples = publish_explanations(store, standings, aliases, games_a_bot, listener)
    sizes_apart = settings.seats if len(settings.seats) > 1 else ()
    ratings = {name: row["rating"] for name, row in overall.rows.items()}
    highlights = Highlights(standings.outcomes, ratings, store.games(), names)
    featured, telling = highlights.of_league(), {name: highlights.of_bot(name) for name in overall.rows}
    games = GamePublisher(store, aliases)
    league = PublicLeague(
        heading=games.heading,
        format=settings.format,
        sizes=settings.seats,
        limits=settings.limits,
        games_to_play=0 if standings.is_ladder else store.games_to_play(),
        unconfined=[] in store.protections(),
        bots=sorted((_bot(bot, names[bot.version]) for bot in bots), key=lambda bot: bot.name),
        overall=overall,
        by_size=[_leaderboard(Standings(store, seats, names), seats, submitted) for seats in sizes_apart],
        featured=_highlights(featured, aliases),
        telling={name: _highlights(choices, aliases) for name, choices in telling.items()},
        by_seat={name: _by_seat(standings.outcomes, name) for name in overall.rows},
        explanations=explanations,
    )
    # Every bot gets its first game before any gets its second.
    by_bot = [[*(pick.game for pick in picks), *examples[name]] for name, picks in telling.items()]
    wanted = chain((pick.game for pick in featured), filter(None, chain.from_iterable(zip_longest(*by_bot))))
    return league, map(games.game, dict.fromkeys(wanted))


def _bot(bot: StoredBot, name: str) -> PublicBot:
    language = bot.language if name == bot.name else ""  # Everyone knows who writes Rust.
    return PublicBot(name, language, bot.staff, bot.excluded_kind, bot.may_be_blameless)


def _highlights(choices: Sequence[Choice], aliases: Aliases) -> list[Highlight]:
    return [Highlight(aliases.game(choice.game), choice.reason, choice.move) for choice in choices]


def _public_row(row: Row) -> Row:
    return {key: row[key] for key in _PUBLIC_KEYS} | {"margin": row["score_interval"] and margin_of(row)}


def _leaderboard(standings: Standings, seats: int | None, submitted: Sequence[str]) -> Leaderboard:
    ranked = [row for row in standings.rows(times=True) if not row["excluded"]]
    rows = {row["bot"]: _public_row(row) for row in ranked if row["games"]}
    meetings: dict[str, dict[str, Meeting]] = {name: {} for name in rows}
    for pair in standings.head_to_head():
        meetings[pair["bot"]][pair["opponent"]] = Meeting(pair["games"], pair["score"])
    bands = rank_bands(standings.ranked_names())
    return Leaderboard(
        seats=seats,
        rows=rows,
        waiting=[row["bot"] for row in ranked if not row["games"]],
        games=standings.outcomes.games,
        meetings=meetings,
        chart=None if standings.is_ladder else settling_chart(standings.history, standings.outcomes.names, list(rows)),
        bands=bands,
        against_bands=meetings_with(bands, standings.outcomes),
        by_score=standings.by == BY_SCORE,
        luck_note=standings.luck_note(),
        disagreements=standings.disagreements(),
        progress=progress_chart(rows, submitted),
        open_pairs=standings.settlement.open_pairs if standings.settlement else None,
    )


def _by_seat(outcomes: Outcomes, name: str) -> dict[int, list[SeatResult | None]]:
    """For each table size, a bot's rated games in each seat."""
    bot = outcomes.names.index(name)
    return {
        block.seats: [
            SeatResult(len(places), float(np.mean(places == 1)), float(places.mean())) if len(places) else None
            for places in (block.places[block.bots[:, seat] == bot, seat] for seat in range(block.seats))
        ]
        for block in outcomes.blocks
        if (block.bots == bot).any()
    }
