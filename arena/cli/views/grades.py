"""Write the files of `arena grades`, and print the grades and the open questions."""

import shutil
import sys
import textwrap
from itertools import groupby
from pathlib import Path

from arena.classroom.grade_rows import Row
from arena.classroom.grades import Gradebook
from arena.classroom.questions import KINDS, KINDS_TO_NAME, ListedQuestion
from arena.cli.terminal import print_lines, show_table, warn
from arena.common.errors import InputError
from arena.common.text import format_count, format_list, write_csv
from arena.results.store.folder import GRADES_FILE, MATCHING_FILE, QUESTIONS_FILE, results_folder

_MAX_QUESTIONS_PER_KIND = 8
_MAX_IDS_SHOWN = 3
_MAX_WIDTH = 120


def write_grades(book: Gradebook, folder: Path, gradebook: Path | None, out: Path | None) -> list[str]:
    """Write the grades and their related files, and return messages that say what was written.

    With `--out` and no `--gradebook`, nothing in the results folder is changed.
    """
    folder = results_folder(folder)
    if out and not gradebook:
        return [_describe_written_file(out, book.write(out)), "Without --out, it also writes each student's feedback."]
    if out and out.resolve() == (folder / GRADES_FILE).resolve():
        raise InputError(f"{out} is for the grades with their evidence. Give the gradebook another --out.")
    backup = book.write_into_results()
    feedback = book.write_feedback()
    lines = [
        *feedback.problems,
        _describe_written_file(folder / GRADES_FILE, backup, f"with {QUESTIONS_FILE} and {MATCHING_FILE} beside it"),
        _describe_written_file(feedback.folder, None, f"a page for each student, and {feedback.archive.name}"),
    ]
    if gradebook:
        out = out or folder / f"gradebook{gradebook.suffix}"
        lines.append(_describe_written_file(out, book.write_gradebook(out), f"to import: {book.gradebook_summary}"))
    return lines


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
    waiting = book.waiting_count
    warn(
        f"{format_count(book.written_count, 'grade')} written. "
        f"{waiting:,} {'waits' if waiting == 1 else 'wait'} for an answer."
    )


def _show_questions(listed: list[ListedQuestion], command: str) -> None:
    for kind, same_kind in groupby(listed, key=lambda question: question.kind):
        questions = list(same_kind)
        warn(f"\n{kind}: {KINDS[kind]}")
        for question in questions[:_MAX_QUESTIONS_PER_KIND]:
            _show_question(question)
        if len(questions) > _MAX_QUESTIONS_PER_KIND:
            warn(f"  {QUESTIONS_FILE} has {len(questions) - _MAX_QUESTIONS_PER_KIND:,} more.")
    kinds = dict.fromkeys(question.kind for question in listed if question.proposed)
    choices = [kind for kind in kinds if kind in KINDS_TO_NAME]
    if len(choices) < len(kinds):
        choices.insert(0, "all")
    if choices:
        warn("\n--accept takes the proposed answer to one question, or to a whole kind. This takes them all:")
        warn(f"  {command} {' '.join(f'--accept {choice}' for choice in choices)}")
    warn("")


def _show_question(question: ListedQuestion) -> None:
    _show_wrapped(": ".join(filter(None, [format_list(question.students), question.evidence])), "  - ")
    if question.proposed:
        choices = question.ids if len(question.ids) <= _MAX_IDS_SHOWN else [question.kind]
        warn(f"    Proposed: {question.proposed}  ({' '.join(f'--accept {choice}' for choice in choices)})")
    _show_wrapped(f"Or: {question.otherwise}" if question.proposed else question.otherwise, "    ")


def _show_wrapped(text: str, indent: str) -> None:
    """Print the text, wrapped to the terminal if there is one."""
    if not sys.stderr.isatty():
        warn(indent + text)
        return
    width = min(shutil.get_terminal_size().columns, _MAX_WIDTH)
    warn(textwrap.fill(text, width, initial_indent=indent, subsequent_indent=" " * len(indent), break_on_hyphens=False))


def _grade_cells(row: Row) -> list[object]:
    interval = "" if row["grade_low"] == row["grade_high"] else f"{row['grade_low']:.1f}-{row['grade_high']:.1f}"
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


def _describe_written_file(path: Path, backup: Path | None, description: str = "") -> str:
    line = f"Wrote {path}, {description}" if description else f"Wrote {path}"
    return f"{line} (the one before is kept as {backup.name})" if backup else line
