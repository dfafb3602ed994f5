"""Say what a search for similar bots may have missed."""

from collections.abc import Iterator, Mapping, Sequence

from arena.classroom.similarity.code_likeness import max_sharing_bots
from arena.classroom.similarity.compared_bots import ComparedBot
from arena.classroom.similarity.ngrams import CodeHashes
from arena.classroom.similarity.sources import MAX_SOURCE_BYTES
from arena.common.text import format_list

NO_EXAMPLES = "This copy of arena lacks the tutorial and the examples, so no bot was compared with them."


def uncompared_code_cautions(codes: Mapping[ComparedBot, CodeHashes]) -> Iterator[str]:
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
            "Release 1.0 kept no source of these bots, so they were checked only for identical files: "
            f"{_list_all(never_kept)}. To store their source, run the league again with the submissions in place."
        )
    if unreadable:
        yield f"These bots were not compared, because their files could not be read: {_list_all(unreadable)}."
    if no_source:
        yield (
            "These bots were not compared in code, because they have no source of their own in a known language: "
            f"{_list_all(no_source)}."
        )
    if too_large:
        max_kb = MAX_SOURCE_BYTES // 1000
        yield (
            f"These files were not read, because they come after a bot's first {max_kb} kB of source: "
            f"{_list_all(too_large)}."
        )
    if too_slow:
        yield f"These files took too long to read, which is unusual for ordinary code: {_list_all(too_slow)}."


def common_code_caution(bots: Sequence[ComparedBot], class_size: int) -> Iterator[str]:
    if bots:
        names = _list_all([bot.name for bot in bots])
        yield (
            f"Nearly all the code of these bots is also in more than {max_sharing_bots(class_size)} of the class's "
            f"bots, so it was treated as starter code. If you gave out no starter code, look at them: {names}."
        )


def starter_caution(bots: Sequence[ComparedBot]) -> Iterator[str]:
    if bots:
        names = _list_all([bot.name for bot in bots])
        yield f"Nearly all the code of these bots is in a staff bot, which counts as your starter code: {names}."


def _list_all(names: Sequence[str]) -> str:
    return format_list(names, len(names))
