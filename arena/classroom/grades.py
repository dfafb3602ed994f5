"""Grades from stored games, each with its evidence."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from arena.classroom.records import records_against
from arena.errors import InputError
from arena.league.loader import LeagueSource, load_league
from arena.league.model import COMPARISON, Grading
from arena.ratings.standings import Standings
from arena.roster.matching import Matching, match_roster
from arena.roster.reading import Student, read_roster
from arena.store.folder import cannot_write
from arena.store.reader import StoreReader
from arena.store.records import StoredBot
from arena.text import count, write_csv
from arena.versions import entry_of

Row = dict[str, Any]

_EVIDENCE = ("points", "ahead", "games", "share", "low", "high", "needed")


@dataclass(frozen=True)
class Gradebook:
    rows: list[Row]
    """One for each student, with the columns of grades.csv."""
    problems: list[str]
    """What a person should look at before the grades are used."""

    def write(self, path: str | os.PathLike[str]) -> None:
        try:
            with open(path, "w", encoding="utf-8-sig", newline="") as file:  # Without the mark, Excel garbles accents.
                write_csv(self.rows, file)
        except OSError as error:
            raise cannot_write(Path(path), error) from None


def grade(folder: str | os.PathLike[str], *, league: LeagueSource | None = None) -> Gradebook:
    """Grade stored results, by their own grading and roster or by those of `league`. It writes nothing."""
    store = StoreReader(Path(folder)).snapshot()
    if store.settings.format == COMPARISON:
        raise InputError(f"{store.folder} holds a comparison. Grades come from a league's results.")
    if league is None:
        return _grade(store, store.settings.grading, store.settings.roster)
    current = load_league(league)
    return _grade(store, current.grading, read_roster(current.roster) if current.roster else None)


def _grade(store: StoreReader, grading: Grading | None, roster: Sequence[Student] | None) -> Gradebook:
    bots = {bot.name: bot for bot in store.bots()}
    if grading is None:
        raise InputError(
            "The league has no `grading`. Add, for example, `grading: {base: 8, beat: {greedy: 4}}` to its file, "
            "and pass that with --league."
        )
    if left := store.games_to_play():
        raise InputError(f"The league still has {count(left, 'game')} to play. Finish it with `arena run`, then grade.")
    if not bots:
        raise InputError("The league was stopped before its bots were entered. Finish it with `arena run`, then grade.")
    for rival in grading.beat:
        if rival not in bots or bots[rival].excluded:
            raise InputError(f"Points are given for beating '{rival}', but no such bot played. Fix it or the grading.")
    students = [bot for bot in bots.values() if bot.author and not bot.staff and bot.name not in grading.beat]
    if roster is None:
        matching = Matching({Student(bot.name): bot.name for bot in students}, {}, [])
    else:
        matching = match_roster(roster, students)
    grader = _Grader(store, grading, students)
    rows = []
    for student, name in matching.bots.items():
        row = {"id": student.id, "name": student.name, "team": student.team, "bot": name or "", **grader.blank()}
        if student in matching.doubts:
            row.update(grade=None, status="unclear", note=f"Could be {' or '.join(matching.doubts[student])}.")
        elif name is None:
            row.update(status="missing", note="No submission was matched.")
        elif reason := bots[name].excluded:
            row.update(status="excluded", note=f"{bots[name].excluded_kind}: {' '.join(reason.split())[:300]}")
            if bots[name].may_be_blameless:
                row.update(grade=None, status="unclear")
        else:
            row.update(grader.marks(name))
        rows.append(row | {"entry": name and entry_of(bots[name]), "version": name and bots[name].version})
    problems = matching.problems()
    if blameless := [bot.name for bot in students if bot.may_be_blameless]:
        problems.append(
            f"No grade, because this host or an open question may be why they could not play: {', '.join(blameless)}. "
            "Mend what each note says, run the league with --update, and grade again: the others' ranks may change too."
        )
    if close := sum(bool(row["within_luck"]) for row in rows):
        problems.append(f"Within luck of a threshold: {close} of {len(rows)}. Raise games_per_bot to settle more.")
    return Gradebook(rows, problems)


class _Grader:
    def __init__(self, store: StoreReader, grading: Grading, students: Sequence[StoredBot]) -> None:
        self._grading = grading
        self._records = records_against(store.games(), grading.beat)
        standings = Standings(store)
        playing = {bot.name for bot in students if not bot.excluded}
        self._rows = {row["bot"]: row for row in standings.rows() if row["bot"] in playing}
        self._ranks = {name: rank for rank, name in enumerate(self._rows, 1)}
        index = np.array([standings.outcomes.names.index(name) for name in self._rows], dtype=int)
        self._among_students = standings.scores.separation.among(index)

    def blank(self) -> Row:
        columns = ["status", "within_luck", "note", "base"]
        columns += [f"{name}_{part}" for name in self._grading.beat for part in _EVIDENCE]
        return {"grade": 0} | dict.fromkeys([*columns, "rank_bonus", "rank", "rank_best", "rank_worst", "faults"])

    def marks(self, name: str) -> Row:
        row: Row = {"status": "graded", "base": self._grading.base, "faults": self._rows[name]["faults"]}
        total, close, unmet = self._grading.base, [], []
        for rival, benchmark in self._grading.beat.items():
            record = self._records[name, rival]
            if not record.games:
                unmet.append(rival)
                continue
            low, high = record.interval()
            points = benchmark.points if record.ahead >= benchmark.share * record.games - 1e-9 else 0
            evidence = (points, record.ahead, record.games, record.ahead / record.games, low, high, benchmark.share)
            row |= {f"{rival}_{part}": round(value, 4) for part, value in zip(_EVIDENCE, evidence, strict=True)}
            total += points
            if low <= benchmark.share <= high:
                close.append(rival)
        rank = self._ranks[name]
        best, worst = self._among_students.rank_range(rank - 1)
        best, worst = min(best, rank), max(worst, rank)
        if len({self._bonus(other) for other in range(best, worst + 1)}) > 1:
            close.append("rank")
        row.update(
            rank=rank, rank_best=best, rank_worst=worst, rank_bonus=self._bonus(rank), within_luck="; ".join(close)
        )
        row.update(grade=round(total + self._bonus(rank), 4), note=f"Never met {', '.join(unmet)}." if unmet else None)
        return {
            key: int(value) if isinstance(value, float) and value.is_integer() else value for key, value in row.items()
        }

    def _bonus(self, rank: int) -> float:
        return sum(points for first, last, points in self._grading.rank_bonus if first <= rank <= last)
