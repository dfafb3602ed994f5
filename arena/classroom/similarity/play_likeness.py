"""Flag bots that make the same unusual choices.

A choice that two bots share is unusual if two things hold. First, at most half of the other bots make it. Second, it is
not made by the other bot or simple rule that plays most like the pair in that kind of decision. So the more bots play
nearly alike, the less their agreement counts.

A reference is a starter kit, an example or a built-in bot. A ring is a group of students who copied from each other.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.classroom.similarity.code_likeness import MAX_RING_SIZE
from arena.classroom.similarity.compared_bots import PLAYING_KIT_NAME, ComparedBot
from arena.classroom.similarity.position_job import NO_ANSWER, Answers
from arena.classroom.similarity.positions import Position
from arena.classroom.similarity.result import Flag
from arena.common.types import Json

MIN_POSITIONS = 60
"""Two bots are compared only if both answered at least this many positions."""

_MIN_UNUSUAL_CHOICES = 16
_MANY_UNUSUAL_CHOICES = 100
"""Two students do not share this many by chance, however short their code is."""
_MIN_LIKENESS = 0.85
_MIN_LIKENESS_TO_REFERENCE = 0.95
_MAX_DISAGREEMENT = 0.1
"""Two bots play differently if they disagree in more than this share of the positions."""
_MAX_RANDOM_SHARE = 0.4
"""A bot is not compared with classmates if more than this share of its choices change with the seed."""
_RING_TOLERANCE = 0.01
"""A third bot is in a pair's ring if it disagrees with the first bot by at most this much more than the second does."""

Choices = NDArray[np.int32]
"""A choice is the index of a legal action, or NO_ANSWER."""

_MAX_CRITERIA_PER_RULE = 3
_MAX_FEATURES = 8


@dataclass(frozen=True)
class _Agreement:
    """An agreement counts the positions that two bots both answered, those that differ, and the unusual shared ones."""

    positions: int
    different: int
    unusual: int

    @property
    def likeness(self) -> float:
        return self.unusual / (self.unusual + self.different) if self.unusual >= _MIN_UNUSUAL_CHOICES else 0.0

    def make_flag(self, first: ComparedBot, second: ComparedBot) -> Flag:
        reason = (
            f"Alike in play: the same choice in {self.positions - self.different:,} of {self.positions:,} positions, "
            f"{self.unusual:,} of them unusual."
        )
        is_weak = second.is_by_a_student and self.unusual < _MANY_UNUSUAL_CHOICES
        return first.flag_against(second, reason, play=self.likeness, weak=is_weak)


