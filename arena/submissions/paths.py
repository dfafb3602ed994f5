"""Work with the paths inside a bot, which use forward slashes on every system."""

import posixpath
from collections.abc import Collection


def nearest_file(candidates: Collection[str], file: str) -> str:
    """Return the candidate whose path is closest to `file`, for example `v1/cards.h` or `v2/cards.h`.

    Only the first 20 candidates are compared.
    """
    return max(list(candidates)[:20], key=lambda path: (common_prefix_length(path, file), -len(path)))


def common_prefix_length(first: str, second: str) -> int:
    """Count the characters that two strings share at their start."""
    for index, character in enumerate(first[: len(second)]):
        if character != second[index]:
            return index
    return min(len(first), len(second))


def parent_folders(path: str) -> list[str]:
    """Return the folders above a path, the nearest first. The last one is the root, which is ""."""
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in reversed(range(len(parts)))]


def join_path(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


def is_within(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def relative_to(folder: str, path: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def suffix_of(path: str) -> str:
    return posixpath.splitext(path)[1].lower()
