"""Flag a bot whose code comes from a reference: a kit, an example or a built-in bot.

Code is compared by its n-grams, which are hashes of a fixed number of tokens in a row.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from arena.classroom.similarity.code_likeness import (
    MAX_BOILERPLATE_TOKENS,
    NEARLY_ALL_SHARE,
    Overlap,
    OwnCode,
    all_ngrams,
)
from arena.classroom.similarity.compared_bots import ComparedBot
from arena.classroom.similarity.matches import find_matching_passages
from arena.classroom.similarity.ngrams import CodeHashes, Hashes
from arena.classroom.similarity.result import Flag
from arena.classroom.similarity.sources import is_kit_strategy_file

_MIN_KIT_SHARE_WITH_SAME_PLAY = 0.3
"""A bot that plays like the kit is flagged if it also has this share of the kit's strategy file."""
_MIN_NGRAMS_FOR_WHOLE_COPY = 3
BARE_KIT_REASON = "It is the starter kit, with no code of its own."


class ReferenceMatcher:
    def __init__(self, codes: Mapping[ComparedBot, CodeHashes], common_ngrams: Hashes) -> None:
        """`codes` has the code of the references, and `common_ngrams` are those that much of the class has."""
        self._kits = {bot: code for bot, code in codes.items() if bot.role == "kit"}
        self._strategy_ngrams = {kit: _strategy_ngrams(code) for kit, code in self._kits.items()}
        self._kit_ngrams = all_ngrams(self._kits.values())
        others = {bot: code for bot, code in codes.items() if bot.role != "kit"}
        self._without_kit = {bot: OwnCode.of(code, self._kit_ngrams) for bot, code in others.items()}
        self._kit_or_common_ngrams = np.union1d(self._kit_ngrams, common_ngrams)
        self._without_common = {bot: OwnCode.of(code, self._kit_or_common_ngrams) for bot, code in others.items()}

    def flags_for(self, student: ComparedBot, code: CodeHashes, plays_like_kit: bool) -> Iterator[Flag]:
        """Yield a flag for each part of arena that the bot calls on, and at most one for matching code."""
        for reference, reason in student.borrowing.uses.items():
            yield Flag((student.name, reference), reason, code=1.0, reference=True)
        if flag := self._kit_flag(student, code, plays_like_kit) or self._closest_reference_flag(student, code):
            yield flag

    def _kit_flag(self, student: ComparedBot, code: CodeHashes, plays_like_kit: bool) -> Flag | None:
        """Return a flag if the bot is a starter kit with no code of its own, or with code that changes no choice."""
        all_files_were_read = not (code.too_slow or student.sources.too_large)
        if student.borrowing.is_unchanged_kit:
            reason = BARE_KIT_REASON
            min_share = 0.0  # The kit may be from an earlier release, and differ from the current one.
        elif all_files_were_read and np.isin(code.distinct_ngrams, self._kit_ngrams).all():
            reason = BARE_KIT_REASON
            min_share = NEARLY_ALL_SHARE
        elif plays_like_kit:
            reason = "It has code of its own, but made the starter kit's choice in every position."
            min_share = _MIN_KIT_SHARE_WITH_SAME_PLAY
        else:
            return None
        # A strategy of one line may be too short to have an n-gram. Only an unchanged copy of that kit is flagged.
        shares = {
            kit: float(np.isin(ngrams, code.distinct_ngrams).sum() / max(1, len(ngrams)))
            for kit, ngrams in self._strategy_ngrams.items()
        }
        own_kit = f"kit:{student.stored.language}" if student.stored else ""
        kit = max(shares, key=lambda kit: (shares[kit], kit.name == own_kit))
        if shares[kit] < min_share:
            return None
        shared_ngrams = np.intersect1d(self._strategy_ngrams[kit], code.distinct_ngrams)
        matches = find_matching_passages(code, self._kits[kit], shared_ngrams)
        return student.flag_against(kit, reason, code=shares[kit] or None, matches=matches)

    def _closest_reference_flag(self, student: ComparedBot, code: CodeHashes) -> Flag | None:
        """Return a flag against the reference, other than a kit, that the bot has copied most from.

        Code that much of the class has counts only against a bot that has almost nothing else.
        """
        student_without_kit = OwnCode.of(code, self._kit_ngrams)
        student_without_common = OwnCode.of(code, self._kit_or_common_ngrams)
        partly_copied: dict[ComparedBot, Overlap] = {}
        for reference, reference_code in self._without_kit.items():
            overlap = Overlap.between(student_without_kit, reference_code)
            share = len(overlap.ngrams) / max(1, len(student_without_kit.ngrams), len(reference_code.ngrams))
            if len(overlap.ngrams) >= _MIN_NGRAMS_FOR_WHOLE_COPY and share >= NEARLY_ALL_SHARE:
                reason = "Alike in code: the two bots have almost the same code."
                matches = find_matching_passages(code, reference_code.code, overlap.ngrams)
                return student.flag_against(reference, reason, code=share, matches=matches)
            if overlap.tokens >= MAX_BOILERPLATE_TOKENS:
                uncommon_overlap = Overlap.between(student_without_common, self._without_common[reference])
                if uncommon_overlap.tokens >= MAX_BOILERPLATE_TOKENS and uncommon_overlap.is_suspicious:
                    partly_copied[reference] = overlap
        if not partly_copied:
            return None
        closest = max(partly_copied, key=lambda reference: sum(partly_copied[reference].shares))
        overlap = partly_copied[closest]
        matches = find_matching_passages(code, self._without_kit[closest].code, overlap.ngrams)
        reason = overlap.describe(student.name, closest.name)
        return student.flag_against(closest, reason, code=max(overlap.shares), matches=matches)


def _strategy_ngrams(kit: CodeHashes) -> Hashes:
    """Return the n-grams of a kit's strategy file, which is the file that students are meant to edit."""
    number = next(number for number, file in enumerate(kit.files) if is_kit_strategy_file(file.path))
    return np.intersect1d(kit.ngrams[kit.file_numbers == number], kit.distinct_ngrams)
