"""Test that the sandbox does not block what honest bots do."""

import json
import os

import pytest

import arena
from tests.sandbox.hosts import on_hosts
from tests.support import ROOT, bot_source, cli, cli_process, needs, needs_sandbox, run, write, write_bot, write_league

HONEST_BOTS = {
    "threads": """
        from concurrent.futures import ThreadPoolExecutor
        assert sum(ThreadPoolExecutor(8).map(abs, range(8))) == 28
    """,
    "numpy_user": "import numpy; assert numpy.linalg.inv(numpy.eye(3)).sum() == 3",
    "asyncio_user": "import asyncio; asyncio.run(asyncio.sleep(0))",
    "temporary_files": """
        import sqlite3, tempfile
        with tempfile.TemporaryDirectory() as folder:
            sqlite3.connect(folder + "/memory.db").execute("CREATE TABLE seen (card)")
    """,
    "forking": """
        import multiprocessing
        context = multiprocessing.get_context("fork")
        ours, theirs = context.Pipe()
        context.Process(target=theirs.send, args=(7,)).start()
        assert ours.recv() == 7
    """,
}


@pytest.mark.slow
def test_ordinary_bots_play(host):
    for name, setup in HONEST_BOTS.items():
        write_bot(host.folder / f"bots/{name}.py", setup=setup)
    write(host.folder / "bots/scripted/run.sh", '#!/bin/sh\necho "a b" | cut -d" " -f1 >/dev/stderr\npython3 real.py\n')
    write_bot(host.folder / "bots/scripted/real.py", setup="assert open('data/weights.txt').read() == '42'")
    write(host.folder / "bots/scripted/data/weights.txt", "42")
    write(host.folder / "bots/sdk.py", "from arena.sdk import run\nrun(lambda view, legal: legal[-1])\n")
    write_league(host.folder / "league.yaml", "bots/*", format="gauntlet", staff=["builtin:greedy"])
    host.cli("run", "league.yaml", "--out", "out")
    rows = arena.load(host.folder / "out").standings()
    assert [(row["excluded"], row["faults"]) for row in rows] == [(None, 0)] * (len(HONEST_BOTS) + 3)


@on_hosts(("root", "no namespaces"), ("ordinary", "current"), ("ordinary", "oldest"))
@pytest.mark.parametrize(
    "language", [pytest.param(name, marks=needs(name)) for name in ("javascript", "java", "c", "cpp", "rust", "go")]
)
def test_every_language_builds_and_plays(host, language):
    cli("new", host.folder / "kit", "--lang", language)
    write_league(host.folder / "league.yaml", "kit", "builtin:random")
    env = host.env | ({} if host.switches_user else {"HOME": os.environ["HOME"]})  # A toolchain may live in the home.
    cli_process("run", "league.yaml", "--out", "out", prefix=host.prefix, env=env, cwd=host.folder)
    assert [(row["games"], row["faults"]) for row in arena.load(host.folder / "out").standings()] == [(2, 0)] * 2


def test_a_process_pool_works_or_is_told_why_not(host):
    setup = """
        import multiprocessing
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(abs, [-1, -2]) == [1, 2]
    """
    write_bot(host.folder / "pooled.py", setup=setup)
    write_league(host.folder / "league.yaml", "pooled.py", "builtin:random", "builtin:greedy")
    stdout = host.cli("run", "league.yaml").stdout
    assert ("Use threads" in stdout) == ("namespaces" not in stdout)
    assert ("Left out" in stdout) == ("namespaces" not in stdout)


@needs("java")
def test_eight_jvms_share_a_table(tmp_path):
    cli("new", tmp_path / "kit", "--lang", "java")
    results = run(tmp_path, *[tmp_path / "kit"] * 8, seats=8, limits={"memory": "512MB"})
    assert [(len(game["bots"]), game["faults"]) for game in results.games()] == [(8, [])] * 8


@needs_sandbox
def test_the_sdk_does_not_expose_the_checkout(tmp_path):
    probe = f"""
        import arena.sdk
        for path in ({str(ROOT / "configs/league.yaml")!r}, arena.__path__[0] + "/../pyproject.toml"):
            try:
                open(path)
                sys.exit("read " + path)
            except OSError:
                pass
    """
    results = run(tmp_path, write_bot(tmp_path / "curious.py", setup=probe), "builtin:random")
    assert [row["faults"] for row in results.standings()] == [0, 0]


def test_a_bots_folder_leaves_out_the_league_its_results_and_other_bots(tmp_path):
    write(tmp_path / "main.py", bot_source(setup="print(json.dumps(sorted(os.listdir())), file=sys.stderr)"))
    write_bot(tmp_path / "rival.py")
    write_league(tmp_path / "league.yaml", {"name": "host", "path": "."}, "rival.py")
    for _ in range(2):
        cli("run", "league.yaml", cwd=tmp_path)
    assert f"| {json.dumps(['main.py'])}" in cli("logs", "results/league", "host", cwd=tmp_path).stdout


@needs_sandbox
def test_allow_read_opens_a_folder_but_never_one_that_holds_the_league(tmp_path):
    shared = write(tmp_path / "shared/table.txt", "42")
    reader = write_bot(tmp_path / "class/reader.py", setup=f"open({str(shared)!r})")
    assert run(tmp_path / "a", reader, "builtin:random", allow_read=[str(shared.parent)]).standings()[1]["games"] == 2
    with pytest.raises(arena.InputError, match="which every bot can read"):
        run(tmp_path / "b", reader, "builtin:random", allow_read=[str(tmp_path)])
