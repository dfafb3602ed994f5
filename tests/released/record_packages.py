"""Record a league whose packages a release resolved, and the files that it installed for them.

Usage, from the top of this repository: python -m tests.released.record_packages PATH_OF_ITS_ARENA FORMAT
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.submissions.dependencies.indexes import FakeNpmRegistry, FakePythonIndex
from tests.submissions.languages.programs import NODE_LOOP, PYTHON_LOOP, write_files

NEUTRAL = Path("/tmp/league")
"""The league is played here, because a store holds the paths of its bots."""
BOTS = {
    "snake/main.py": f"import cards, dice\n{PYTHON_LOOP}play(cards.VERSION + dice.VERSION)\n",
    "snake/requirements.txt": "cards<2\n",
    "script/bot.js": f'{NODE_LOOP}play(require("old") + require("@school/tool"));\n',
    "script/package.json": json.dumps(
        {"dependencies": {"any": "*", "old": "*", "@school/tool": "*", "b": "npm:core@1"}}
    ),
}
LEAGUE = "bots: [snake, script]\ngames_per_bot: 2\nseed: 1\npackages: {python: [dice]}\ndependencies: fetch\n"


def publish(index, registry):
    files = {
        "cards/__init__.py": "VERSION = '1'\n",
        "cards-1.0.data/purelib/pure.py": "",
        "cards-1.0.data/data/deck": "52",
    }
    index.add("cards", "1.0", ["dice"], files=files)
    index.add("dice", "1.0")
    registry.add("core", "1.0.0")
    registry.add("core", "2.0.0")
    # Release 2.0 gave these two a copy of `core` each, where npm gives them one.
    registry.add("any", peerDependencies={"core": "*"})
    registry.add("old", peerDependencies={"core": "^1"}, files={"index.js": "module.exports = require('core');"})
    bundle = {"index.js": "module.exports = require('inside');", "node_modules/inside/index.js": "module.exports = 7;"}
    registry.add(
        "@school/tool", files=bundle, bin={"tool": "index.js"}, dependencies={"inside": "1"}, bundleDependencies=True
    )


def installed_files(folder):
    """Return the hash of each file in an installed environment, except for bytecode."""
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}


def record(arena, store_format, folder):
    write_files(folder / "kept", BOTS | {"league.yaml": LEAGUE})
    with FakePythonIndex() as index, FakeNpmRegistry() as registry:
        publish(index, registry)
        env = (
            os.environ | index.variables() | registry.variables(folder / "npm") | {"ARENA_CACHE": str(folder / "cache")}
        )
        subprocess.run([arena, "run", "league.yaml", "--out", "out"], cwd=folder / "kept", env=env, check=True)
    shutil.rmtree(folder / "kept/out/report", ignore_errors=True)
    shutil.copytree(folder / "cache/downloads", folder / "kept/downloads")
    environments = [installed_files(path) for path in (folder / "cache/environments").iterdir() if path.is_dir()]
    target = Path(__file__).with_name(f"format-{store_format}") / "packages"
    target.with_suffix(".json").write_text(json.dumps(sorted(environments, key=len), indent=1) + "\n")
    shutil.make_archive(target, "zip", folder / "kept")


if __name__ == "__main__":
    NEUTRAL.mkdir()
    try:
        record(*sys.argv[1:], NEUTRAL)
    finally:
        shutil.rmtree(NEUTRAL)
