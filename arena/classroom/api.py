"""Compute a class's grades from stored games, and write them with their evidence, for `arena grades`."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from arena.classroom.class_grades import ClassGrader, ClassGrades, TeacherFiles, with_league_question
from arena.classroom.editable_files import make_private, write_private, write_with_backup
from arena.classroom.feedback import FeedbackPack, write_feedback
from arena.classroom.given_grades import new_history_entry
from arena.classroom.grade_rows import Row, describe_games, describe_grades, make_grade_row, round_cell
from arena.classroom.gradebook_export import FilledExport
from arena.classroom.questions import (
    COLUMNS,
    GRADEBOOK_KINDS,
    LIKENESS,
    ListedQuestion,
    Question,
    accept_answers,
    list_questions,
    notes_on_unused_choices,
)
from arena.classroom.similarity.page import write_page
from arena.classroom.similarity.stored import StoredComparisons
from arena.classroom.terms import changed_terms, require_league_results, terms_of_last_run, terms_of_league
from arena.common.errors import GameError, InputError
from arena.common.progress import ProgressListener, ignore_progress
from arena.common.text import MAX_NAMES_SHOWN, csv_bytes, format_list
from arena.league.grading import SIMILAR_OFF
from arena.league.loader import LeagueSource, load_league
from arena.league.roster.matching_report import describe_unused_submissions, matching_rows
from arena.league.roster.sheet import read_sheets
from arena.results.store.database import FORMAT_VERSION
from arena.results.store.folder import GIVEN_GRADES_FILE, GRADES_FILE, MATCHING_FILE, QUESTIONS_FILE
from arena.results.store.grade_history import GivenGrade, HistoryEntry, StudentKey
from arena.results.store.reader import StoreReader
from arena.results.store.writer import StoreWriter

PathLike = str | os.PathLike[str]


@dataclass
class _GradebookState:
    """This holds what a gradebook needs later, to write its files and to add to the history."""

    store: StoreReader
    result: ClassGrades
    filled_export: FilledExport | None
    comparisons: StoredComparisons
    needs_saving: bool


@dataclass(frozen=True)
class Gradebook:
    """A gradebook holds the grades of a class, and can write them to files."""

    rows: list[Row]
    """Each student has one row, with the columns of grades.csv."""
    questions: list[dict[str, str]]
    """These are the rows of questions.csv: one for each open question and each student who waits for it."""
    notes: list[str]
    """The notes say what stands out. They hold back no grade."""
    matching: list[dict[str, str]]
    """These rows of matching.csv cover each student, and each submission that counts for nobody."""
    changes: list[str]
    """The changes list the grades that differ from those that were given out, or else from the last grades file."""
    _state: _GradebookState = field(repr=False, compare=False)

    @property
    def problems(self) -> list[str]:
        """Return the notes, and a line for each open question."""
        asked = [f"{format_list(item.students, MAX_NAMES_SHOWN)}: {item.evidence}" for item in self.listed_questions]
        return [*self.notes, *(line.removeprefix(": ") for line in asked)]

    @property
    def listed_questions(self) -> list[ListedQuestion]:
        return list_questions(self._state.result.open_questions())

    @property
    def gradebook_summary(self) -> str:
        return self._state.filled_export.summary if self._state.filled_export else ""

    @property
    def written_count(self) -> int:
        """Return how many grades go into the gradebook or, without one, into the grades file."""
        if export := self._state.filled_export:
            return export.filled_count
        return sum(row["grade"] is not None for row in self.rows)

    @property
    def waiting_count(self) -> int:
        result = self._state.result
        return sum(bool(grade.questions or result.scale_question) for grade in result.grades)

    def write(self, path: PathLike) -> Path | None:
        """Write the rows as CSV. If that replaces a file with other content, return the path of its backup.

        If it is the results' own grades.csv, the edits that it held and the accepted answers are stored first.
        """
        if Path(path).resolve() == (self._state.store.folder / GRADES_FILE).resolve():
            self.save()
        return write_with_backup(Path(path), csv_bytes(self.rows))

    def write_gradebook(self, path: PathLike) -> Path | None:
        """Write the export that `grade` got as `gradebook`, with the grades filled in, and record them as given out.

        If that replaces a file with other content, return the path of its backup.
        """
        export = self._state.filled_export
        if export is None:
            raise InputError("There is no export to fill in. Give one to `grade`, as `gradebook`.")
        is_workbook = export.data.startswith(b"PK\x03\x04")  # An .xlsx file is a zip, which starts with these bytes.
        wrong_suffix = ".csv" if is_workbook else ".xlsx"
        if Path(path).suffix.lower() == wrong_suffix:
            raise InputError(
                f"{path} has another file type than the gradebook. Give it the same ending as the gradebook's file."
            )
        self.save()
        backup = write_with_backup(Path(path), export.data)
        self._record(export.given)
        return backup

    def write_feedback(self) -> FeedbackPack:
        """Write a page for each student into the results folder, and a zip of the pages for the platform."""
        result = self._state.result
        return write_feedback(self._state.store, result.grader.grading, result.grades)

    def write_into_results(self) -> Path | None:
        """Write grades.csv, questions.csv and matching.csv. Return the backup of an earlier grades.csv, if any."""
        folder = self._state.store.folder
        backup = self.write(folder / GRADES_FILE)
        write_private(folder / QUESTIONS_FILE, csv_bytes(self.questions, COLUMNS))
        write_private(folder / MATCHING_FILE, csv_bytes(self.matching))
        likeness = self._state.result.grader.calculator.likeness
        if likeness and any(question["kind"] == LIKENESS for question in self.questions):
            write_page(likeness.similarity, folder)
        for earlier_file in (*folder.glob("grades.previous-*"), *folder.glob("gradebook.*")):
            make_private(earlier_file)
        return backup

    def save(self) -> None:
        """Store the accepted answers, the teacher's edits and any new comparison of the bots with the results."""
        state = self._state
        state.comparisons.save()
        if state.needs_saving:
            add_to_history(state.store.folder, [*state.result.new_entries, *state.result.dropped_edits])
            state.needs_saving = False

    def give_out(self) -> None:
        """Record the grades as given out, for a teacher who hands them out without a gradebook."""
        self.save()
        self._record([record for record in self.new_history_entries() if record])

    def new_history_entries(self) -> list[GivenGrade | None]:
        """Return, for each student, the entry that the history needs if their grade is shown to them."""
        return [new_history_entry(grade) for grade in self._state.result.grades]

    def _record(self, given: Sequence[GivenGrade]) -> None:
        store = self._state.store
        if given and not store.games_to_play():
            add_to_history(store.folder, given)


