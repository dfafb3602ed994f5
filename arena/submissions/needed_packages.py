"""Select the league's dependencies that apply to a bot. Only those are part of the bot's version."""

from arena.league.bots.packages import Dependencies, Ecosystem
from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree
from arena.submissions.languages.registry import LANGUAGES
from arena.submissions.paths import join_path, parent_folders

_REQUIREMENT_FILES: dict[Ecosystem, tuple[str, ...]] = {
    "python": ("requirements.txt", "pyproject.toml"),
    "node": ("package.json",),
}


def applicable_dependencies(recipe: Recipe, tree: Tree, offered: Dependencies) -> Dependencies:
    return Dependencies(
        python=offered.python if "python" in _ecosystems(recipe) else (),
        fetch=offered.fetch and bool(requirement_folders(tree, recipe)),
    )


def requirement_folders(tree: Tree, recipe: Recipe) -> dict[Ecosystem, str]:
    """Return for each ecosystem the nearest folder above the bot's entry point that holds a requirements file."""
    folders: dict[Ecosystem, str] = {}
    paths = {path.lower() for path in tree}  # Windows and macOS also find `Requirements.txt`.
    for ecosystem in _ecosystems(recipe):
        for folder in parent_folders(recipe.file):
            if any(join_path(folder, name).lower() in paths for name in _REQUIREMENT_FILES[ecosystem]):
                folders.setdefault(ecosystem, folder)
    return folders


def _ecosystems(recipe: Recipe) -> list[Ecosystem]:
    """Return the package ecosystems that a recipe may use. A custom command may use any of them."""
    if language := LANGUAGES.get(recipe.language):
        return [language.packages_from] if language.packages_from else []
    return list(_REQUIREMENT_FILES)
