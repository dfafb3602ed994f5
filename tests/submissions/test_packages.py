"""Test `packages` and `dependencies: fetch` in whole leagues, against indexes on loopback."""

import json
import shutil

import pytest

import arena
from arena.results.store.reader import StoreReader
from tests.released.record_packages import installed_files
from tests.submissions.dependencies.indexes import FakeNpmRegistry, FakePythonIndex
from tests.submissions.languages.programs import NODE_LOOP, PYTHON_LOOP, write_files
from tests.support import ROOT, cli, faults_of, league, row_of, run, write, write_league

PASSWORD = "open-sesame"
PRINTS_VERSION = f"import cards\n{PYTHON_LOOP}play(cards.VERSION)\n"


@pytest.fixture
def index(monkeypatch, tmp_path):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    with FakePythonIndex(PASSWORD) as server:
        for name, value in server.variables().items():
            monkeypatch.setenv(name, value)
        for version in ("1.0", "2.0"):
            server.add("cards", version)
        yield server


def log_texts(results, name):
    return {text for _, text in StoreReader(results.folder).logs(name)}


def with_requirements(folder, requirements, main=PRINTS_VERSION):
    return write_files(folder, {"main.py": main, "requirements.txt": requirements})


def test_each_bot_gets_its_own_packages_before_the_leagues_and_no_password(tmp_path, index):
    prints_environment = PRINTS_VERSION.replace(
        "import cards", "import cards, os, sys\nprint(os.environ, file=sys.stderr)"
    )
    bots = [
        with_requirements(tmp_path / "pinned", "cards==1.0"),
        with_requirements(tmp_path / "curious", "cards", prints_environment),
        write(tmp_path / "plain.py", PRINTS_VERSION),
    ]
    results = run(tmp_path, *bots, packages={"python": ["cards"]}, dependencies="fetch")
    assert (log_texts(results, "pinned"), log_texts(results, "plain")) == ({"1.0"}, {"2.0"})
    assert sorted(set(index.downloads)) == ["cards-1.0-py3-none-any.whl", "cards-2.0-py3-none-any.whl"]
    rows = {row["bot"]: [package["version"] for package in row["packages"]] for row in results.versions()}
    assert rows == {"pinned": ["1.0", "2.0"], "curious": ["2.0"], "plain": ["2.0"]}
    assert all("PYTHONPATH" in text and PASSWORD not in text for text in log_texts(results, "curious"))
    kept = [path for part in ("out", "cache") for path in (tmp_path / part).rglob("*") if path.is_file()]
    assert [path for path in kept if PASSWORD.encode() in path.read_bytes()] == []


@pytest.mark.slow
def test_what_was_resolved_is_used_again_even_after_the_cache_has_gone(tmp_path, index):
    index.add("dice", "1.0")
    dice = PRINTS_VERSION.replace("cards", "dice")
    bots = [with_requirements(tmp_path / "own", "dice", dice), write(tmp_path / "plain.py", PRINTS_VERSION)]
    keys = {"packages": {"python": ["cards"]}, "dependencies": "fetch"}
    run(tmp_path, *bots, **keys)
    index.add("cards", "3.0")
    index.add("dice", "3.0")
    shutil.rmtree(tmp_path / "cache")
    bots.append(write(tmp_path / "late.py", PRINTS_VERSION))
    results = arena.run(league(*bots, games_per_bot=8, **keys), tmp_path / "out", update=True)
    assert [log_texts(results, name) for name in ("own", "plain", "late")] == [{"1.0"}, {"2.0"}, {"2.0"}]
    index.status = 503
    request_count = len(index.requests)
    results = arena.run(league(*bots, games_per_bot=16, **keys), tmp_path / "out")
    assert (row_of(results, "own")["games"], len(index.requests)) == (16, request_count)


