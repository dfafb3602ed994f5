"""Reviews a sample of each of some bots' games, on a pool."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from random import Random

from arena.common.progress import Listener, Progress
from arena.common.text import count
from arena.league.bots.spec import BotSpec
from arena.league.schedule.tables import Item, shuffled
from arena.league.setup import Setup
from arena.results.selection import seat_of
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.sdk.builtin import PREFIX
from arena.tournament.luck import NO_MODEL, prepare_luck
from arena.tournament.workers.jobs import Conditions
from arena.tournament.workers.pool import Pool, run_all
from arena.workbench.explain.result import Explanation
from arena.workbench.explain.review_job import RecordedGame, Review, ReviewGames, coach_for
from arena.workbench.explain.summary import Summary

_GAMES_A_JOB = 25


def sample_of(games: Sequence[Item], most: int) -> list[Item]:
    """The same at every reading, and blind to how they ended."""
    return shuffled(games, Random(0))[:most]


class Explainer:
    def __init__(
        self,
        store: StoreReader,
        setup: Setup,
        conditions: Conditions,
        pool: Pool,
        listener: Listener,
        versus: BotSpec | None = None,
    ) -> None:
        self._store, self._setup, self._conditions, self._pool = store, setup, conditions, pool
        self._listener, self._versus = listener, versus

    def completed(self, samples: Sequence[tuple[Explanation, Sequence[StoredGame]]]) -> list[Explanation]:
        """Each explanation, with what a review of those games adds to it."""
        game = self._setup.game.load()
        sizes = sorted({len(each.versions) for _, games in samples for each in games})
        if not sizes:
            return [explanation for explanation, _ in samples]
        luck = prepare_luck(self._setup, sizes, self._store.luck_weights(), self._listener)
        coach = coach_for(game, sizes[0], luck.weights(sizes[0]))
        adviser = PREFIX + coach.adviser if coach else None
        versus = self._versus.name if self._versus else adviser
        reviews = self._reviews(samples, {size: luck.weights(size) for size in sizes})
        completed = []
        for explanation, games in samples:
            own = sorted(reviews[explanation.version], key=lambda review: review.game)
            cautions = [*explanation.cautions, *_on_faults(own, versus)]
            if coach is None:
                cautions.append(f"Choices are not priced: {_why_no_coach(luck.left_in)}.")
            explanation, own = replace(explanation, cautions=cautions), [each for each in own if not each.fault]
            if len(own) > 1:
                summary = Summary(
                    own, {each.id: each for each in games}, game, is_priced=coach is not None, adds_up=not self._versus
                )
                explanation = summary.added_to(replace(explanation, versus=versus))
            completed.append(explanation)
        return completed

    def _reviews(
        self, samples: Sequence[tuple[Explanation, Sequence[StoredGame]]], weights: Mapping[int, bytes | None]
    ) -> dict[str, list[Review]]:
        batches = [(explanation.version, batch) for explanation, games in samples for batch in _batches(games)]
        bots = [self._versus] if self._versus else []
        jobs = (
            ReviewGames(list(self._recorded(version, batch)), self._conditions, weights[len(batch[0].versions)], bots)
            for version, batch in batches
        )
        reviews: dict[str, list[Review]] = defaultdict(list)
        done, total = 0, sum(len(batch) for _, batch in batches)
        self._listener(Progress("reviewing", done, total))
        for position, found in run_all(self._pool, jobs):
            reviews[batches[position][0]] += found
            done += len(found)
            self._listener(Progress("reviewing", done, total))
        return reviews

    def _recorded(self, version: str, games: Sequence[StoredGame]) -> Iterator[RecordedGame]:
        for table, own in groupby(games, key=lambda game: game.table):
            events, choices = self._store.recording(table).lines()
            for game in own:
                forfeit, index = min((fault.decision for fault in game.faults), default=None), game.id - table
                seat = seat_of(version, game)
                yield RecordedGame(game.id, seat, len(game.versions), events[index], choices[index], forfeit)


def _batches(games: Sequence[StoredGame]) -> Iterator[list[StoredGame]]:
    in_order = sorted(games, key=lambda game: (len(game.versions), game.id))
    for _, of_a_size in groupby(in_order, key=lambda game: len(game.versions)):
        own = list(of_a_size)
        yield from (own[start : start + _GAMES_A_JOB] for start in range(0, len(own), _GAMES_A_JOB))


def _on_faults(reviews: Sequence[Review], versus: str | None) -> list[str]:
    if not (faulty := [review for review in reviews if review.fault]):
        return []
    first = f"In game {faulty[0].game} it faulted {faulty[0].fault}"
    return [f"{versus} failed in {count(len(faulty), 'game')}, which are left out. {first}"]


def _why_no_coach(luck_left_in: str) -> str:
    return "this game has no model of what a position is worth" if luck_left_in in ("", NO_MODEL) else luck_left_in
