"""Work out each student's grade from their bot's marks, their lateness and the teacher's corrections.

Each step asks a question where it lacks proof: see `questions`.
"""

import textwrap
from collections import defaultdict
from dataclasses import replace

from arena.classroom import questions
from arena.classroom.borrowing import BorrowingFinder
from arena.classroom.corrections import Corrections, entries_by_row, find_corrections
from arena.classroom.given_grades import with_given_grade
from arena.classroom.grade import (
    BUILT_IN,
    EXCLUDED,
    FORFEITS,
    GRADED,
    IDENTICAL,
    IMPRECISE,
    LATE,
    NEVER_MET,
    OVERRIDDEN,
    TIME_UNKNOWN,
    UNCHANGED_KIT,
    Grade,
)
from arena.classroom.history import GradingHistory, StudentFinder
from arena.classroom.likeness_questions import LikenessFinder
from arena.classroom.marks import MarkCalculator, Marks
from arena.classroom.questions import Question, make_question, override_advice
from arena.classroom.similarity.api import Scope
from arena.classroom.similarity.stored import StoredComparisons
from arena.classroom.submission_questions import (
    MissingWorkFinder,
    ask_about_group,
    ask_about_match,
    ask_about_unchecked_upload,
    ask_about_zero,
)
from arena.classroom.submission_time import SubmissionRecords, ask_about_newer_submission, find_lateness
from arena.classroom.thrown_games import ask_about_pairs
from arena.common.text import format_count, format_list, summarise_failure
from arena.league.bots.description import find_fallback_note
from arena.league.grading import SIMILAR_OFF, Extension, Grading
from arena.league.roster.index import RosterIndex
from arena.league.roster.matching import (
    BY_GROUP,
    BY_TEAM,
    MATCHED,
    MISSING,
    UNCLEAR,
    Matching,
    StudentMatch,
    match_roster,
)
from arena.league.roster.student import Roster, Student
from arena.results.ratings.repeats import OPENINGS_ADVICE
from arena.results.store.grades_file import EDITED, format_grade
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot

_MAX_REASON_CHARS = 300
_MAX_FORFEIT_SHARE = 0.1
"""A grade is flagged if its bot forfeited more than this share of its games."""


