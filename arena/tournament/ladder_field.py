"""Manage the versions that play on a ladder during a run, and plan each round.

A version is admitted shortly before its first table of the run, so that a large field can start at once. A version that
fails is *benched*: it stays in the store but plays no more games.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice

from arena.common.errors import HostError
from arena.common.progress import progress_note
from arena.common.text import format_count
from arena.league.bots.spec import BotSpec
from arena.league.schedule.tables import Table
from arena.referee.faults import Fault
from arena.results.ratings.repeats import RepeatFinder
from arena.results.ratings.standings import Standings
from arena.results.store.database import PLANNED, PLAYED
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.results.store.writer import StoreWriter
from arena.results.versions import games_by_version
from arena.tournament.admission import admit
from arena.tournament.matchmakers.ladder import Round
from arena.tournament.matchmakers.ladder_rounds import plan_round
from arena.tournament.paces import Paces
from arena.tournament.run import Run
from arena.tournament.storage import with_refusal
from arena.tournament.stored_versions import restore_bot
from arena.tournament.workers.jobs import Conditions, Refusal
from arena.tournament.workers.pace_job import MeasurePace
from arena.tournament.workers.pool import run_all

_MIN_GAMES_BEFORE_BENCHING = 32
_ADMISSIONS_AT_ONCE = 16
"""This many versions are admitted together. That keeps the workers busy, and does not delay the next table much."""


class LadderField:
    """A ladder's field is the set of versions that play on it. Other processes may change it during the run."""

    def __init__(self, writer: StoreWriter, run: Run, conditions: Conditions) -> None:
        self.bots: dict[str, BotSpec] = {}
        """This maps each version that has been admitted in this run to its bot."""
        self.sizes: tuple[int, ...] = ()
        """The run is prepared for these table sizes. No round is planned while the stored sizes differ from them."""
        self._writer, self._run, self._conditions = writer, run, conditions
        self._entrants = run.resumed.entrants
        self._store = StoreReader(writer.folder)
        self._repeats = RepeatFinder()
        self._versions_token: int | None = None
        self.paces = Paces()
        for version, times in self._store.move_times().items():
            self.paces.add(version, times.moves, times.seconds)

    def has_changed(self) -> bool:
        """Return whether the stored versions have changed since the last call of `update_sizes`."""
        return self._writer.versions_change_token() != self._versions_token

    def stored_sizes(self) -> tuple[int, ...]:
        return self._store.snapshot().settings.seats

    def update_sizes(self) -> StoreReader:
        """Store the table sizes that the versions can fill, and return a snapshot of the store."""
        while True:
            self._versions_token = self._writer.versions_change_token()
            store = self._store.snapshot()
            if store.settings.seats == self._entrants.sizes(store.playing()):
                return store
            with self._writer.amend_ladder() as ladder:
                ladder.settings = replace(ladder.settings, seats=self._entrants.sizes(ladder.playing))

    def admit_latest(self) -> None:
        """Admit the latest versions at once, so that a change to the host shows even on a ladder that rests."""
        self._admit_some(_latest_first(self._store.snapshot()))

    def admit(self, table: Table, later_tables: Iterable[Table]) -> bool:
        if not all(map(self._is_ready, table.bots)):
            self._admit_some(chain(table.bots, *(later.bots for later in later_tables)))
        return all(map(self._is_ready, table.bots))

    def first_round(self) -> Round | None:
        """Return the first round to play.

        If the tables that an earlier run planned are still valid, those are used, so that an interruption changes no
        game.
        """
        store = self.update_sizes()
        planned = store.tables(PLANNED)
        playing = {bot.version for bot in store.playing()}
        if planned and all(playing.issuperset(table.bots) and len(table.bots) in self.sizes for table in planned):
            return Round(planned, _status_message(Standings(store)))
        return self.next_round(())

    def next_round(self, under_way: Collection[Table]) -> Round | None:
        """Bench the versions that keep faulting, and then plan and store the next round."""
        while True:
            store = self.update_sizes()
            # The aliases sort the bots by version id, so that a game's id reveals nothing about its players' names.
            standings = Standings(
                store, aliases={bot.version: bot.version for bot in store.bots()}, repeats=self._repeats
            )
            forfeiting = _mostly_forfeiting(store, standings)
            faulting = _find_faulting_versions(store, forfeiting)
            if not faulting:
                break
            self._bench(faulting)
        if standings.settlement is None or store.settings.seats != self.sizes:
            return None
        versions = standings.versions
        tables = plan_round(
            versions,
            standings.settlement,
            store.next_game(),
            self.paces.seconds_per_game(versions),
            [table for table in under_way if set(versions).issuperset(table.bots)],
            _min_games(store, forfeiting),
        )
        self._writer.set_planned_tables(tables)
        return Round(tables, _status_message(standings))

    def _is_ready(self, version: str) -> bool:
        return version in self.bots and version in self.paces

    def _admit_some(self, versions: Iterable[str]) -> None:
        """Admit the first few of these versions that are not ready to play, and measure the pace of any new ones.

        Raise OutOfTimeError if the time runs out.
        """
        store = self._store.snapshot()
        playing = {bot.version: bot for bot in store.playing()}
        wanted = (version for version in dict.fromkeys(versions) if version in playing and not self._is_ready(version))
        chosen = list(islice(wanted, max(_ADMISSIONS_AT_ONCE, self._run.pool.capacity)))
        self._bench(self._admit(store, [playing[version] for version in chosen if version not in self.bots]))
        unmeasured = [version for version in chosen if version in self.bots and version not in self.paces]
        jobs = (MeasurePace(self.bots[version], self._conditions) for version in unmeasured)
        for index, timing in run_all(self._run.pool, jobs, self._run.until):
            self.paces.add(unmeasured[index], timing.moves, timing.seconds)

    def _admit(self, store: StoreReader, stored_bots: list[StoredBot]) -> dict[str, Refusal]:
        """Admit these versions, and return the refusal of each one that has to be benched.

        Each of them worked when it was entered. So if one fails now, it is the host that has changed. If it has already
        played games, raise HostError, unless the run has the option `update`.
        """
        run = self._run
        bots = [restore_bot(store, bot, run.setup, "Or retire it.") for bot in stored_bots]
        refusals = {}
        for _, admission in admit(run.pool, bots, self._conditions, run.listener, run.until):
            bot, refusal = admission.bot, admission.refusal
            if refusal is None:
                self.bots[bot.version] = bot
            elif games_by_version(store, PLAYED)[bot.version] and not run.options.update:
                raise HostError(
                    f"{bot.name} worked in an earlier run, but now fails ({refusal.kind}). {refusal.detail}\nFix what "
                    "has changed on this host, and run again. Or run with --update to continue without it, which "
                    "sets its games aside."
                )
            else:
                detail = f"It worked when it was entered, but no longer does. {refusal.detail}"
                refusals[bot.version] = Refusal(refusal.kind, detail, "unclear")
        return refusals

    def _bench(self, refusals: Mapping[str, Refusal]) -> None:
        if not refusals:
            return
        with self._writer.amend_ladder() as ladder:
            benched = [with_refusal(bot, refusals[bot.version]) for bot in ladder.playing if bot.version in refusals]
            for bot in benched:
                ladder.enter(bot)
        for bot in benched:
            self._run.listener(progress_note(f"{bot.name} is benched ({bot.excluded_kind}). {bot.excluded}"))


