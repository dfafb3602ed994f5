"""Decide how a run reuses bot processes, and stop sharing the process of a bot that has faulted in a shared one."""

import secrets
from collections.abc import Mapping, Set
from dataclasses import replace

from arena.common.progress import ProgressListener, progress_note
from arena.league.bots.spec import BotSpec
from arena.league.setup import REUSE_ALL, REUSE_OFF, Setup
from arena.results.store.records import PlayedTable
from arena.tournament.workers.idle_processes import configured_memory_budget
from arena.tournament.workers.jobs import Conditions
from arena.tournament.workers.reuse import ReuseOptions


def make_reuse_options(setup: Setup, ranked: bool, precise_grades: bool = False) -> ReuseOptions | None:
    """Return the options for reusing processes in a new run, or None if the league turns reuse off."""
    if setup.reuse == REUSE_OFF:
        return None
    configured_memory_budget()  # This reports a mistake in ARENA_REUSE_MEMORY before any bot is built.
    all_reusable = setup.reuse == REUSE_ALL
    return ReuseOptions(secrets.token_hex(8), all_reusable, ranked, precise_grades and not all_reusable)


class ReusePolicy:
    """The reuse policy gives each bot one retry for a fault that may come from sharing its process.

    The worker deals a ranked game anew, or plays an unranked table again. This class then records the bot in
    `conditions`, so that its process is not shared in that way again, and tells the user.
    """

    def __init__(self, conditions: Conditions, bots: Mapping[str, BotSpec], listener: ProgressListener) -> None:
        self.conditions = conditions
        """The next table must be played under these conditions."""
        self._bots, self._listener = bots, listener

    def record_table(self, played: PlayedTable) -> None:
        """Update the conditions if this table had a fault that did not count."""
        for fault in played.result.voided_faults:
            version = played.table.bots[fault.seat]
            if self.stop_sharing({version}):
                self._tell(
                    f"{self._bots[version].name} faulted ({fault.kind}) {fault.circumstances}. That game does not "
                    "count, and was played again with a new deal. From now on the bot gets a new process at each "
                    f"table. {fault.detail}"
                )
        if doubt := played.result.doubt:
            version = played.table.bots[doubt.seat]
            if self.stop_sharing({version}) and not played.result.doubt_was_confirmed:
                self._tell(
                    f"{self._bots[version].name} faulted ({doubt.kind}) with several games under way, but not one game "
                    f"at a time. That does not count, and from now on it plays one game at a time. {doubt.detail}"
                )

    def stop_sharing(self, versions: Set[str]) -> bool:
        """Record that these versions have had their retry. Return False if nothing had to change."""
        reuse = self.conditions.reuse
        if reuse is None or versions <= reuse.retried_versions:
            return False
        reuse = replace(reuse, retried_versions=reuse.retried_versions.union(versions))
        self.conditions = replace(self.conditions, reuse=reuse)
        return True

    def _tell(self, message: str) -> None:
        self._listener(progress_note(message))
