"""Flags students' bots whose own code is alike: what is left once the references' and the class's is taken out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from arena.classroom.similarity.fingerprints import Code, Hashes, Mask
from arena.classroom.similarity.matches import matches_between
from arena.classroom.similarity.result import Flag
from arena.classroom.similarity.subjects import Subject

LARGEST_RING = 6
NEARLY_ALL = 0.9
LONGEST_BOILERPLATE = 100
"""In tokens. Every bot needs a loop that speaks the protocol, and there are few ways to write one."""

# Short programs are alike by chance, so the fewer tokens match, the more of the bot they have to be.
_TOKENS_AND_SHARE = ((25, 0.9), (50, 0.6), (100, 0.4), (250, 0.0))
_FEWEST_FINGERPRINTS = 2


def most_who_may_share(students: int) -> int:
    """Code that more bots have is taken for the teacher's, or for a library."""
    return max(LARGEST_RING, students // 10)


def union_of(codes: Iterable[Code]) -> Hashes:
    return np.unique(np.concatenate([np.zeros(0, np.uint64), *(code.distinct for code in codes)]))


def common_runs(students: Iterable[Code]) -> Hashes:
    runs = [code.distinct for code in students]
    hashes, holders = np.unique(np.concatenate([np.zeros(0, np.uint64), *runs]), return_counts=True)
    return hashes[holders > most_who_may_share(len(runs))]


@dataclass(frozen=True)
class OwnCode:
    code: Code
    runs: Hashes
    tokens: Mask

    @classmethod
    def of(cls, code: Code, given: Hashes) -> "OwnCode":
        runs = np.setdiff1d(code.distinct, given)
        return cls(code, runs, code.covered_by(runs) & ~code.covered_by(given))

    @property
    def size(self) -> int:
        return int(self.tokens.sum())

    def tokens_in(self, shared: Hashes) -> int:
        return int((self.code.covered_by(shared) & self.tokens).sum())


@dataclass(frozen=True)
class Overlap:
    runs: Hashes
    tokens: int
    shares: tuple[float, float]
    """Of each side's own code."""

    @classmethod
    def between(cls, one: OwnCode, other: OwnCode) -> "Overlap":
        runs = np.intersect1d(one.runs, other.runs, assume_unique=True)
        if not len(runs):
            return cls(runs, 0, (0.0, 0.0))
        ours, theirs = one.tokens_in(runs), other.tokens_in(runs)
        return cls(runs, min(ours, theirs), (ours / max(1, one.size), theirs / max(1, other.size)))

    @property
    def is_suspicious(self) -> bool:
        return any(self.tokens >= tokens and max(self.shares) >= share for tokens, share in _TOKENS_AND_SHARE)

    @property
    def may_be_boilerplate(self) -> bool:
        return self.tokens < LONGEST_BOILERPLATE and min(self.shares) < NEARLY_ALL

    def wording(self, one: str, other: str) -> str:
        return (
            f"Alike in code: {self.tokens:,} tokens match, which is {self.shares[0]:.0%} of {one}'s own code and "
            f"{self.shares[1]:.0%} of {other}'s."
        )


def alike_in_code(
    students: Mapping[Subject, Code], given: Hashes, play_differs: Callable[[Subject, Subject], bool]
) -> Iterator[Flag]:
    own = {student: OwnCode.of(code, given) for student, code in students.items()}
    for one, other in _candidates(own):
        overlap = Overlap.between(own[one], own[other])
        if overlap.is_suspicious and not (overlap.may_be_boilerplate and play_differs(one, other)):
            matches = matches_between(students[one], students[other], overlap.runs)
            why = overlap.wording(one.name, other.name)
            yield Flag((one.name, other.name), why, code=max(overlap.shares), matches=matches)


def has_only_common_code(code: Code, published: Hashes, common: Hashes) -> bool:
    """So is a bot of a ring that is too large to tell from starter code."""
    own = OwnCode.of(code, published)
    fewest_tokens, _ = _TOKENS_AND_SHARE[0]
    return own.tokens_in(common) >= max(fewest_tokens, NEARLY_ALL * own.size)


def _candidates(own: Mapping[Subject, OwnCode]) -> list[tuple[Subject, Subject]]:
    holders = defaultdict(list)
    for student, code in own.items():
        for fingerprint in np.intersect1d(code.code.winnowed(), code.runs, assume_unique=True).tolist():
            holders[fingerprint].append(student)
    shared = Counter[tuple[Subject, Subject]]()
    for group, fingerprints in Counter(map(tuple, holders.values())).items():
        shared.update(dict.fromkeys(combinations(group, 2), fingerprints))
    return [pair for pair, fingerprints in shared.items() if fingerprints >= _FEWEST_FINGERPRINTS]
