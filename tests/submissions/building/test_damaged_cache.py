"""Test that a damaged or full cache is not blamed on a bot, and does not stop a league."""

import json
import shutil
import uuid

import pytest

import arena
from arena.sandbox.host import sandbox_support
from tests.support import (
    HAS_SANDBOX,
    bot_source,
    cli,
    cli_process,
    faults_of,
    grades_of,
    league,
    needs_sandbox,
    processes_with,
    row_of,
    start_cli,
    wait_until,
    write,
    write_bot,
    write_league,
    write_zip,
)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def write_bot_with_build(folder, on_turn="reply()", setup=""):
    write_bot(folder / "source.txt", on_turn, setup)
    write(folder / "bot.yaml", "build: cp source.txt built.py\nrun: python3 built.py\n")
    return folder


def only_match(cache, pattern):
    [path] = cache.glob(pattern)
    return path


def change_in_place(path):
    path.write_bytes(path.read_bytes().replace(b"action=0", b"action=9"))


def remove_build_and_change_source(cache):
    shutil.rmtree(only_match(cache, "builds/*/built.py").parent)
    change_in_place(only_match(cache, "sources/*"))


def break_sdk_link(cache):
    link = only_match(cache, "sdk/*/arena")
    link.unlink()
    link.symlink_to("nowhere")


DAMAGE = {
    "truncated": lambda cache: only_match(cache, "builds/*/built.py").write_bytes(b"import js"),
    "changed": lambda cache: change_in_place(only_match(cache, "builds/*/built.py")),
    "deleted": lambda cache: only_match(cache, "builds/*/built.py").unlink(),
    "seal": lambda cache: only_match(cache, "builds/*.done").write_bytes(b"\xff{"),
    "source": remove_build_and_change_source,
    "sdk": break_sdk_link,
}


@pytest.mark.parametrize(("damage", "sandbox"), [*((name, "auto") for name in DAMAGE), ("truncated", "off")])
def test_a_damaged_cache_is_built_again(tmp_path, cache, damage, sandbox):
    config = league(write_bot_with_build(tmp_path / "bot"), "builtin:random", sandbox=sandbox)
    arena.run(config, tmp_path / "out")
    DAMAGE[damage](cache)
    games = arena.run(config | {"games_per_bot": 6}, tmp_path / "out").games()
    assert [game["faults"] for game in games] == [[]] * 6


@needs_sandbox
def test_a_table_is_played_again_if_its_build_was_damaged_meanwhile(tmp_path, cache):
    marker = uuid.uuid4().hex
    go_on = tmp_path / "go on"
    on_turn = f"""
        if not os.path.exists({str(go_on)!r}):
            subprocess.Popen([sys.executable, "-Sc", "import time; time.sleep(60)", "{marker}"])
        while not os.path.exists({str(go_on)!r}):
            time.sleep(0.05)
        open("source.txt").close()
        reply()
    """
    bot = write_bot_with_build(tmp_path / "bot", on_turn, "import subprocess")
    path = write_league(tmp_path / "league.yaml", bot, "builtin:random", limits={"move": "60s"})
    with start_cli("run", path, "--out", tmp_path / "out") as process:
        wait_until(lambda: processes_with(marker))
        only_match(cache, "builds/*/source.txt").unlink()
        go_on.touch()
        process.communicate()
    assert faults_of(arena.load(tmp_path / "out"), "bot") == [None, None]


