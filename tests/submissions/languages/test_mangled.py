"""Test that mixed projects with corrupt settings always give either a storable recipe or a refusal."""

import json
import os
from random import Random

import msgspec

from arena.league.bots.spec import Entry, Recipe, UnusableBotError
from arena.league.bots.tree import FileBudget, find_path_conflict
from arena.submissions.contents import make_recipe, unpack_submission
from arena.submissions.languages import KIT_LANGUAGES
from arena.submissions.languages.kits import kit_tree
from arena.submissions.manifest import Manifest
from tests.submissions.languages.layouts import LAYOUTS
from tests.support import zipped

ODD_VALUES = [None, 3, [], {}, [{}], "", ".", "../..", "\ud800", "\0", "node '", "node", "node -x", {"a": None}]
SETTINGS = {
    "package.json": lambda odd: json.dumps(
        {"scripts": odd() or {"start": odd(), "build": odd()}, "main": odd(), "bin": odd(), "name": odd()}
    ),
    "Cargo.toml": lambda odd: f"package = {json.dumps(odd())}\nbin = {json.dumps(odd())}\nlib = {json.dumps(odd())}",
    "pyproject.toml": lambda odd: f"[project]\nscripts = {{a = {json.dumps(odd())}}}",
    "bot.ipynb": lambda odd: json.dumps({"cells": odd() or [{"cell_type": "code", "source": odd()}]}),
    "bot.yaml": lambda odd: json.dumps({"entry": odd()}),
}
PROJECTS = [*(layout.files for layout in LAYOUTS.values()), *map(kit_tree, KIT_LANGUAGES)]


def mangled_files(rng):
    files = {}
    for project in rng.sample(PROJECTS, rng.randint(1, 3)):
        folder = rng.choice(["", "", "v2/", "old/", "a/b/"])
        for name, content in project.items():
            if isinstance(content, str | bytes) and rng.random() < 0.9:
                data = content if isinstance(content, bytes) else content.encode()
                name = name.replace(".", " (1).", 1) if rng.random() < 0.03 else name
                files[folder + name] = data[: rng.randrange(len(data) + 1)] if rng.random() < 0.1 else data
    for name in rng.sample(sorted(SETTINGS), rng.randint(0, 2)):
        files[name] = SETTINGS[name](lambda: rng.choice(ODD_VALUES)).encode()
    if files and rng.random() < 0.2:
        files[rng.choice(["main.py", "link.c", "lib"])] = rng.choice(["/outside", *files])
    if rng.random() < 0.2:
        files["sent.zip"] = zipped(kit_tree("python") | {"strategy.py": "def choose(): pass"})
    return files


def test_any_submission_gives_a_recipe_or_a_refusal():
    examples = 3 * int(os.environ.get("ARENA_FUZZ_EXAMPLES", 100))
    outcomes = []
    for seed in range(examples):
        files = mangled_files(Random(seed))
        if find_path_conflict(files):
            continue
        try:
            recipe = make_recipe(unpack_submission(files, Entry("sent"), FileBudget()), Entry("sent"), Manifest())
        except UnusableBotError as error:
            outcomes.append(error.blame)
        else:
            assert msgspec.json.decode(msgspec.json.encode(recipe), type=Recipe) == recipe, seed
            assert recipe.file not in recipe.unused, seed
            outcomes.append("recipe")
    assert set(outcomes) == {"recipe", "bot", "unclear"}
