"""Compute a class's grades from stored games, each with its evidence, for `arena grades`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from arena.classroom.assessment import Grade, GradeCalculator
from arena.classroom.editable_files import write_with_backup
from arena.classroom.feedback import FeedbackPack, write_feedback
from arena.classroom.grade_rows import Row, find_grade_problems, make_grade_row
from arena.classroom.gradebook_export import FilledExport, fill_export
from arena.classroom.marks import MarkCalculator
from arena.classroom.previous_grades import read_previous_grades
from arena.common.errors import InputError
from arena.common.system.files import write_error
from arena.common.text import csv_bytes, format_count
from arena.common.times import format_time
from arena.league.grading import Grading
from arena.league.loader import LeagueSource, load_league
from arena.league.model import COMPARISON, LADDER, League
from arena.league.roster.matching import MATCHED, Matching, StudentMatch, match_roster
from arena.league.roster.matching_report import describe_matching_problems, matching_rows
from arena.league.roster.reader import build_roster, read_optional_roster, read_roster, read_roster_table
from arena.league.roster.student import Roster, Student
from arena.results.store.folder import FINAL_FOLDER, GRADES_FILE, OUTDATED_FILE, is_competition_folder
from arena.results.store.reader import StoreReader
from arena.results.store.records import LeagueSettings, StoredBot

PathLike = str | os.PathLike[str]

_MAX_STAFF_FORFEIT_SHARE = 0.01
"""The teacher is warned if a staff bot in `beat` forfeits more than this share of its games."""


@dataclass(frozen=True)
class _GradebookInputs:
    """These inputs are what a gradebook needs later, to write the feedback and the filled export."""

    store: StoreReader
    grading: Grading
    grades: Sequence[Grade]
    filled_export: FilledExport | None


@dataclass(frozen=True)
class Gradebook:
    """A gradebook holds the grades of a class, and can write them to files."""

    rows: list[Row]
    """Each student has one row, with the columns of grades.csv."""
    problems: list[str]
    """A person should look at these problems before the grades are used."""
    matching: list[dict[str, str]]
    """These rows of matching.csv cover each student, and each submission that counts for nobody."""
    changes: list[str]
    """The changes list the grades that differ from the grades file that was last written."""
    _inputs: _GradebookInputs = field(repr=False, compare=False)

    def write(self, path: PathLike) -> Path | None:
        """Write the rows as CSV. If that replaces a file with other content, return the path of its backup."""
        return write_with_backup(Path(path), csv_bytes(self.rows))

    def write_gradebook(self, path: PathLike) -> Path | None:
        """Write the export that `grade` got as `gradebook`, with the grades filled in.

        If that replaces a file with other content, return the path of its backup.
        """
        if self._inputs.filled_export is None:
            raise InputError("There is no export to fill in. Give one to `grade`, as `gradebook`.")
        data = self._inputs.filled_export.data
        is_workbook = data.startswith(b"PK\x03\x04")  # An .xlsx file is a zip, and a zip starts with these bytes.
        wrong_suffix = ".csv" if is_workbook else ".xlsx"
        if Path(path).suffix.lower() == wrong_suffix:
            raise InputError(
                f"The gradebook keeps its format, which {path} does not name. Give it the export's ending."
            )
        return write_with_backup(Path(path), data)

    def write_feedback(self) -> FeedbackPack:
        """Write a page for each student into the results folder, and a zip of the pages for the platform."""
        return write_feedback(self._inputs.store, self._inputs.grading, self._inputs.grades)

    @property
    def gradebook_summary(self) -> str:
        return self._inputs.filled_export.summary if self._inputs.filled_export else ""


def write_matching(book: Gradebook, path: Path) -> None:
    try:
        path.write_bytes(csv_bytes(book.matching))
    except OSError as error:
        raise write_error(path, error) from None


def grade(
    folder: PathLike,
    *,
    league: LeagueSource | None = None,
    gradebook: PathLike | None = None,
    column: str | None = None,
    edited: PathLike | None = None,
) -> Gradebook:
    """Grade stored results, with their own grading and roster or with those of `league`. Nothing is written.

    Grades that the teacher edited by hand are kept. They are read from the results' grades.csv, and from the file
    `edited`.
    """
    store = StoreReader(Path(folder)).snapshot()
    settings = store.settings
    problems = []
    if is_competition_folder(store.folder):
        raise InputError(f"This is a live competition's ladder. Close it, and grade {store.folder / FINAL_FOLDER}.")
    outdated_marker = store.folder / OUTDATED_FILE
    if outdated_marker.is_file():
        reason = outdated_marker.read_text().strip()
        raise InputError(f"{reason} Close the competition or grade again there, under Final.")
    if settings.format in (COMPARISON, LADDER):
        raise InputError(f"{store.folder} holds a {settings.format}. Grades come from a balanced league's results.")
    if column is not None and gradebook is None:
        raise InputError("--column names a column of the gradebook. Give that too, with --gradebook.")
    if league is None:
        grading = settings.grading
        roster = settings.full_roster
        roster_rules = settings.roster_rules
        problems += _changed_league_problems(settings)
    else:
        current_league = load_league(league)
        grading, roster = _grading_and_roster(current_league, settings)
        roster_rules = current_league.roster_rules
        problems += _deadline_mismatch_problems(current_league.grading, grading)
    grading = _require_gradable(store, grading)
    export = read_roster_table(Path(gradebook), roster_rules, strict=False) if gradebook else None
    if roster is None and export and gradebook:
        roster = build_roster(export, Path(gradebook), roster_rules)

    student_bots = [bot for bot in store.bots() if bot.is_graded_under(grading)]
    matching = _match_students(roster, student_bots)
    mark_calculator = MarkCalculator(store, grading, student_bots)
    grades = GradeCalculator(store, grading, matching, mark_calculator).grades()
    paths = [store.folder / GRADES_FILE, Path(edited)] if edited else [store.folder / GRADES_FILE]
    previous_files = [read_previous_grades(path, grades) for path in dict.fromkeys(paths)]
    for previous in previous_files:
        grades = previous.apply_edits(grades)
        problems += previous.problems()
    last_file = previous_files[-1]
    rows = last_file.add_teacher_columns([make_grade_row(student_grade, grading) for student_grade in grades])
    problems += describe_matching_problems(matching, student_bots) + _game_problems(mark_calculator, grading)
    problems += find_grade_problems(grades, rows, grading, is_served=settings.served is not None)
    filled_export = None
    if export and gradebook:
        assignments = {bot.receipt.assignment for bot in student_bots if bot.receipt} - {""}
        hints = [settings.name, settings.game, *assignments]
        filled_export = fill_export(export, Path(gradebook), grades, grading.max_points, column, hints)
        problems += filled_export.problems
    return Gradebook(
        rows,
        problems=list(dict.fromkeys(problems)),
        matching=matching_rows(matching, student_bots),
        changes=last_file.changes(grades),
        _inputs=_GradebookInputs(store, grading, grades, filled_export),
    )


def _require_gradable(store: StoreReader, grading: Grading | None) -> Grading:
    """Return the grading, or raise InputError if it is missing or these results cannot be graded with it."""
    bots = {bot.name: bot for bot in store.bots()}
    if grading is None:
        raise InputError(
            "The league has no `grading`. Add, for example, `grading: {base: 8, beat: {greedy: 4}}` to its file, "
            "and pass that with --league."
        )
    # With `within`, an unfinished league can be graded, because each grade says how precise it is.
    games_left = store.games_to_play()
    if games_left and grading.within is None:
        raise InputError(
            f"The league still has {format_count(games_left, 'game')} to play. Finish it with `arena run`, then grade."
        )
    if not bots:
        raise InputError("The league was stopped before its bots were entered. Finish it with `arena run`, then grade.")
    for staff_bot in grading.beat:
        if staff_bot not in bots or bots[staff_bot].excluded:
            raise InputError(
                f"Points are given for beating '{staff_bot}', but no such bot played. Fix it or the grading."
            )
    return grading


def _match_students(roster: Roster | None, student_bots: Sequence[StoredBot]) -> Matching:
    """Match the bots to the roster. Without a roster, each bot counts as one student with the bot's name."""
    if roster is not None:
        return match_roster(roster, student_bots)
    return Matching(
        [StudentMatch(Student(bot.name), MATCHED, bot.name, own_submission=bot.name) for bot in student_bots],
        [],
        [],
        [],
    )


