"""Which of a bot's files say what it needs."""

from arena.league.bots.tree import Tree
from arena.submissions.dependencies.python.pyproject import read_pyproject
from arena.submissions.dependencies.python.requirements_txt import RequirementsReader
from arena.submissions.dependencies.python.wishes import Wishes
from arena.submissions.dependencies.submitted import text_of


def read(files: Tree) -> Wishes:
    """requirements.txt; and pyproject.toml if that asks for nothing, or names the bot itself. Raises Unusable."""
    wishes = Wishes()
    reader = RequirementsReader(files, wishes)
    if text_of(files, "requirements.txt") is not None:
        reader.include("requirements.txt", "requirements.txt")
    if reader.own_extras is not None or not wishes.needs:
        read_pyproject(files, wishes, reader)
    return wishes
