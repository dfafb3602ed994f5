"""Print the grades and the open questions, for `arena grades`."""

import re
import shutil
import sys
import textwrap
from itertools import groupby

from arena.classroom.api import Gradebook
from arena.classroom.grade_rows import Row
from arena.classroom.questions import ALL, KINDS, KINDS_TO_NAME, ListedQuestion
from arena.cli.terminal import print_lines, show_table, warn
from arena.common.text import format_count, format_list, write_csv
from arena.league.roster.matching import UNCLEAR
from arena.results.store.folder import QUESTIONS_FILE

_MAX_QUESTIONS_PER_KIND = 6
_MAX_IDS_SHOWN = 3
_MAX_WIDTH = 120


def show_grades(book: Gradebook, written: list[str], command: str) -> None:
    """Print the grades, and then the open questions. `command` is the one that was run, without any --accept."""
    if sys.stdout.isatty():
        unmatched_rows = [
            ["", row["bot"], "", "", "", row["status"], "", ""] for row in book.matching[len(book.rows) :]
        ]
        headers = ["id", "name", "grade", "95%", "rank", "status", "matched by", "flags"]
        text_headers = ("id", "name", "status", "matched by", "flags")
        show_table(
            headers,
            [*map(_grade_cells, book.rows), *unmatched_rows],
            text_columns=text_headers,
            optional_columns=("rank", "id", "95%"),
        )
        print_lines("")
    else:
        write_csv(book.rows, sys.stdout)
    sys.stdout.flush()
    if book.changes:
        warn("\n  ".join(["Grades that changed since the last time:", *book.changes]))
    for line in (*book.notes, *written):
        warn(line)
    if listed := book.listed_questions:
        _show_questions(listed, command)
    warn(_describe_totals(book))


def _describe_totals(book: Gradebook) -> str:
    waiting = book.waiting_count
    written = format_count(book.written_count, "grade")
    totals = f"{written} written. {waiting:,} {'waits' if waiting == 1 else 'wait'} for an answer."
    if any(row["status"] == UNCLEAR and row["grade"] is not None for row in book.rows):
        return f"{totals} A grade that was given out stays until you answer."
    return totals


def _show_questions(listed: list[ListedQuestion], command: str) -> None:
    for kind, same_kind in groupby(listed, key=lambda question: question.kind):
        questions = list(same_kind)
        warn(f"\n{kind}: {KINDS[kind]}")
        shown_advice = set()
        for question in questions[:_MAX_QUESTIONS_PER_KIND]:
            _show_question(question)
            # Advice that differs only in its line for the league file is shown once, as an example.
            if (advice := re.sub(r"`.*?`|\d", "", question.otherwise)) not in shown_advice:
                shown_advice.add(advice)
                _show_wrapped(f"Or: {question.otherwise}" if question.proposed else question.otherwise, "    ")
        if len(questions) > _MAX_QUESTIONS_PER_KIND:
            warn(f"  {QUESTIONS_FILE} has {len(questions) - _MAX_QUESTIONS_PER_KIND:,} more.")
    if kinds := [question.kind for question in listed if question.proposed]:
        example = ALL if any(kind not in KINDS_TO_NAME for kind in kinds) else kinds[-1]
        warn(f"\nAfter --accept, name a question or a kind. `all` is every kind except {', '.join(KINDS_TO_NAME)}:")
        warn(f"  {command} --accept {example}")
    warn("")


def _show_question(question: ListedQuestion) -> None:
    _show_wrapped(": ".join(filter(None, [format_list(question.students), question.evidence])), "  - ")
    if question.proposed:
        choices = question.ids if len(question.ids) <= _MAX_IDS_SHOWN else [question.kind]
        warn(f"    Proposed: {question.proposed}  ({' '.join(f'--accept {choice}' for choice in choices)})")


def _show_wrapped(text: str, indent: str) -> None:
    """Print the text, wrapped to the terminal if there is one."""
    if not sys.stderr.isatty():
        warn(indent + text)
        return
    width = min(shutil.get_terminal_size().columns, _MAX_WIDTH)
    warn(textwrap.fill(text, width, initial_indent=indent, subsequent_indent=" " * len(indent), break_on_hyphens=False))


def _grade_cells(row: Row) -> list[object]:
    has_interval = row["grade_low"] != row["grade_high"] and row["status"] != UNCLEAR
    interval = f"{row['grade_low']:.1f}-{row['grade_high']:.1f}" if has_interval else ""
    all_flags = f"{row['flags'] or ''}; {row['within_luck'] or ''}".split("; ")
    flags = dict.fromkeys(flag for flag in all_flags if flag)  # This drops repeats and keeps the order.
    return [
        row["id"],
        row["name"],
        row["grade"],
        interval,
        row["rank"],
        row["status"],
        row["matched_by"],
        ", ".join(flags),
    ]
