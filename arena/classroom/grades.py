"""Grades from stored games, each with its evidence."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from arena.classroom.assessment import Assessor, Grade
from arena.classroom.editable_files import write_keeping
from arena.classroom.feedback import FeedbackPack, write_feedback
from arena.classroom.grade_rows import Row, problems_with, row_of
from arena.classroom.gradebook_export import Filled, fill
from arena.classroom.marks import Marker
from arena.classroom.previous_grades import read_earlier
from arena.common.errors import InputError
from arena.common.system.files import cannot_write
from arena.common.text import count, csv_bytes
from arena.common.times import show_time
from arena.league.grading import Grading
from arena.league.loader import LeagueSource, load_league
from arena.league.model import COMPARISON, LADDER, League
from arena.league.roster.accounting import account_for, problems_in
from arena.league.roster.matching import MATCHED, Match, Matching, match_roster
from arena.league.roster.reader import filled_roster, read_listing, read_roster, roster_in
from arena.league.roster.student import Roster, Student
from arena.results.store.folder import FINAL, GRADES, OUTDATED, is_served
from arena.results.store.reader import StoreReader
from arena.results.store.records import Settings, StoredBot

PathLike = str | os.PathLike[str]

_MANY_STAFF_FORFEITS = 0.01


@dataclass(frozen=True)
class _Workings:
    store: StoreReader
    grading: Grading
    grades: Sequence[Grade]
    filled: Filled | None


@dataclass(frozen=True)
class Gradebook:
    rows: list[Row]
    """One for each student, with the columns of grades.csv."""
    problems: list[str]
    """What a person should look at before the grades are used."""
    matching: list[dict[str, str]]
    """One for each student, and one for each submission that counts for nobody, with the columns of matching.csv."""
    changes: list[str]
    """Since the file of grades was last written."""
    _workings: _Workings = field(repr=False, compare=False)

    def write(self, path: PathLike) -> Path | None:
        """Returns where the file that it replaced is kept, if that differed."""
        return write_keeping(Path(path), csv_bytes(self.rows))

    def write_gradebook(self, path: PathLike) -> Path | None:
        """The export that was given as `gradebook`, filled in. It returns as `write` does."""
        if self._workings.filled is None:
            raise InputError("There is no export to fill in. Give one to `grade`, as `gradebook`.")
        data = self._workings.filled.data
        if Path(path).suffix.lower() == (".csv" if data.startswith(b"PK\x03\x04") else ".xlsx"):
            raise InputError(
                f"The gradebook keeps its format, which {path} does not name. Give it the export's ending."
            )
        return write_keeping(Path(path), data)

    def write_feedback(self) -> FeedbackPack:
        """A page for each student, and a zip of them for the platform, in the results folder."""
        return write_feedback(self._workings.store, self._workings.grading, self._workings.grades)

    @property
    def gradebook_summary(self) -> str:
        return self._workings.filled.summary if self._workings.filled else ""


def write_matching(book: Gradebook, path: Path) -> None:
    try:
        path.write_bytes(csv_bytes(book.matching))
    except OSError as error:
        raise cannot_write(path, error) from None


def grade(
    folder: PathLike,
    *,
    league: LeagueSource | None = None,
    gradebook: PathLike | None = None,
    column: str | None = None,
    edited: PathLike | None = None,
) -> Gradebook:
    """Grade stored results, by their own grading and roster or by those of `league`. It writes nothing.

    It keeps the edits in the results' grades.csv, and in the file `edited`.
    """
    store = StoreReader(Path(folder)).snapshot()
    settings, problems = store.settings, []
    if is_served(store.folder):
        raise InputError(f"This is a live competition's ladder. Close it, and grade {store.folder / FINAL}.")
    if (mark := store.folder / OUTDATED).is_file():
        raise InputError(f"{mark.read_text().strip()} Close the competition or grade again there, under Final.")
    if settings.format in (COMPARISON, LADDER):
        raise InputError(f"{store.folder} holds a {settings.format}. Grades come from a balanced league's results.")
    if column is not None and gradebook is None:
        raise InputError("--column names a column of the gradebook. Give that too, with --gradebook.")
    if league is None:
        grading, roster, rules = settings.grading, settings.whole_roster, settings.roster_rules
        problems += _if_league_has_changed(settings)
    else:
        current = load_league(league)
        (grading, roster), rules = _terms_of(current, settings), current.roster_rules
        problems += _if_the_server_set_another_deadline(current.grading, grading)
    grading = _checked(store, grading)
    export = read_listing(Path(gradebook), rules, strictly=False) if gradebook else None
    if roster is None and export and gradebook:
        roster = roster_in(export, Path(gradebook), rules)

    students = [bot for bot in store.bots() if bot.is_graded_under(grading)]
    matching, marker = _match(roster, students), Marker(store, grading, students)
    grades = Assessor(store, grading, matching, marker).grades()
    paths = [store.folder / GRADES, Path(edited)] if edited else [store.folder / GRADES]
    files = [read_earlier(path, grades) for path in dict.fromkeys(paths)]
    for earlier in files:
        grades = earlier.with_edits(grades)
        problems += earlier.problems()
    rows = files[-1].with_added_columns([row_of(each, grading) for each in grades])
    problems += problems_in(matching, students) + _on_the_games(marker, grading)
    problems += problems_with(grades, rows, grading, is_served=settings.served is not None)
    filled = None
    if export and gradebook:
        hints = [settings.name, settings.game, *{bot.receipt.assignment for bot in students if bot.receipt} - {""}]
        filled = fill(export, Path(gradebook), grades, grading.top, column, hints)
        problems += filled.problems
    workings = _Workings(store, grading, grades, filled)
    return Gradebook(
        rows, [*dict.fromkeys(problems)], account_for(matching, students), files[-1].changes(grades), workings
    )


def _checked(store: StoreReader, grading: Grading | None) -> Grading:
    bots = {bot.name: bot for bot in store.bots()}
    if grading is None:
        raise InputError(
            "The league has no `grading`. Add, for example, `grading: {base: 8, beat: {greedy: 4}}` to its file, "
            "and pass that with --league."
        )
    # With `within`, each grade says how sure it is.
    if (left := store.games_to_play()) and grading.within is None:
        raise InputError(f"The league still has {count(left, 'game')} to play. Finish it with `arena run`, then grade.")
    if not bots:
        raise InputError("The league was stopped before its bots were entered. Finish it with `arena run`, then grade.")
    for rival in grading.beat:
        if rival not in bots or bots[rival].excluded:
            raise InputError(f"Points are given for beating '{rival}', but no such bot played. Fix it or the grading.")
    return grading


def _match(roster: Roster | None, students: Sequence[StoredBot]) -> Matching:
    if roster is not None:
        return match_roster(roster, students)
    return Matching([Match(Student(bot.name), MATCHED, bot.name, own=bot.name) for bot in students], [], [], [])


def _terms_of(league: League, settings: Settings) -> tuple[Grading | None, Roster | None]:
    """A live competition keeps the deadline that was set on its server. With no roster, its accounts are the class."""
    if settings.served is None:
        return league.grading, read_roster(league.roster, league.roster_rules) if league.roster else None
    return settings.served.applied_to(league.grading), filled_roster(league) or settings.whole_roster


def _if_the_server_set_another_deadline(stated: Grading | None, used: Grading | None) -> list[str]:
    if not (stated and stated.deadline and used and used.deadline) or stated.deadline == used.deadline:
        return []
    return [f"The deadline is {show_time(used.deadline.time)}, as set on the server, and not the league file's."]


def _if_league_has_changed(settings: Settings) -> list[str]:
    """An override that was added after the run must not be passed over in silence."""
    if settings.league_file is None or not os.path.isfile(settings.league_file):
        return []
    try:
        if _terms_of(load_league(settings.league_file), settings) == (settings.grading, settings.whole_roster):
            return []
    except InputError:
        pass
    return [
        "The league's file or its roster has changed since the last run, and these grades do NOT follow that change. "
        f"To use it, add --league {settings.league_file}"
    ]


def _on_the_games(marker: Marker, grading: Grading) -> list[str]:
    problems = [
        f"The staff bot {rival} forfeited {marker.forfeits[rival]:,} of {count(marker.games[rival], 'game')}, which "
        "gives points away. `arena logs` says why."
        for rival in grading.beat
        if marker.forfeits[rival] > _MANY_STAFF_FORFEITS * marker.games[rival]
    ]
    gives_partial_credit = any(benchmark.start is not None for benchmark in grading.beat.values())
    if gives_partial_credit and (note := marker.standings.luck_note()):
        problems.append(note)
    return problems
