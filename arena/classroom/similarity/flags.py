"""Decide which pairs to flag, from the bots' code and their play.

A staff bot is never one of a pair. Students cannot read it, so any of its code that they have was handed out to them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np

from arena.classroom.similarity.code_likeness import (
    MAX_BOILERPLATE_TOKENS,
    MIN_MATCH_TOKENS,
    OwnCode,
    all_ngrams,
    find_common_ngrams,
    flag_similar_code,
    has_only_common_code,
)
from arena.classroom.similarity.compared_bots import ComparedBot
from arena.classroom.similarity.ngrams import CodeHashes
from arena.classroom.similarity.play_likeness import PlayComparison
from arena.classroom.similarity.reference_likeness import BARE_KIT_REASON, ReferenceMatcher
from arena.classroom.similarity.result import Flag

_MAX_TOKENS_OF_A_SHORT_RULE = 80


class FlagFinder:
    def __init__(self, codes: Mapping[ComparedBot, CodeHashes], play: PlayComparison | None) -> None:
        """`codes` must list this class's bots before those of other folders."""
        self._codes = codes
        self._play = play
        self._students = {bot: code for bot, code in codes.items() if bot.is_by_a_student}
        self._references = {bot: code for bot, code in codes.items() if bot.is_reference}
        self._staff = {bot: code for bot, code in codes.items() if bot.role == "staff"}
        self._common_ngrams = find_common_ngrams(self._students.values())
        self._given_ngrams = all_ngrams([*self._references.values(), *self._staff.values()])
        reference_ngrams = all_ngrams(self._references.values())
        self._starters = {
            bot: self._find_starters(OwnCode.of(code, reference_ngrams)) for bot, code in self._students.items()
        }
        self._reference_flags = self._flag_against_references()

        self._this_class = {bot: code for bot, code in self._students.items() if bot.role == "student"}
        self.only_common_code = [
            bot
            for bot, code in self._this_class.items()
            if has_only_common_code(code, self._given_ngrams, self._common_ngrams)
        ]
        self.only_starter_code = [
            bot
            for bot, code in self._this_class.items()
            if has_only_common_code(code, reference_ngrams, self._given_ngrams)
        ]

    def flags(self) -> list[Flag]:
        """Return one flag for each pair, with the most similar pair first.

        Students who took the same reference are each flagged against that reference, and not against each other.
        """
        taken = _flagged_partners(self._reference_flags)
        # An example that needs its own weights does not explain why two bots play alike.
        without_weights = {bot.name for bot in self._references if bot.needs_own_weights}
        unexplained = [
            bot for bot in self._students if not taken[bot.name] - without_weights and bot not in self.only_common_code
        ]
        excluded_ngrams = np.union1d(self._given_ngrams, self._common_ngrams)
        code_flags = list(flag_similar_code(self._students, excluded_ngrams, self._play_differs))
        flags = [*self._reference_flags, *self._flag_identical_programs(unexplained), *code_flags]
        if self._play:
            short_bots = {bot.name for bot in self._students if 0 < self._own_tokens(bot) < _MAX_TOKENS_OF_A_SHORT_RULE}
            for flag in self._play.flags_between_students(_flagged_partners(code_flags)):
                first_name, second_name = flag.bots
                if not (taken[first_name] & taken[second_name]) - without_weights:
                    flags.append(replace(flag, weak=flag.weak and not short_bots.isdisjoint(flag.bots)))
        names = {bot.name for bot in self._this_class}
        return _merge_flags(flag for flag in flags if flag.bots[0] in names)

    def large_group(self) -> list[ComparedBot]:
        """Return the bots that have only common code, unless that is so little that many could have written it."""
        text_counts = Counter(code.text_hash for code in self._students.values())
        return [
            bot
            for bot in self.only_common_code
            if text_counts[self._codes[bot].text_hash] > 1 or self._own_tokens(bot) >= MAX_BOILERPLATE_TOKENS
        ]

    def bare_kits(self) -> list[str]:
        names = {flag.bots[0] for flag in self._reference_flags if flag.why == BARE_KIT_REASON}
        return [bot.name for bot in self._students if bot.name in names and not bot.borrowing.uses]

    def _own_tokens(self, bot: ComparedBot) -> int:
        return OwnCode.of(self._codes[bot], self._given_ngrams).size

    def _find_starters(self, own_code: OwnCode) -> list[ComparedBot]:
        """Return the staff bots that a student's bot has code of."""
        return [
            bot
            for bot, code in self._staff.items()
            if own_code.count_tokens_in(code.distinct_ngrams) >= MIN_MATCH_TOKENS
        ]

    def _flag_against_references(self) -> list[Flag]:
        """Flag the students' bots against the references, except where their starter is like a reference too."""
        matcher = ReferenceMatcher(self._references, self._common_ngrams)
        playing_like_kit = self._play.bots_playing_like_kit() if self._play else set()
        flags = [
            flag
            for bot, code in (self._students | self._staff).items()
            for flag in matcher.flags_for(bot, code, bot in playing_like_kit)
        ]
        if self._play:
            flags += self._play.flags_against_references(_flagged_partners(flags))
        found = {(*flag.bots, flag.play is None) for flag in flags}
        starters_by_name = {bot.name: starters for bot, starters in self._starters.items()}

        def is_from_starter(flag: Flag) -> bool:
            name, reference = flag.bots
            return any((starter.name, reference, flag.play is None) in found for starter in starters_by_name[name])

        return [flag for flag in flags if flag.bots[0] in starters_by_name and not is_from_starter(flag)]

    def _flag_identical_programs(self, bots: Iterable[ComparedBot]) -> Iterator[Flag]:
        """Flag each pair of bots that are the same program. This works even for binaries, and without stored source.

        Two students may both have sent their starter unchanged. If they changed it, and in exactly the same way, they
        are flagged even though they may have no code of their own.
        """
        groups: dict[str | int, list[ComparedBot]] = defaultdict(list)
        for bot in bots:
            assert bot.stored is not None
            text_hash = self._codes[bot].text_hash
            if starters := self._starters[bot]:
                if all(self._codes[starter].text_hash != text_hash for starter in starters):
                    groups[text_hash].append(bot)
            # All submissions that could not be read have the same fingerprint, that of no files.
            elif bot.stored.source_kept or not bot.stored.excluded:
                groups[bot.stored.fingerprint].append(bot)
        for group in groups.values():
            for first, second in combinations(group, 2):
                if first.may_be_paired_with(second):
                    yield first.flag_against(second, _describe_identical(first, second), code=1.0)

    def _play_differs(self, first: ComparedBot, second: ComparedBot) -> bool:
        return self._play is not None and self._play.differs(first, second)