class GradeCalculator:
    """A grade calculator reads the games once, and can then grade the class again with new answers."""

    def __init__(
        self, store: StoreReader, grading: Grading, roster: Roster | None, rank_by: str, comparisons: StoredComparisons
    ) -> None:
        self.grading = grading
        scope = Scope.of(store, grading, roster)
        self._teams = scope.teams
        self.student_bots = [bot for bot in store.bots() if bot.is_graded_under(grading)]
        self.matching = _match_students(roster, self.student_bots)
        self.finder = StudentFinder(self.matching.matches)
        roster = roster or Roster(tuple(match.student for match in self.matching.matches))
        index = RosterIndex(roster.students)
        self._extensions = entries_by_row(grading.extensions, index, "`extensions`")
        self._overrides = entries_by_row(grading.overrides, index, "`overrides`")
        self._bots = {bot.name: bot for bot in self.student_bots}
        self._versions = {bot.version: bot for bot in store.versions()}
        entered = {bot.version for bot in store.bots()}
        withdrawn = [bot for bot in store.versions() if bot.version not in entered and bot.is_graded_under(grading)]
        self._missing_work = MissingWorkFinder(
            roster, self.matching, self.student_bots, withdrawn, store.settings.served
        )
        self.mark_calculator = MarkCalculator(store, grading, self.student_bots, rank_by)
        borrowing_finder = BorrowingFinder(store)
        playing = [bot for bot in self.student_bots if not bot.excluded]
        self._marks = {bot.name: self.mark_calculator.marks(bot.name) for bot in playing}
        self._borrowings = {bot.name: borrowing_finder.find(bot) for bot in playing}
        self._pair_questions = ask_about_pairs(
            self.mark_calculator.standings.outcomes_without_repeats, grading, playing
        )
        self.likeness = None
        if grading.similar != SIMILAR_OFF and any(bot.likeness_holds_grade for bot in playing):
            self.likeness = LikenessFinder(
                comparisons.get(scope), grading.similar, {bot.name: bot for bot in store.bots()}
            )

    def grades(self, history: GradingHistory) -> list[Grade]:
        """Return a grade for each student, in the order of the roster."""
        matches = self.matching.matches
        corrections = [
            find_corrections(
                match.student, self._bots.get(match.bot), self._overrides.get(row), history.typed.get(row), history
            )
            for row, match in enumerate(matches)
        ]
        grades = [self._grade_from_games(row, history) for row in range(len(matches))]
        # Until a student is known to be in a team, their extension and their time do not count for the others.
        rows_by_bot = defaultdict(set)
        for row, grade in enumerate(grades):
            if not grade.waits_for(questions.TEAM):
                rows_by_bot[grade.match.bot].add(row)
        for row, grade in enumerate(grades):
            grade = self._with_lateness(grade, sorted(rows_by_bot[grade.match.bot] | {row}), corrections, history)
            grade = self._with_total(grade, corrections[row], history)
            grades[row] = with_given_grade(grade, self.grading, self._versions, history.answered)
        return grades

    def _grade_from_games(self, row: int, history: GradingHistory) -> Grade:
        """Return the points that the student's bot earned, before lateness and corrections."""
        match = self.matching.matches[row]
        answered = history.answered
        grade = Grade(match, match.status, given=history.last_given(row))
        if match.status == UNCLEAR:
            return grade.with_note(match.note).with_question(ask_about_match(match), answered)
        grade = replace(grade, value=0, low=0, high=0)
        if match.status == MISSING:
            grade = grade.with_note("No submission was matched.")
            return grade.with_question(self._missing_work.ask(row, history), answered)
        bot = self._bots[match.bot]
        grade = replace(grade, status=EXCLUDED, bot=bot, notes=bot.receipt.notes if bot.receipt else ())
        if match.matched_by in (BY_TEAM, BY_GROUP):
            grade = grade.with_note(f"It is graded on a teammate's submission, as a member of {match.student.team}.")
        if match.matched_by == BY_GROUP:
            grade = grade.with_question(ask_about_group(match, bot), answered)
        grade = grade.with_question(ask_about_unchecked_upload(match.student, bot), answered)
        if bot.excluded:
            reason = textwrap.shorten(bot.excluded, _MAX_REASON_CHARS, placeholder=" ...")
            if not bot.was_retired_by_staff:
                reason = f"{bot.excluded_kind}: {reason}"
            return replace(grade, notes=(reason, *grade.notes))
        marks = self._marks[bot.name]
        grade = replace(grade, status=GRADED, value=marks.points, low=marks.low, high=marks.high, marks=marks)
        for question in self._questions_about_games(match.student, bot, marks):
            grade = grade.with_question(question, answered)
        return self._with_flags(grade, bot, marks)

    def _questions_about_games(self, student: Student, bot: StoredBot, marks: Marks) -> list[Question]:
        asked = []
        as_it_played = f"Count the points that it earned in its games ({round(marks.points, 2):g})."
        if bot.program and (note := find_fallback_note(bot.program)):
            otherwise = f"Add a corrected version, and run the league with --update. {override_advice(student)}"
            evidence = summarise_failure(note)
            asked.append(make_question(questions.FALLBACK, [bot.version], evidence, as_it_played, otherwise))
        forfeit_log = self.mark_calculator.forfeit_log
        if not marks.never_finished and (host_evidence := forfeit_log.evidence_against_host(bot.version)):
            facts = [bot.version, forfeit_log.forfeit_count(bot.version)]
            otherwise = f"`arena logs` shows the faults. {override_advice(student)}"
            asked.append(make_question(questions.FORFEITS, facts, host_evidence, as_it_played, otherwise))
        if never_met := self._never_met(marks):
            evidence = f"It never met {format_list(never_met)}, which the grading gives points for."
            otherwise = "Run the league again, with more games or as a gauntlet."
            asked.append(make_question(questions.IMPRECISE, [bot.version, never_met], evidence, "", otherwise))
        elif marks.repeated_against:
            evidence = (
                f"This game has no chance, and against {format_list(list(marks.repeated_against))} it only repeated "
                f"the same games. So its {marks.points:g} points are based on one game from each seat."
            )
            facts = [bot.version, "repeats", round(marks.points, 4)]
            otherwise = f"{OPENINGS_ADVICE} Then run the league again with --fresh."
            asked.append(make_question(questions.IMPRECISE, facts, evidence, "Give the grade as it is.", otherwise))
        elif marks.is_imprecise:
            evidence = (
                f"Its {marks.points:g} points may be anything from {marks.low:g} to {marks.high:g}, but the league "
                f"asks for a grade that is known to within {self.grading.within:g}."
            )
            facts = [bot.version, round(marks.points, 4), round(marks.low, 4), round(marks.high, 4)]
            otherwise = "Run the league again. If it has nothing left to play, raise `max_games`."
            asked.append(make_question(questions.IMPRECISE, facts, evidence, "Give the grade as it is.", otherwise))
        if self.likeness and bot.likeness_holds_grade and (question := self.likeness.ask(student, bot, as_it_played)):
            asked.append(question)
        return asked + self._pair_questions[bot.name]

    def _never_met(self, marks: Marks) -> list[str]:
        return [staff_bot for staff_bot in self.grading.beat if staff_bot not in marks.results]

    def _with_flags(self, grade: Grade, bot: StoredBot, marks: Marks) -> Grade:
        borrowing = self._borrowings[bot.name]
        if borrowing.is_unchanged_kit or (self.likeness and self.likeness.is_bare_kit(bot)):
            grade = grade.with_note("It is the starter kit, with no code of its own.", UNCHANGED_KIT)
        elif borrowing.uses:
            grade = grade.with_note(f"Its code uses {format_list(list(borrowing.uses))}.", BUILT_IN)
        if marks.never_finished:
            note = "It forfeited every game, so it earns no points, not even the base."
            grade = grade.with_note(note, FORFEITS)
        elif marks.forfeits > _MAX_FORFEIT_SHARE * marks.games:
            note = f"It forfeited {marks.forfeits:,} of {format_count(marks.games, 'game')}."
            grade = grade.with_note(note, FORFEITS)
        team = self._teams.get(bot.name)
        if identical_bots := [name for name in marks.identical_bots if not team or self._teams.get(name) != team]:
            note = f"Its games count together with those of {format_list(identical_bots)}, which is identical."
            grade = grade.with_note(note, IDENTICAL)
        if never_met := self._never_met(marks):
            return grade.with_note(f"Never met {', '.join(never_met)}.", NEVER_MET)
        if marks.is_imprecise:
            return grade.with_note(f"The grade is not yet known to within {self.grading.within:g}.", IMPRECISE)
        return grade

    def _with_lateness(
        self, grade: Grade, sharing_rows: list[int], corrections: list[Corrections], history: GradingHistory
    ) -> Grade:
        """Return the grade with its lateness. All who share a bot have one time, and the latest of their extensions."""
        bot = grade.bot
        if bot is None:
            return grade
        matches = self.matching.matches
        sender_rows = [row for row in sharing_rows if matches[row].own_submission == bot.name] or sharing_rows
        sender_row = next((row for row in sender_rows if matches[row].student.listed_times), sender_rows[0])
        sender, sender_history = matches[sender_row].student, history.work[sender_row]
        overrides = filter(None, (corrections[row].override for row in sharing_rows))
        time_from_teacher = next(filter(None, (override.submitted for override in overrides)), None)
        if time_from_teacher is None:
            grade = grade.with_question(ask_about_newer_submission(bot, sender, sender_history), history.answered)
        if self.grading.deadline is None:
            return grade
        extensions = [self._extensions[row][1] for row in sharing_rows if row in self._extensions]
        extensions += map(Extension, filter(None, (matches[row].student.extended_to for row in sharing_rows)))
        if bot.receipt and bot.receipt.extended_to:
            extensions.append(Extension(bot.receipt.extended_to, bot.receipt.extension_reason))
        records = SubmissionRecords(bot, sender, sender_history, extensions, time_from_teacher)
        points = grade.value or 0.0
        lateness, question = find_lateness(records, self.grading.deadline, points)
        grade = replace(grade, lateness=lateness, penalty=lateness.penalty(points))
        grade = grade.with_note(lateness.describe(), LATE if lateness.days else "")
        if lateness.is_unknown:
            grade = replace(grade, flags=(*grade.flags, TIME_UNKNOWN))
        return grade.with_question(question, history.answered)

    def _with_total(self, grade: Grade, corrections: Corrections, history: GradingHistory) -> Grade:
        """Return the grade with its penalty subtracted, the teacher's corrections applied, and rounded."""
        if grade.bot and grade.value is not None and self.grading.rounded(grade.value - grade.penalty) <= 0:
            grade = grade.with_question(ask_about_zero(grade, self.mark_calculator.forfeit_log), history.answered)
        override = corrections.override
        grade = replace(grade, override=override, notes=(*grade.notes, *corrections.notes))
        if grade.value is not None:
            value, low, high = (
                grade.value_for_points(points or 0.0, self.grading) for points in (grade.value, grade.low, grade.high)
            )
            grade = replace(grade, value=value, low=low, high=high)
        if override and override.grade is not None:
            grade = grade.with_note(f"Without the override, it would have {format_grade(grade.value)}.")
            flags = tuple(flag for flag in grade.flags if flag not in (IMPRECISE, TIME_UNKNOWN))
            value = override.grade
            grade = replace(grade, status=OVERRIDDEN, value=value, low=value, high=value, flags=flags)
        if corrections.edit is not None:
            grade = grade.with_note(
                f"The grade was edited by hand. Arena would give {format_grade(grade.value)}.", EDITED
            )
            status = OVERRIDDEN if grade.status == UNCLEAR else grade.status
            grade = replace(grade, status=status, manual_edit=corrections.edit)
        if grade.is_set_by_teacher:  # The teacher's own grade needs no evidence.
            grade = replace(grade, questions=(), answered=(), standing=None)
        for question in corrections.questions:
            grade = grade.with_question(question, history.answered)
        return grade


def _match_students(roster: Roster | None, student_bots: list[StoredBot]) -> Matching:
    """Match the bots to the roster. Without a roster, each bot counts as one student with the bot's name."""
    if roster is not None:
        return match_roster(roster, student_bots)
    matches = [StudentMatch(Student(bot.name), MATCHED, bot.name, own_submission=bot.name) for bot in student_bots]
    return Matching(matches, [], [], [])
