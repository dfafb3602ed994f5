"""Extract the Python code from Jupyter notebooks."""

import posixpath
import re

import msgspec

from arena.common.decoding import decode_text
from arena.league.bots.tree import MAX_FILES, Tree, find_path_conflict
from arena.submissions.paths import join_path

SUFFIX = ".ipynb"

_WRITEFILE_MAGIC = re.compile(
    r"\s*%%(?:writefile|file) +(?P<append>-a +)?(?P<name>\w[\w.-]{0,99}(?:/\w[\w.-]{0,99}){0,5}) *\n"
)
_PYTHON_CELL_MAGIC = re.compile(r"\s*%%(?:time|timeit|capture|prun)\b.*")
_MAGIC_LINE = re.compile(r"^([ \t]*+)(?:%[A-Za-z]|![^=]).*", re.MULTILINE)


class _Cell(msgspec.Struct):
    cell_type: str = ""
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def is_notebook(path: str) -> bool:
    return path.lower().endswith(SUFFIX)


def script_name(notebook: str) -> str:
    return f"{notebook}.py"


def to_script(notebook: bytes) -> bytes:
    """Return a notebook's code cells as one script, without the magics and shell commands that only Jupyter knows."""
    if (cells := _code_cells(notebook)) is None:
        return b"raise SystemExit('This notebook is damaged. Save it again, or export it as a Python file.')"
    scripts = []
    for cell in cells:
        if _PYTHON_CELL_MAGIC.match(cell):
            cell = _PYTHON_CELL_MAGIC.sub("", cell, count=1)
        if not cell.lstrip().startswith("%%"):
            scripts.append(_MAGIC_LINE.sub(r"\1pass", cell))
    return "\n\n".join(scripts).encode()


def with_written_files(tree: Tree) -> Tree:
    """Add the files that the notebooks' `%%writefile` cells write. A file that was also submitted is kept as it is."""
    files: Tree = {}
    for path, data in sorted(tree.items()):
        if is_notebook(path) and isinstance(data, bytes) and len(files) < MAX_FILES:
            files |= files_written_by(path, data)
    return tree if not files or find_path_conflict(files | tree) else files | tree


def files_written_by(path: str, notebook: bytes) -> dict[str, bytes]:
    written: dict[str, list[str]] = {}
    for cell in _code_cells(notebook) or ():
        magic = _WRITEFILE_MAGIC.match(cell)
        if magic and len(written) < MAX_FILES:
            parts = written.setdefault(join_path(posixpath.dirname(path), magic["name"]), [])
            if not magic["append"]:
                parts.clear()
            parts.append(cell[magic.end() :] + "\n")
    return {name: "".join(parts).encode() for name, parts in written.items()}


def _code_cells(notebook: bytes) -> list[str] | None:
    """Return the source of each code cell, or None if the notebook is damaged."""
    try:
        cells = msgspec.json.decode(decode_text(notebook), type=_Notebook).cells
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
    return ["".join(cell.source) for cell in cells if cell.cell_type == "code"]
