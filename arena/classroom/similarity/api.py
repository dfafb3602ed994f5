"""Compare the students' bots with each other and with the references, and say what could not be compared.

A reference is a program that a student may have copied: a starter kit, an example, a built-in bot or a staff bot. A
flag is a pair of bots for a person to look at.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from arena.classroom.similarity import compared_bots
from arena.classroom.similarity.code_likeness import (
    all_ngrams,
    find_common_ngrams,
    flag_similar_code,
    has_only_common_code,
    max_sharing_bots,
)
from arena.classroom.similarity.compared_bots import ComparedBot
from arena.classroom.similarity.ngrams import CodeHashes, HashCode
from arena.classroom.similarity.play_comparison import compare_play
from arena.classroom.similarity.play_likeness import PlayComparison
from arena.classroom.similarity.reference_likeness import ReferenceMatcher
from arena.classroom.similarity.result import Flag, Similarity
from arena.classroom.similarity.sources import MAX_SOURCE_BYTES
from arena.common.errors import GameError, HostError, InputError
from arena.common.progress import Progress, ProgressListener, ignore_progress
from arena.common.text import format_list
from arena.results.store.reader import StoreReader
from arena.submissions.building.cache_cleanup import using_cache
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import Pool, run_all


@using_cache()
def similar(
    folder: str | os.PathLike[str], *, workers: int | None = None, progress: ProgressListener | None = None
) -> Similarity:
    """Find the pairs of bots that may be copies, as `arena similar` does.

    This changes no grade, and writes nothing into the folder.
    """
    store = StoreReader(Path(folder)).snapshot()
    listener = progress or ignore_progress
    cautions: list[str] = []
    bots = [*compared_bots.load_league_bots(store), *compared_bots.load_kits()]
    students = [bot for bot in bots if bot.role == "student"]
    if published_folder := compared_bots.find_published_folder():
        bots += compared_bots.load_examples(published_folder)
    else:
        cautions.append("This copy of arena lacks the tutorial and the examples, so no bot was compared with them.")
    play = None
    with LocalPool(workers) as pool:
        try:
            game = store.game_spec()
            bots += compared_bots.load_builtin_bots(game.load())
            if any(student.stored and student.stored.source_kept for student in students):
                play_result = compare_play(store, game, bots, pool, listener)
                play = play_result.play
                cautions += play_result.cautions
        except (GameError, HostError, InputError) as error:
            cautions.append(f"Play was not compared, so a translation into another language is not found. {error}")
        codes = _hash_all_code(bots, pool, listener)
    flags, only_common = _find_flags(codes, play)
    cautions = [*_uncompared_code_cautions(codes), *_common_code_caution(only_common, len(students)), *cautions]
    return Similarity(store.settings.name, [student.name for student in students], _merge_flags(flags), cautions)


def _hash_all_code(
    bots: Sequence[ComparedBot], pool: Pool, listener: ProgressListener
) -> dict[ComparedBot, CodeHashes]:
    codes: dict[int, CodeHashes] = {}
    listener(Progress("reading", 0, len(bots)))
    for number, code in run_all(pool, (HashCode(bot.sources.files) for bot in bots)):
        codes[number] = code
        listener(Progress("reading", len(codes), len(bots)))
    return {bot: codes[number] for number, bot in enumerate(bots)}


def _find_flags(
    codes: Mapping[ComparedBot, CodeHashes], play: PlayComparison | None
) -> tuple[list[Flag], list[ComparedBot]]:
    """Return the flags, and the students' bots that have almost nothing but code that is common in the class.

    Students who copied the same reference are each flagged against that reference, and not against each other.
    """
    students = {bot: code for bot, code in codes.items() if bot.role == "student"}
    references = {bot: code for bot, code in codes.items() if bot.role != "student"}
    reference_ngrams = all_ngrams(references.values())
    common_ngrams = find_common_ngrams(students.values())
    matcher = ReferenceMatcher(references, common_ngrams)
    playing_like_kit = play.bots_playing_like_kit() if play else set()

    flags: list[Flag] = []
    for bot, code in students.items():
        flags += matcher.flags_for(bot, code, bot in playing_like_kit)
    if play:
        flags += play.flags_against_references(_flagged_partners(flags))
    copied_references = _flagged_partners(flags)
    only_common = [bot for bot, code in students.items() if has_only_common_code(code, reference_ngrams, common_ngrams)]

    unexplained = [bot for bot in students if not copied_references[bot.name] and bot not in only_common]
    flags += _flag_identical_programs(unexplained)

    def play_differs(first: ComparedBot, second: ComparedBot) -> bool:
        return play is not None and play.differs(first, second)

    code_flags = list(flag_similar_code(students, np.union1d(reference_ngrams, common_ngrams), play_differs))
    flags += code_flags
    if play:
        for flag in play.flags_between_students(_flagged_partners(code_flags)):
            first_name, second_name = flag.bots
            if not copied_references[first_name] & copied_references[second_name]:
                flags.append(flag)
    return flags, only_common


def _flagged_partners(flags: Iterable[Flag]) -> defaultdict[str, set[str]]:
    """Return, for each bot's name, the names of the bots that it is flagged with."""
    partners = defaultdict(set)
    for flag in flags:
        first, second = flag.bots
        partners[first].add(second)
        partners[second].add(first)
    return partners


