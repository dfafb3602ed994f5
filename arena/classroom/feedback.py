"""Write a feedback page for each student, and a zip of the pages to upload to the learning platform.

A student's page must hold nothing about a classmate.
"""

import io
import zipfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from arena.classroom import questions
from arena.classroom.editable_files import write_private
from arena.classroom.grade import Grade
from arena.common.atomic import replacing_folder
from arena.common.system.files import write_error
from arena.common.text import MAX_NAMES_SHOWN, format_list
from arena.league.grading import Grading
from arena.league.platforms import moodle
from arena.report.aliases import Aliases
from arena.report.feedback import describe_what_ran, file_stems
from arena.report.games import GamePublisher
from arena.report.site.rendering import render
from arena.report.site.replay import ReplayRenderer
from arena.results.ratings.credit import share_interval
from arena.results.ratings.head_to_head_records import HeadToHeadRecords
from arena.results.ratings.repeats import RepeatFinder
from arena.results.store.folder import STUDENT_FEEDBACK_FOLDER
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot, StoredGame

# A replay on a student's page shows these names in place of the names of students' bots.
OWN_BOT_NAME = "Your bot"
OTHER_BOT_NAME = "Another bot"

_TEMPLATES = Path(__file__).with_name("templates")
_MAX_EXAMPLES_PER_FAULT_KIND = 2
_MAX_DETAIL_CHARS = 4000


@dataclass(frozen=True)
class FeedbackPack:
    """A feedback pack says where the students' pages and their zip were written."""

    folder: Path
    archive: Path
    problems: list[str]
    pages: list[Path]
    """The pages are in the same order as the grades."""


def write_feedback(store: StoreReader, grading: Grading, grades: Sequence[Grade]) -> FeedbackPack:
    renderer = _PageRenderer(store, grading, grades)
    students = [grade.match.student for grade in grades]
    stems = file_stems([f"{student.name} {student.id}" for student in students], "student")
    file_names = [f"{stem}.html" for stem in stems]
    folder = store.folder / STUDENT_FEEDBACK_FOLDER
    notes: list[str] = []
    with replacing_folder(folder, "grades", private=True, add_note=notes.append) as draft:
        for file_name, grade in zip(file_names, grades, strict=True):
            (draft / file_name).write_bytes(renderer.render_page(grade, grade.match.student.label))
    entries, problems = _plan_zip(grades, file_names, {bot.name: bot for bot in store.bots()})
    archive = folder.with_suffix(".zip")
    buffer = io.BytesIO()
    try:
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as zip_file:
            for path_in_zip, entry in entries.items():
                if entry.team:
                    page = renderer.render_page(grades[entry.position], entry.team)
                else:
                    page = (folder / file_names[entry.position]).read_bytes()
                zip_file.writestr(path_in_zip, page)
    except OSError as error:
        raise write_error(archive, error) from None
    write_private(archive, buffer.getvalue())
    return FeedbackPack(folder, archive, notes + problems, [folder / file_name for file_name in file_names])


class _ReplayPriority(NamedTuple):
    """A priority says how useful a lost game is to watch. The fields are compared in order, and higher is better."""

    all_opponents_are_staff: bool
    has_no_faults: bool
    lost_to_benchmark: bool
    """This is true if the grading gives points for beating a staff bot that won here."""
    luck: float
    """A game that was lost with good luck shows the most about the bot's play."""


class _StaffResult(NamedTuple):
    """A staff result is one row of the page's table "Against each staff bot"."""

    name: str
    games: int
    ahead: int
    share: float
    low: float
    high: float