def test_a_build_that_no_longer_works_can_be_left_behind(tmp_path, cache):
    header = write(tmp_path / "shared/header", "")
    write_bot(tmp_path / "class/fragile/main.py")
    write(tmp_path / "class/fragile/bot.yaml", f"build: cat {header}\n")
    write_bot(tmp_path / "class/sturdy.py")
    settings = {"allow_read": ["shared"], "grading": {"base": 8}}
    command = ["run", write_league(tmp_path / "league.yaml", "class/*", "builtin:random", **settings), "--out", "out"]
    cli(*command, cwd=tmp_path)
    shutil.rmtree(cache)
    header.unlink()
    assert "Left out" not in cli(*command, "--update", cwd=tmp_path).stdout  # The bot has no games left to play.

    write_league(tmp_path / "league.yaml", "class/*", "builtin:random", games_per_bot=8, **settings)
    refusal = cli(*command, cwd=tmp_path, status=1).stderr
    assert all(fact in refusal for fact in ("fragile", "earlier run", "--update"))
    for _ in range(2):
        assert "Left out" in cli(*command, "--update", cwd=tmp_path).stdout
        assert grades_of(tmp_path / "out") == {"fragile": ("unclear", ""), "sturdy": ("graded", "8")}
    header.touch()
    cli(*command, "--update", cwd=tmp_path)
    assert grades_of(tmp_path / "out")["fragile"] == ("graded", "8")


@pytest.fixture
def run_on_small_disk(tmp_path, cache):
    """Return a function that runs a command with the cache on a small disk that only this command sees."""
    if not (HAS_SANDBOX and shutil.which("unshare") and sandbox_support().isolation.namespaces):
        pytest.skip("making a small disk takes `unshare` and a mount namespace")
    cache.mkdir()

    def run(size, *arguments, **options):
        script = f'mount -t tmpfs -o size={size} tmpfs "$ARENA_CACHE" && exec "$@"'
        prefix = ["unshare", "--mount", "--map-current-user", "--keep-caps", "sh", "-c", script, "sh"]
        return cli_process(*arguments, prefix=prefix, cwd=tmp_path, **options)

    return run


@pytest.mark.slow
def test_a_bot_that_fills_the_disk_is_named_and_the_others_play(tmp_path, run_on_small_disk):
    large_builds = {
        "fails": "head -c 150M /dev/zero > big",
        "lingers": "head -c 150M /dev/zero > big || sleep 2",
        "tidies": "head -c 150M /dev/zero > big || { rm big; exit 1; }",
        "fits": "head -c 95M /dev/zero > big",
    }
    for name, build in large_builds.items():
        write_bot(tmp_path / f"class/{name}/main.py")
        write(tmp_path / f"class/{name}/bot.yaml", json.dumps({"build": build}))
        write_bot_with_build(tmp_path / f"class/{name}-neighbour")
    write_zip(tmp_path / "class/packed.zip", {"main.py": bot_source(), "big": bytes(150 << 20)})
    write_league(tmp_path / "league.yaml", "class/*", grading={"base": 8})
    run_on_small_disk("100m", "run", "league.yaml", "--out", "out", "--workers", 3)
    results = arena.load(tmp_path / "out")
    for name in [*large_builds, "packed"]:
        assert "more room" in row_of(results, name)["excluded"]
    assert grades_of(tmp_path / "out") == {
        **dict.fromkeys([*large_builds, "packed"], ("unclear", "")),
        **{f"{name}-neighbour": ("graded", "8") for name in large_builds},
    }


def test_a_disk_that_is_full_anyway_is_the_hosts_failure(tmp_path, run_on_small_disk):
    bot = {"path": str(write_bot(tmp_path / "bot.py")), "build": "head -c 5M /dev/zero > table"}
    write_league(tmp_path / "league.yaml", bot, "builtin:random", "builtin:greedy")
    assert "is full" in run_on_small_disk("2m", "run", "league.yaml", status=1).stderr


@needs_sandbox
def test_a_build_with_huge_sparse_files_is_refused_before_they_are_hashed(tmp_path):
    bot = {"path": write_bot(tmp_path / "bot.py"), "build": "for n in 1 2 3; do truncate -s 900M $n; done"}
    results = arena.run(league(bot, "builtin:random", "builtin:greedy"), tmp_path / "out")
    assert "wrote more than 1024 MB" in row_of(results, "bot")["excluded"]
