"""Test that a bot's author, its version and its name are independent of each other."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import arena
from tests.support import bot_source, cli, league, write, write_bot, write_league, write_zip

PRINTS_WHO = "print('I am', os.environ.get('WHO'), file=sys.stderr); reply()"


@pytest.fixture
def play(tmp_path, monkeypatch):
    """Return a function that runs a league, and returns its standings by name, its games and its notes."""
    monkeypatch.chdir(tmp_path)

    def play(*bots, update=False, **keys):
        updates = []
        config = league("builtin:random", *bots, **{"games_per_bot": 4} | keys)
        results = arena.run(config, tmp_path / "out", update=update, workers=1, progress=updates.append)
        notes = " ".join(progress.message for progress in updates)
        return {row["bot"]: row for row in results.standings()}, list(results.games()), notes

    return play


def game_ids(games, *players):
    return [game["id"] for game in games if set(players) <= set(game["bots"])]


@pytest.mark.parametrize("thief", ["alice", "zoe"])
@pytest.mark.parametrize("same_files", [False, True])
def test_a_bot_that_takes_a_classmates_name_touches_neither_his_name_nor_his_games(tmp_path, play, thief, same_files):
    write_bot(tmp_path / f"s/{thief}/main.py", "reply(0 * 1)")
    write_bot(tmp_path / "s/bob/main.py")
    write(tmp_path / "s/bob/bot.yaml", "name: bob")
    before, games, _ = play("s/*")
    if same_files:
        write_bot(tmp_path / f"s/{thief}/main.py")
    write(tmp_path / f"s/{thief}/bot.yaml", "name: bob")
    with pytest.raises(arena.InputError) as error:
        play("s/*")
    [change] = [line for line in str(error.value).splitlines() if line.startswith("  - ")]
    assert thief in change and "changed" in change
    after, later, notes = play("s/*", update=True)
    assert (after["bob"]["version"], after["bob"]["author"]) == (before["bob"]["version"], "bob")
    assert game_ids(later, "bob", "random") == game_ids(games, "bob", "random") != []
    assert after[thief]["author"] == thief
    assert after[thief]["version"] not in {row["version"] for row in before.values()}
    assert "asks for the name 'bob'" in notes
    assert play("s/*")[0] == after


def test_a_name_belongs_to_its_file_from_the_first_run_and_for_a_latecomer(tmp_path, play):
    for thief, wanted in (("alice", "bob"), ("carl", "dora"), ("erin", "random")):
        write_bot(tmp_path / f"s/{thief}/main.py")
        write(tmp_path / f"s/{thief}/bot.yaml", f"name: {wanted}")
    write_bot(tmp_path / "s/bob/main.py")
    shutil.copytree(tmp_path / "s/alice", tmp_path / "late/finn")
    before, games, _ = play("s/*", "late/*")
    authors = {"bob": "bob", "s-bob": "alice", "late-bob": "finn", "dora": "carl", "random": None, "random-2": "erin"}
    assert {name: row["author"] for name, row in before.items()} == authors
    write_bot(tmp_path / "s/dora/main.py")
    after, later, notes = play("s/*", "late/*", update=True)
    assert (after["dora"]["author"], after["dora-2"]["version"]) == ("dora", before["dora"]["version"])
    assert game_ids(later)[: len(games)] == game_ids(games)
    assert "dora is now called dora-2" in notes


@pytest.mark.parametrize("entries", [lambda *_: ["*/bot.py"], lambda *folders: [f"{name}/bot.py" for name in folders]])
def test_adding_or_removing_a_bot_of_the_same_name_changes_nothing_for_the_other(tmp_path, play, entries):
    write_bot(tmp_path / "b/bot.py")
    before, games, _ = play(*entries("b"))
    write_bot(tmp_path / "a/bot.py")
    after, later, _ = play(*entries("a", "b"), update=True)
    assert (after["bot"]["version"], after["bot"]["author"]) == (before["bot"]["version"], "b")
    assert after["a-bot"]["author"] == "a"
    assert later[: len(games)] == games
    shutil.rmtree(tmp_path / "b")
    last, kept, _ = play(*entries("a"), update=True)
    assert last["a-bot"]["version"] == after["a-bot"]["version"]
    assert set(game_ids(kept)) >= set(game_ids(later, "a-bot", "random"))
    (tmp_path / "a").rename(tmp_path / "c")
    with pytest.raises(arena.InputError, match=r"(?s)bot is new.*a-bot is no longer"):
        play(*entries("c"))


def test_renaming_bots_or_moving_their_folder_touches_no_game(tmp_path, play):
    write_bot(tmp_path / "here/talk.py", PRINTS_WHO)

    def variants(folder, **names):
        return [{"name": name, "path": f"{folder}/talk.py", "env": {"WHO": who}} for name, who in names.items()]

    before, games, _ = play(*variants("here", first="one", second="two"))
    play(*variants("here", second="one", third="two"))
    (tmp_path / "here").rename(tmp_path / "there")
    after, later, _ = play(*variants("there", second="one", third="two"))
    assert (after["second"], after["third"]["version"]) == (
        before["first"] | {"bot": "second"},
        before["second"]["version"],
    )
    assert [(game["id"], game["places"]) for game in later] == [(game["id"], game["places"]) for game in games]
    assert "I am one" in cli("logs", "out", "second").stdout


@pytest.mark.parametrize(
    "entry",
    [lambda author: {"name": author, "path": f"{author}/src/agent.py"}, "{}/src/agent.py".format, "{}/*/*.py".format],
)
def test_a_copy_of_a_classmates_earlier_file_does_not_inherit_her_version(tmp_path, play, entry):
    def run(*authors):
        play(*map(entry, authors), update=True)
        rows = arena.load("out").versions()
        return {row["version"]: Path(row["origin"]).parts[-3] for row in rows if row["origin"]}

    write_bot(tmp_path / "ann/src/agent.py")
    write_bot(tmp_path / "bob/src/agent.py", "reply(1)")
    first = run("ann", "bob")
    for copier in ("bob", "cy", "dee"):
        write_bot(tmp_path / f"{copier}/src/agent.py")
    write_bot(tmp_path / "ann/src/agent.py", "reply(0 * 1)")
    second, third = run("ann", "bob", "cy"), run("ann", "bob", "dee")
    assert first.items() <= second.items() <= third.items()
    assert sorted(third.values()) == ["ann", "ann", "bob", "bob", "cy", "dee"]


def test_a_bot_whose_file_names_its_author_may_change_folders(tmp_path, play):
    for author in ("ann", "bob"):
        write_bot(tmp_path / f"s/mon/{author}.py")
    before = play("s/**/*.py")[:2]
    (tmp_path / "s/mon").rename(tmp_path / "s/monday")
    (tmp_path / "s/monday/ann.py").rename(tmp_path / "s/ann.py")
    assert play("s/**/*.py")[:2] == before


def test_numbered_variants_are_named_by_their_order_and_keep_their_games(tmp_path, play):
    write_bot(tmp_path / "ta.py")
    one, two = ({"path": "ta.py", "env": {"LEVEL": level}} for level in (1, 2))
    before, games, _ = play(staff=[one, two])
    after, later, notes = play(staff=[two, one])
    assert (after["ta"]["version"], after["ta-2"]["version"]) == (before["ta-2"]["version"], before["ta"]["version"])
    assert game_ids(later) == game_ids(games)
    assert "ta is now called ta-2" in notes


@pytest.mark.parametrize("bobs_choice", ["bob", "Killer"])
def test_a_classmates_name_is_refused_in_any_spelling_and_whatever_he_calls_his_bot(tmp_path, play, bobs_choice):
    for author, name in (("bob", bobs_choice), ("al", "BÖB")):
        write_bot(tmp_path / f"s/{author}/main.py")
        write(tmp_path / f"s/{author}/bot.yaml", f"name: {name}")
    rows, _, notes = play("s/*")
    assert {name: row["author"] for name, row in rows.items()} == {bobs_choice: "bob", "BÖB-2": "al", "random": None}
    assert "asks for the name 'BÖB'" in notes


def test_two_authors_of_the_same_files_have_their_own_versions_games_and_logs(tmp_path, play):
    for author in ("Ann Lee_11", "Ann Lee_22"):
        write_bot(tmp_path / f"s/{author}_assignsubmission_file_/main.py", PRINTS_WHO)
    before, games, _ = play("s/*")
    assert before["Ann Lee"]["version"] != before["Ann Lee-2"]["version"]
    shutil.rmtree(tmp_path / "s/Ann Lee_11_assignsubmission_file_")
    after, later, _ = play("s/*", update=True)
    assert after["Ann Lee-2"]["version"] == before["Ann Lee-2"]["version"]
    assert set(game_ids(later)) >= set(game_ids(games, "Ann Lee-2", "random"))
    logged = cli("logs", "out", before["Ann Lee"]["version"]).stdout
    assert [int(line[5:]) for line in logged.splitlines() if line.startswith("Game ")] == game_ids(games, "Ann Lee")


def test_every_version_comes_back_without_the_cache_or_the_submissions(tmp_path):
    sources = [{"main.py": bot_source(f"assert turn < {limit}; reply()"), "data/ü.bin": "\0\1"} for limit in (3, 9999)]
    path = write_league(tmp_path / "league.yaml", "s/*", "builtin:random", grading={"base": 1})
    for number, files in enumerate([*sources, sources[0]]):
        write_zip(tmp_path / f"s/leeann_77_{number}_bot.zip", {f"wrap/{name}": text for name, text in files.items()})
        cli("run", path, "--out", tmp_path / "out", "--update")
    shutil.rmtree(tmp_path / "s")
    out = (tmp_path / "out").rename(tmp_path / "archive")
    empty_cache = {"ARENA_CACHE": str(tmp_path / "a year later")}
    first, second, builtin = json.loads(cli("versions", out, "--format", "json").stdout)
    assert [(row["bot"], row["author"], row["entry"], row["status"]) for row in (first, second, builtin)] == [
        ("leeann", "leeann", "main.py", "playing"),
        ("leeann", "leeann", "main.py", "retired"),
        ("random", None, None, "playing"),
    ]
    assert (first["games"], first["games_set_aside"], second["games"]) == (2, 2, 0)
    for row, files in zip((first, second), sources, strict=True):
        folder = tmp_path / row["version"]
        cli("versions", out, "--get", row["version"], folder, env=empty_cache)
        written = {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*.*")}
        assert written == files
    assert "It faults (crash)" in cli("replay", out, 1, "--into", first["version"], env=empty_cache).stdout
    assert "chose differently on 0 of" in cli("replay", out, 3, "--into", "leeann", env=empty_cache).stdout
    assert "chose differently on 0 of" in cli("replay", out, 3, "--into", builtin["version"], env=empty_cache).stdout
    [graded] = csv.DictReader(cli("grades", out).stdout.splitlines())
    assert (graded["version"], graded["entry"]) == (first["version"], "main.py")


def test_getting_a_source_overwrites_nothing_and_makes_no_link(tmp_path, play):
    write_bot(tmp_path / "s/ann/main.py")
    (tmp_path / "s/ann/notes").symlink_to(write(tmp_path / "private.txt", "the teacher's"))
    write(tmp_path / "s/bad.zip", "not a zip")
    play("s/*")
    assert "Left out notes" in cli("versions", "out", "--get", "ann", "got").stderr
    assert [path.name for path in (tmp_path / "got").iterdir()] == ["main.py"]
    for version, folder, message in [
        ("ann", "got", "nothing was written"),
        ("ann", "private.txt", "nothing was written"),
        ("ann", "private.txt/below", "Cannot write"),
        ("bad", "new", "could not be read"),
        ("random", "new", "built-in"),
        ("v000", "new", "lists the names and ids"),
    ]:
        assert message in cli("versions", "out", "--get", version, folder, status=2).stderr
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("run", "entry"), [("python3 'src/go.py' -x", "src/go.py"), ("./src/go.py", "src/go.py"), ("true", None)]
)
def test_the_file_that_a_command_runs_is_named(tmp_path, play, run, entry):
    write(tmp_path / "bot/src/go.py", "#!/usr/bin/env python3\n" + bot_source())
    play({"path": "bot", "run": run}, "builtin:random")
    assert arena.load("out").versions()[0]["entry"] == entry
