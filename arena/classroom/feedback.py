"""A feedback page for each student, which holds nothing about a classmate, and the zip that a platform takes back."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from arena.classroom.assessment import Grade
from arena.classroom.grade_rows import final_value
from arena.common.atomic import replacing_folder
from arena.common.system.files import cannot_write
from arena.common.text import listing
from arena.league.grading import Grading
from arena.league.platforms import moodle
from arena.league.roster.matching import UNCLEAR
from arena.report.aliases import Aliases
from arena.report.feedback import file_stems, what_ran
from arena.report.games import GamePublisher
from arena.report.site.rendering import render
from arena.report.site.replay import Replays
from arena.results.ratings.credit import share_interval
from arena.results.ratings.shares import Records
from arena.results.store.folder import STUDENT_FEEDBACK
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot, StoredGame

OWN_NAME, ANOTHERS_NAME = "Your bot", "Another bot"

_TEMPLATES = Path(__file__).with_name("templates")
_FAULTS_A_KIND = 2
_LONGEST_DETAIL = 4000


@dataclass(frozen=True)
class FeedbackPack:
    folder: Path
    archive: Path
    problems: list[str]
    pages: list[Path]
    """In the order of the grades."""


def write_feedback(store: StoreReader, grading: Grading, grades: Sequence[Grade]) -> FeedbackPack:
    pages = _Pages(store, grading, grades)
    students = [grade.match.student for grade in grades]
    names = [f"{stem}.html" for stem in file_stems([f"{student.name} {student.id}" for student in students], "student")]
    folder = store.folder / STUDENT_FEEDBACK
    with replacing_folder(folder, "grades", private=True) as draft:
        for name, grade in zip(names, grades, strict=True):
            (draft / name).write_bytes(pages.page(grade, grade.match.student.label))
    routes, problems = _addresses(grades, names, {bot.name: bot for bot in store.bots()})
    archive, packed = folder.with_suffix(".zip"), io.BytesIO()
    try:
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as file:
            for address, (position, team) in routes.items():
                page = pages.page(grades[position], team) if team else (folder / names[position]).read_bytes()
                file.writestr(address, page)
        archive.touch(mode=0o600)
        archive.write_bytes(packed.getvalue())
    except OSError as error:
        raise cannot_write(archive, error) from None
    return FeedbackPack(folder, archive, problems, [folder / name for name in names])


class _Pages:
    def __init__(self, store: StoreReader, grading: Grading, grades: Sequence[Grade]) -> None:
        self._store, self._grading = store, grading
        self._staff = {bot.version: bot.name for bot in store.playing() if not bot.is_graded_under(grading)}
        own = {grade.bot.version: grade.bot.version for grade in grades if grade.bot}
        self._records = Records(own, self._staff, not store.settings.luck_left_in)
        self._faults: dict[str, dict[str, list[tuple[int, str]]]] = defaultdict(lambda: defaultdict(list))
        self._lost: dict[str, tuple[tuple[object, ...], StoredGame]] = {}
        for game in store.games():
            self._records.add([game])
            for fault in game.faults:
                self._faults[game.versions[fault.player]][fault.kind].append((game.id, fault.detail[:_LONGEST_DETAIL]))
            for player, version in enumerate(game.versions):
                if version in own and (merit := self._worth_watching(game, player)):
                    best_so_far, _ = self._lost.get(version, ((), None))
                    if merit > best_so_far:
                        self._lost[version] = merit, game
        self._games = GamePublisher(store, Aliases(store.settings, store.bots(), anonymous=False))
        self._replays = Replays(self._games.heading)

    def page(self, grade: Grade, title: str) -> bytes:
        bot, value = grade.bot, final_value(grade)
        faults = self._faults.get(bot.version, {}) if bot else {}
        return render(
            "feedback.html",
            _TEMPLATES,
            title=title,
            league=self._store.settings.name,
            grading=self._grading,
            grade=grade,
            value=value,
            is_undecided=grade.match.status == UNCLEAR or (bot is None and grade.status == UNCLEAR),
            has_luck=bool(self._store.settings.luck_left_in),
            what_ran=[*what_ran(bot), *(bot.receipt.notes if bot.receipt else ())] if bot else [],
            against=self._against_staff(bot) if bot else [],
            faults=[(kind, len(found), found[:_FAULTS_A_KIND]) for kind, found in sorted(faults.items())],
            lost=self._replay(bot) if bot else None,
        )

    def _worth_watching(self, game: StoredGame, player: int) -> tuple[object, ...]:
        """Nothing unless a staff bot beat it. Best is one that was played out, among staff, with good cards."""
        winners = [
            self._staff[version]
            for version, place in zip(game.versions, game.places, strict=True)
            if version in self._staff and place < game.places[player]
        ]
        if not winners:
            return ()
        among_staff = sum(version not in self._staff for version in game.versions) == 1
        counts = any(name in self._grading.beat for name in winners)
        return among_staff, not game.faults, counts, game.luck[player] if game.luck else 0.0

    def _against_staff(self, bot: StoredBot) -> list[tuple[str, int, int, float, float, float]]:
        rows = []
        for version, name in self._staff.items():
            if (record := self._records.of(bot.version, version)).games:
                estimate = record.without_luck()
                rows.append(
                    (name, record.games, record.ahead, min(max(estimate.mean, 0), 1), *share_interval(estimate))
                )
        return rows

    def _replay(self, bot: StoredBot) -> dict[str, object] | None:
        if bot.version not in self._lost:
            return None
        game = self._lost[bot.version][1]
        names = [OWN_NAME if each == bot.version else self._staff.get(each, ANOTHERS_NAME) for each in game.versions]
        public = replace(self._games.game(game.id), bots=names)
        _, winner = min(pair for pair in zip(game.places, names, strict=True) if pair[1] in self._staff.values())
        return {"id": game.id, "winner": winner, "page": self._replays.page(public).decode()}


class Route(NamedTuple):
    position: int
    """Among the grades."""
    team: str = ""
    """If the platform shows it to a whole group, which the page is then addressed to."""


def _addresses(
    grades: Sequence[Grade], file_names: Sequence[str], bots: Mapping[str, StoredBot]
) -> tuple[dict[str, Route], list[str]]:
    """Return whose page goes to each path of the zip, and a message about the students who are left out of it.

    If no platform takes a zip back, the files keep their names.
    """
    platforms = {bot.receipt.platform for bot in bots.values() if bot.receipt and bot.receipt.reply_to}
    if not platforms:
        return {name: Route(position) for position, name in enumerate(file_names)}, []
    # Where Moodle's teams have one folder each, it reads every number as a group's.
    by_participant = moodle.NAME in platforms and not any(grade.match.is_a_teams for grade in grades)
    readers = defaultdict(list)
    for position, grade in enumerate(grades):
        readers[_address(grade, bots, by_participant)].append(position)
    routes, left_out = {}, readers.pop("", [])
    for address, positions in readers.items():
        first = grades[positions[0]]
        if len(positions) == 1 and not first.match.is_a_teams:
            routes[address] = Route(positions[0])
        elif len({_personal_part(grades[position]) for position in positions}) == 1:
            routes[address] = Route(positions[0], first.match.student.team or "Your team")
        else:
            left_out += positions
    names = [grades[position].match.student.label for position in sorted(left_out) if grades[position].bot]
    problem = (
        "The zip cannot take feedback to those who sent nothing themselves, or whose grade differs from their group's. "
        f"Hand them theirs from the folder: {listing(names, 20)}."
    )
    return routes, [problem] if names else []


def _address(grade: Grade, bots: Mapping[str, StoredBot], by_participant: bool) -> str:
    match = grade.match
    if participant := by_participant and dict(match.student.platform_ids).get(moodle.NAME):
        return moodle.reply_to(match.student.name, participant)
    receipt = bots[match.own].receipt if match.own else None
    return receipt.reply_to if receipt else ""


def _personal_part(grade: Grade) -> object:
    return final_value(grade), grade.override, grade.match.bot
