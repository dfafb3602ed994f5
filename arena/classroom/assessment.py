"""Work out each student's grade: take their bot's marks, subtract any late penalty, and apply any override."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from arena.classroom.borrowing import BorrowingFinder
from arena.classroom.lateness import Lateness, compute_lateness
from arena.classroom.marks import MarkCalculator, Marks
from arena.common.errors import InputError
from arena.common.text import format_count, format_list, one_line
from arena.league.grading import Extension, Grading, Override
from arena.league.roster.index import RosterIndex
from arena.league.roster.matching import MISSING, UNCLEAR, Matching, StudentMatch
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot

# A grade has one of these statuses, or MISSING or UNCLEAR from the roster's matching.
GRADED = "graded"
EXCLUDED = "excluded"
OVERRIDDEN = "overridden"

# These flags tell the teacher which grades to look at.
IMPRECISE = "imprecise"
IDENTICAL = "identical"
FORFEITS = "forfeits"
LATE = "late"
TIME_UNKNOWN = "time unknown"
NEVER_MET = "never met"
EDITED = "edited"
UNCHANGED_KIT = "unchanged kit"
BUILT_IN = "built-in"

_MAX_FORFEIT_SHARE = 0.1
"""A grade is flagged if its bot forfeited more than this share of its games."""

Value = TypeVar("Value")


@dataclass(frozen=True)
class Grade:
    """A grade is the result of one student, with the evidence for it."""

    match: StudentMatch
    """The match ties the student's row of the roster to a submission."""
    status: str
    value: float | None = None
    """The value is None if the grade is withheld. `low` and `high` are the ends of its 95% interval."""
    low: float | None = None
    high: float | None = None
    bot: StoredBot | None = None
    marks: Marks | None = None
    lateness: Lateness | None = None
    penalty: float = 0.0
    override: Override | None = None
    notes: tuple[str, ...] = ()
    """The notes are for staff only, because they may name classmates."""
    flags: tuple[str, ...] = ()
    manual_edit: str | None = None
    """This is the text that the teacher typed over the grade in the grades file."""

    def with_note(self, note: str, flag: str = "") -> "Grade":
        """Return a copy with the note and the flag added. An empty note or flag is not added."""
        notes = (*self.notes, note) if note else self.notes
        flags = (*self.flags, flag) if flag else self.flags
        return replace(self, notes=notes, flags=flags)

    def withheld(self, reason: str = "") -> "Grade":
        """Return a copy that has no value, because a person has to settle something first."""
        return replace(self, status=UNCLEAR, value=None, low=None, high=None).with_note(reason)


