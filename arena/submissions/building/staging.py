"""The files that a build starts from: the bot's own, and what its recipe adds to them."""

import hashlib
from pathlib import Path

import msgspec

from arena.common.text import quote
from arena.league.bots.spec import Recipe, Unusable
from arena.league.bots.tree import Tree, first_clash
from arena.submissions.building.commands import tools_of
from arena.submissions.languages import kits
from arena.submissions.languages.registry import LANGUAGES, PROJECTS
from arena.submissions.languages.survey import inside, is_within


def staged(tree: Tree, recipe: Recipe, node_packages: Path | None) -> Tree:
    if recipe.with_kit:
        tree = kits.completed(tree, recipe.file, recipe.language)
    if node_packages:  # Node finds a module only by looking in the folders above a file.
        link = inside(recipe.folder, "node_modules")
        tree = {path: content for path, content in tree.items() if not is_within(path, link)}
        tree[link] = str(node_packages / "node_modules")
    if language := LANGUAGES.get(recipe.language):
        tree = language.files_to_build(recipe, language.as_built(tree), tools_of(recipe))
    if project := PROJECTS.get(recipe.project):
        tree = project.files_to_build(tree)
    if clash := first_clash(tree):
        raise Unusable(f"Its build needs the path {quote(clash)}, and one of its files is in the way. Rename that.")
    return tree


def staging_key(recipe: Recipe) -> object:
    """All of a recipe that decides what is staged."""
    kit = kits.kit_tree(recipe.language) if recipe.with_kit else {}
    kit_hash = hashlib.sha256(msgspec.msgpack.encode(kit)).hexdigest()
    return recipe.language, recipe.project, recipe.folder, recipe.package, recipe.entry, kit_hash
