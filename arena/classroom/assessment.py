"""Each student's grade: their bot's marks, then lateness, then the teacher's word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from arena.classroom.borrowing import BorrowingFinder
from arena.classroom.lateness import Lateness, lateness_of
from arena.classroom.marks import Marker, Marks
from arena.common.errors import InputError
from arena.common.text import count, listing, one_line
from arena.league.grading import Extension, Grading, Override
from arena.league.roster.index import RosterIndex
from arena.league.roster.matching import MISSING, UNCLEAR, Match, Matching
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot

GRADED, EXCLUDED, OVERRIDDEN = "graded", "excluded", "overridden"
IMPRECISE, IDENTICAL, FORFEITS, LATE, TIME_UNKNOWN, NEVER_MET, EDITED = (
    "imprecise", "identical", "forfeits", "late", "time unknown", "never met", "edited"
)  # fmt: skip
UNCHANGED_KIT, BUILT_IN = "unchanged kit", "built-in"

_MANY_FORFEITS = 0.1

Value = TypeVar("Value")


@dataclass(frozen=True)
class Grade:
    match: Match
    status: str
    value: float | None = None
    low: float | None = None
    high: float | None = None
    bot: StoredBot | None = None
    marks: Marks | None = None
    lateness: Lateness | None = None
    penalty: float = 0.0
    override: Override | None = None
    notes: tuple[str, ...] = ()
    """For staff: they may name classmates."""
    flags: tuple[str, ...] = ()
    by_hand: str | None = None
    """What the teacher typed over it in the grades' file."""

    def noting(self, note: str, flag: str = "") -> "Grade":
        return replace(
            self, notes=(*self.notes, note) if note else self.notes, flags=(*self.flags, flag) if flag else self.flags
        )

    def withheld(self, why: str) -> "Grade":
        return replace(self, status=UNCLEAR, value=None, low=None, high=None).noting(why)