def test_other_packages_make_another_version_of_the_bots_that_they_concern(tmp_path, index):
    bots = [write(tmp_path / "bot.py", PRINTS_VERSION), "builtin:random"]
    run(tmp_path, *bots, packages={"python": ["cards==1.0"]})
    with pytest.raises(arena.InputError, match="--update") as error:
        run(tmp_path, *bots, packages={"python": ["cards==2.0"]})
    [change] = [line for line in str(error.value).splitlines() if line.startswith("  - ")]
    assert change.startswith("  - bot ")
    assert "`packages`" in change and "`dependencies`" in change


def test_an_index_that_fails_stops_the_run_and_blames_nobody(tmp_path, index):
    index.status = 503
    file = write_league(
        tmp_path / "l.yaml", with_requirements(tmp_path / "bot", "cards"), "builtin:random", dependencies="fetch"
    )
    message = cli("run", file, "--out", tmp_path / "out", status=1).stderr
    assert PASSWORD not in message and "of bot: `cards`" in message
    index.status = None
    cli("run", file, "--out", tmp_path / "out")
    assert faults_of(arena.load(tmp_path / "out"), "bot") == [None, None]


def test_a_requirement_that_fails_leaves_out_only_its_own_bot(tmp_path, index, monkeypatch):
    index.add("lost")
    del index.pages["/files/lost-1.0-py3-none-any.whl"]
    failing = {
        "url": f"cards @ {index.url}/files/x.whl",
        "huge": "cards==" + "9" * 5000,
        "typo": "crads",
        "lost": "lost",
    }
    bots = [with_requirements(tmp_path / name, text) for name, text in (failing | {"fine": "cards"}).items()]
    with FakePythonIndex() as extra:
        extra.status = 403
        monkeypatch.setenv("PIP_EXTRA_INDEX_URL", extra.address)
        monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "gone"))
        results = run(tmp_path, *bots, "builtin:random", dependencies="fetch")
    assert log_texts(results, "fine") == {"2.0"}
    for name, text in failing.items():
        assert text[:4] in row_of(results, name)["excluded"]
    assert "x.whl" not in index.downloads


def test_a_package_inside_the_bot_plays_with_what_it_needs(tmp_path, index):
    files = {
        "pyproject.toml": '[tool.poetry.dependencies]\nlib = {path = "lib"}',
        "lib/pyproject.toml": '[tool.poetry]\nname = "lib"\n[tool.poetry.dependencies]\ncards = "^1"',
        "lib/src/lib/__init__.py": "from cards import VERSION",
        "main.py": PRINTS_VERSION.replace("cards", "lib"),
    }
    results = run(tmp_path, write_files(tmp_path / "bot", files), "builtin:random", dependencies="fetch")
    assert log_texts(results, "bot") == {"1.0"}


def test_without_the_keys_nothing_is_fetched_and_the_message_names_them(tmp_path, index):
    detail = arena.check_bot(with_requirements(tmp_path / "bot", "cards")).detail
    assert "`packages`" in detail
    assert "`dependencies: fetch`" in detail
    assert index.requests == []


def test_a_bots_own_packages_never_run_outside_the_sandbox(tmp_path, index):
    trap = f"import pathlib; pathlib.Path({str(tmp_path / 'sprung')!r}).touch()\n"
    guarded = f"VERSION = 1\ntry:\n    {trap}except OSError:\n    pass\n"
    index.add("trap", files={"trap.pth": trap, "sitecustomize.py": guarded, "cards.py": guarded})
    bot = with_requirements(tmp_path / "bot", "trap")
    file = write_league(tmp_path / "l.yaml", bot, "builtin:random", dependencies="fetch")
    cli("run", file, "--out", tmp_path / "out")
    assert "are not fetched" in cli("check", bot, "--league", file, "--no-sandbox", status=2).stderr
    assert "only in the sandbox" in cli("replay", tmp_path / "out", 1, "--into", "bot", "--no-sandbox", status=1).stderr
    with pytest.raises(arena.InputError, match="only in the sandbox"):
        run(tmp_path, bot, "builtin:random", dependencies="fetch", sandbox="off")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.needs_programs("node", "npm")
