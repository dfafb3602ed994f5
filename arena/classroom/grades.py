"""Grades from stored games, each with its evidence."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import sqrt
from typing import Any

import numpy as np

from arena.errors import InputError
from arena.league.model import Grading
from arena.ratings.separation import Separation, separate
from arena.ratings.standings import Standings
from arena.roster.matching import Matching, match_roster
from arena.roster.reading import Student
from arena.store.reader import StoreReader
from arena.store.records import StoredBot, StoredGame
from arena.text import count

Row = dict[str, Any]

_Z = 1.96
_EVIDENCE = ("points", "ahead", "games", "share", "low", "high", "needed")


@dataclass
class Record:
    """One bot against one staff bot: for each table, the games played and those it finished ahead."""

    tables: dict[int, list[int]] = field(default_factory=lambda: defaultdict(lambda: [0, 0]))

    @property
    def games(self) -> int:
        return sum(games for games, _ in self.tables.values())

    @property
    def ahead(self) -> int:
        return sum(ahead for _, ahead in self.tables.values())

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, on fewer effective games if the tables differ more than luck explains."""
        games, share, tables = float(self.games), self.ahead / self.games, len(self.tables)
        if tables > 1 and 0 < share < 1:
            scatter = (
                sum((ahead - share * played) ** 2 for played, ahead in self.tables.values()) * tables / (tables - 1)
            )
            games /= max(1.0, scatter / (games * share * (1 - share)))
        middle = (share + _Z**2 / (2 * games)) / (1 + _Z**2 / games)
        radius = _Z * sqrt(share * (1 - share) / games + _Z**2 / (4 * games**2)) / (1 + _Z**2 / games)
        return max(0.0, middle - radius), min(1.0, middle + radius)


@dataclass(frozen=True)
class Gradebook:
    rows: list[Row]
    problems: list[str]


def grade(store: StoreReader, grading: Grading | None, roster: Sequence[Student] | None) -> Gradebook:
    store = store.snapshot()
    bots = {bot.name: bot for bot in store.bots()}
    if grading is None:
        raise InputError(
            "The league has no `grading`. Add, for example, `grading: {base: 8, beat: {greedy: 4}}` to its file, "
            "and pass that with --league."
        )
    if left := store.games_to_play():
        raise InputError(f"The league still has {count(left, 'game')} to play. Finish it with `arena run`, then grade.")
    for rival in grading.beat:
        if rival not in bots or bots[rival].excluded:
            raise InputError(f"Points are given for beating '{rival}', but no such bot played. Fix it or the grading.")
    students = [bot for bot in bots.values() if bot.origin and not bot.staff and bot.name not in grading.beat]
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
        rows.append(row)
    problems = matching.problems()
    if blameless := [bot.name for bot in students if bot.may_be_blameless]:
        problems.append(
            f"No grade, because this host may be why they could not play: {', '.join(blameless)}. Mend what each note "
            "says, run the league with --update, and grade again: the others' ranks may change too."
        )
    return Gradebook(rows, problems)


class _Grader:
    def __init__(self, store: StoreReader, grading: Grading, students: Sequence[StoredBot]) -> None:
        self._grading = grading
        self._records = _records(store.games(), grading.beat)
        standings = Standings(store)
        playing = {bot.name for bot in students if not bot.excluded}
        self._rows = {row["bot"]: row for row in standings.rows() if row["bot"] in playing}
        self._ranks = {name: rank for rank, name in enumerate(self._rows, 1)}
        index = np.array([standings.outcomes.names.index(name) for name in self._rows], dtype=int)
        self._among_students = Separation(separate(standings.outcomes).leads[index[:, None], index])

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
            close += [rival] * (low <= benchmark.share <= high)
        rank = self._ranks[name]
        best, worst = self._among_students.rank_range(rank - 1)
        best, worst = min(best, rank), max(worst, rank)
        close += ["rank"] * (len({self._bonus(other) for other in range(best, worst + 1)}) > 1)
        row.update(
            rank=rank, rank_best=best, rank_worst=worst, rank_bonus=self._bonus(rank), within_luck="; ".join(close)
        )
        row.update(grade=round(total + self._bonus(rank), 4), note=f"Never met {', '.join(unmet)}." if unmet else None)
        return {
            key: int(value) if isinstance(value, float) and value.is_integer() else value for key, value in row.items()
        }

    def _bonus(self, rank: int) -> float:
        return sum(points for first, last, points in self._grading.rank_bonus if first <= rank <= last)


def _records(games: Iterable[StoredGame], rivals: Iterable[str]) -> dict[tuple[str, str], Record]:
    records: dict[tuple[str, str], Record] = defaultdict(Record)
    wanted = set(rivals)
    for game in games:
        for rival in wanted.intersection(game.bots):
            to_beat = game.places[game.bots.index(rival)]
            for name, place in zip(game.bots, game.places, strict=True):
                tally = records[name, rival].tables[game.table]
                tally[0] += 1
                tally[1] += place < to_beat
    return records
