"""Compares a league's bots with each other and with the references, and says what it could not compare."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from arena.classroom.similarity import subjects
from arena.classroom.similarity.code_likeness import (
    alike_in_code,
    common_runs,
    has_only_common_code,
    most_who_may_share,
    union_of,
)
from arena.classroom.similarity.examination import examine
from arena.classroom.similarity.fingerprints import Code, ReadCode
from arena.classroom.similarity.play_likeness import Play
from arena.classroom.similarity.reference_likeness import References
from arena.classroom.similarity.result import Flag, Similarity
from arena.classroom.similarity.sources import MOST_BYTES
from arena.classroom.similarity.subjects import Subject
from arena.common.errors import GameError, HostError, InputError
from arena.common.progress import Listener, Progress, ignore
from arena.common.text import listing
from arena.results.store.reader import StoreReader
from arena.submissions.building.cache_cleanup import using_cache
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import Pool, run_all


@using_cache()
def similar(
    folder: str | os.PathLike[str], *, workers: int | None = None, progress: Listener | None = None
) -> Similarity:
    """The pairs of bots that a person should look at. It changes no grade, and writes nothing into the folder."""
    store, listener, cautions = StoreReader(Path(folder)).snapshot(), progress or ignore, list[str]()
    everyone = [*subjects.entered_subjects(store), *subjects.kit_subjects()]
    students = [subject for subject in everyone if subject.role == "student"]
    if published := subjects.published_folder():
        everyone += subjects.example_subjects(published)
    else:
        cautions.append("This copy of arena lacks the tutorial and the examples, so no bot was compared with them.")
    play = None
    with LocalPool(workers) as pool:
        try:
            game = store.game_spec()
            everyone += subjects.builtin_subjects(game.load())
            if any(student.stored and student.stored.source_kept for student in students):
                examination = examine(store, game, everyone, pool, listener)
                play, cautions = examination.play, cautions + examination.cautions
        except (GameError, HostError, InputError) as error:
            cautions.append(f"Play was not compared, so a translation into another language is not found. {error}")
        codes = _read(everyone, pool, listener)
    flags, only_common = _flags(codes, play)
    cautions = [*_code_gaps(codes), *_common_code_caution(only_common, len(students)), *cautions]
    return Similarity(store.settings.name, [student.name for student in students], _merged(flags), cautions)


def _read(everyone: Sequence[Subject], pool: Pool, listener: Listener) -> dict[Subject, Code]:
    codes: dict[int, Code] = {}
    listener(Progress("reading", 0, len(everyone)))
    for number, code in run_all(pool, (ReadCode(subject.sources.files) for subject in everyone)):
        codes[number] = code
        listener(Progress("reading", len(codes), len(everyone)))
    return {subject: codes[number] for number, subject in enumerate(everyone)}


def _flags(codes: Mapping[Subject, Code], play: Play | None) -> tuple[list[Flag], list[Subject]]:
    """And the students whose code says nothing, because much of the class has it."""
    students = {subject: code for subject, code in codes.items() if subject.role == "student"}
    others = {subject: code for subject, code in codes.items() if subject.role != "student"}
    published, common = union_of(others.values()), common_runs(students.values())
    references, as_the_kit = References(others, common), play.as_the_kit() if play else set()

    flags = [flag for bot, code in students.items() for flag in references.flags_for(bot, code, bot in as_the_kit)]
    if play:
        flags += play.flags_against_references(_partners(flags))
    borrowed = _partners(flags)
    only_common = [bot for bot, code in students.items() if has_only_common_code(code, published, common)]

    flags += _same_programs([bot for bot in students if not borrowed[bot.name] and bot not in only_common])
    in_code = list(alike_in_code(students, np.union1d(published, common), play.differs if play else lambda *_: False))
    flags += in_code
    for flag in play.flags_between_students(_partners(in_code)) if play else ():
        if not borrowed[flag.bots[0]] & borrowed[flag.bots[1]]:
            flags.append(flag)
    return flags, only_common


def _partners(flags: Iterable[Flag]) -> defaultdict[str, set[str]]:
    partners = defaultdict(set)
    for one, other in (flag.bots for flag in flags):
        partners[one].add(other)
        partners[other].add(one)
    return partners


def _same_programs(bots: Iterable[Subject]) -> Iterator[Flag]:
    """Their hashes tell this even of a binary, and of a store that kept no source."""
    groups = defaultdict(list)
    for bot in bots:
        assert bot.stored is not None
        if bot.stored.source_kept or not bot.stored.excluded:  # What could not be read has the hash of nothing.
            groups[bot.stored.fingerprint].append(bot)
    for group in groups.values():
        for one, other in combinations(group, 2):
            unsure = "" if one.stored and one.stored.source_kept else " They may both be an unchanged kit or example."
            yield Flag((one.name, other.name), f"They have the same files, byte for byte.{unsure}", code=1.0)


def _merged(flags: Iterable[Flag]) -> list[Flag]:
    """One for each pair, most alike first."""
    by_pair: dict[tuple[str, str], Flag] = {}
    for flag in flags:
        if earlier := by_pair.get(flag.bots):
            code, play, matches = earlier.code or flag.code, earlier.play or flag.play, earlier.matches or flag.matches
            flag = replace(flag, why=f"{earlier.why} {flag.why}", code=code, play=play, matches=matches)
        by_pair[flag.bots] = flag
    return sorted(by_pair.values(), key=lambda flag: (-flag.score, -(flag.code or 0) - (flag.play or 0), flag.bots))


def _code_gaps(codes: Mapping[Subject, Code]) -> Iterator[str]:
    """Say which code was not compared, so that a missing flag is not taken as proof that nothing was copied."""
    never_kept, unreadable, no_source, too_large, too_slow = (list[str]() for _ in range(5))
    for subject, code in codes.items():
        if (stored := subject.stored) is None:
            continue
        if not stored.source_kept:
            (unreadable if stored.program else never_kept).append(subject.name)
        elif not (code.files or subject.sources.too_large):
            no_source.append(subject.name)
        if subject.sources.too_large:
            too_large.append(f"{subject.name} ({listing(subject.sources.too_large, 2)})")
        if code.too_slow:
            too_slow.append(f"{subject.name} ({listing(code.too_slow, 2)})")
    if never_kept:
        yield (
            f"Compared only for identical files, since release 1.0 kept no source: {_all_of(never_kept)}. "
            "Run the league again on this folder, with the submissions in place: that takes their source in."
        )
    if unreadable:
        yield f"Not compared at all (its files could not be read): {_all_of(unreadable)}."
    if no_source:
        yield f"Not compared in code (it has no source of its own in a known language): {_all_of(no_source)}."
    if too_large:
        yield f"Files that were not read, beyond a bot's first {MOST_BYTES // 1000} kB of source: {_all_of(too_large)}."
    if too_slow:
        yield f"Files that took too long to read, which ordinary code does not: {_all_of(too_slow)}."


def _common_code_caution(bots: Sequence[Subject], students: int) -> Iterator[str]:
    if bots:
        yield (
            f"Nearly all the code of these bots is in more than {most_who_may_share(students)} of the class's, so it "
            f"was taken for starter code. If you gave out none, look at them: {_all_of([bot.name for bot in bots])}."
        )


def _all_of(names: Sequence[str]) -> str:
    return listing(names, len(names))