class _PageRenderer:
    """The renderer reads all the games once, and can then render the page of any student."""

    def __init__(self, store: StoreReader, grading: Grading, grades: Sequence[Grade]) -> None:
        self._store = store
        self._grading = grading
        self._staff_names = {bot.version: bot.name for bot in store.playing() if not bot.is_graded_under(grading)}
        # Each version maps to itself, so a page never counts the games of a classmate's identical bot.
        student_versions = {grade.bot.version: grade.bot.version for grade in grades if grade.bot}
        self._records = HeadToHeadRecords(student_versions, self._staff_names, not store.settings.luck_left_in)
        self._repeats = RepeatFinder().add_stored_games(store)
        # The faults are keyed by version and then by kind. Each is a game's id and the fault's detail.
        self._faults: dict[str, dict[str, list[tuple[int, str]]]] = defaultdict(lambda: defaultdict(list))
        self._lost_games: dict[str, StoredGame] = {}
        best_priorities: dict[str, _ReplayPriority] = {}
        for game in store.games():
            self._records.add([game])
            for fault in game.faults:
                version = game.versions[fault.player]
                self._faults[version][fault.kind].append((game.id, fault.detail[:_MAX_DETAIL_CHARS]))
            for player, version in enumerate(game.versions):
                if version not in student_versions:
                    continue
                priority = self._replay_priority(game, player)
                if priority and (version not in best_priorities or priority > best_priorities[version]):
                    best_priorities[version] = priority
                    self._lost_games[version] = game
        self._publisher = GamePublisher(store, Aliases(store.settings, store.bots(), anonymous=False))
        self._replays = ReplayRenderer(self._publisher.heading)

    def render_page(self, grade: Grade, title: str) -> bytes:
        match_is_unclear = grade.waits_for(questions.MATCH, questions.TEAM, questions.MISSING)
        if match_is_unclear:  # The bot may be a classmate's.
            grade = replace(grade, bot=None, marks=None)
        bot = grade.bot
        faults = self._faults.get(bot.version, {}) if bot else {}
        program_notes: list[str] = []
        if bot:
            program_notes += describe_what_ran(bot)
            if bot.receipt:
                program_notes += bot.receipt.notes
        return render(
            "feedback.html",
            _TEMPLATES,
            title=title,
            league=self._store.settings.name,
            grading=self._grading,
            grade=grade,
            value=grade.final_value,
            match_is_unclear=match_is_unclear,
            luck_left_in=bool(self._store.settings.luck_left_in),
            program_notes=program_notes,
            staff_results=self._staff_results(bot) if bot else [],
            faults_by_kind=sorted(faults.items()),
            max_examples=_MAX_EXAMPLES_PER_FAULT_KIND,
            lost_game=self._lost_game_replay(bot) if bot else None,
        )

    def _replay_priority(self, game: StoredGame, player: int) -> _ReplayPriority | None:
        """Return how useful the game is for this player to watch, or None if no staff bot finished ahead of it."""
        winners = [
            self._staff_names[version]
            for version, place in zip(game.versions, game.places, strict=True)
            if version in self._staff_names and place < game.places[player]
        ]
        if not winners:
            return None
        return _ReplayPriority(
            all_opponents_are_staff=sum(version not in self._staff_names for version in game.versions) == 1,
            has_no_faults=not game.faults,
            lost_to_benchmark=any(name in self._grading.beat for name in winners),
            luck=game.luck[player] if game.luck else 0.0,
        )

    def _staff_results(self, bot: StoredBot) -> list[_StaffResult]:
        results = []
        for version, name in self._staff_names.items():
            record = self._records.record_for(bot.version, version)
            if record.games:
                estimate = record.estimate_without_luck()
                share = min(max(estimate.mean, 0), 1)
                is_repeated = version in self._repeats.repeated_opponents(bot.version)
                low, high = (0.0, 1.0) if is_repeated else share_interval(estimate)
                results.append(_StaffResult(name, record.games, record.ahead, share, low, high))
        return results

    def _lost_game_replay(self, bot: StoredBot) -> dict[str, object] | None:
        """Return the id, the best staff bot and the replay page of a game that the bot lost to staff, if any."""
        if bot.version not in self._lost_games:
            return None
        game = self._lost_games[bot.version]
        names = [
            OWN_BOT_NAME if version == bot.version else self._staff_names.get(version, OTHER_BOT_NAME)
            for version in game.versions
        ]
        public_game = replace(self._publisher.game(game.id), label=str(game.id), bots=names)
        staff_places = [
            (place, name) for place, name in zip(game.places, names, strict=True) if name in self._staff_names.values()
        ]
        _, winner = min(staff_places)
        page = self._replays.page(public_game, logs=self._store.game_logs(game, [bot.version]))
        return {"id": game.id, "winner": winner, "page": page.decode()}


class _ZipEntry(NamedTuple):
    """A zip entry says whose page goes into one file of the zip."""

    position: int
    """This is the student's index in the list of grades."""
    team: str = ""
    """If the platform shows the file to a whole group, the page has this title in place of the student's name."""


def _plan_zip(
    grades: Sequence[Grade], file_names: Sequence[str], bots: Mapping[str, StoredBot]
) -> tuple[dict[str, _ZipEntry], list[str]]:
    """Return whose page goes to each path of the zip, and a message about the students who are left out of it.

    If no submission came from a platform that accepts a zip of feedback, the pages keep their file names.
    """
    platforms = {bot.receipt.platform for bot in bots.values() if bot.receipt and bot.receipt.reply_to}
    if not platforms:
        return {file_name: _ZipEntry(position) for position, file_name in enumerate(file_names)}, []
    # If Moodle's download had one folder for each team, Moodle reads every number in the zip as a group's number.
    use_participant_ids = moodle.NAME in platforms and not any(grade.match.is_team_submission for grade in grades)
    positions_by_path = defaultdict(list)
    for position, grade in enumerate(grades):
        positions_by_path[_path_in_zip(grade, bots, use_participant_ids)].append(position)
    left_out = positions_by_path.pop("", [])
    entries = {}
    for path, positions in positions_by_path.items():
        first_grade = grades[positions[0]]
        if len(positions) == 1 and not first_grade.match.is_team_submission:
            entries[path] = _ZipEntry(positions[0])
        elif len({_personal_details(grades[position]) for position in positions}) == 1:
            entries[path] = _ZipEntry(positions[0], first_grade.match.student.team or "Your team")
        else:
            left_out += positions
    names = [grades[position].match.label for position in sorted(left_out) if grades[position].bot]
    problem = (
        "The zip has no page for these students, because they sent nothing themselves, or their grade differs from "
        f"their group's: {format_list(names, MAX_NAMES_SHOWN)}. Send them their pages from the folder."
    )
    return entries, [problem] if names else []


def _path_in_zip(grade: Grade, bots: Mapping[str, StoredBot], use_participant_ids: bool) -> str:
    """Return the path at which the platform expects this student's feedback, or "" if there is no such path."""
    match = grade.match
    if use_participant_ids:
        participant_id = dict(match.student.platform_ids).get(moodle.NAME)
        if participant_id:
            return moodle.feedback_path(match.student.name, participant_id)
    receipt = bots[match.own_submission].receipt if match.own_submission else None
    return receipt.reply_to if receipt else ""


def _personal_details(grade: Grade) -> object:
    """Return the parts of a grade that must be equal for the members of a group to share one page."""
    return grade.final_value, grade.override, grade.match.bot, tuple(question.kind for question in grade.questions)
