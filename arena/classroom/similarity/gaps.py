"""Words where a bot's code went uncompared, so that no flag is not taken for no copy."""

from collections.abc import Iterator, Mapping, Sequence

from arena.classroom.similarity.code_likeness import most_who_may_share
from arena.classroom.similarity.fingerprints import Code
from arena.classroom.similarity.sources import MOST_BYTES
from arena.classroom.similarity.subjects import Subject
from arena.common.text import listing


def code_gaps(codes: Mapping[Subject, Code]) -> Iterator[str]:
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


def common_code_caution(bots: Sequence[Subject], students: int) -> Iterator[str]:
    if bots:
        yield (
            f"Nearly all the code of these bots is in more than {most_who_may_share(students)} of the class's, so it "
            f"was taken for starter code. If you gave out none, look at them: {_all_of([bot.name for bot in bots])}."
        )


def _all_of(names: Sequence[str]) -> str:
    return listing(names, len(names))
