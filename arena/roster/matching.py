"""Ties submissions to the roster. It never guesses between two candidates: a wrong match is a wrong grade."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from arena.bots.author import Author, author_of
from arena.bots.spec import NamedBy
from arena.roster.reading import Student
from arena.text import squash, words

_SHORTEST_ID = 4
_NAMES_SHOWN = 20


class Entrant(Protocol):
    """A bot, as found or as stored."""

    @property
    def name(self) -> str: ...
    @property
    def named_by(self) -> NamedBy: ...
    @property
    def author(self) -> Author | None: ...
    @property
    def origin(self) -> str: ...
    @property
    def staff(self) -> bool: ...


@dataclass(frozen=True)
class Matching:
    bots: dict[Student, str | None]
    """Each student's bot, in the roster's order."""
    doubts: dict[Student, list[str]]
    """Students who fit several submissions, or share one with a namesake."""
    unmatched: list[str]

    def problems(self) -> list[str]:
        missing = [student.label for student, bot in self.bots.items() if bot is None and student not in self.doubts]
        doubts = [f"{student.label} ({' or '.join(bots)})" for student, bots in self.doubts.items()]
        fix = " A `bot` column in the roster settles it."
        return [
            f"{title}: {_some(names)}.{advice}"
            for title, names, advice in (
                ("On the roster, with no submission", missing, ""),
                ("Submissions that match nobody on the roster", self.unmatched, fix),
                ("Not matched, because it is unclear whose submission is whose", doubts, fix),
            )
            if names
        ]


def match_roster(roster: Sequence[Student], bots: Sequence[Entrant]) -> Matching:
    submissions = [bot for bot in bots if bot.author and not bot.staff]
    # The roster may call a bot by the name that it gave itself, but not one that is somebody else's by its file.
    owners = _match(roster, submissions, set()).bots.items()
    anothers = {name for student, name in owners if name != student.bot}
    return _match(roster, submissions, {bot.name for bot in submissions} - anothers)


def _match(roster: Sequence[Student], submissions: Sequence[Entrant], trusted_names: set[str]) -> Matching:
    found: dict[Student, str] = {}
    doubts: dict[Student, list[str]] = {}
    for student_keys, bot_keys in _rules(trusted_names):
        by_key: dict[str, list[str]] = defaultdict(list)
        for bot in submissions:
            for key in bot_keys(bot) - {""}:
                by_key[key].append(bot.name)
        owners = {name: student for student, name in found.items()}
        claims: dict[str, list[Student]] = defaultdict(list)
        for student in roster:
            if student not in found and student not in doubts:
                names = {name for key in student_keys(student) for name in by_key.get(key, ())}
                fits = sorted(name for name in names if name not in owners or _are_partners(student, owners[name]))
                if len(fits) == 1:
                    claims[fits[0]].append(student)
                elif fits:
                    doubts[student] = fits
        for name, students in claims.items():
            if all(_are_partners(students[0], other) for other in students[1:]):
                found |= dict.fromkeys(students, name)
            else:
                doubts |= {student: [name] for student in students}
    _share_within_teams(roster, found)
    claimed = {*found.values(), *(name for names in doubts.values() for name in names)}
    unmatched = [bot.name for bot in submissions if bot.name not in claimed]
    return Matching({s: found.get(s) for s in roster}, {s: n for s, n in doubts.items() if s not in found}, unmatched)


def _share_within_teams(roster: Sequence[Student], found: dict[Student, str]) -> None:
    """One member's submission is the whole team's, if it is the only one."""
    by_team: dict[str, set[str]] = defaultdict(set)
    for student, name in found.items():
        by_team[squash(student.team)].add(name)
    for student in roster:
        if student.team and student not in found and len(names := by_team[squash(student.team)]) == 1:
            found[student] = min(names)


def _are_partners(one: Student, other: Student) -> bool:
    return bool((one.team and squash(one.team) == squash(other.team)) or (one.bot and one.bot == other.bot))


def _ids(student: Student) -> set[str]:
    # Moodle's identifier is "Participant 12345", and a login may stand before the @ of an address.
    aliases = [alias.partition("@")[0].removeprefix("Participant ") for alias in student.aliases]
    return {_as_id(text) for text in (student.id, *aliases)}


def _as_id(text: str) -> str:
    return squash(text).lstrip("0")  # A spreadsheet may have dropped the zeros on one side.


def _spellings(name: str) -> set[str]:
    """The name with any part first: Canvas runs surname and first name together."""
    parts = words(name)
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}


def _labels(bot: Entrant) -> set[str]:
    """From the file's name only. A name in a bot.yaml is the student's to choose, and could be a classmate's."""
    return {squash(author_of(bot.origin, _author(bot).label).name)}


def _author(bot: Entrant) -> Author:
    assert bot.author is not None
    return bot.author


def _given_names(bot: Entrant) -> set[str]:
    file = Path(bot.origin).name
    return {file} if bot.named_by == "itself" else {file, bot.name}


def _names_with_ids(student: Student) -> set[str]:
    return {f"{name}:{number}" for name in _spellings(student.name) for number in _ids(student)}


def _labels_with_id(bot: Entrant) -> set[str]:
    """This tells namesakes apart."""
    number = _author(bot).platform_id
    return {f"{label}:{_as_id(number)}" for label in _labels(bot) if number}


def _id_words(bot: Entrant) -> set[str]:
    author = _author(bot)
    return {_as_id(word) for word in words(f"{author.platform_id} {author.label}") if len(word) >= _SHORTEST_ID}


def _label_runs(bot: Entrant) -> set[str]:
    """Every run of words in the label, for files such as `jane_doe_final.zip`."""
    parts = words(_author(bot).label)
    return {"".join(parts[start:end]) for start in range(len(parts)) for end in range(start + 1, len(parts) + 1)}


def _rules(trusted_names: set[str]) -> list[tuple[Callable[[Student], set[str]], Callable[[Entrant], set[str]]]]:
    """Surest first. A student is matched by the first rule that finds anything."""
    return [
        (lambda student: {student.bot}, _given_names),
        (lambda student: {squash(student.bot)}, _labels),
        (lambda student: {student.bot}, lambda bot: {bot.name} & trusted_names),
        (_names_with_ids, _labels_with_id),
        (_ids, lambda bot: {_as_id(label) for label in _labels(bot)}),
        (lambda student: _spellings(student.name), _labels),
        (lambda student: {squash(student.team)}, _labels),
        (_ids, _id_words),
        (lambda student: _spellings(student.name), _label_runs),
    ]


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]) + more
