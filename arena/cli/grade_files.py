"""Write the files of `arena grades`."""

from pathlib import Path

from arena.classroom.api import Gradebook
from arena.common.errors import InputError
from arena.results.store.folder import GRADES_FILE, MATCHING_FILE, QUESTIONS_FILE, results_folder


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


def _describe_written_file(path: Path, backup: Path | None, description: str = "") -> str:
    line = f"Wrote {path}, {description}" if description else f"Wrote {path}"
    return f"{line} (the one before is kept as {backup.name})" if backup else line
