"""Damage to the cache, and a cache that runs out of room, blame no bot and stop no league."""

import json
import shutil
import uuid

import pytest

import arena
from arena.sandbox.host import support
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


def built_bot(folder, on_turn="reply()", setup=""):
    write_bot(folder / "source.txt", on_turn, setup)
    write(folder / "bot.yaml", "build: cp source.txt built.py\nrun: python3 built.py\n")
    return folder


def only(cache, pattern):
    [path] = cache.glob(pattern)
    return path


def change_in_place(path):
    path.write_bytes(path.read_bytes().replace(b"action=0", b"action=9"))


def unbuild_and_change_the_source(cache):
    shutil.rmtree(only(cache, "builds/*/built.py").parent)
    change_in_place(only(cache, "sources/*"))


def misdirect_the_sdk(cache):
    link = only(cache, "sdk/*/arena")
    link.unlink()
    link.symlink_to("nowhere")


DAMAGE = {
    "truncated": lambda cache: only(cache, "builds/*/built.py").write_bytes(b"import js"),
    "changed": lambda cache: change_in_place(only(cache, "builds/*/built.py")),
    "deleted": lambda cache: only(cache, "builds/*/built.py").unlink(),
    "seal": lambda cache: only(cache, "builds/*.done").write_bytes(b"\xff{"),
    "source": unbuild_and_change_the_source,
    "sdk": misdirect_the_sdk,
}


@pytest.mark.parametrize(("damage", "sandbox"), [*((name, "auto") for name in DAMAGE), ("truncated", "off")])
def test_a_damaged_cache_is_built_again(tmp_path, cache, damage, sandbox):
    config = league(built_bot(tmp_path / "bot"), "builtin:random", sandbox=sandbox)
    arena.run(config, tmp_path / "out")
    DAMAGE[damage](cache)
    games = arena.run(config | {"games_per_bot": 6}, tmp_path / "out").games()
    assert [game["faults"] for game in games] == [[]] * 6


@needs_sandbox
def test_a_table_is_played_again_if_its_build_was_damaged_meanwhile(tmp_path, cache):
    marker, go_on = uuid.uuid4().hex, tmp_path / "go on"
    on_turn = f"""
        if not os.path.exists({str(go_on)!r}):
            subprocess.Popen([sys.executable, "-Sc", "import time; time.sleep(60)", "{marker}"])
        while not os.path.exists({str(go_on)!r}):
            time.sleep(0.05)
        open("source.txt").close()
        reply()
    """
    bot = built_bot(tmp_path / "bot", on_turn, "import subprocess")
    path = write_league(tmp_path / "league.yaml", bot, "builtin:random", limits={"move": "60s"})
    with start_cli("run", path, "--out", tmp_path / "out") as process:
        wait_until(lambda: processes_with(marker))
        only(cache, "builds/*/source.txt").unlink()
        go_on.touch()
        process.communicate()
    assert faults_of(arena.load(tmp_path / "out"), "bot") == [None, None]


def test_a_build_that_no_longer_works_can_be_left_behind(tmp_path, cache):
    header = write(tmp_path / "shared/header", "")
    write_bot(tmp_path / "class/fragile/main.py")
    write(tmp_path / "class/fragile/bot.yaml", f"build: cat {header}\n")
    write_bot(tmp_path / "class/sturdy.py")
    keys = {"allow_read": ["shared"], "grading": {"base": 8}}
    command = ["run", write_league(tmp_path / "league.yaml", "class/*", "builtin:random", **keys), "--out", "out"]
    cli(*command, cwd=tmp_path)
    shutil.rmtree(cache)
    header.unlink()
    assert "Left out" not in cli(*command, "--update", cwd=tmp_path).stdout  # It has nothing left to play.

    write_league(tmp_path / "league.yaml", "class/*", "builtin:random", games_per_bot=8, **keys)
    refusal = cli(*command, cwd=tmp_path, status=1).stderr
    assert "fragile worked in an earlier run" in refusal
    assert "--update to go on without it" in refusal
    for _ in range(2):
        assert "Left out" in cli(*command, "--update", cwd=tmp_path).stdout
        assert grades_of(tmp_path / "out") == {"fragile": ("unclear", ""), "sturdy": ("graded", "8")}
    header.touch()
    cli(*command, "--update", cwd=tmp_path)
    assert grades_of(tmp_path / "out")["fragile"] == ("graded", "8")


@pytest.fixture
def on_disk_of(tmp_path, cache):
    """Runs a command with the cache on a small disk that only that command sees."""
    if not (HAS_SANDBOX and shutil.which("unshare") and support().isolation.namespaces):
        pytest.skip("making a small disk takes `unshare` and a mount namespace")
    cache.mkdir()

    def run(size, *arguments, **options):
        script = f'mount -t tmpfs -o size={size} tmpfs "$ARENA_CACHE" && exec "$@"'
        prefix = ["unshare", "--mount", "--map-current-user", "--keep-caps", "sh", "-c", script, "sh"]
        return cli_process(*arguments, prefix=prefix, cwd=tmp_path, **options)

    return run


def test_a_bot_that_fills_the_disk_is_named_and_the_others_play(tmp_path, on_disk_of):
    hogs = {
        "fails": "head -c 150M /dev/zero > big",
        "lingers": "head -c 150M /dev/zero > big || sleep 2",
        "tidies": "head -c 150M /dev/zero > big || { rm big; exit 1; }",
        "fits": "head -c 95M /dev/zero > big",
    }
    for name, build in hogs.items():
        write_bot(tmp_path / f"class/{name}/main.py")
        write(tmp_path / f"class/{name}/bot.yaml", json.dumps({"build": build}))
        built_bot(tmp_path / f"class/{name}-neighbour")
    write_zip(tmp_path / "class/packed.zip", {"main.py": bot_source(), "big": bytes(150 << 20)})
    write_league(tmp_path / "league.yaml", "class/*", grading={"base": 8})
    on_disk_of("100m", "run", "league.yaml", "--out", "out", "--workers", 3)
    results = arena.load(tmp_path / "out")
    for name in [*hogs, "packed"]:
        assert "needs more room than this host has" in row_of(results, name)["excluded"]
    assert grades_of(tmp_path / "out") == {
        **dict.fromkeys([*hogs, "packed"], ("unclear", "")),
        **{f"{name}-neighbour": ("graded", "8") for name in hogs},
    }


def test_a_disk_that_is_full_anyway_is_the_hosts_failure(tmp_path, on_disk_of):
    bot = {"path": str(write_bot(tmp_path / "bot.py")), "build": "head -c 5M /dev/zero > table"}
    write_league(tmp_path / "league.yaml", bot, "builtin:random", "builtin:greedy")
    assert "is full" in on_disk_of("2m", "run", "league.yaml", status=1).stderr


@needs_sandbox
def test_a_build_cannot_make_its_seal_read_for_ever(tmp_path):
    bot = {"path": write_bot(tmp_path / "bot.py"), "build": "for n in 1 2 3; do truncate -s 900M $n; done"}
    results = arena.run(league(bot, "builtin:random", "builtin:greedy"), tmp_path / "out")
    assert "wrote more than 1024 MB" in row_of(results, "bot")["excluded"]
