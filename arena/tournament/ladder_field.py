"""A ladder's field during a run: it takes versions in as they come, benches those that fail, and plans each round."""

from collections.abc import Mapping
from dataclasses import replace

from arena.common.errors import HostError
from arena.common.progress import Listener, note
from arena.common.text import count
from arena.league.bots.spec import BotSpec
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
from arena.tournament.stored_versions import revived
from arena.tournament.workers.jobs import Conditions, Refusal
from arena.tournament.workers.pool import Pool

_GAMES_BEFORE_BENCHING = 32


class LadderField:
    def __init__(
        self,
        writer: StoreWriter,
        pool: Pool,
        entrants: Entrants,
        conditions: Conditions,
        listener: Listener,
        until: float | None,
    ) -> None:
        self.bots: dict[str, BotSpec] = {}
        """By version: all that have been admitted in this run."""
        self.sizes: tuple[int, ...] = ()
        """The table sizes that the run is ready for."""
        self._writer, self._pool, self._entrants, self._conditions = writer, pool, entrants, conditions
        self._listener, self._until = listener, until
        self._store = StoreReader(writer.folder)
        self._mark: int | None = None

    def has_changed(self) -> bool:
        return self._writer.mark_of_versions() != self._mark

    def stored_sizes(self) -> tuple[int, ...]:
        return self._store.snapshot().settings.seats

    def take_in(self, may_bench_any: bool = False) -> StoreReader:
        """Admit whoever has come, and return the ladder as it then is. Raises OutOfTime."""
        while True:
            self._mark = self._writer.mark_of_versions()
            store = self._store.snapshot()
            playing = store.playing()
            if newcomers := [bot for bot in playing if bot.version not in self.bots]:
                self._bench(self._admit(store, newcomers, may_bench_any))
            elif store.settings.seats != self._entrants.sizes(playing):
                with self._writer.amending() as ladder:
                    ladder.settings = replace(ladder.settings, seats=self._entrants.sizes(ladder.playing))
            else:
                return store

    def first_round(self) -> Round:
        """What an earlier run had planned, so that an interruption changes no game."""
        store = self.take_in()
        planned = store.tables(PLANNED)
        playing = {bot.version for bot in store.playing()}
        if planned and all(playing.issuperset(table.bots) and len(table.bots) in self.sizes for table in planned):
            return Round(planned, _status(Standings(store)))
        return self.next_round()

    def next_round(self) -> Round:
        while True:
            store = self.take_in()
            # In the order of the versions' ids, so that a game's id says nothing of its players' names.
            standings = Standings(store, aliases={bot.version: bot.version for bot in store.bots()})
            if not (faulting := _keep_faulting(store, standings)):
                break
            self._bench(faulting)
        if standings.settlement is None or store.settings.seats != self.sizes:
            return Round([])
        tables = plan_round(standings.versions, standings.settlement, store.next_game())
        self._writer.plan(tables)
        return Round(tables, _status(standings))

    def _admit(self, store: StoreReader, newcomers: list[StoredBot], may_bench_any: bool) -> dict[str, Refusal]:
        """Each worked when it was entered, so it is the host that has changed if one fails now."""
        setup = self._entrants.league.setup
        bots = [revived(store, bot, setup, "Or retire it.") for bot in newcomers]
        veterans = games_by_version(store, PLAYED)
        refusals = {}
        for _, admission in admit(self._pool, bots, self._conditions, self._listener, self._until):
            bot, refusal = admission.bot, admission.refusal
            if refusal is None:
                self.bots[bot.version] = bot
            elif bot.version in veterans and not may_bench_any:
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
        with self._writer.amending() as ladder:
            benched = [with_refusal(bot, refusals[bot.version]) for bot in ladder.playing if bot.version in refusals]
            for bot in benched:
                ladder.enter(bot)
        for bot in benched:
            self._listener(note(f"{bot.name} is benched ({bot.excluded_kind}). {bot.excluded}"))


def _keep_faulting(store: StoreReader, standings: Standings) -> dict[str, Refusal]:
    """Such a version tells nothing of the others, and its timeouts would take the ladder's time."""
    games, refusals = games_by_version(store, PLAYED), {}
    for version, name in zip(standings.versions, standings.outcomes.names, strict=True):
        forfeits = sum(standings.outcomes.faults.get(name, {}).values())
        if games[version] >= _GAMES_BEFORE_BENCHING and 2 * forfeits > games[version]:
            own = store.games_of(store.bot(version))
            first = next(fault for game in own for fault in game.faults if game.versions[fault.player] == version)
            summary = f"It forfeited {forfeits:,} of its {games[version]:,} games, so it plays no more."
            refusals[version] = Refusal(first.kind, f"{summary} The first time: {first.detail}")
    return refusals


def _status(standings: Standings) -> str:
    return f"{count(standings.settlement.open_pairs, 'pair')} unsettled" if standings.settlement else ""