def _latest_first(store: StoreReader) -> list[str]:
    """Return the versions that play, starting with the one that was entered last."""
    playing = {bot.version for bot in store.playing()}
    return [bot.version for bot in reversed(store.versions()) if bot.version in playing]


def _min_games(store: StoreReader, forfeiting: Collection[str]) -> dict[str, int]:
    """Return the fewest games that each version must have, starting with the latest version.

    A version that keeps forfeiting is soon clearly last, but it plays on until it can be benched.
    """
    games_to_judge = min(_MIN_GAMES_BEFORE_BENCHING, store.settings.games_per_bot * len(store.settings.seats))
    return {version: games_to_judge if version in forfeiting else 1 for version in _latest_first(store)}


def _mostly_forfeiting(store: StoreReader, standings: Standings) -> dict[str, tuple[int, int]]:
    """Return the forfeits and the games of each version that has forfeited more than half of its games."""
    games = games_by_version(store, PLAYED)
    found = {}
    for version, name in zip(standings.versions, standings.outcomes.names, strict=True):
        forfeits = sum(standings.outcomes.faults.get(name, {}).values())
        if 2 * forfeits > games[version]:
            found[version] = forfeits, games[version]
    return found


def _find_faulting_versions(store: StoreReader, forfeiting: Mapping[str, tuple[int, int]]) -> dict[str, Refusal]:
    """Return a refusal for each version from `_mostly_forfeiting` that has played enough games.

    Such a version says nothing about the strength of the others, and its timeouts would waste the ladder's time.
    """
    refusals = {}
    for version, (forfeits, games) in forfeiting.items():
        if games >= _MIN_GAMES_BEFORE_BENCHING:
            first_fault = next(_faults_of(store, version))
            summary = f"It forfeited {forfeits:,} of its {games:,} games, so it plays no more."
            refusals[version] = Refusal(first_fault.kind, f"{summary} The first time: {first_fault.detail}")
    return refusals


def _faults_of(store: StoreReader, version: str) -> Iterator[Fault]:
    for game in store.games_of(store.bot(version)):
        for fault in game.faults:
            if game.versions[fault.player] == version:
                yield fault


def _status_message(standings: Standings) -> str:
    return f"{format_count(standings.settlement.open_pairs, 'pair')} unsettled" if standings.settlement else ""
