"""Test ladders with real bots, processes and stores."""

import json
import re
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import combinations, takewhile

import pytest

import arena
from arena.tournament import ladder_field
from tests.support import (
    SANDBOX_KEYS,
    SEED,
    SHORT_RULES,
    cli,
    row_of,
    start_cli,
    stored_games,
    wait_until,
    write,
    write_bot,
    write_league,
)
from tests.support.browsers.links import follow
from tests.tournament.clusters import Cluster

CHOOSES_FIRST = "reply()"
CHOOSES_LAST = "reply(len(message['legal']) - 1)"


def write_ladder_file(folder, **keys):
    """Write the league file of a ladder with short games and few games for each bot, and return its path."""
    keys = {"format": "ladder", "bots": ["builtin:greedy"], "seats": 2, "games_per_bot": 40, **keys}
    return write(
        folder / "league.yaml", json.dumps({"seed": SEED, "rules": SHORT_RULES, "luck": "off", **SANDBOX_KEYS, **keys})
    )


def submit_bot(folder, name, on_turn=CHOOSES_FIRST):
    return arena.submit(write_bot(folder.parent / "bot.py", f"{on_turn}  # {name}"), folder, name=name)


def statuses(folder):
    return {row["bot"]: row["status"] for row in arena.load(folder).versions()}


def games_by_bot(folder):
    return Counter(bot for game in arena.load(folder).games() for bot in game["bots"])


def test_the_first_submit_makes_a_ladder_that_every_command_reads(tmp_path):
    write_bot(tmp_path / "bot.py", "print('thinking', file=sys.stderr); reply()")
    completed = cli(
        "submit", "bot.py", "--to", "lad", "--name", "v1", "--author", "Ann", "--format", "json", cwd=tmp_path
    )
    submission = json.loads(completed.stdout)
    assert submission["status"] == "playing"
    assert "still to settle" not in cli("standings", "lad", cwd=tmp_path).stdout
    file = tmp_path / "lad/league.yaml"
    write(file, file.read_text().replace("5000", "20") + "rules: {board: {star: 4}}\nluck: off\n")
    (tmp_path / "bot.py").unlink()  # The ladder has its own copy, and does not need the cache either.
    assert "a ladder of 3 bots" in cli("run", "lad/league.yaml", "--dry-run", cwd=tmp_path).stdout
    completed = cli("run", "lad/league.yaml", cwd=tmp_path, env={"ARENA_CACHE": str(tmp_path / "another")})
    assert "the ladder needs no more games" in completed.stdout
    assert re.search(r"\bresults\b.* lad\n\Z", completed.stdout)
    folder = tmp_path / "lad"
    rows = json.loads(cli("standings", folder, "--format", "json").stdout)
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    assert [bool(row["settled"]) for row in rows] == [True, True, False]
    assert [(row["version"], row["author"]) for row in rows if row["bot"] == "v1"] == [(submission["version"], "Ann")]
    assert len({line.count(",") for line in cli("standings", folder, "--format", "csv").stdout.splitlines()}) == 1
    game = next(game for game in map(json.loads, cli("export", folder).stdout.splitlines()) if "v1" in game["bots"])
    assert "thinking" in cli("logs", folder, "v1").stdout
    assert "now chooses" not in cli("replay", folder, game["id"], "--into", "v1").stdout
    assert "balanced league" in cli("grades", folder, status=2).stderr


@pytest.mark.slow
def test_a_newcomer_meets_everyone_at_every_size_and_in_every_seat(tmp_path):
    folder = tmp_path / "lad"
    file = write_ladder_file(folder, seats=[2, 3], games_per_bot=24, bots=["builtin:greedy", "builtin:random"])
    submit_bot(folder, "v1")
    before = list(arena.run(file).games())
    submit_bot(folder, "v2", CHOOSES_LAST)
    after = list(arena.run(file).games())
    assert after[: len(before)] == before
    assert "v2" in after[len(before)]["bots"]
    for seats in (2, 3):
        games = [game["bots"] for game in after if len(game["bots"]) == seats]
        pairs = Counter(pair for bots in games for pair in combinations(sorted(bots), 2))
        assert len(pairs) == 6
        assert len(set(Counter(bots.index("v2") for bots in games if "v2" in bots).values())) == 1
    assert list(arena.run(file).games()) == after


