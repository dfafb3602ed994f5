"""Plays a search into its journal, and tells of what goes wrong on the way."""

from collections.abc import Sequence
from dataclasses import replace
from time import monotonic

from arena.common.progress import Listener, Progress, note
from arena.league.schedule.tables import Table
from arena.results.store.records import PlayedTable
from arena.tournament.deadline import Deadline
from arena.tournament.loop import play_tables
from arena.tournament.luck import Luck
from arena.tournament.reuse_policy import Doubts
from arena.tournament.workers.jobs import Conditions, PlayTable, PlayTrial
from arena.tournament.workers.pool import Pool
from arena.workbench.tune.cautions import on_same_play
from arena.workbench.tune.journal import Journal
from arena.workbench.tune.matchmaker import CANDIDATE, Search, as_trial
from arena.workbench.tune.parameters import show_values
from arena.workbench.tune.subject import Subject
from arena.workbench.tune.trial_values import OPENING


def play_search(
    search: Search,
    subject: Subject,
    journal: Journal,
    pool: Pool,
    conditions: Conditions,
    luck: Luck,
    listener: Listener,
    deadline: Deadline,
) -> None:
    bots = {bot.version: bot for bot in (subject.bot, *subject.opponents)}
    doubts = Doubts(conditions, bots, listener)
    announced: set[tuple[str, str]] = set()

    def job_for(table: Table) -> PlayTrial:
        seated = [bots[version] for version in table.bots]
        job = PlayTable(seated, table.first_game, table.lineups(), doubts.conditions, luck.weights(len(seated)))
        return PlayTrial(job, CANDIDATE, subject.env_for(as_trial(table).values))

    def store(tables: Sequence[PlayedTable]) -> None:
        journal.add(search.trials[-len(tables) :])
        for played in tables:
            if not played.result.doubt_was_confirmed:  # Values that crash say nothing against games in flight.
                doubts.hear(played)
            announce_forfeits(played)
            if as_trial(played.table).number == OPENING - 1 and (caution := on_same_play(subject, search.trials)):
                listener(note(caution))

    def announce_forfeits(played: PlayedTable) -> None:
        for game in played.games():
            for fault in game.faults:
                version = game.versions[fault.player]
                if (version, fault.kind) in announced or fault.kind == "abandoned":  # That only follows other faults.
                    continue
                announced.add((version, fault.kind))
                values = f" with {show_values(as_trial(played.table).values)}" if version == CANDIDATE else ""
                what = f"{bots[version].name} forfeited a game ({fault.kind}){values}"
                listener(note(f"{what}. Such games count as its losses, and the search goes on. {fault.detail}"))

    def show(progress: Progress) -> None:
        if deadline.at is not None and progress.message:
            minutes, seconds = divmod(round(max(0, deadline.at - monotonic())), 60)
            progress = replace(progress, message=f"{minutes}:{seconds:02} left, {progress.message}")
        listener(progress)

    play_tables(search, pool, job_for, store, show, deadline)
