"""Hold the state and the steps that a league's run and a ladder's run share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.common.progress import ProgressListener
from arena.league.bots.spec import BotSpec
from arena.league.setup import Setup
from arena.results.store.records import FittedWeights
from arena.results.store.writer import StoreWriter
from arena.tournament.admission import prepare_conditions
from arena.tournament.deadline import RunDeadline
from arena.tournament.loop import play_and_store
from arena.tournament.luck import LuckSetup, measure_stored_luck, prepare_luck
from arena.tournament.matchmakers.interface import Matchmaker
from arena.tournament.resume import ResumedLeague
from arena.tournament.reuse_policy import make_reuse_options
from arena.tournament.workers.jobs import Conditions
from arena.tournament.workers.pool import Pool


@dataclass(frozen=True)
class RunOptions:
    """These are the options of `arena run`."""

    workers: int | None = None
    cluster: str | None = None
    fresh: bool = False
    update: bool = False
    watch: bool = False
    trusted: bool = False
    """This is true if the user named the bots, so that they may run on a host that has no sandbox."""
    is_kept: bool = True
    """This is false if the results are thrown away afterwards, so that nobody can continue the run."""


@dataclass(frozen=True)
class Run:
    """A run has its workers, has locked its results folder, and has read what earlier runs left there."""

    folder: Path
    pool: Pool
    resumed: ResumedLeague
    options: RunOptions
    listener: ProgressListener
    deadline: RunDeadline

    @property
    def setup(self) -> Setup:
        return self.resumed.entrants.league.setup

    @property
    def until(self) -> float | None:
        """Return the value of `time.monotonic()` at which unfinished work is stopped, or None if there is no limit."""
        return self.deadline.with_grace

    def prepare_conditions(self, trusted: bool) -> Conditions:
        secret = self.resumed.previous_run.secret
        grading = self.resumed.entrants.league.grading
        reuse = make_reuse_options(self.setup, ranked=True, precise_grades=bool(grading and grading.within))
        return prepare_conditions(
            self.pool,
            self.setup,
            secret,
            self.listener,
            trusted=trusted or self.options.trusted,
            reuse=reuse,
            until=self.until,
        )

    def prepare_luck(self, sizes: Sequence[int], stored: Sequence[FittedWeights]) -> LuckSetup:
        return prepare_luck(self.setup, sizes, stored, self.listener, self.until)

    def measure_missing_luck(self, writer: StoreWriter, luck: LuckSetup) -> None:
        measure_stored_luck(writer, luck, self.setup.game, self.pool, self.listener, self.until)

    def play(
        self,
        writer: StoreWriter,
        matchmaker: Matchmaker,
        bots: Mapping[str, BotSpec],
        conditions: Conditions,
        luck: LuckSetup,
    ) -> None:
        """Play and store the matchmaker's tables, until it has finished or the time is up.

        The keys of `bots` are versions.
        """
        play_and_store(writer, matchmaker, self.pool, bots, conditions, luck, self.listener, self.deadline)

    def advice_to_continue(self) -> str:
        return "Run it again without --fresh to continue." if self.options.fresh else "Run it again to continue."
