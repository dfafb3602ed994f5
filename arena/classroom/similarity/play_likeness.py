"""Flags bots that make the same unusual choices.

A choice is unusual if neither most other bots make it, nor the bot or plain rule that comes closest to the pair in
that kind of decision. So the more bots play nearly alike, the less their agreement counts.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.classroom.similarity.code_likeness import LARGEST_RING
from arena.classroom.similarity.position_job import NO_ANSWER, Answers
from arena.classroom.similarity.positions import Position
from arena.classroom.similarity.result import Flag
from arena.classroom.similarity.subjects import PLAYING_KIT, Subject
from arena.common.types import Json

FEWEST_POSITIONS = 60

_FEWEST_UNUSUAL = 16
_LEAST_LIKENESS = 0.85
_LEAST_LIKENESS_TO_A_REFERENCE = 0.95
_MOST_DISAGREEMENT = 0.1
_MOST_CHANCE = 0.4
_WIDTH_OF_A_RING = 0.01

Choices = NDArray[np.int32]

_STEPS = 3
_MOST_TRAITS = 8


@dataclass(frozen=True)
class _Agreement:
    positions: int
    different: int
    unusual: int

    @property
    def likeness(self) -> float:
        return self.unusual / (self.unusual + self.different) if self.unusual >= _FEWEST_UNUSUAL else 0.0

    def flag(self, one: Subject, other: Subject) -> Flag:
        why = (
            f"Alike in play: the same choice in {self.positions - self.different:,} of {self.positions:,} positions, "
            f"{self.unusual:,} of them unusual."
        )
        return Flag((one.name, other.name), why, play=self.likeness, reference=other.role != "student")


class Play:
    """Its arrays have a row for each bot that answered enough, and a column for each position."""

    def __init__(self, positions: Sequence[Position], answers: Mapping[Subject, Answers]) -> None:
        self._subjects = list(answers)
        self._is_student = np.array([subject.role == "student" for subject in answers])
        self._first = np.array([_padded(each.first, len(positions)) for each in answers.values()])
        again = np.array([_padded(each.again, len(positions)) for each in answers.values()])
        asked_twice = (self._first != NO_ANSWER) & (again != NO_ANSWER)
        self._by_chance = asked_twice & (self._first != again)
        self._chance = self._by_chance.sum(axis=1) / np.maximum(1, asked_twice.sum(axis=1))
        unproven = self._by_chance.any(axis=1, keepdims=True) & ~asked_twice
        self._steady = np.where(self._by_chance | unproven, NO_ANSWER, self._first)
        kinds = np.array([position.kind for position in positions])
        self._kinds = [np.flatnonzero(kinds == kind) for kind in np.unique(kinds)]
        self._plainly = self._closest_plain_rules(positions)

    def too_random(self) -> list[Subject]:
        return [self._subjects[row] for row in np.flatnonzero(self._is_student & (self._chance > _MOST_CHANCE))]

    def too_plain(self) -> list[Subject]:
        departures = ((self._steady != self._plainly) & (self._steady != NO_ANSWER)).sum(axis=1)
        return [self._subjects[row] for row in self._telling_rows() if departures[row] < _FEWEST_UNUSUAL]

    def as_the_kit(self) -> set[Subject]:
        kits = [row for row, subject in enumerate(self._subjects) if subject.name == PLAYING_KIT]
        return {self._subjects[row] for kit in kits for row in np.flatnonzero(_disagreement(self._first, kit) == 0)}

    def differs(self, one: Subject, other: Subject) -> bool:
        """False if that is not known."""
        if one not in self._subjects or other not in self._subjects:
            return False
        ours, theirs = (self._steady[self._subjects.index(subject)] for subject in (one, other))
        both = (ours != NO_ANSWER) & (theirs != NO_ANSWER)
        return bool((both & (ours != theirs)).sum() > _MOST_DISAGREEMENT * both.sum())

    def flags_between_students(self, alike_in_code: Mapping[str, set[str]]) -> Iterator[Flag]:
        """A copy of either bot is no witness that their choices are usual."""
        names, rows = [subject.name for subject in self._subjects], self._telling_rows()
        for one in rows:
            distance = _disagreement(self._steady, one)
            for other in rows[(rows > one) & (distance[rows] <= _MOST_DISAGREEMENT)]:
                copies = {names[one], names[other], *alike_in_code[names[one]], *alike_in_code[names[other]]}
                ring = np.isin(names, list(copies)) | self._ring(distance, other)
                # Of choices made by chance, up to half as many come out the same twice in both bots as differ in one.
                luck = int(self._by_chance[[one, other]].sum(axis=1).min()) // 2
                agreement = self._agreement(self._steady, one, other, ~ring, luck)
                if agreement.likeness >= _LEAST_LIKENESS:
                    yield agreement.flag(self._subjects[one], self._subjects[other])

    def flags_against_references(self, alike_in_code: Mapping[str, set[str]]) -> Iterator[Flag]:
        """Classmates are no witnesses here, since any number may have taken the same. Nor does chance matter: a copy
        that is told the same seeds makes the same choices."""
        references = np.flatnonzero(~self._is_student).tolist()
        for one in np.flatnonzero(self._is_student).tolist():
            distance = _disagreement(self._first, one)
            # Under some rules two references play the same. Then the code tells which one was taken.
            taken = alike_in_code[self._subjects[one].name]
            for other in sorted(references, key=lambda row: (distance[row], self._subjects[row].name not in taken))[:1]:
                witnesses = ~self._is_student & (_disagreement(self._first, other) > 0)
                agreement = self._agreement(self._first, one, other, witnesses)
                if agreement.likeness >= _LEAST_LIKENESS_TO_A_REFERENCE:
                    yield agreement.flag(self._subjects[one], self._subjects[other])

    def _ring(self, distance: NDArray[np.float64], other: int) -> NDArray[np.bool_]:
        """The students who play about as much like the one bot as the other does, unless that is many."""
        for width in (_WIDTH_OF_A_RING, 0):
            ring: NDArray[np.bool_] = self._is_student & (distance <= distance[other] + width)
            if ring.sum() <= LARGEST_RING:
                return ring
        return np.zeros_like(ring)

    def _agreement(
        self, choices: Choices, one: int, other: int, witnesses: NDArray[np.bool_], luck: int = 0
    ) -> _Agreement:
        both = (choices[one] != NO_ANSWER) & (choices[other] != NO_ANSWER)
        same = both & (choices[one] == choices[other])
        others = self._first[witnesses]
        is_rare = 2 * (others == choices[one]).sum(axis=0) <= (others != NO_ANSWER).sum(axis=0)
        departures = same & (np.vstack([others, self._plainly[[one, other]]]) != choices[one])
        unusual = 0
        for columns in self._kinds:
            closest = departures[:, columns].sum(axis=1).argmin()
            unusual += int((departures[closest] & is_rare)[columns].sum())
        return _Agreement(int(both.sum()), int((both & ~same).sum()), unusual - luck)

    def _telling_rows(self) -> NDArray[np.intp]:
        return np.flatnonzero(self._is_student & (self._chance <= _MOST_CHANCE))

    def _closest_plain_rules(self, positions: Sequence[Position]) -> Choices:
        plainly = np.empty_like(self._steady)
        for columns in self._kinds:
            rules = _plain_choices([positions[column] for column in columns.tolist()])
            for row, choices in enumerate(self._steady[:, columns]):
                plainly[row, columns] = rules[(rules == choices).sum(axis=1).argmax()]
        return plainly


def _disagreement(choices: Choices, row: int) -> NDArray[np.float64]:
    """With each bot, as a share of the positions that both answered. It is 1 where those are too few."""
    both = (choices != NO_ANSWER) & (choices[row] != NO_ANSWER)
    different, positions = (both & (choices != choices[row])).sum(axis=1), both.sum(axis=1)
    return np.where(positions >= FEWEST_POSITIONS, different / np.maximum(1, positions), 1.0)


def _padded(choices: list[int], length: int) -> Choices:
    return np.array(choices + [NO_ANSWER] * (length - len(choices)), np.int32)


def _plain_choices(positions: Sequence[Position]) -> Choices:
    """Return what simple rules would choose: a row for each distinct rule, and a column for each position.

    The rules are made from the fields of any game's actions. One is "the most cards, then the lowest value, then the
    first". Anyone would think of such a rule, so bots that agree by following one prove nothing.
    """
    sizes = [len(position.legal) for position in positions]
    starts = np.cumsum([0, *sizes[:-1]])
    numbers = np.concatenate([np.arange(size, dtype=np.int32) for size in sizes])
    traits = _traits([action for position in positions for action in position.legal])

    def narrowed(shortlist: NDArray[np.bool_]) -> Iterator[NDArray[np.bool_]]:
        yield shortlist
        for trait in traits:
            scores = np.where(shortlist, trait, -np.inf)
            yield scores == np.repeat(np.maximum.reduceat(scores, starts), sizes)

    shortlists = [np.ones(len(numbers), bool)]
    for _ in range(_STEPS - 1):
        shortlists = list({short.tobytes(): short for longer in shortlists for short in narrowed(longer)}.values())
    rules: dict[bytes, Choices] = {}
    for shortlist in (short for longer in shortlists for short in narrowed(longer)):
        first = np.minimum.reduceat(np.where(shortlist, numbers, max(sizes)), starts)
        last = np.maximum.reduceat(np.where(shortlist, numbers, 0), starts)
        rules |= {first.tobytes(): first, last.tobytes(): last}
    return np.array(list(rules.values()), np.int32)


def _traits(actions: Sequence[Json]) -> list[NDArray[np.float64]]:
    """Each by action, and each both ways up."""
    measured = [dict(_measures(action)) for action in actions]
    names = Counter(name for measures in measured for name in measures).most_common(_MOST_TRAITS)
    traits = [np.array([measures.get(name, 0) for measures in measured], float) for name, _ in names]
    return [*traits, *(-trait for trait in traits)]


def _measures(action: Json) -> Iterator[tuple[str, float]]:
    for key, value in action.items():
        if isinstance(value, list):
            yield f"length of {key}", len(value)
            yield f"zeros in {key}", value.count(0)  # Games tend to write a wild card or an empty place so.
        elif isinstance(value, int | float):
            yield key, value
        else:
            yield f"{key} is {value}", 1