def add_to_history(folder: Path, entries: Sequence[HistoryEntry]) -> None:
    """Store the entries, and list all the grades that were ever given out in a file beside the store."""
    with closing(StoreWriter(folder)) as writer:
        writer.add_history(entries)
    if any(isinstance(entry, GivenGrade) for entry in entries):
        given = [entry for entry in StoreReader(folder).grading_history() if isinstance(entry, GivenGrade)]
        write_private(folder / GIVEN_GRADES_FILE, csv_bytes([*map(_given_grade_row, given)]))


def _given_grade_row(given: GivenGrade) -> Row:
    row = {"date": given.date, "id": given.student.id, "name": given.student.name, "grade": given.grade}
    row |= {"version": given.version, "points": given.points, "days_late": given.days_late}
    row |= {"column": given.column, "cell": given.cell, "cause": given.cause}
    return {title: round_cell(value) for title, value in row.items()}


def grade(
    folder: PathLike,
    *,
    league: LeagueSource | None = None,
    gradebook: PathLike | None = None,
    column: str | None = None,
    edited: PathLike | None = None,
    accept: Sequence[str] = (),
    progress: ProgressListener | None = None,
) -> Gradebook:
    """Grade stored results, with their own grading and roster or with those of `league`. Nothing is written.

    Grades that the teacher edited by hand are kept. They are read from the results' grades.csv, and from the file
    `edited`. `accept` names the questions, or the kinds of question, whose proposed answers the teacher takes.

    If the run has not compared the bots under these terms, they are compared now. That reports to `progress`.
    """
    store = StoreReader(Path(folder)).snapshot()
    require_league_results(store)
    if column is not None and gradebook is None:
        raise InputError("--column names a column of the gradebook. Give that too, with --gradebook.")
    files = TeacherFiles(Path(gradebook) if gradebook else None, column, Path(edited) if edited else None)
    history = store.grading_history()
    comparisons = StoredComparisons(store, None, progress or ignore_progress)
    notes = []
    changed_grader = None
    if league is not None:
        grader = ClassGrader(store, terms_of_league(load_league(league), store.settings), files, history, comparisons)
    else:
        grader = ClassGrader(store, terms_of_last_run(store.settings), files, history, comparisons)
        try:
            if terms := changed_terms(store.settings):
                changed_grader = ClassGrader(store, terms, files, history, comparisons)
        except (GameError, InputError) as error:
            notes.append(f"These grades follow the last run, because its league file cannot be used now. {error}")

    def grade_with(answers: Sequence[HistoryEntry]) -> ClassGrades:
        result = grader.grade(answers)
        if changed_grader is None:
            return result
        return with_league_question(result, changed_grader.grade(answers), str(store.settings.league_file))

    result = grade_with([])
    if accept:
        open_questions = [asked.question for asked in result.open_questions()]
        if gradebook is None:
            open_questions += _last_gradebook_questions(store.folder / QUESTIONS_FILE)
        choices = [accept] if isinstance(accept, str) else accept
        notes += notes_on_unused_choices(choices, open_questions)
        result = grade_with(accept_answers(choices, open_questions, result.answered))
    if changed_grader and result.grader is grader:
        notes += _notes_on_new_students(grader, changed_grader, str(store.settings.league_file))
    # An earlier format has its edits only in grades.csv, so it must be migrated before that file is replaced.
    must_migrate = store.format < FORMAT_VERSION and bool(history)
    needs_saving = must_migrate or bool(result.new_entries or result.dropped_edits)
    return _make_gradebook(store, result, notes, comparisons, needs_saving)