def _flag_identical_programs(bots: Iterable[ComparedBot]) -> Iterator[Flag]:
    """Flag each pair of bots with the same fingerprint. This works even for binaries, and without stored source."""
    groups = defaultdict(list)
    for bot in bots:
        assert bot.stored is not None
        # All submissions that could not be read have the same fingerprint, that of no files.
        if bot.stored.source_kept or not bot.stored.excluded:
            groups[bot.stored.fingerprint].append(bot)
    for group in groups.values():
        for first, second in combinations(group, 2):
            has_source = first.stored and first.stored.source_kept
            caveat = "" if has_source else " They may both be an unchanged kit or example."
            yield Flag((first.name, second.name), f"They have the same files, byte for byte.{caveat}", code=1.0)


def _merge_flags(flags: Iterable[Flag]) -> list[Flag]:
    """Return one flag for each pair, with the most similar pair first."""
    by_pair: dict[tuple[str, str], Flag] = {}
    for flag in flags:
        if earlier := by_pair.get(flag.bots):
            flag = replace(
                flag,
                why=f"{earlier.why} {flag.why}",
                code=earlier.code or flag.code,
                play=earlier.play or flag.play,
                matches=earlier.matches or flag.matches,
            )
        by_pair[flag.bots] = flag
    return sorted(by_pair.values(), key=lambda flag: (-flag.score, -(flag.code or 0) - (flag.play or 0), flag.bots))


def _uncompared_code_cautions(codes: Mapping[ComparedBot, CodeHashes]) -> Iterator[str]:
    """Say which code was not compared, so that a missing flag is not taken as proof that nothing was copied."""
    never_kept: list[str] = []
    unreadable: list[str] = []
    no_source: list[str] = []
    too_large: list[str] = []
    too_slow: list[str] = []
    for bot, code in codes.items():
        if (stored := bot.stored) is None:
            continue
        if not stored.source_kept:
            if stored.program:
                unreadable.append(bot.name)
            else:
                never_kept.append(bot.name)
        elif not (code.files or bot.sources.too_large):
            no_source.append(bot.name)
        if bot.sources.too_large:
            too_large.append(f"{bot.name} ({format_list(bot.sources.too_large, 2)})")
        if code.too_slow:
            too_slow.append(f"{bot.name} ({format_list(code.too_slow, 2)})")
    if never_kept:
        yield (
            f"Compared only for identical files, since release 1.0 kept no source: {_list_all(never_kept)}. "
            "Run the league again on this folder, with the submissions in place: that takes their source in."
        )
    if unreadable:
        yield f"Not compared at all (its files could not be read): {_list_all(unreadable)}."
    if no_source:
        yield f"Not compared in code (it has no source of its own in a known language): {_list_all(no_source)}."
    if too_large:
        max_kb = MAX_SOURCE_BYTES // 1000
        yield f"Files that were not read, beyond a bot's first {max_kb} kB of source: {_list_all(too_large)}."
    if too_slow:
        yield f"Files that took too long to read, which ordinary code does not: {_list_all(too_slow)}."


def _common_code_caution(bots: Sequence[ComparedBot], class_size: int) -> Iterator[str]:
    if bots:
        names = _list_all([bot.name for bot in bots])
        yield (
            f"Nearly all the code of these bots is in more than {max_sharing_bots(class_size)} of the class's, so "
            f"it was taken for starter code. If you gave out none, look at them: {names}."
        )


def _list_all(names: Sequence[str]) -> str:
    return format_list(names, len(names))
