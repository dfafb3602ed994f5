"""Manage the versions that play on a ladder during a run, and plan each round.

New versions are admitted as they are submitted. A version that fails is *benched*: it stays in the store but plays no
more games.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from arena.common.errors import HostError
from arena.common.progress import ProgressListener, progress_note
from arena.common.text import format_count
from arena.league.bots.spec import BotSpec
from arena.referee.faults import Fault
from arena.results.ratings.standings import Standings
from arena.results.store.database import PLANNED, PLAYED
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.results.store.writer import StoreWriter
from arena.results.versions import games_by_version
from arena.tournament.admission import admit
from arena.tournament.entrants import Entrants
from arena.tournament.matchmakers.ladder import Round, plan_round
from arena.tournament.storage import with_refusal
from arena.tournament.stored_versions import restore_bot
from arena.tournament.workers.jobs import Conditions, Refusal
from arena.tournament.workers.pool import Pool

_MIN_GAMES_BEFORE_BENCHING = 32


class LadderField:
    """A ladder's field is the set of versions that play on it. Other processes may change it during the run."""

    def __init__(
        self,
        writer: StoreWriter,
        pool: Pool,
        entrants: Entrants,
        conditions: Conditions,
        listener: ProgressListener,
        until: float | None,
    ) -> None:
        self.bots: dict[str, BotSpec] = {}
        """This maps each version that has been admitted in this run to its bot."""
        self.sizes: tuple[int, ...] = ()
        """The run is prepared for these table sizes. No round is planned while the stored sizes differ from them."""
        self._writer, self._pool, self._entrants, self._conditions = writer, pool, entrants, conditions
        self._listener, self._until = listener, until
        self._store = StoreReader(writer.folder)
        self._versions_checksum: int | None = None

    def has_changed(self) -> bool:
        """Return whether the stored versions have changed since the last call of `admit_newcomers`."""
        return self._writer.versions_change_token() != self._versions_checksum

    def stored_sizes(self) -> tuple[int, ...]:
        return self._store.snapshot().settings.seats

    def admit_newcomers(self, bench_veterans: bool = False) -> StoreReader:
        """Admit the new versions, update the table sizes, and return a snapshot of the store.

        A *veteran* is a version that has already played games. If one fails, raise HostError, or bench it if
        `bench_veterans` is true. Raise OutOfTimeError if the time runs out.
        """
        while True:
            self._versions_checksum = self._writer.versions_change_token()
            store = self._store.snapshot()
            playing = store.playing()
            if newcomers := [bot for bot in playing if bot.version not in self.bots]:
                self._bench(self._admit(store, newcomers, bench_veterans))
            elif store.settings.seats != self._entrants.sizes(playing):
                with self._writer.amend_ladder() as ladder:
                    ladder.settings = replace(ladder.settings, seats=self._entrants.sizes(ladder.playing))
            else:
                return store

    def first_round(self) -> Round:
        """Return the first round to play.

        If the tables that an earlier run planned are still valid, those are used, so that an interruption changes no
        game.
        """
        store = self.admit_newcomers()
        planned = store.tables(PLANNED)
        playing = {bot.version for bot in store.playing()}
        if planned and all(playing.issuperset(table.bots) and len(table.bots) in self.sizes for table in planned):
            return Round(planned, _status_message(Standings(store)))
        return self.next_round()

    def next_round(self) -> Round:
        """Bench the versions that keep faulting, and then plan and store the next round."""
        while True:
            store = self.admit_newcomers()
            # The aliases sort the bots by version id, so that a game's id reveals nothing about its players' names.
            standings = Standings(store, aliases={bot.version: bot.version for bot in store.bots()})
            faulting = _find_faulting_versions(store, standings)
            if not faulting:
                break
            self._bench(faulting)
        if standings.settlement is None or store.settings.seats != self.sizes:
            return Round([])
        tables = plan_round(standings.versions, standings.settlement, store.next_game())
        self._writer.set_planned_tables(tables)
        return Round(tables, _status_message(standings))

    def _admit(self, store: StoreReader, newcomers: list[StoredBot], bench_veterans: bool) -> dict[str, Refusal]:
        """Admit the newcomers, and return the refusal of each version that has to be benched.

        Each of them worked when it was entered. So if one fails now, it is the host that has changed.
        """
        setup = self._entrants.league.setup
        bots = [restore_bot(store, bot, setup, "Or retire it.") for bot in newcomers]
        veterans = games_by_version(store, PLAYED)
        refusals = {}
        for _, admission in admit(self._pool, bots, self._conditions, self._listener, self._until):
            bot, refusal = admission.bot, admission.refusal
            if refusal is None:
                self.bots[bot.version] = bot
            elif bot.version in veterans and not bench_veterans:
                raise HostError(
                    f"{bot.name} worked in an earlier run, but now fails ({refusal.kind}). {refusal.detail}\nMend what "
                    "has changed on this host, and run again. Or run with --update to go on without it, which sets its "
                    "games aside."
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
            self._listener(progress_note(f"{bot.name} is benched ({bot.excluded_kind}). {bot.excluded}"))


def _find_faulting_versions(store: StoreReader, standings: Standings) -> dict[str, Refusal]:
    """Return a refusal for each version that has played enough games and has forfeited more than half of them.

    Such a version says nothing about the strength of the others, and its timeouts would waste the ladder's time.
    """
    games = games_by_version(store, PLAYED)
    refusals = {}
    for version, name in zip(standings.versions, standings.outcomes.names, strict=True):
        forfeits = sum(standings.outcomes.faults.get(name, {}).values())
        if games[version] >= _MIN_GAMES_BEFORE_BENCHING and 2 * forfeits > games[version]:
            first_fault = next(_faults_of(store, version))
            summary = f"It forfeited {forfeits:,} of its {games[version]:,} games, so it plays no more."
            refusals[version] = Refusal(first_fault.kind, f"{summary} The first time: {first_fault.detail}")
    return refusals


def _faults_of(store: StoreReader, version: str) -> Iterator[Fault]:
    for game in store.games_of(store.bot(version)):
        for fault in game.faults:
            if game.versions[fault.player] == version:
                yield fault


def _status_message(standings: Standings) -> str:
    return f"{format_count(standings.settlement.open_pairs, 'pair')} unsettled" if standings.settlement else ""