class GradeCalculator:
    def __init__(
        self, store: StoreReader, grading: Grading, matching: Matching, mark_calculator: MarkCalculator
    ) -> None:
        self._grading = grading
        self._matching = matching
        self._mark_calculator = mark_calculator
        self._bots = {bot.name: bot for bot in store.bots()}
        self._borrowing_finder = BorrowingFinder(store)
        index = RosterIndex([match.student for match in matching.matches])
        self._extensions = _entries_by_row(grading.extensions, index, "`extensions`")
        self._overrides = _entries_by_row(grading.overrides, index, "`overrides`")

    def grades(self) -> list[Grade]:
        """Return a grade for each student, in the order of the roster."""
        grades = []
        for row, match in enumerate(self._matching.matches):
            grade = self._grade_from_games(match)
            grade = self._with_lateness(grade)
            grades.append(_with_override(grade, self._overrides.get(row)))
        return grades

    def _grade_from_games(self, match: StudentMatch) -> Grade:
        """Return the grade that the student's bot earned, before lateness and overrides."""
        if match.status == UNCLEAR:
            return Grade(match, UNCLEAR).with_note(match.note)
        if match.status == MISSING:
            grade = Grade(match, MISSING, 0, 0, 0).with_note("No submission was matched.")
            # Nobody gets 0 for a missing submission while another submission may still turn out to be theirs.
            candidates = self._matching.unresolved_submissions
            return grade.withheld(f"It may yet be {format_list(candidates, 3)}.") if candidates else grade
        bot = self._bots[match.bot]
        grade = Grade(match, EXCLUDED, 0, 0, 0, bot, notes=bot.receipt.notes if bot.receipt else ())
        if match.matched_by == "team":
            grade = grade.with_note(f"It is graded on a teammate's submission, as a member of {match.student.team}.")
        if bot.excluded:
            reason = " ".join(bot.excluded.split())[:300]
            if not bot.was_retired_by_staff:
                reason = f"{bot.excluded_kind}: {reason}"
            grade = replace(grade, notes=(reason, *grade.notes))
            return grade.withheld() if bot.may_be_blameless else grade
        marks = self._mark_calculator.marks(bot.name)
        grade = replace(grade, status=GRADED, value=marks.points, low=marks.low, high=marks.high, marks=marks)
        borrowing = self._borrowing_finder.find(bot)
        if borrowing.is_unchanged_kit:
            grade = grade.with_note("It is the starter kit, unchanged.", UNCHANGED_KIT)
        elif borrowing.uses_a_builtin:
            grade = grade.with_note("Its code calls on a built-in bot.", BUILT_IN)
        return self._with_cautions(grade, marks)

    def _with_cautions(self, grade: Grade, marks: Marks) -> Grade:
        """Return the grade with a note and a flag for each reason to doubt the marks.

        The grade is withheld if the bot never met a staff bot that gives partial credit.
        """
        if marks.never_finished:
            grade = grade.with_note("It forfeited every game, so it earns no points, not even the base.", FORFEITS)
        elif marks.forfeits > _MAX_FORFEIT_SHARE * marks.games:
            grade = grade.with_note(
                f"It forfeited {marks.forfeits:,} of {format_count(marks.games, 'game')}.", FORFEITS
            )
        if marks.identical_bots:
            grade = grade.with_note(
                f"Its games are pooled with those of the identical {format_list(marks.identical_bots)}.", IDENTICAL
            )
        never_met = [staff_bot for staff_bot in self._grading.beat if staff_bot not in marks.results]
        if never_met:
            grade = grade.with_note(f"Never met {', '.join(never_met)}.", NEVER_MET)
            if any(self._grading.beat[staff_bot].start is not None for staff_bot in never_met):
                return grade.withheld()
        if marks.is_imprecise:
            return grade.with_note(f"It is not yet sure to within {self._grading.within:g}.", IMPRECISE)
        return grade

    def _with_lateness(self, grade: Grade) -> Grade:
        """Return the grade with its late penalty subtracted, or withheld if the penalty cannot be known.

        All the students who share a bot get the same time of submission, and the latest of their extensions.
        """
        if self._grading.deadline is None or grade.bot is None:
            return grade
        matches = self._matching.matches
        receipt = grade.bot.receipt
        sharing_rows = [row for row, match in enumerate(matches) if match.bot == grade.bot.name]
        # The time of submission comes from an override, or else from the platform's receipt, or else from the roster.
        override_times = [self._overrides[row].submitted for row in sharing_rows if row in self._overrides]
        receipt_time = receipt.time if receipt else None
        roster_times = [
            matches[row].student.submitted for row in sharing_rows if matches[row].own_submission == grade.bot.name
        ]
        time = next(filter(None, [*override_times, receipt_time, *roster_times]), None)
        extensions = [self._extensions[row] for row in sharing_rows if row in self._extensions]
        if receipt and receipt.extended_to:
            extensions.append(Extension(receipt.extended_to, receipt.extension_reason))
        lateness = compute_lateness(self._grading.deadline, extensions, time, receipt.is_late if receipt else None)
        grade = replace(grade, lateness=lateness).with_note(lateness.describe(), _lateness_flag(lateness))
        if not grade.value:
            return grade
        if lateness.days is None:
            return grade.withheld()
        value, low, high = (points - lateness.penalty(points) for points in _value_and_interval(grade))
        return replace(grade, value=value, low=low, high=high, penalty=lateness.penalty(grade.value))


def _lateness_flag(lateness: Lateness) -> str:
    if lateness.is_unknown:
        return TIME_UNKNOWN
    return "" if lateness.days == 0 else LATE


def _with_override(grade: Grade, override: Override | None) -> Grade:
    """Return the grade with the teacher's override applied. An override either sets the grade or adds to it."""
    if override is None:
        return grade
    grade = replace(grade, override=override)
    if override.grade is not None:
        before = "no grade" if grade.value is None else f"{round(grade.value, 4):g}"
        grade = replace(grade, flags=tuple(flag for flag in grade.flags if flag not in (IMPRECISE, TIME_UNKNOWN)))
        grade = replace(grade, status=OVERRIDDEN, value=override.grade, low=override.grade, high=override.grade)
        return grade.with_note(f"Without the override, it would have {before}.")
    if grade.value is None:
        return grade
    value, low, high = (points + override.add for points in _value_and_interval(grade))
    return replace(grade, value=value, low=low, high=high)


def _value_and_interval(grade: Grade) -> Sequence[float]:
    """Return the value, low and high of a grade that is not withheld."""
    return [points for points in (grade.value, grade.low, grade.high) if points is not None]


def _entries_by_row(entries: Mapping[str, Value], index: RosterIndex, key: str) -> dict[int, Value]:
    """Return the entries by roster row. They come keyed by a student's id or name, or by a team's name.

    A student's own entry wins over their team's. Raise InputError if two entries name the same student or team. `key`
    names the setting in that error.
    """
    chosen: dict[int, tuple[str, bool]] = {}
    for name in entries:
        is_team = not (index.find_by_exact_id(name) or index.find_by_id(name) or index.find_by_name(name))
        for row in index.resolve_reference(name, key):
            if row in chosen:
                other_name, other_is_team = chosen[row]
                if other_is_team == is_team:
                    raise InputError(
                        f"In {key}, '{one_line(other_name)}' and '{one_line(name)}' are the same. Keep one of them."
                    )
                if is_team:
                    continue
            chosen[row] = name, is_team
    return {row: entries[name] for row, (name, _) in chosen.items()}
