"""Which of a league's dependencies concern a bot. Only those are part of its version."""

from arena.league.bots.packages import Dependencies, Ecosystem
from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree
from arena.submissions.languages.registry import LANGUAGES
from arena.submissions.languages.survey import folders_above, inside

_REQUIREMENT_FILES: dict[Ecosystem, tuple[str, ...]] = {
    "python": ("requirements.txt", "pyproject.toml"),
    "node": ("package.json",),
}


def concerning(recipe: Recipe, tree: Tree, offered: Dependencies) -> Dependencies:
    return Dependencies(
        python=offered.python if "python" in _ecosystems(recipe) else (),
        fetch=offered.fetch and bool(requirement_folders(tree, recipe)),
    )


def requirement_folders(tree: Tree, recipe: Recipe) -> dict[Ecosystem, str]:
    """The nearest above the file that runs."""
    found: dict[Ecosystem, str] = {}
    for ecosystem in _ecosystems(recipe):
        for folder in folders_above(recipe.file):
            if any(inside(folder, name) in tree for name in _REQUIREMENT_FILES[ecosystem]):
                found.setdefault(ecosystem, folder)
    return found


def _ecosystems(recipe: Recipe) -> list[Ecosystem]:
    """A command that a person wrote may start anything."""
    if language := LANGUAGES.get(recipe.language):
        return [language.packages_from] if language.packages_from else []
    return list(_REQUIREMENT_FILES)