class PlayComparison:
    """A play comparison holds every bot's choices in the same positions.

    Its arrays have a row for each bot that answered enough positions, and a column for each position.
    """

    def __init__(self, positions: Sequence[Position], answers: Mapping[ComparedBot, Answers]) -> None:
        self._bots = list(answers)
        self._is_student = np.array([bot.is_by_a_student for bot in answers])
        self._is_reference = np.array([bot.is_reference for bot in answers])
        self._choices = np.array([_pad_choices(answer.first_choices, len(positions)) for answer in answers.values()])
        second_choices = np.array([_pad_choices(answer.second_choices, len(positions)) for answer in answers.values()])
        asked_twice = (self._choices != NO_ANSWER) & (second_choices != NO_ANSWER)
        self._is_random = asked_twice & (self._choices != second_choices)
        self._random_share = self._is_random.sum(axis=1) / np.maximum(1, asked_twice.sum(axis=1))
        # If a bot ever chooses at random, then any choice that it made only once may have been random too.
        may_be_random = self._is_random.any(axis=1, keepdims=True) & ~asked_twice
        self._stable_choices = np.where(self._is_random | may_be_random, NO_ANSWER, self._choices)
        kinds = np.array([position.kind for position in positions])
        self._columns_by_kind = [np.flatnonzero(kinds == kind) for kind in np.unique(kinds)]
        self._rule_choices = self._closest_rule_choices(positions)

    def too_random_bots(self) -> list[ComparedBot]:
        """Return the students' bots that make too many random choices to be compared with each other."""
        return [self._bots[row] for row in np.flatnonzero(self._is_student & (self._random_share > _MAX_RANDOM_SHARE))]

    def too_simple_bots(self) -> list[ComparedBot]:
        """Return the students' bots that follow a simple rule too closely to make enough unusual choices."""
        departures = ((self._stable_choices != self._rule_choices) & (self._stable_choices != NO_ANSWER)).sum(axis=1)
        return [self._bots[row] for row in self._comparable_rows() if departures[row] < _MIN_UNUSUAL_CHOICES]

    def bots_playing_like_kit(self) -> set[ComparedBot]:
        """Return the bots that made the starter kit's choice in every position that both answered."""
        bots: set[ComparedBot] = set()
        for kit_row, bot in enumerate(self._bots):
            if bot.name == PLAYING_KIT_NAME:
                bots.update(self._bots[row] for row in np.flatnonzero(_disagreement(self._choices, kit_row) == 0))
        return bots

    def differs(self, first: ComparedBot, second: ComparedBot) -> bool:
        """Return whether the two bots are known to play differently. That is not known if one did not answer."""
        if first not in self._bots or second not in self._bots:
            return False
        first_choices = self._stable_choices[self._bots.index(first)]
        second_choices = self._stable_choices[self._bots.index(second)]
        both_answered = (first_choices != NO_ANSWER) & (second_choices != NO_ANSWER)
        different = (both_answered & (first_choices != second_choices)).sum()
        return bool(different > _MAX_DISAGREEMENT * both_answered.sum())

    def flags_between_students(self, similar_in_code: Mapping[str, set[str]]) -> Iterator[Flag]:
        """Flag the pairs of students' bots that share many unusual choices.

        `similar_in_code` maps a bot's name to the bots with similar code. A copy of either bot of a pair is no
        evidence that their choices are usual, so it does not count among the other bots.
        """
        names = [bot.name for bot in self._bots]
        rows = self._comparable_rows()
        for first in rows:
            distance = _disagreement(self._stable_choices, first)
            for second in rows[(rows > first) & (distance[rows] <= _MAX_DISAGREEMENT)]:
                if not self._bots[first].may_be_paired_with(self._bots[second]):
                    continue
                copies = {names[first], names[second], *similar_in_code[names[first]], *similar_in_code[names[second]]}
                in_ring = np.isin(names, list(copies)) | self._find_ring(distance, second)
                # A random choice can look stable and shared, by coming out the same both times in both bots. There are
                # at most half as many of those as there are choices that changed in one bot.
                coincidences = int(self._is_random[[first, second]].sum(axis=1).min()) // 2
                agreement = self._measure_agreement(self._stable_choices, first, second, ~in_ring, coincidences)
                if agreement.likeness >= _MIN_LIKENESS:
                    yield agreement.make_flag(self._bots[first], self._bots[second])

    def flags_against_references(self, similar_in_code: Mapping[str, set[str]]) -> Iterator[Flag]:
        """Flag each stored bot that shares many unusual choices with the reference that it plays most like.

        Classmates do not count among the other bots here, because any number of them may have copied the same
        reference. A copy that gets the same seeds makes the same random choices, so those count. But a copy may also
        add random moves of its own, so each bot is compared again without its random choices.
        """
        if not self._is_reference.any():
            return
        for row in np.flatnonzero(~self._is_reference).tolist():
            bot = self._bots[row]
            for choices in (self._choices, self._stable_choices):
                closest = self._closest_reference(choices, row, similar_in_code[bot.name])
                other_references = self._is_reference & (_disagreement(self._choices, closest) > 0)
                other_references[closest] = False
                agreement = self._measure_agreement(choices, row, closest, other_references)
                if agreement.likeness >= _MIN_LIKENESS_TO_REFERENCE:
                    yield agreement.make_flag(bot, self._bots[closest])
                    break

    def _closest_reference(self, choices: Choices, row: int, similar_in_code: set[str]) -> int:
        """Return the row of the reference that plays most like a bot. If two play the same, the code decides."""
        distance = _disagreement(choices, row)
        references: list[int] = np.flatnonzero(self._is_reference).tolist()
        return min(references, key=lambda other: (distance[other], self._bots[other].name not in similar_in_code))

    def _find_ring(self, distance: NDArray[np.float64], second: int) -> NDArray[np.bool_]:
        """Return a mask of the students' bots that play about as much like a pair's first bot as its second does.

        `distance` is each bot's disagreement with the first bot. The mask is empty if there are too many for a ring.
        """
        for tolerance in (_RING_TOLERANCE, 0):
            ring: NDArray[np.bool_] = self._is_student & (distance <= distance[second] + tolerance)
            if ring.sum() <= MAX_RING_SIZE:
                return ring
        return np.zeros_like(ring)

    def _measure_agreement(
        self, choices: Choices, first: int, second: int, other_bots: NDArray[np.bool_], coincidences: int = 0
    ) -> _Agreement:
        """Count how two rows of `choices` agree. The bots in the mask `other_bots` show which choices are usual."""
        both_answered = (choices[first] != NO_ANSWER) & (choices[second] != NO_ANSWER)
        same = both_answered & (choices[first] == choices[second])
        other_choices = self._choices[other_bots]
        is_rare = 2 * (other_choices == choices[first]).sum(axis=0) <= (other_choices != NO_ANSWER).sum(axis=0)
        # Each other bot and simple rule has a row, which marks the pair's shared choices that it does not make.
        unexplained = same & (np.vstack([other_choices, self._rule_choices[[first, second]]]) != choices[first])
        unusual = 0
        for columns in self._columns_by_kind:
            closest = unexplained[:, columns].sum(axis=1).argmin()
            unusual += int((unexplained[closest] & is_rare)[columns].sum())
        return _Agreement(int(both_answered.sum()), int((both_answered & ~same).sum()), unusual - coincidences)

    def _comparable_rows(self) -> NDArray[np.intp]:
        """Return the rows of the students' bots that are not too random."""
        return np.flatnonzero(self._is_student & (self._random_share <= _MAX_RANDOM_SHARE))

    def _closest_rule_choices(self, positions: Sequence[Position]) -> Choices:
        """Return, for each bot, the choices of the simple rule that is most like it in each kind of decision."""
        rule_choices = np.empty_like(self._stable_choices)
        for columns in self._columns_by_kind:
            rules = _simple_rule_choices([positions[column] for column in columns.tolist()])
            for row, choices in enumerate(self._stable_choices[:, columns]):
                rule_choices[row, columns] = rules[(rules == choices).sum(axis=1).argmax()]
        return rule_choices