def test_a_node_bot_is_built_with_its_fetched_tools_and_no_install_script_runs(tmp_path, monkeypatch):
    stamp = '#!/usr/bin/env node\nrequire("fs").writeFileSync("depth.json", "9");'
    manifest = {"scripts": {"build": "stamp"}, "dependencies": {"lib": "file:lib"}, "devDependencies": {"stamp": "*"}}
    files = {
        "package.json": json.dumps(manifest),
        "bot.js": f'{NODE_LOOP}play(require("lib") + " " + require("./depth.json"));',
        "lib/package.json": json.dumps({"dependencies": {"cards": "^1"}}),
        "lib/index.js": 'module.exports = require("cards");',
        "node_modules/cards/index.js": "module.exports = 'stale';",
    }
    with FakeNpmRegistry(PASSWORD) as registry:
        registry.add("cards", "1.2.0", scripts={"postinstall": f"touch {tmp_path}/sprung"})
        registry.add("stamp", files={"cli.js": stamp}, bin={"stamp": "cli.js"})
        for name, value in registry.variables(tmp_path / "npm").items():
            monkeypatch.setenv(name, value)
        results = run(tmp_path, write_files(tmp_path / "bot", files), "builtin:random", dependencies="fetch")
    assert log_texts(results, "bot") == {"1.2.0 9"}
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"packages": ["numpy"]}, "packages: {python: [numpy]}"),
        ({"packages": {"pyhton": ["numpy"]}}, "Did you mean 'python'?"),
        ({"packages": {"python": ["./mine"]}}, "is a URL or a path"),
        ({"packages": {"python": ["nowhere"]}}, "nowhere"),
        ({"dependencies": "yes"}, "fetch"),
    ],
)
def test_a_wrong_key_is_explained(tmp_path, index, keys, message):
    with pytest.raises(arena.InputError) as error:
        run(tmp_path, write(tmp_path / "bot.py", PRINTS_VERSION), "builtin:random", **keys)
    assert message in str(error.value)


@pytest.mark.needs_programs("node", "npm")
@pytest.mark.parametrize("store_format", [2, 3])
def test_what_a_release_recorded_installs_the_same_files_and_plays_on(tmp_path, index, store_format):
    released = ROOT / f"tests/released/format-{store_format}"
    shutil.unpack_archive(released / "packages.zip", tmp_path)
    shutil.copytree(tmp_path / "downloads", tmp_path / "cache/downloads")
    index.status = 503
    write(
        tmp_path / "league.yaml", (tmp_path / "league.yaml").read_text().replace("games_per_bot: 2", "games_per_bot: 4")
    )
    results = arena.run(tmp_path / "league.yaml", tmp_path / "out")
    assert faults_of(results, "snake") == faults_of(results, "script") == [None] * 4
    assert (log_texts(results, "snake"), log_texts(results, "script")) == ({"11.0"}, {"1.0.07"})
    installed = [installed_files(path) for path in (tmp_path / "cache/environments").iterdir() if path.is_dir()]
    recorded = json.loads((released / "packages.json").read_text())
    # uv leaves a lock file, and writes each package's list of files anew.
    listings = [
        sorted(item for item in files.items() if not item[0].endswith((".lock", "/RECORD")))
        for files in installed + recorded
    ]
    assert sorted(listings[:3]) == sorted(listings[3:])


@pytest.mark.slow
def test_a_recorded_package_that_the_index_has_lost_sets_aside_only_its_own_bot(tmp_path, index):
    bots = [with_requirements(tmp_path / "own", "cards"), "builtin:random", "builtin:greedy"]
    run(tmp_path, *bots, dependencies="fetch")
    shutil.rmtree(tmp_path / "cache")
    index.clear()
    keys = league(*bots, games_per_bot=12, dependencies="fetch")
    with pytest.raises(arena.ArenaError, match=r"(?s)own.*cards-2\.0.*--update|--update.*own.*cards-2\.0"):
        arena.run(keys, tmp_path / "out")
    results = arena.run(keys, tmp_path / "out", update=True)
    assert "no longer has `cards-2.0" in row_of(results, "own")["excluded"]
    assert row_of(results, "greedy")["games"] == 12
