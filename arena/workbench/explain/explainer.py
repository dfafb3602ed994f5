"""Review samples of the stored games of one or more bots, on a pool of workers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from random import Random

from arena.common.progress import Progress, ProgressListener
from arena.common.text import format_count
from arena.league.bots.spec import BotSpec
from arena.league.schedule.tables import Item, shuffled
from arena.league.setup import Setup
from arena.results.game_filter import seat_of
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.sdk.builtin import PREFIX
from arena.tournament.luck import NO_MODEL_REASON, prepare_luck
from arena.tournament.workers.jobs import Conditions
from arena.tournament.workers.pool import Pool, run_all
from arena.workbench.explain.result import Explanation
from arena.workbench.explain.review_job import GameReview, RecordedGame, ReviewGames, load_coach
from arena.workbench.explain.summary import ReviewSummary

_GAMES_PER_JOB = 25


def sample_games(games: Sequence[Item], max_games: int) -> list[Item]:
    """Return a random sample of the games. It is the same every time, and does not depend on their results."""
    return shuffled(games, Random(0))[:max_games]


class Explainer:
    """An explainer compares the choices in stored games with those of another bot.

    The other bot is `versus`, or else the adviser that the game's coach names. The coach is the part of a game that
    estimates what a choice costs. Some games have none.
    """

    def __init__(
        self,
        store: StoreReader,
        setup: Setup,
        conditions: Conditions,
        pool: Pool,
        listener: ProgressListener,
        versus: BotSpec | None = None,
    ) -> None:
        self._store = store
        self._setup = setup
        self._conditions = conditions
        self._pool = pool
        self._listener = listener
        self._versus = versus

    def add_reviews(self, samples: Sequence[tuple[Explanation, Sequence[StoredGame]]]) -> list[Explanation]:
        """Review the games that come with each explanation, and return the explanations with the findings added."""
        game = self._setup.game.load()
        sizes = sorted({len(stored.versions) for _, games in samples for stored in games})
        if not sizes:
            return [explanation for explanation, _ in samples]
        luck = prepare_luck(self._setup, sizes, self._store.luck_weights(), self._listener)
        coach = load_coach(game, sizes[0], luck.weights(sizes[0]))
        adviser = PREFIX + coach.adviser if coach else None
        versus = self._versus.name if self._versus else adviser
        reviews_by_version = self._run_reviews(samples, {size: luck.weights(size) for size in sizes})
        explanations = []
        for explanation, games in samples:
            reviews = sorted(reviews_by_version[explanation.version], key=lambda review: review.game)
            cautions = [*explanation.cautions, *_fault_cautions(reviews, versus)]
            if coach is None:
                cautions.append(f"The costs of its choices are not known: {_no_coach_reason(luck.left_in)}.")
            explanation = replace(explanation, cautions=cautions)
            usable_reviews = [review for review in reviews if not review.fault]
            if len(usable_reviews) > 1:
                games_by_id = {stored.id: stored for stored in games}
                summary = ReviewSummary(
                    usable_reviews, games_by_id, game, has_costs=coach is not None, costs_add_up=not self._versus
                )
                explanation = summary.add_to(replace(explanation, versus=versus))
            explanations.append(explanation)
        return explanations

    def _run_reviews(
        self, samples: Sequence[tuple[Explanation, Sequence[StoredGame]]], luck_weights: Mapping[int, bytes | None]
    ) -> dict[str, list[GameReview]]:
        """Return the reviews of all the games, by version. `luck_weights` is keyed by table size."""
        batches = [(explanation.version, batch) for explanation, games in samples for batch in _make_batches(games)]
        bots = [self._versus] if self._versus else []

        def make_job(version: str, batch: Sequence[StoredGame]) -> ReviewGames:
            recorded_games = list(self._load_recorded_games(version, batch))
            table_size = len(batch[0].versions)
            return ReviewGames(recorded_games, self._conditions, luck_weights[table_size], bots)

        jobs = (make_job(version, batch) for version, batch in batches)
        reviews: dict[str, list[GameReview]] = defaultdict(list)
        done = 0
        total = sum(len(batch) for _, batch in batches)
        self._listener(Progress("reviewing", done, total))
        for position, batch_reviews in run_all(self._pool, jobs):
            version, _ = batches[position]
            reviews[version] += batch_reviews
            done += len(batch_reviews)
            self._listener(Progress("reviewing", done, total))
        return reviews

    def _load_recorded_games(self, version: str, games: Sequence[StoredGame]) -> Iterator[RecordedGame]:
        for table, table_games in groupby(games, key=lambda game: game.table):
            events, choices = self._store.recording(table).json_lines()
            seeds = self._store.game_seeds(table)
            for game in table_games:
                first_forfeit = min((fault.decision for fault in game.faults), default=None)
                index = game.id - table  # A table has the id of its first game.
                player = seat_of(version, game)
                yield RecordedGame(
                    game.id, player, len(game.versions), events[index], choices[index], first_forfeit, seeds[game.id]
                )


def _make_batches(games: Sequence[StoredGame]) -> Iterator[list[StoredGame]]:
    """Split the games into batches for one job each. All the games of a batch have the same table size."""
    sorted_games = sorted(games, key=lambda game: (len(game.versions), game.id))
    for _, group in groupby(sorted_games, key=lambda game: len(game.versions)):
        same_size = list(group)
        for start in range(0, len(same_size), _GAMES_PER_JOB):
            yield same_size[start : start + _GAMES_PER_JOB]


def _fault_cautions(reviews: Sequence[GameReview], versus: str | None) -> list[str]:
    failed = [review for review in reviews if review.fault]
    if not failed:
        return []
    example = f"In game {failed[0].game} it faulted {failed[0].fault}"
    return [f"{versus} failed in {format_count(len(failed), 'game')}, which are left out. {example}"]


def _no_coach_reason(luck_left_in: str) -> str:
    return (
        "this game has no model of what a position is worth" if luck_left_in in ("", NO_MODEL_REASON) else luck_left_in
    )
