"""Grade a whole class, and ask if the league file would now give other grades than its last run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arena.classroom import questions
from arena.classroom.grade import Grade
from arena.classroom.grade_calculator import GradeCalculator
from arena.classroom.gradebook_export import GradebookExport
from arena.classroom.history import GradingHistory
from arena.classroom.previous_grades import read_previous_grades
from arena.classroom.questions import OpenQuestion, Question, make_question
from arena.classroom.similarity.stored import StoredComparisons
from arena.classroom.terms import GradingTerms, require_gradable
from arena.league.roster.reader import build_roster, read_roster_table
from arena.results.store.folder import GRADES_FILE
from arena.results.store.grade_history import HistoryEntry, StudentKey, TypedGrade, observe_overrides, observe_work
from arena.results.store.reader import StoreReader


@dataclass(frozen=True)
class TeacherFiles:
    """These are the files that the teacher names for one grading."""

    gradebook: Path | None
    column: str | None
    edited: Path | None


@dataclass(frozen=True)
class ClassGrades:
    grader: "ClassGrader"
    grades: list[Grade]
    answered: set[str]
    scale_question: Question | None
    """This is the open question about the gradebook's maximum, if there is one."""
    new_entries: list[HistoryEntry]
    """The store's history lacks these entries."""
    dropped_edits: list[TypedGrade]
    """These entries take back the edits that an answer or a newer override has replaced."""

    def open_questions(self) -> list[OpenQuestion]:
        """Return the open questions, grouped by kind."""
        asked = [OpenQuestion(self.scale_question)] if self.scale_question else []
        for grade in self.grades:
            asked += [OpenQuestion(question, grade.match.student) for question in grade.questions]
        kinds = list(questions.KINDS)
        return sorted(asked, key=lambda item: kinds.index(item.question.kind))


class ClassGrader:
    """A class grader reads the games and the teacher's files once, and can then grade the class with any answers."""

    def __init__(
        self,
        store: StoreReader,
        terms: GradingTerms,
        files: TeacherFiles,
        stored_history: Sequence[HistoryEntry],
        comparisons: StoredComparisons,
    ) -> None:
        self.terms = terms
        self.grading = require_gradable(store, terms.grading)
        self._stored_history = stored_history
        self.export = None
        roster = terms.roster
        if files.gradebook:
            table = read_roster_table(files.gradebook, terms.roster_rules, strict=False)
            roster = roster or build_roster(table, files.gradebook, terms.roster_rules)
            assignments = {bot.receipt.assignment for bot in store.bots() if bot.receipt} - {""}
            hints = [store.settings.name, store.settings.game, *sorted(assignments)]
            self.export = GradebookExport(
                table, files.gradebook, roster, self.grading.max_points, files.column, hints, stored_history
            )
            roster = self.export.roster_with_records()
        self.calculator = GradeCalculator(store, self.grading, roster, terms.rank_by, comparisons)
        finder, bots = self.calculator.finder, store.bots()
        self._observed = observe_overrides(self.grading, bots, stored_history)
        self._observed += observe_work(self.calculator.matching, bots, stored_history)
        paths = dict.fromkeys(filter(None, [store.folder / GRADES_FILE, files.edited]))
        self.previous_files = [read_previous_grades(path, finder) for path in paths]
        for previous in self.previous_files:
            self._observed += previous.new_edits(GradingHistory([*stored_history, *self._observed], finder), bots)

    def grade(self, new_answers: Sequence[HistoryEntry]) -> ClassGrades:
        new_entries = [*self._observed, *new_answers]
        history = GradingHistory([*self._stored_history, *new_entries], self.calculator.finder)
        grades = self.calculator.grades(history)
        dropped_edits = [
            TypedGrade(StudentKey.of(grade.match), None)
            for row, grade in enumerate(grades)
            if row in history.typed and grade.manual_edit is None and not grade.waits_for(questions.OUTDATED)
        ]
        scale_question = None
        if self.export:
            grades = self.export.with_questions(grades, history.answered)
            scale_question = self.export.ask_about_scale()
        if scale_question and scale_question.id in history.answered:
            scale_question = None
        return ClassGrades(self, grades, history.answered, scale_question, new_entries, dropped_edits)


def with_league_question(stored: ClassGrades, changed: ClassGrades, league_file: str) -> ClassGrades:
    """Choose between the grades by the last run's terms, and those by the league file as it is now.

    Each student for whom they differ waits, until the teacher accepts the file.
    """
    question = make_question(
        questions.LEAGUE,
        [changed.grader.terms.digest],
        f"With --league {league_file}, they would get another grade or other questions.",
        "Grade with the file and its roster as they are now.",
        "To keep the grading of the last run, undo the change.",
    )
    if question.id in stored.answered:
        return changed
    grades = []
    for grade in stored.grades:
        row = changed.grader.calculator.finder.row_of(StudentKey.of(grade.match))
        differs = row is not None and _outcome(grade) != _outcome(changed.grades[row])
        grades.append(grade.with_question(question, stored.answered) if differs else grade)
    # No edit is dropped yet, because the override that replaces it may no longer be in the file.
    return replace(stored, grades=grades, dropped_edits=[])


def _outcome(grade: Grade) -> object:
    return grade.settled_value, [question.kind for question in grade.questions]
