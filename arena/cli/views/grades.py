"""Write the files of `arena grades`, and print the grades."""

import sys
from pathlib import Path

from arena.classroom.grade_rows import Row
from arena.classroom.grades import Gradebook, write_matching
from arena.cli.terminal import print_lines, show_table, warn
from arena.common.errors import InputError
from arena.common.text import write_csv
from arena.results.store.folder import GRADES_FILE, MATCHING_FILE, results_folder


def write_grades(book: Gradebook, folder: Path, gradebook: Path | None, out: Path | None) -> list[str]:
    """Write the grades and their related files, and return messages that say what was written.

    With `--out` and no `--gradebook`, nothing in the results folder is changed.
    """
    folder = results_folder(folder)
    if out and not gradebook:
        return [_describe_written_file(out, book.write(out)), "Without --out, it also writes each student's feedback."]
    if out and out.resolve() == (folder / GRADES_FILE).resolve():
        raise InputError(f"{out} is for the grades with their evidence. Give the gradebook another --out.")
    lines = [_describe_written_file(folder / GRADES_FILE, book.write(folder / GRADES_FILE), "with the evidence")]
    write_matching(book, folder / MATCHING_FILE)
    lines.append(
        _describe_written_file(folder / MATCHING_FILE, None, "which accounts for every student and submission")
    )
    feedback = book.write_feedback()
    lines = [
        *feedback.problems,
        *lines,
        _describe_written_file(feedback.folder, None, f"a page for each student, and {feedback.archive.name}"),
    ]
    if gradebook:
        out = out or folder / f"gradebook{gradebook.suffix}"
        lines.append(_describe_written_file(out, book.write_gradebook(out), f"to import: {book.gradebook_summary}"))
    return lines


def show_grades(book: Gradebook, written: list[str]) -> None:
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
    for line in (*book.problems, *written):
        warn(line)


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
