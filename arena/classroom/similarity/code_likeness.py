"""Flag pairs of students' bots whose own code is similar.

Code is compared by its n-grams, which are hashes of a fixed number of tokens in a row. A bot's own code is what remains
without the code of the references and the staff bots, and without the code that much of the class has.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from arena.classroom.similarity.compared_bots import ComparedBot
from arena.classroom.similarity.matches import find_matching_passages
from arena.classroom.similarity.ngrams import CodeHashes, Hashes, Mask
from arena.classroom.similarity.result import Flag

MAX_RING_SIZE = 6
"""A ring is a group of students who copied from each other. Rings of up to this size are found in any class."""
NEARLY_ALL_SHARE = 0.9
MIN_MATCH_TOKENS = 25
MAX_BOILERPLATE_TOKENS = 100
"""A shorter match may be boilerplate: every bot needs a loop for the protocol, and most such loops look alike."""

# A match is suspicious if it reaches one of these pairs: a number of tokens, and a share of either bot's own code.
# Short programs are similar by chance, so a shorter match needs a larger share.
_TOKEN_AND_SHARE_THRESHOLDS = ((MIN_MATCH_TOKENS, 0.9), (50, 0.6), (100, 0.4), (250, 0.0))
_MIN_SHARED_FINGERPRINTS = 2


def max_sharing_bots(class_size: int) -> int:
    """Return how many bots may share some code as copies. Code in more bots counts as starter code or a library."""
    return max(MAX_RING_SIZE, class_size // 10)


def all_ngrams(codes: Iterable[CodeHashes]) -> Hashes:
    return np.unique(np.concatenate([np.zeros(0, np.uint64), *(code.distinct_ngrams for code in codes)]))


def find_common_ngrams(student_codes: Iterable[CodeHashes]) -> Hashes:
    """Return the n-grams that too many students' bots have for them to be a sign of copying."""
    ngrams_by_bot = [code.distinct_ngrams for code in student_codes]
    ngrams, bot_counts = np.unique(np.concatenate([np.zeros(0, np.uint64), *ngrams_by_bot]), return_counts=True)
    return ngrams[bot_counts > max_sharing_bots(len(ngrams_by_bot))]


@dataclass(frozen=True)
class OwnCode:
    """A bot's own code is the part that remains when some n-grams, such as those of the kits, are excluded."""

    code: CodeHashes
    ngrams: Hashes
    token_mask: Mask
    """The mask is true for each token that is in one of the bot's own n-grams and in no excluded one."""

    @classmethod
    def of(cls, code: CodeHashes, excluded_ngrams: Hashes) -> "OwnCode":
        ngrams = np.setdiff1d(code.distinct_ngrams, excluded_ngrams)
        return cls(code, ngrams, code.covered_by(ngrams) & ~code.covered_by(excluded_ngrams))

    @property
    def size(self) -> int:
        return int(self.token_mask.sum())

    def count_tokens_in(self, shared_ngrams: Hashes) -> int:
        return int((self.code.covered_by(shared_ngrams) & self.token_mask).sum())


@dataclass(frozen=True)
class Overlap:
    """An overlap is the own code that two bots share."""

    ngrams: Hashes
    tokens: int
    shares: tuple[float, float]
    """For each of the two bots, this is the share of its own code that the other has too."""

    @classmethod
    def between(cls, first: OwnCode, second: OwnCode) -> "Overlap":
        ngrams = np.intersect1d(first.ngrams, second.ngrams, assume_unique=True)
        if not len(ngrams):
            return cls(ngrams, 0, (0.0, 0.0))
        first_tokens = first.count_tokens_in(ngrams)
        second_tokens = second.count_tokens_in(ngrams)
        shares = first_tokens / max(1, first.size), second_tokens / max(1, second.size)
        return cls(ngrams, min(first_tokens, second_tokens), shares)

    @property
    def is_suspicious(self) -> bool:
        return any(
            self.tokens >= min_tokens and max(self.shares) >= min_share
            for min_tokens, min_share in _TOKEN_AND_SHARE_THRESHOLDS
        )

    @property
    def may_be_boilerplate(self) -> bool:
        return self.tokens < MAX_BOILERPLATE_TOKENS and min(self.shares) < NEARLY_ALL_SHARE

    def describe(self, first: str, second: str) -> str:
        return (
            f"Alike in code: {self.tokens:,} tokens match, which is {self.shares[0]:.0%} of {first}'s own code and "
            f"{self.shares[1]:.0%} of {second}'s."
        )


def flag_similar_code(
    students: Mapping[ComparedBot, CodeHashes],
    excluded_ngrams: Hashes,
    play_differs: Callable[[ComparedBot, ComparedBot], bool],
) -> Iterator[Flag]:
    """Flag each pair with a suspicious overlap, unless it may be boilerplate and the two bots play differently."""
    own_codes = {student: OwnCode.of(code, excluded_ngrams) for student, code in students.items()}
    for first, second in _candidate_pairs(own_codes):
        if not first.may_be_paired_with(second):
            continue
        overlap = Overlap.between(own_codes[first], own_codes[second])
        if overlap.is_suspicious and not (overlap.may_be_boilerplate and play_differs(first, second)):
            matches = find_matching_passages(students[first], students[second], overlap.ngrams)
            reason = overlap.describe(first.name, second.name)
            yield first.flag_against(second, reason, code=max(overlap.shares), matches=matches)


def has_only_common_code(code: CodeHashes, reference_ngrams: Hashes, common_ngrams: Hashes) -> bool:
    """Return whether nearly all of a bot's code, apart from that of the references, is common in the class.

    That is true of a bot that has only the teacher's starter code. It is also true of the bots in a very large ring.
    """
    own_code = OwnCode.of(code, reference_ngrams)
    return own_code.count_tokens_in(common_ngrams) >= max(MIN_MATCH_TOKENS, NEARLY_ALL_SHARE * own_code.size)


def _candidate_pairs(own_codes: Mapping[ComparedBot, OwnCode]) -> list[tuple[ComparedBot, ComparedBot]]:
    """Return the pairs that share enough fingerprints to be worth a full comparison.

    The fingerprints are a sample of a bot's n-grams, so this is much faster than comparing every pair.
    """
    bots_by_fingerprint = defaultdict(list)
    for student, own_code in own_codes.items():
        for fingerprint in np.intersect1d(own_code.code.winnowed(), own_code.ngrams, assume_unique=True).tolist():
            bots_by_fingerprint[fingerprint].append(student)
    shared_counts = Counter[tuple[ComparedBot, ComparedBot]]()
    for group, count in Counter(map(tuple, bots_by_fingerprint.values())).items():
        shared_counts.update(dict.fromkeys(combinations(group, 2), count))
    return [pair for pair, count in shared_counts.items() if count >= _MIN_SHARED_FINGERPRINTS]