def test_workers_and_interruptions_change_no_game(tmp_path):
    class Stop(Exception):
        pass

    def stop_midway(progress):
        if progress.stage == "playing" and progress.done >= 60:
            raise Stop

    exports = []
    for workers in (1, 2):
        folder = tmp_path / f"lad{workers}"
        file = write_ladder_file(folder, games_per_bot=120, bots=["builtin:greedy", "builtin:heuristic"])
        submit_bot(folder, "v1")
        if workers == 2:
            with pytest.raises(Stop):
                arena.run(file, workers=workers, progress=stop_midway)
        exports.append(list(arena.run(file, workers=workers).games()))
    assert len(exports[0]) > 100
    assert exports[0] == exports[1]


@pytest.mark.slow
def test_versions_can_be_submitted_and_retired_while_the_ladder_runs(tmp_path):
    folder = tmp_path / "lad"
    file = write_ladder_file(folder, games_per_bot=1_000_000, margin="0.01%", bots=["builtin:random"] * 2)
    submit_bot(folder, "v1")
    run = start_cli("run", file)
    try:
        wait_until(lambda: stored_games(folder))
        submit_bot(folder, "v2", CHOOSES_LAST)
        wait_until(lambda: games_by_bot(folder)["v2"])
        assert "v1" in cli("retire", folder, "v1").stdout
        played = stored_games(folder)
        wait_until(lambda: stored_games(folder) > played + 100)
    finally:
        run.send_signal(signal.SIGKILL)
        run.communicate()
    assert games_by_bot(folder).keys() == {"v2", "random", "random-2"}
    assert statuses(folder)["v1"] == "retired"
    rows = arena.run(file, duration="1s").standings()
    assert {row["bot"] for row in rows} == {"v2", "random", "random-2"}
    assert all(row["settled"] or 0 < row["more_games"] <= 1_000_000 for row in rows[:-1])
    assert arena.load(folder).write_source("v1", tmp_path / "back") == []


def test_a_table_that_ends_after_its_version_retired_does_not_count(tmp_path):
    folder = tmp_path / "lad"
    file = write_ladder_file(folder, bots=["builtin:greedy", "builtin:random"])
    submit_bot(folder, "v1")

    def retire_as_play_begins(progress):
        if progress.stage == "playing" and not progress.done:
            arena.retire(folder, "v1")

    results = arena.run(file, progress=retire_as_play_begins, workers=2)
    assert games_by_bot(folder).keys() == {"greedy", "random"}
    assert len(results.standings()) == 2


def test_with_watch_a_run_waits_when_idle_and_resumes_for_a_new_version(tmp_path):
    folder = tmp_path / "lad"
    run = start_cli("run", write_ladder_file(folder, seats=3), "--out", folder, "--watch")
    try:
        assert "too few versions" in next(line for line in run.stderr if "Waiting" in line)
        for name in ("v1", "v2"):
            submit_bot(folder, name)
            assert "needs no more games" in next(line for line in run.stderr if "Waiting" in line)
    finally:
        run.send_signal(signal.SIGINT)
        run.communicate()
    assert run.returncode == 130
    # Tables of two were used only while there were too few bots for a table of three.
    assert {len(game["bots"]) for game in arena.load(folder).games()} == {3}


@pytest.mark.slow
def test_a_cluster_plays_a_version_that_is_submitted_during_the_run(tmp_path):
    folder = tmp_path / "lad"
    file = write_ladder_file(folder, games_per_bot=12)
    submit_bot(folder, "v1")

    def submit_as_play_begins(progress):
        if progress.stage == "playing" and "v2" not in statuses(folder):
            submit_bot(folder, "v2", CHOOSES_LAST)

    with ExitStack() as processes:
        cluster = Cluster(tmp_path, processes, {})
        cluster.add_worker("far")
        arena.run(file, cluster=cluster.address, progress=submit_as_play_begins)
    assert games_by_bot(folder).keys() == {"v1", "v2", "greedy"}