def _disagreement(choices: Choices, row: int) -> NDArray[np.float64]:
    """Return how often each bot disagrees with the bot in `row`, as a share of the positions that both answered.

    The share is 1 for a bot with which it has too few positions in common.
    """
    both_answered = (choices != NO_ANSWER) & (choices[row] != NO_ANSWER)
    different = (both_answered & (choices != choices[row])).sum(axis=1)
    positions = both_answered.sum(axis=1)
    return np.where(positions >= MIN_POSITIONS, different / np.maximum(1, positions), 1.0)


def _pad_choices(choices: list[int], length: int) -> Choices:
    return np.array(choices + [NO_ANSWER] * (length - len(choices)), np.int32)


def _simple_rule_choices(positions: Sequence[Position]) -> Choices:
    """Return what simple rules would choose: a row for each distinct rule, and a column for each position.

    The rules are made from the fields of any game's actions. One is "the most cards, then the lowest value, then the
    first". Anyone could think of such a rule, so bots that agree by following one prove nothing.
    """
    # The legal actions of all the positions are put in one flat list. `starts` says where each position begins.
    sizes = [len(position.legal) for position in positions]
    starts = np.cumsum([0, *sizes[:-1]])
    action_indexes = np.concatenate([np.arange(size, dtype=np.int32) for size in sizes])
    criteria = _ranking_criteria([action for position in positions for action in position.legal])

    def narrow_all(shortlists: list[NDArray[np.bool_]]) -> Iterator[NDArray[np.bool_]]:
        """Yield each mask of actions unchanged, and also reduced to each position's best actions by each criterion."""
        for shortlist in shortlists:
            yield shortlist
            for criterion in criteria:
                scores = np.where(shortlist, criterion, -np.inf)
                yield scores == np.repeat(np.maximum.reduceat(scores, starts), sizes)

    shortlists = [np.ones(len(action_indexes), bool)]
    for _ in range(_MAX_CRITERIA_PER_RULE - 1):
        distinct_shortlists = {shortlist.tobytes(): shortlist for shortlist in narrow_all(shortlists)}
        shortlists = list(distinct_shortlists.values())
    # After its last criterion, a rule takes either the first or the last of the actions that remain.
    rules: dict[bytes, Choices] = {}
    for shortlist in narrow_all(shortlists):
        first = np.minimum.reduceat(np.where(shortlist, action_indexes, max(sizes)), starts)
        last = np.maximum.reduceat(np.where(shortlist, action_indexes, 0), starts)
        rules |= {first.tobytes(): first, last.tobytes(): last}
    return np.array(list(rules.values()), np.int32)


def _ranking_criteria(actions: Sequence[Json]) -> list[NDArray[np.float64]]:
    """Return arrays with a score for each action: each of the most common features, and also its negative."""
    features_by_action = [dict(_action_features(action)) for action in actions]
    most_common = Counter(name for features in features_by_action for name in features).most_common(_MAX_FEATURES)
    criteria = [np.array([features.get(name, 0) for features in features_by_action], float) for name, _ in most_common]
    return [*criteria, *(-criterion for criterion in criteria)]


def _action_features(action: Json) -> Iterator[tuple[str, float]]:
    """Yield the name and the value of each number that can be read from an action's fields."""
    for key, value in action.items():
        if isinstance(value, list):
            yield f"length of {key}", len(value)
            yield f"zeros in {key}", value.count(0)  # Games often use 0 for a wild card or an empty place.
        elif isinstance(value, int | float):
            yield key, value
        else:
            yield f"{key} is {value}", 1