def _grading_and_roster(league: League, settings: LeagueSettings) -> tuple[Grading | None, Roster | None]:
    """Return the grading and the roster that this league file gives to the stored results.

    A live competition keeps the deadline that was set on its server. If the league file has no roster, the server's
    accounts are the class.
    """
    if settings.served is None:
        roster = read_roster(league.roster, league.roster_rules) if league.roster else None
        return league.grading, roster
    return settings.served.apply_to(league.grading), read_optional_roster(league) or settings.full_roster


def _deadline_mismatch_problems(file_grading: Grading | None, used_grading: Grading | None) -> list[str]:
    """Return a message if the deadline that was set on the server differs from the league file's."""
    file_deadline = file_grading.deadline if file_grading else None
    used_deadline = used_grading.deadline if used_grading else None
    if not file_deadline or not used_deadline or file_deadline == used_deadline:
        return []
    return [f"The deadline is {format_time(used_deadline.time)}, as set on the server, and not the league file's."]


def _changed_league_problems(settings: LeagueSettings) -> list[str]:
    """Return a message if the league file's grading or roster has changed since the run, or cannot be read.

    Otherwise an override that was added after the run would be ignored without a word.
    """
    if settings.league_file is None or not os.path.isfile(settings.league_file):
        return []
    try:
        if _grading_and_roster(load_league(settings.league_file), settings) == (
            settings.grading,
            settings.full_roster,
        ):
            return []
    except InputError:
        pass
    return [
        "The league's file or its roster has changed since the last run, and these grades do NOT follow that change. "
        f"To use it, add --league {settings.league_file}"
    ]


def _game_problems(mark_calculator: MarkCalculator, grading: Grading) -> list[str]:
    """Return messages about staff bots that often forfeited, and about luck that was left in partial credit."""
    problems = []
    for staff_bot in grading.beat:
        forfeits = mark_calculator.forfeits[staff_bot]
        games = mark_calculator.games[staff_bot]
        if forfeits > _MAX_STAFF_FORFEIT_SHARE * games:
            problems.append(
                f"The staff bot {staff_bot} forfeited {forfeits:,} of {format_count(games, 'game')}, "
                "which gives points away. `arena logs` says why."
            )
    gives_partial_credit = any(benchmark.start is not None for benchmark in grading.beat.values())
    if gives_partial_credit and (note := mark_calculator.standings.luck_note()):
        problems.append(note)
    return problems
