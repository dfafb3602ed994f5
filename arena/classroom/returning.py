"""Where each student's feedback goes in the zip that their platform takes back."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.classroom.assessment import Grade
from arena.classroom.grade_rows import final_value
from arena.common.text import listing
from arena.league.platforms import moodle
from arena.results.store.records import StoredBot


class Route(NamedTuple):
    position: int
    """Among the grades."""
    team: str = ""
    """If the platform shows it to a whole group, which the page is then addressed to."""


def addresses(
    grades: Sequence[Grade], file_names: Sequence[str], bots: Mapping[str, StoredBot]
) -> tuple[dict[str, Route], list[str]]:
    """By path in the zip, and who is left out of it. Where no platform takes a zip, the files keep their names."""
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
