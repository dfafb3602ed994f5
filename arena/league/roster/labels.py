"""Work out whose a file is from its label: a name that a person typed, such as `tp3_jane_doe_final`.

The label must contain a student's id or full name. Any other word might be part of somebody else's name, and so
prevents a match by name, unless it is clearly a filler word such as "final". A "row" is the position of a student in
the roster.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from arena.common.text import letters_and_digits, normalised_words
from arena.league.platforms import github
from arena.league.roster.index import (
    BY_TEAM_NAME,
    FITS_SEVERAL,
    NO_ROWS,
    OwnerClaim,
    RosterIndex,
    RowSet,
    normalise_id,
    student_ids,
)

_FILLER_TEXT = """
    abgabe agent ai and arena assignment aufgabe best bot bots bouffon code copie copy corrige devoir du entrega et ex
    exercise fin final finale fix fixed greedy heuristic homework hw ia kopie lab last late latest main master mcts
    minimax my new old player project projekt projet rendu report resubmission resubmit roi search solution source src
    strategy submission td tp und update updated v ver version zip
"""
_FILLER_WORDS = frozenset(_FILLER_TEXT.split())
_TEAM_WORDS = ("", "team", "group", "groupe", "equipe", "gruppe", "grupo")
_MIN_NUMBER_LENGTH = 4
_MIN_LOGIN_LENGTH = 3
_MAX_WORDS = 30
_MIN_USES_OF_COMMON_WORD = 3
_YEAR = re.compile(r"20[2-4]\d")


class _Mention(NamedTuple):
    """A mention is a run of words in a label that spells a student's id or name."""

    positions: range
    rows: RowSet
    kind: str
    """The kind is "id" or "name"."""
    is_number: bool


