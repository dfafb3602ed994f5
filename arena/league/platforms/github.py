"""Read the repositories that were cloned from GitHub Classroom.

`gh classroom clone student-repos` makes folders such as `bouffon-submissions/bouffon-LOGIN`, or `bouffon-TEAM`. Both
the assignment's name and a login can contain hyphens, so only the roster shows where the first one ends. The date of a
commit is not read, because a student can choose it.
"""

from collections import Counter
from collections.abc import Collection, Iterable

NAME = "GitHub Classroom"


def is_classroom_clone(folder: str, repositories: Collection[str]) -> bool:
    """Return whether the folder and the repositories in it are named as `gh classroom clone` names them."""
    if not folder.endswith("-submissions") or not repositories:
        return False
    prefix = folder.removesuffix("submissions")
    return all(name.startswith(prefix) for name in repositories)


def assignment_prefix(repositories: Iterable[str], owners: Collection[str]) -> str | None:
    """Return the most common text before an owner's login or team in the repositories' names.

    All the names must be in lower case. The prefix is "" in a download from Classroom Assistant. Return None if no
    repository is named after an owner.
    """
    votes = Counter[str]()
    for name in repositories:
        for start in range(len(name)):
            starts_a_word = start == 0 or name[start - 1] == "-"
            if starts_a_word and name[start:] in owners:
                votes[name[:start]] += 1
    return min(votes, key=lambda prefix: (-votes[prefix], len(prefix)), default=None)
