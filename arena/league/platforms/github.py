"""GitHub Classroom: `gh classroom clone student-repos` makes `bouffon-submissions/bouffon-LOGIN`, or `-TEAM`.

Both the assignment's name and a login can hold hyphens, so only the roster tells where one ends. A commit's date is
the student's to choose, and is not read.
"""

from collections import Counter
from collections.abc import Collection, Iterable

NAME = "GitHub Classroom"


def is_clone(folder: str, repositories: Collection[str]) -> bool:
    prefix = folder.removesuffix("submissions")
    return folder.endswith("-submissions") and bool(repositories) and all(r.startswith(prefix) for r in repositories)


def assignment_prefix(repositories: Iterable[str], owners: Collection[str]) -> str | None:
    """What most of them have before a login or a team, all in lower case. It is empty in Classroom Assistant's."""
    votes = Counter(
        name[:at]
        for name in repositories
        for at in range(len(name))
        if (at == 0 or name[at - 1] == "-") and name[at:] in owners
    )
    return min(votes, key=lambda prefix: (-votes[prefix], len(prefix)), default=None)