def test_submissions_at_the_same_moment_are_all_kept(tmp_path):
    bots = [write_bot(tmp_path / f"{number}/bot.py", f"reply()  # {number}") for number in range(3)]
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda bot: cli("submit", bot, "--to", tmp_path / "lad"), bots))
    assert statuses(tmp_path / "lad") == dict.fromkeys(["bot", "bot-2", "bot-3"], "playing")


def test_a_rejected_version_is_kept_and_never_plays(tmp_path):
    folder = tmp_path / "lad"
    file = write_ladder_file(folder)
    broken = write_bot(tmp_path / "bot.py", "1 / 0")
    submission = json.loads(cli("submit", broken, "--to", folder, "--name", "v1", "--format", "json", status=2).stdout)
    assert submission["status"] == "rejected"
    assert "ZeroDivisionError" in submission["reason"]
    assert "ZeroDivisionError" in cli("logs", folder, submission["version"]).stdout
    assert submit_bot(folder, "v1").status == "playing"
    assert [row["status"] for row in arena.run(file).versions() if row["bot"] == "v1"] == ["rejected", "playing"]
    assert row_of(arena.load(folder), "v1")["faults"] == 0


def test_a_version_that_keeps_faulting_is_benched(tmp_path):
    folder = tmp_path / "lad"
    file = write_ladder_file(folder, games_per_bot=200, bots=["builtin:greedy", "builtin:random"])
    submit_bot(folder, "tired", "reply() if len(message['view']['tokens']) == 2 else 1 / 0")
    write_ladder_file(folder, games_per_bot=200, bots=["builtin:greedy", "builtin:random"], seats=3)
    completed = cli("run", file)
    assert "tired is benched (crash)" in completed.stderr
    assert "ZeroDivisionError" in row_of(arena.load(folder), "tired")["excluded"]
    assert "ZeroDivisionError" in cli("logs", folder, "tired", "--faults").stdout
    assert games_by_bot(folder).keys() == {"greedy", "random"}


def test_repeated_submissions_and_names_that_are_taken(tmp_path):
    folder, bot = tmp_path / "lad", write_bot(tmp_path / "bot.py")
    write_ladder_file(folder)
    first = arena.submit(bot, folder)
    updates = []
    assert arena.submit(bot, folder).version == first.version
    assert arena.submit({"path": bot, "env": {"DEPTH": 2}}, folder).name == "bot-2"
    assert arena.submit(bot, folder, name="copy", progress=updates.append).version != first.version
    assert any("same program as bot" in progress.message for progress in updates)
    for taken in ("bot-2", "greedy"):
        with pytest.raises(arena.InputError, match="already has a bot called"):
            arena.submit(bot, folder, name=taken)
    with pytest.raises(arena.InputError, match="No bot is called"):
        arena.retire(folder, "copy", "nobody")
    assert set(statuses(folder).values()) == {"playing"}


def test_a_changed_ladder_needs_update_or_fresh_and_loses_no_version(tmp_path):
    folder = tmp_path / "lad"
    file = write_ladder_file(folder, seats=[2, 3], games_per_bot=12, bots=["builtin:greedy", "builtin:random"])
    version = submit_bot(folder, "v1").version
    arena.run(file)
    with pytest.raises(arena.InputError, match="is a benchmark"):
        arena.retire(folder, "greedy")
    write_ladder_file(folder, games_per_bot=12, bots=["builtin:greedy", "builtin:random"])
    with pytest.raises(arena.InputError, match="tables of 3"):
        arena.run(file)
    write_ladder_file(folder, games_per_bot=12, bots=["builtin:greedy", "builtin:heuristic"])
    with pytest.raises(arena.InputError, match="random is no longer in the league"):
        arena.run(file)
    arena.run(file, update=True)
    assert games_by_bot(folder).keys() == {"v1", "greedy", "heuristic"}
    write_ladder_file(folder, games_per_bot=12, limits={"move": "2s"})
    with pytest.raises(arena.InputError, match="--fresh"):
        arena.run(file)
    assert row_of(arena.run(file, fresh=True), "v1")["version"] == version
    assert games_by_bot(folder) == {"v1": 12, "greedy": 12}