def _describe_identical(first: ComparedBot, second: ComparedBot) -> str:
    assert first.stored is not None
    assert second.stored is not None
    if first.stored.fingerprint != second.stored.fingerprint:
        return "They have changed the starter code in exactly the same way."
    caveat = "" if first.stored.source_kept else " They may both be an unchanged kit or example."
    return f"They have the same files, byte for byte.{caveat}"


def _flagged_partners(flags: Iterable[Flag]) -> defaultdict[str, set[str]]:
    """Return, for each bot's name, the names of the bots that it is flagged with."""
    partners = defaultdict(set)
    for flag in flags:
        first, second = flag.bots
        partners[first].add(second)
        partners[second].add(first)
    return partners


def _merge_flags(flags: Iterable[Flag]) -> list[Flag]:
    by_pair: dict[tuple[str, str], Flag] = {}
    for flag in flags:
        if previous := by_pair.get(flag.bots):
            flag = replace(
                flag,
                why=f"{previous.why} {flag.why}",
                code=previous.code or flag.code,
                play=previous.play or flag.play,
                matches=previous.matches or flag.matches,
                weak=previous.weak and flag.weak,
            )
        by_pair[flag.bots] = flag
    return sorted(by_pair.values(), key=lambda flag: (-flag.score, -(flag.code or 0) - (flag.play or 0), flag.bots))