class Assessor:
    def __init__(self, store: StoreReader, grading: Grading, matching: Matching, marker: Marker) -> None:
        self._grading, self._matching, self._marker = grading, matching, marker
        self._bots, self._borrowing = {bot.name: bot for bot in store.bots()}, BorrowingFinder(store)
        index = RosterIndex([match.student for match in matching.matches])
        self._extensions = _by_row(grading.extensions, index, "`extensions`")
        self._overrides = _by_row(grading.overrides, index, "`overrides`")

    def grades(self) -> list[Grade]:
        return [
            _with_override(self._with_lateness(self._from_play(match)), self._overrides.get(row))
            for row, match in enumerate(self._matching.matches)
        ]

    def _from_play(self, match: Match) -> Grade:
        if match.status == UNCLEAR:
            return Grade(match, UNCLEAR).noting(match.note)
        if match.status == MISSING:
            grade = Grade(match, MISSING, 0, 0, 0).noting("No submission was matched.")
            others = self._matching.open_questions
            return grade.withheld(f"It may yet be {listing(others, 3)}.") if others else grade
        bot = self._bots[match.bot]
        grade = Grade(match, EXCLUDED, 0, 0, 0, bot, notes=bot.receipt.notes if bot.receipt else ())
        if match.by == "team":
            grade = grade.noting(f"It is graded on a teammate's submission, as a member of {match.student.team}.")
        if bot.excluded:
            reason = " ".join(bot.excluded.split())[:300]
            if not bot.was_retired_by_staff:
                reason = f"{bot.excluded_kind}: {reason}"
            grade = replace(grade, notes=(reason, *grade.notes))
            return grade.withheld("") if bot.may_be_blameless else grade
        marks = self._marker.marks(bot.name)
        grade = replace(grade, status=GRADED, value=marks.points, low=marks.low, high=marks.high, marks=marks)
        borrowing = self._borrowing.find(bot)
        if borrowing.is_unchanged_kit:
            grade = grade.noting("It is the starter kit, unchanged.", UNCHANGED_KIT)
        elif borrowing.uses_a_builtin:
            grade = grade.noting("Its code calls on a built-in bot.", BUILT_IN)
        return self._with_cautions(grade, marks)

    def _with_cautions(self, grade: Grade, marks: Marks) -> Grade:
        if marks.never_finished:
            grade = grade.noting("It forfeited every game, so it earns no points, not even the base.", FORFEITS)
        elif marks.forfeits > _MANY_FORFEITS * marks.games:
            grade = grade.noting(f"It forfeited {marks.forfeits:,} of {count(marks.games, 'game')}.", FORFEITS)
        if marks.twins:
            grade = grade.noting(f"Its games are pooled with those of the identical {listing(marks.twins)}.", IDENTICAL)
        if unmet := [rival for rival in self._grading.beat if rival not in marks.results]:
            grade = grade.noting(f"Never met {', '.join(unmet)}.", NEVER_MET)
            if any(self._grading.beat[rival].start is not None for rival in unmet):
                return grade.withheld("")
        if marks.is_imprecise:
            return grade.noting(f"It is not yet sure to within {self._grading.within:g}.", IMPRECISE)
        return grade

    def _with_lateness(self, grade: Grade) -> Grade:
        if self._grading.deadline is None or grade.bot is None:
            return grade
        matches, receipt = self._matching.matches, grade.bot.receipt
        sharing = [row for row, match in enumerate(matches) if match.bot == grade.bot.name]
        stated = [override.submitted for row in sharing if (override := self._overrides.get(row))]
        listed = [matches[row].student.submitted for row in sharing if matches[row].own == grade.bot.name]
        time = next(filter(None, [*stated, receipt.time if receipt else None, *listed]), None)
        extensions = [self._extensions[row] for row in sharing if row in self._extensions]
        if receipt and receipt.extended_to:
            extensions.append(Extension(receipt.extended_to, receipt.extension_reason))
        lateness = lateness_of(self._grading.deadline, extensions, time, receipt.is_late if receipt else None)
        grade = replace(grade, lateness=lateness).noting(lateness.sentence(), _flag_for(lateness))
        if not grade.value:
            return grade
        if lateness.days is None:
            return grade.withheld("")
        value, low, high = (end - lateness.penalty(end) for end in _ends(grade))
        return replace(grade, value=value, low=low, high=high, penalty=lateness.penalty(grade.value))


def _flag_for(lateness: Lateness) -> str:
    if lateness.is_unknown:
        return TIME_UNKNOWN
    return "" if lateness.days == 0 else LATE


def _with_override(grade: Grade, override: Override | None) -> Grade:
    if override is None:
        return grade
    grade = replace(grade, override=override)
    if override.grade is not None:
        before = "no grade" if grade.value is None else f"{round(grade.value, 4):g}"
        grade = replace(grade, flags=tuple(flag for flag in grade.flags if flag not in (IMPRECISE, TIME_UNKNOWN)))
        grade = replace(grade, status=OVERRIDDEN, value=override.grade, low=override.grade, high=override.grade)
        return grade.noting(f"Without the override, it would have {before}.")
    if grade.value is None:
        return grade
    value, low, high = (end + override.add for end in _ends(grade))
    return replace(grade, value=value, low=low, high=high)


def _ends(grade: Grade) -> Sequence[float]:
    return [end for end in (grade.value, grade.low, grade.high) if end is not None]


def _by_row(entries: Mapping[str, Value], index: RosterIndex, key: str) -> dict[int, Value]:
    """A student's own outranks their team's."""
    found: dict[int, tuple[bool, str]] = {}
    for who in entries:
        is_a_teams = not (index.with_exactly(who) or index.with_id(who) or index.named(who))
        for row in index.rows_called(who, key):
            was_a_teams, other = found.get(row, (None, ""))
            if was_a_teams == is_a_teams:
                raise InputError(f"In {key}, '{one_line(other)}' and '{one_line(who)}' are the same. Keep one of them.")
            if was_a_teams is not False:
                found[row] = is_a_teams, who
    return {row: entries[who] for row, (_, who) in found.items()}
