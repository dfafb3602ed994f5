"""Whose a file is, by a name that a person typed, such as `tp3_jane_doe_final`.

It must hold an id or a whole name. Any other word might be part of somebody else's name, unless it plainly is not.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from arena.common.text import squash, words
from arena.league.platforms import github
from arena.league.roster.index import FITS_SEVERAL, NOBODY, Finding, RosterIndex, Rows, as_id, ids_of

_NO_NAME = """
    abgabe agent ai and arena assignment aufgabe best bot bots bouffon code copie copy corrige devoir du entrega et ex
    exercise fin final finale fix fixed greedy heuristic homework hw ia kopie lab last late latest main master mcts
    minimax my new old player project projekt projet rendu report resubmission resubmit roi search solution source src
    strategy submission td tp und update updated v ver version zip
"""
_PLAIN_WORDS = frozenset(_NO_NAME.split())
_TEAM_WORDS = ("", "team", "group", "groupe", "equipe", "gruppe", "grupo")
_SHORTEST_NUMBER, _SHORTEST_LOGIN = 4, 3
_MOST_WORDS = 30
_FEWEST_TO_BE_COMMON = 3
_YEAR = re.compile(r"20[2-4]\d")


class _Mention(NamedTuple):
    at: range
    """Among the label's words."""
    rows: Rows
    by: str
    is_a_number: bool


class LabelReader:
    def __init__(self, index: RosterIndex, labels: Sequence[str]) -> None:
        """`labels` are the whole class's: a word that most have, and no name has, is the assignment's."""
        self._index = index
        uses = Counter(word for label in labels for word in set(words(label)))
        enough = max(_FEWEST_TO_BE_COMMON, len(labels) / 2)
        in_names = {word for student in index.students for word in words(student.name)}
        self._plain = (_PLAIN_WORDS | {word for word, times in uses.items() if times >= enough}) - in_names
        self._logins: dict[str, Rows] = {}
        for row, student in enumerate(index.students):
            if login := dict(student.platform_ids).get(github.NAME, "").casefold():
                self._logins[login] = self._logins.get(login, NOBODY) | {row}
        self._teams = {"-".join(words(student.team)): student.team for student in index.students if student.team}
        repositories = [label.casefold() for label in labels] if self._logins else []
        self._prefix = github.assignment_prefix(repositories, {*self._logins, *self._teams})

    def read(self, label: str) -> Finding:
        if self._prefix is not None and label.casefold().startswith(self._prefix):
            finding = self._repository(label.casefold().removeprefix(self._prefix))
            if finding.rows or self._prefix:
                return finding
        by_id, by_name = self._index.with_id(label), self._index.named(label)
        if by_id or by_name:
            return self._only_one(by_id & by_name or by_id | by_name, "id" if by_id else "name")
        parts = words(label)[:_MOST_WORDS]
        if team := self._index.in_team(label) or self._team_among(parts):
            return Finding(team, "team's name", is_a_teams=True)
        # Where a name has spaces, an underscore or a bracket ends it.
        fields = re.split(r"_| - |[()\[\]]", label) if " " in label else []
        return self._among_other_words(parts, {squash(field) for field in fields})

    def _repository(self, owner: str) -> Finding:
        students, team = self._logins.get(owner, NOBODY), self._index.in_team(self._teams.get(owner, ""))
        if students and team and not students <= team:
            return Finding(students | team, doubt="that is both a login and a team")
        if team:
            return Finding(team, "team's name", is_a_teams=True)
        return self._only_one(students, "login") if students else Finding(doubt="no row has that GitHub login")

    def _team_among(self, parts: list[str]) -> Rows:
        """`team_red_final`, but not `bot 2`, which need not be team 2's."""
        rest = [word for word in parts if word not in self._plain or word in _TEAM_WORDS]
        for prefix in _TEAM_WORDS:
            text = "".join(rest).removeprefix(prefix) if "".join(rest).startswith(prefix) else ""
            if (prefix or not text.isdigit()) and (team := self._index.in_team(text)):
                return team
        return NOBODY

    def _among_other_words(self, parts: list[str], fields: set[str]) -> Finding:
        mentions = self._mentions(parts)
        if not mentions:
            return Finding()
        rest = [word for at, word in enumerate(parts) if not any(at in mention.at for mention in mentions)]
        is_a_field = any("".join(parts[at] for at in mention.at) in fields for mention in mentions)
        numbers = [mention for mention in mentions if mention.is_a_number]
        if not is_a_field and not all(map(self._is_no_name, rest)):
            if not numbers:
                fitting = self._index.labels(NOBODY.union(*(mention.rows for mention in mentions)))
                return Finding(doubt=f"its name holds more than that of {fitting}")
            owners = NOBODY.union(*(mention.rows for mention in numbers))
            others = NOBODY.union(*(mention.rows for mention in mentions if not mention.rows & owners))
            if others:
                return Finding(owners | others, doubt="it holds one student's id, and another's name")
        by_id = NOBODY.union(*(mention.rows for mention in mentions if mention.by == "id"))
        # An id tells namesakes apart.
        rows = NOBODY.union(*(mention.rows & by_id or mention.rows for mention in mentions))
        if not numbers and (other := next((word for word in rest if self._is_another_id(word, rows)), None)):
            return Finding(rows, doubt=f"its number {other} is not their id")
        return self._only_one(rows, " and ".join(sorted({mention.by for mention in mentions})))

    def _mentions(self, parts: list[str]) -> list[_Mention]:
        """Not those within a longer one: Mary Ann Lee is not Ann Lee."""
        found = []
        for start in range(len(parts)):
            for end in range(start + 1, len(parts) + 1):
                at, text = range(start, end), "".join(parts[start:end])
                is_a_number = len(text) >= _SHORTEST_NUMBER and not text.isalpha() and not _YEAR.fullmatch(text)
                may_be_an_id = is_a_number or (len(text) >= _SHORTEST_LOGIN and not self._is_no_name(text))
                # Two numbers side by side are not one.
                if may_be_an_id and not (len(at) > 1 and text.isdigit()) and (rows := self._index.with_id(text)):
                    found.append(_Mention(at, rows, "id", is_a_number))
                if rows := self._index.named(text):
                    found.append(_Mention(at, rows, "name", False))
        return [one for one in found if not any({*one.at} < {*other.at} for other in found)]

    def _is_no_name(self, word: str) -> bool:
        return (
            word in self._plain
            or re.fullmatch(r"[^\W\d_]{0,2}\d+|.*\d{4}.*", word) is not None
            or (word.rstrip("0123456789") in self._plain)
        )

    def _is_another_id(self, word: str, rows: Rows) -> bool:
        shape = re.sub(r"\d", "0", as_id(word))
        own = {re.sub(r"\d", "0", text) for row in rows for text in ids_of(self._index.students[row])}
        return (
            shape in own
            and shape.count("0") >= _SHORTEST_NUMBER
            and word not in self._plain
            and not _YEAR.fullmatch(word)
        )

    def _only_one(self, rows: Rows, by: str) -> Finding:
        teams = {squash(self._index.students[row].team) for row in rows}
        if len(rows) == 1 or (len(teams) == 1 and "" not in teams):
            return Finding(rows, by)
        return Finding(rows, doubt=FITS_SEVERAL)