class LabelReader:
    def __init__(self, index: RosterIndex, labels: Sequence[str]) -> None:
        """Prepare to read labels, given those of the whole class.

        A word that is in at least half of the labels, and in no student's name, is taken for the assignment's name.
        """
        self._index = index
        uses = Counter(word for label in labels for word in set(normalised_words(label)))
        min_uses = max(_MIN_USES_OF_COMMON_WORD, len(labels) / 2)
        in_names = {word for student in index.students for word in normalised_words(student.name)}
        self._filler_words = (_FILLER_WORDS | {word for word, times in uses.items() if times >= min_uses}) - in_names
        self._logins: dict[str, RowSet] = {}
        for row, student in enumerate(index.students):
            if login := dict(student.platform_ids).get(github.NAME, "").casefold():
                self._logins[login] = self._logins.get(login, NO_ROWS) | {row}
        self._teams = {
            "-".join(normalised_words(student.team)): student.team for student in index.students if student.team
        }
        repositories = [label.casefold() for label in labels] if self._logins else []
        self._prefix = github.assignment_prefix(repositories, {*self._logins, *self._teams})

    def read(self, label: str) -> OwnerClaim:
        if self._prefix is not None and label.casefold().startswith(self._prefix):
            claim = self._read_repository_owner(label.casefold().removeprefix(self._prefix))
            if claim.rows or self._prefix:
                return claim
        by_id, by_name = self._index.find_by_id(label), self._index.find_by_name(label)
        if by_id or by_name:
            return self._claim_if_unique((by_id & by_name) or (by_id | by_name), "id" if by_id else "name")
        parts = normalised_words(label)[:_MAX_WORDS]
        if team := self._index.find_by_team(label) or self._find_team(parts):
            return OwnerClaim(team, BY_TEAM_NAME, is_team_submission=True)
        # Where a name has spaces, an underscore or a bracket ends it.
        fields = re.split(r"_| - |[()\[\]]", label) if " " in label else []
        return self._read_mentions(parts, {letters_and_digits(field) for field in fields})

    def _read_repository_owner(self, owner: str) -> OwnerClaim:
        students = self._logins.get(owner, NO_ROWS)
        team = self._index.find_by_team(self._teams.get(owner, ""))
        if students and team and not students <= team:
            return OwnerClaim(students | team, doubt="that is both a login and a team")
        if team:
            return OwnerClaim(team, BY_TEAM_NAME, is_team_submission=True)
        return (
            self._claim_if_unique(students, "login") if students else OwnerClaim(doubt="no row has that GitHub login")
        )

    def _find_team(self, parts: list[str]) -> RowSet:
        """Return the members of the team that a label such as `team_red_final` names.

        A number alone is not enough, because `bot 2` need not belong to team 2.
        """
        joined = "".join(word for word in parts if word not in self._filler_words or word in _TEAM_WORDS)
        for prefix in _TEAM_WORDS:
            team_name = joined.removeprefix(prefix) if joined.startswith(prefix) else ""
            if not prefix and team_name.isdigit():
                continue
            if team := self._index.find_by_team(team_name):
                return team
        return NO_ROWS

    def _read_mentions(self, parts: list[str], fields: set[str]) -> OwnerClaim:
        """Return the claim of a label that has other words around an id or a name.

        `parts` holds the label's words. `fields` holds its pieces between separators, if the label has spaces.
        """
        mentions = self._find_mentions(parts)
        if not mentions:
            return OwnerClaim()
        mentioned = {position for mention in mentions for position in mention.positions}
        other_words = [word for position, word in enumerate(parts) if position not in mentioned]
        fills_a_field = any(
            "".join(parts[position] for position in mention.positions) in fields for mention in mentions
        )
        numbers = [mention for mention in mentions if mention.is_number]
        if not fills_a_field and not all(map(self._is_filler, other_words)):
            if not numbers:
                candidates = self._index.format_students(NO_ROWS.union(*(mention.rows for mention in mentions)))
                return OwnerClaim(doubt=f"its name holds more than that of {candidates}")
            owners = NO_ROWS.union(*(mention.rows for mention in numbers))
            others = NO_ROWS.union(*(mention.rows for mention in mentions if not mention.rows & owners))
            if others:
                return OwnerClaim(owners | others, doubt="it holds one student's id, and another's name")
        by_id = NO_ROWS.union(*(mention.rows for mention in mentions if mention.kind == "id"))
        # An id decides between students who have the same name.
        rows = NO_ROWS.union(*((mention.rows & by_id) or mention.rows for mention in mentions))
        if not numbers:
            for word in other_words:
                if self._is_another_id(word, rows):
                    return OwnerClaim(rows, doubt=f"its number {word} is not their id")
        return self._claim_if_unique(rows, " and ".join(sorted({mention.kind for mention in mentions})))

    def _find_mentions(self, parts: list[str]) -> list[_Mention]:
        """Return the mentions in these words, except those inside a longer one: Mary Ann Lee is not Ann Lee."""
        mentions = []
        for start in range(len(parts)):
            for end in range(start + 1, len(parts) + 1):
                positions = range(start, end)
                text = "".join(parts[start:end])
                is_number = len(text) >= _MIN_NUMBER_LENGTH and not text.isalpha() and not _YEAR.fullmatch(text)
                may_be_id = is_number or (len(text) >= _MIN_LOGIN_LENGTH and not self._is_filler(text))
                is_several_numbers = len(positions) > 1 and text.isdigit()
                by_id = self._index.find_by_id(text) if may_be_id and not is_several_numbers else NO_ROWS
                if by_id:
                    mentions.append(_Mention(positions, by_id, "id", is_number))
                if by_name := self._index.find_by_name(text):
                    mentions.append(_Mention(positions, by_name, "name", False))
        spans = [set(mention.positions) for mention in mentions]
        return [mention for mention in mentions if not any(set(mention.positions) < span for span in spans)]

    def _is_filler(self, word: str) -> bool:
        """Return whether the word is clearly not part of a person's name."""
        return (
            word in self._filler_words
            or re.fullmatch(r"[^\W\d_]{0,2}\d+|.*\d{4}.*", word) is not None
            or (word.rstrip("0123456789") in self._filler_words)
        )

    def _is_another_id(self, word: str, rows: RowSet) -> bool:
        """Return whether the word has the same pattern of letters and digits as an id of one of these students."""
        shape = re.sub(r"\d", "0", normalise_id(word))
        id_shapes = {re.sub(r"\d", "0", text) for row in rows for text in student_ids(self._index.students[row])}
        return (
            shape in id_shapes
            and shape.count("0") >= _MIN_NUMBER_LENGTH
            and word not in self._filler_words
            and not _YEAR.fullmatch(word)
        )

    def _claim_if_unique(self, rows: RowSet, matched_by: str) -> OwnerClaim:
        """Return a match if the rows are one student or members of one team, and otherwise a doubtful claim."""
        teams = {letters_and_digits(self._index.students[row].team) for row in rows}
        if len(rows) == 1 or (len(teams) == 1 and "" not in teams):
            return OwnerClaim(rows, matched_by)
        return OwnerClaim(rows, doubt=FITS_SEVERAL)
