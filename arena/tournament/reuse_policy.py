"""Keeps track of the bots that faulted in a shared process, and tells of those that did not in a new one."""

import secrets
from collections.abc import Mapping
from dataclasses import replace

from arena.common.progress import Listener, note
from arena.league.bots.spec import BotSpec
from arena.league.setup import REUSE_ALL, REUSE_OFF, Setup
from arena.results.store.records import PlayedTable
from arena.tournament.workers.idle_processes import stated_memory
from arena.tournament.workers.jobs import Conditions
from arena.tournament.workers.reuse import Reuse


def reuse_for(setup: Setup, ranked: bool) -> Reuse | None:
    """For a run that starts now."""
    if setup.reuse == REUSE_OFF:
        return None
    stated_memory()  # So that a slip in it shows before any bot is built.
    return Reuse(secrets.token_hex(8), setup.reuse == REUSE_ALL, ranked)


class Doubts:
    def __init__(self, conditions: Conditions, bots: Mapping[str, BotSpec], listener: Listener) -> None:
        self.conditions = conditions
        """For the next table."""
        self._bots, self._listener = bots, listener

    def hear(self, played: PlayedTable) -> None:
        doubt, reuse = played.result.doubt, self.conditions.reuse
        if doubt is None or reuse is None or (version := played.table.bots[doubt.seat]) in reuse.doubted:
            return
        self.conditions = replace(self.conditions, reuse=replace(reuse, doubted=reuse.doubted | {version}))
        if played.result.doubt_was_confirmed:
            return
        if reuse.ranked:
            outcome = "but not in a new one. That does not count, and from now on it gets a new process at each table"
        else:
            outcome = "but not one game at a time. That does not count, and from now on it plays one game at a time"
        name = self._bots[version].name
        self._listener(note(f"{name} faulted ({doubt.kind}) {doubt.circumstances}, {outcome}. {doubt.detail}"))
