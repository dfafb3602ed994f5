"""Write each bot's private feedback, in a folder that is separate from the public site."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from arena.common.atomic import replacing_folder
from arena.common.system.files import is_windows_device_name
from arena.common.text import csv_bytes, format_count, normalised_words, printable
from arena.league.bots.description import describe_program
from arena.report.aliases import Aliases
from arena.report.logbook import Forfeits, describe_exclusion, forfeits_by_version, logbook
from arena.results.ratings.standings import Row, Standings
from arena.results.store.folder import FEEDBACK_FOLDER
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot

ALIASES_FILE = "aliases.csv"
MAX_SECTION_BYTES = 50_000
"""A file holds at most this many bytes about a bot's faults, and as many again of its other output."""

_MAX_PARAGRAPH_BYTES = 10_000
_MAX_STEM_LENGTH = 50


def write_feedback(store: StoreReader, anonymous: bool, add_note: Callable[[str], object]) -> Path:
    store = store.snapshot()
    bots = store.bots()
    aliases = Aliases(store.settings, bots, anonymous)
    rows = {row["bot"]: row for row in Standings(store).rows(times=True)}
    ranked = len(store.playing())
    forfeits = forfeits_by_version(store.games())
    files = _file_names(bots)
    with replacing_folder(store.folder / FEEDBACK_FOLDER, "report", private=True, add_note=add_note) as draft:
        for bot in bots:
            heading = [f"{bot.name}, in {store.settings.name}"]
            if (alias := aliases.name(bot.name)) != bot.name:
                heading.append(f"The public report calls it {alias}.")
            standing = "" if bot.excluded else "\n".join(_standing_lines(rows.get(bot.name), ranked))
            paragraphs = [
                "\n".join(heading),
                "\n".join(describe_what_ran(bot)),
                standing,
                *_log_paragraphs(store, bot, forfeits.get(bot.version, [])),
            ]
            text = printable("\n\n".join(filter(None, paragraphs)))
            (draft / files[bot.name]).write_text(text + "\n", encoding="utf-8")
        alias_rows = [
            {"alias": aliases.name(name), "bot": name, "feedback": file}
            for name, file in files.items()
            if aliases.name(name) != name
        ]
        if alias_rows or anonymous:
            (draft / ALIASES_FILE).write_bytes(csv_bytes(alias_rows, ("alias", "bot", "feedback")))
    return store.folder / FEEDBACK_FOLDER


def file_stems(names: Sequence[str], default: str) -> list[str]:
    """Return a file name without a suffix for each name. They are safe and distinct on any file system.

    A name that has no letters or digits gets `default`.
    """
    stems: dict[str, None] = {}
    for name in names:
        stem = base = "-".join(normalised_words(name))[:_MAX_STEM_LENGTH] or default
        copies = 1
        while stem in stems or is_windows_device_name(stem):
            copies += 1
            stem = f"{base}-{copies}"
        stems[stem] = None
    return list(stems)


def _file_names(bots: Sequence[StoredBot]) -> dict[str, str]:
    # Bots that chose their own names come last, so that none can take a classmate's file name.
    names = [bot.name for bot in sorted(bots, key=lambda bot: bot.named_by == "itself")]
    return {name: f"{stem}.txt" for name, stem in zip(names, file_stems(names, "bot"), strict=True)}


def describe_what_ran(bot: StoredBot) -> list[str]:
    """Return lines that say how a bot is built and started, except those already in the reason for leaving it out."""
    if not bot.program:
        return []
    return [line for line in describe_program(bot.program) if line not in (bot.excluded or "")]


def _standing_lines(row: Row | None, ranked: int) -> Iterator[str]:
    if row is None or not row["games"]:
        yield "It has played no games yet."
        return
    best, worst = row["rank_range"]
    luck = f" Luck could explain any rank from {best} to {worst}." if best != worst else ""
    yield f"Rank {row['rank']} of {ranked}, with a rating of {row['rating']:.2f}.{luck}"
    if row["score"] is not None:
        low, high = row["score_interval"]
        yield f"Its score: it finishes ahead of {row['score']:.1%} of the field, or from {low:.1%} to {high:.1%}."
    yield f"It won {row['wins']:,} of {format_count(row['games'], 'game')} ({row['win_rate']:.0%})."
    if row["mean_move_ms"] is not None:
        yield f"A move took {row['mean_move_ms']:,.2f} ms on average, and {row['slowest_move_ms']:,.2f} ms at most."
    kinds = ", ".join(f"{number:,} {kind}" for kind, number in row["faults_by_kind"].items())
    yield f"Faults: {kinds or 'none'}."


def _log_paragraphs(store: StoreReader, bot: StoredBot, forfeits: Forfeits) -> Iterator[str]:
    """Yield the paragraphs about a bot's faults and its output.

    Faults have their own size limit, so that they still fit when a bot prints a lot.
    """
    if bot.excluded:
        yield from _section("What went wrong", [describe_exclusion(bot)])
        return
    if forfeits:
        with_a_fault = (entry.text for entry in logbook(store, bot, forfeits) if entry.forfeited)
        yield from _section("What went wrong", with_a_fault)
    others = (entry.text for entry in logbook(store, bot, forfeits) if not entry.forfeited)
    yield from _section("What it printed in games without a fault", others)


def _section(title: str, paragraphs: Iterable[str]) -> Iterator[str]:
    bytes_left = MAX_SECTION_BYTES
    for paragraph in map(_shorten_paragraph, paragraphs):
        if bytes_left == MAX_SECTION_BYTES:
            yield f"{title}\n{'-' * len(title)}"
        bytes_left -= len(paragraph.encode()) + 2
        if bytes_left < 0:
            yield "[Later games are left out. `arena logs` has them all.]"
            return
        yield paragraph


def _shorten_paragraph(paragraph: str) -> str:
    data = printable(paragraph).encode()
    half = _MAX_PARAGRAPH_BYTES // 2
    if len(data) > _MAX_PARAGRAPH_BYTES:
        data = b"%b\n  [...]\n%b" % (data[:half], data[-half:])
    return data.decode(errors="ignore")
