"""A league's globs, which no link inside a submission can send in circles or across the host."""

import glob
import os
from pathlib import Path

_DEEPEST = 100


def matching(pattern: str, folder: Path) -> list[Path]:
    """As `glob`, but `**` follows only the links right below where it starts, which are the league's own."""
    parts = pattern.split("/")
    if "**" not in parts:
        return [folder / match for match in glob.glob(pattern, root_dir=folder)]
    at = parts.index("**")
    before, after = "".join(f"{part}/" for part in parts[:at]), "/".join(parts[at + 1 :])
    starts = matching(before, folder) if before else [folder]
    below = [each for start in starts for each in _folders_in(start, depth=0)]
    if after:
        return [match for each in (*starts, *below) for match in matching(after, each)]
    folders = [*starts, *below] if before else below
    if pattern.endswith("/"):
        return folders
    files = [match for each in (*starts, *below) for match in matching("*", each) if not os.path.isdir(match)]
    return folders + files


def _folders_in(folder: Path, depth: int) -> list[Path]:
    found = []
    for each in matching("*/", folder) if depth < _DEEPEST else ():
        if depth == 0 or not each.is_symlink():
            found += [each, *_folders_in(each, depth + 1)]
    return found