def test_a_ladder_from_a_dict_takes_submissions_under_its_own_limits(tmp_path):
    keys = {
        "format": "ladder",
        "bots": ["builtin:greedy"],
        "rules": SHORT_RULES,
        "luck": "off",
        "limits": {"move": "50ms"},
    }
    arena.run(keys, tmp_path / "lad")
    assert "timeout" in submit_bot(tmp_path / "lad", "slow", "time.sleep(0.3); reply()").check.fault


def test_a_target_that_is_not_a_ladder_is_refused_and_left_unchanged(tmp_path):
    bot = write_bot(tmp_path / "bot.py")
    pair = {"bots": ["builtin:greedy", "builtin:random"], "games_per_bot": 2, "rules": SHORT_RULES, "luck": "off"}
    arena.run(pair, tmp_path / "league")
    write(tmp_path / "club/league.yaml", json.dumps(pair))
    for target, problem in [("league", "whose bots are fixed"), ("club", "is not a ladder"), ("bot.py", "is a file")]:
        assert problem in cli("submit", bot, "--to", tmp_path / target, status=2).stderr
    assert "no bot at" in cli("submit", "nothing.py", "--to", tmp_path / "new", status=2).stderr
    assert not (tmp_path / "new").exists()
    arena.submit(bot, tmp_path / "lad")
    with pytest.raises(arena.InputError, match="holds a ladder"):
        arena.run(pair, tmp_path / "lad")
    with pytest.raises(arena.InputError, match="only on a ladder"):
        arena.run(pair, tmp_path / "league", watch=True)


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"format": "round_robin", "margin": "2%"}, "Only a ladder"),
        ({"margin": "2"}, "Write a share"),
        ({"margin": "50%"}, "below 50%"),
        ({"rank_by": "trueskill"}, "ranks by score"),
        ({"grading": {"base": 1}}, "cannot have `grading`"),
    ],
)
def test_settings_that_do_not_fit_the_format_are_refused(tmp_path, keys, problem):
    with pytest.raises(arena.InputError, match=problem):
        arena.run(write_ladder_file(tmp_path, **keys), tmp_path / "out")


def test_the_report_draws_the_versions_in_the_order_that_they_came(tmp_path, page):
    folder = tmp_path / "lad"
    file = write_ladder_file(folder)
    for name, on_turn in [("zeta <b>", CHOOSES_LAST), ("gone", CHOOSES_FIRST), ("alpha", CHOOSES_FIRST)]:
        submit_bot(folder, name, on_turn)
    arena.retire(folder, "gone")
    scores = {row["bot"]: row["score"] for row in arena.run(file).standings()}
    page.goto(arena.write_report(folder, review=0).index.as_uri())
    steps = page.locator("#progress .step").all()
    assert [step.get_attribute("title").rpartition(":")[0] for step in steps] == ["zeta <b>", "alpha"]
    first, second = (step.bounding_box() for step in steps)
    assert first["x"] < second["x"]
    assert (first["y"] > second["y"]) == (scores["zeta <b>"] < scores["alpha"])
    assert page.locator("#progress .label").all_inner_texts() == ["greedy"]
    assert "The ladder needs no more games" in page.locator("#leaderboard").inner_text()
    follow(steps[1])
    assert page.locator("h1").inner_text().startswith("alpha")


def test_a_large_ladder_admits_a_version_only_when_it_is_about_to_play(tmp_path, monkeypatch):
    folder = tmp_path / "lad"
    file = write_ladder_file(folder, games_per_bot=12, bots=["builtin:random"] * 12)
    arena.run(file, folder)
    submit_bot(folder, "new")
    monkeypatch.setattr(ladder_field, "_ADMISSIONS_AT_ONCE", 2)
    updates = []
    arena.run(file, workers=1, progress=updates.append)
    before_any_game = takewhile(lambda progress: progress.stage != "playing", updates)
    assert sum(progress.done > 0 for progress in before_any_game if progress.stage == "building") == 2
    assert row_of(arena.load(folder), "new")["games"] > 0


def test_the_damaged_results_of_another_league_do_not_stop_a_submission(tmp_path):
    write(tmp_path / "results/league/results.sqlite", "not a store")
    write_league(tmp_path / "ladder/league.yaml", "builtin:random", format="ladder")
    assert "is on the ladder" in cli("submit", "builtin:greedy", "--to", "ladder", cwd=tmp_path).stdout
