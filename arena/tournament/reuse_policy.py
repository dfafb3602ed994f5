"""Decide how a run reuses bot processes, and stop sharing the process of a bot that has faulted in a shared one."""

import secrets
from collections.abc import Mapping
from dataclasses import replace

from arena.common.progress import ProgressListener, progress_note
from arena.league.bots.spec import BotSpec
from arena.league.setup import REUSE_ALL, REUSE_OFF, Setup
from arena.results.store.records import PlayedTable
from arena.tournament.workers.idle_processes import configured_memory_budget
from arena.tournament.workers.jobs import Conditions
from arena.tournament.workers.reuse import ReuseOptions


def make_reuse_options(setup: Setup, ranked: bool) -> ReuseOptions | None:
    """Return the options for reusing processes in a new run, or None if the league turns reuse off."""
    if setup.reuse == REUSE_OFF:
        return None
    configured_memory_budget()  # This reports a mistake in ARENA_REUSE_MEMORY before any bot is built.
    return ReuseOptions(secrets.token_hex(8), setup.reuse == REUSE_ALL, ranked)


class RetryPolicy:
    """The retry policy gives each bot at most one retry for a fault that may come from sharing its process.

    Such a fault is *in doubt*, and the worker plays its table again with fresh processes. This class then records the
    bot in `conditions`, so that its process is not shared in that way again. It also tells the user if the fault did
    not happen again.
    """

    def __init__(self, conditions: Conditions, bots: Mapping[str, BotSpec], listener: ProgressListener) -> None:
        self.conditions = conditions
        """The next table must be played under these conditions."""
        self._bots, self._listener = bots, listener

    def record_table(self, played: PlayedTable) -> None:
        """Update the conditions if this table had a fault in doubt."""
        doubt = played.result.doubt
        reuse = self.conditions.reuse
        if doubt is None or reuse is None:
            return
        version = played.table.bots[doubt.seat]
        if version in reuse.retried_versions:
            return
        self.conditions = replace(
            self.conditions, reuse=replace(reuse, retried_versions=reuse.retried_versions | {version})
        )
        if played.result.doubt_was_confirmed:
            return
        if reuse.ranked:
            outcome = "but not in a new one. That does not count, and from now on it gets a new process at each table"
        else:
            outcome = "but not one game at a time. That does not count, and from now on it plays one game at a time"
        name = self._bots[version].name
        self._listener(progress_note(f"{name} faulted ({doubt.kind}) {doubt.circumstances}, {outcome}. {doubt.detail}"))
