"""Collect the evidence on whether a host caused a program's forfeits."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from arena.common.text import format_count, format_list
from arena.referee.diagnosis import find_missing_library
from arena.results.store.records import StoredGame

_LOCAL_WORKER = "the teacher's machine"
_MAX_RATIO_BETWEEN_WORKERS = 10
"""A worker counts as not having seen a program's forfeits if another saw them this many times as often."""


class ForfeitLog:
    """A forfeit log counts each program's games and forfeits on each worker. Identical bots count together."""

    def __init__(self, programs: Mapping[str, str], workers_by_table: Mapping[int, str]) -> None:
        self._programs = programs
        self._workers_by_table = workers_by_table
        self._all_workers: set[str] = set()
        self._games: dict[str, Counter[str]] = defaultdict(Counter)
        self._forfeits: dict[str, Counter[str]] = defaultdict(Counter)
        self._first_faults: dict[str, str] = {}
        self._missing_libraries: dict[str, str] = {}

    def add(self, game: StoredGame) -> None:
        worker = self._workers_by_table.get(game.table, _LOCAL_WORKER)
        self._all_workers.add(worker)
        for version in game.versions:
            if version in self._programs:
                self._games[self._programs[version]][worker] += 1
        for fault in game.faults:
            if program := self._programs.get(game.versions[fault.player]):
                self._forfeits[program][worker] += 1
                self._first_faults.setdefault(program, f"{fault.kind}: {fault.detail}")
                if program not in self._missing_libraries and (library := find_missing_library(fault.detail)):
                    self._missing_libraries[program] = library

    def first_fault(self, version: str) -> str:
        return self._first_faults.get(self._programs[version], "")

    def forfeit_count(self, version: str) -> int:
        return self._forfeits[self._programs[version]].total()

    def evidence_against_host(self, version: str) -> str | None:
        """Return the evidence that a host may have caused the version's forfeits, or None if there is none."""
        program = self._programs[version]
        games, forfeits = self._games[program], self._forfeits[program]
        if not forfeits:
            return None
        total = f"It forfeited {forfeits.total():,} of {format_count(games.total(), 'game')}"
        if library := self._missing_libraries.get(program):
            return f"{total}. {library}."
        rates = {worker: forfeits[worker] / games[worker] for worker in sorted(games)}
        was_not_tried_elsewhere = len(rates) == 1 and len(self._all_workers) > 1
        if was_not_tried_elsewhere or min(rates.values()) * _MAX_RATIO_BETWEEN_WORKERS < max(rates.values()):
            workers = sorted(rates, key=lambda worker: -rates[worker])
            counts = [f"{forfeits[worker]:,} of {games[worker]:,} on {worker}" for worker in workers]
            return f"{total}, and only some workers saw that: {format_list(counts, 4)}."
        return None