def _last_gradebook_questions(path: Path) -> list[Question]:
    """Return the questions about a gradebook that were last listed, so that they can be accepted without it."""
    sheets = read_sheets(path) if path.is_file() else []
    rows = [row.cells for sheet in sheets for row in sheet.rows if len(row.cells) == len(COLUMNS)]
    return [
        Question(question, kind, evidence, proposed, "")
        for question, kind, _, _, evidence, proposed in rows
        if kind in GRADEBOOK_KINDS
    ]


def _notes_on_new_students(grader: ClassGrader, changed_grader: ClassGrader, league_file: str) -> list[str]:
    matches = changed_grader.calculator.matching.matches
    new = [match.label for match in matches if grader.calculator.finder.row_of(StudentKey.of(match)) is None]
    if not new:
        return []
    return [
        f"These students were added to the roster after the last run: {format_list(new)}. To grade them, add --league "
        f"{league_file}"
    ]


def _make_gradebook(
    store: StoreReader, result: ClassGrades, notes: list[str], comparisons: StoredComparisons, needs_saving: bool
) -> Gradebook:
    grader, grades = result.grader, result.grades
    grading, calculator = grader.grading, grader.calculator
    last_file = grader.previous_files[-1]
    rows = last_file.add_teacher_columns([make_grade_row(student_grade, grading) for student_grade in grades])
    notes = [*notes, *grader.terms.notes]
    for previous in grader.previous_files:
        notes += previous.notes()
    notes += [*calculator.matching.remarks, *describe_unused_submissions(calculator.matching)]
    notes += describe_games(calculator.mark_calculator, grading) + describe_grades(grades, rows, grading)
    if calculator.likeness:
        notes += calculator.likeness.notes()
    if grading.similar != SIMILAR_OFF and not all(bot.likeness_holds_grade for bot in calculator.student_bots):
        notes.append(
            "Arena does not ask about copies among the bots that an earlier release entered. Run `arena similar` to "
            "check them."
        )
    filled_export = (
        grader.export.fill(grades, waits_for_scale=result.scale_question is not None) if grader.export else None
    )
    if filled_export:
        notes += filled_export.notes
    if store.games_to_play():
        notes.append("The run is not finished, so these grades may still change, and none is recorded as given out.")
    return Gradebook(
        rows,
        questions=[asked.row() for asked in result.open_questions()],
        notes=list(dict.fromkeys(notes)),
        matching=matching_rows(calculator.matching, calculator.student_bots),
        changes=last_file.changes(grades),
        _state=_GradebookState(store, result, filled_export, comparisons, needs_saving),
    )
