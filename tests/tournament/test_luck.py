"""Test that luck is measured, stored and shown in real leagues and comparisons, and that no bot ever sees it."""

import csv
import json
import re
import shutil
import sqlite3
from contextlib import closing
from functools import partial

import pytest

import arena
from arena.results.store.reader import StoreReader
from tests import support
from tests.docs.test_pages import blocks
from tests.support import RELEASED, SEED, cli, write, write_bot

BUILT_INS = ("builtin:random", "builtin:greedy", "builtin:heuristic")


league = partial(support.league, luck="auto")
run = partial(support.run, luck="auto")
write_league = partial(support.write_league, luck="auto")


def luck_in(results):
    return [game["luck"] for game in results.games(luck=True)]


def select_columns(rows, *keys):
    return [[row[key] for key in keys] for row in rows]


def stages_of(league, out, **options):
    updates = []
    arena.run(league, out, progress=updates.append, **options)
    return {progress.stage for progress in updates}


def test_luck_changes_the_ratings_but_no_game_and_workers_change_no_luck(tmp_path):
    keys = {"seats": [2, 3], "games_per_bot": 24}
    measured = arena.run(league(*BUILT_INS, **keys), tmp_path / "one", workers=1)
    raw = arena.run(league(*BUILT_INS, **keys, luck="off"), tmp_path / "raw")
    assert list(measured.games(events=True)) == list(raw.games(events=True))
    assert select_columns(measured.standings(), "mu") != select_columns(raw.standings(), "mu")
    assert select_columns(measured.standings(), "score") != select_columns(raw.standings(), "score")
    assert luck_in(measured) == luck_in(arena.run(league(*BUILT_INS, **keys), tmp_path / "two", workers=2))

    rows = [json.loads(line) for line in cli("export", measured.folder, "--luck").stdout.splitlines()]
    assert all(len(row["luck"]) == len(row["bots"]) and abs(sum(row["luck"])) < 1e-3 for row in rows)
    assert sum(row["luck"][row["places"].index(1)] for row in rows) / len(rows) > 0.1
    assert "luck" not in cli("export", measured.folder).stdout
    assert re.search(r"null.*`luck: off`", cli("export", raw.folder, "--luck").stderr)
    assert re.search(r"Luck is left in.*`luck: off`", cli("standings", raw.folder).stdout)

    assert "measuring luck" in stages_of(league(*BUILT_INS, **keys), raw.folder)
    assert (luck_in(raw), raw.standings()) == (luck_in(measured), measured.standings())


def test_turning_luck_off_again_gives_the_mean_result_and_plain_trueskill(tmp_path):
    run(tmp_path, *BUILT_INS, games_per_bot=16)
    results = run(tmp_path, *BUILT_INS, games_per_bot=16, luck="off")
    never_measured = run(tmp_path / "never", *BUILT_INS, games_per_bot=16, luck="off")
    assert select_columns(results.standings(), "bot", "mu") == select_columns(never_measured.standings(), "bot", "mu")
    assert select_columns(results.standings(), "score") == [
        [pytest.approx(row["win_rate"], abs=1e-3)] for row in results.standings()
    ]


def test_a_bot_receives_the_same_whether_or_not_luck_is_measured(tmp_path):
    bot = write_bot(tmp_path / "echo.py", "print(line, sorted(os.environ), file=sys.stderr); reply()")
    logs = [
        list(StoreReader(run(tmp_path / luck, bot, "builtin:greedy", luck=luck).folder).logs("echo"))
        for luck in ("auto", "off")
    ]
    assert logs[0] == logs[1] != []


def test_luck_stops_at_the_first_forfeit(tmp_path):
    def luck_against(name, crashes_when):
        bot = write_bot(tmp_path / f"{name}.py", f"assert not ({crashes_when}); reply()")
        results = run(tmp_path / name, {"path": str(bot), "name": "bot"}, "builtin:greedy", rules={})
        return list(results.games(luck=True, events=True))

    whole, cut = luck_against("whole", "False"), luck_against("cut", "message['view']['round'] == 2")
    assert all(game["faults"] for game in cut)
    assert max(abs(game["luck"][0]) for game in cut) < 0.1 < max(abs(game["luck"][0]) for game in whole)
    assert all(game["luck"][0] for game in cut)


@pytest.mark.slow
def test_a_store_of_the_first_release_is_raw_and_says_so_until_the_next_run(tmp_path):
    shutil.copy(RELEASED / "format-1.sqlite", tmp_path / "results.sqlite")
    results = arena.load(tmp_path)
    before = results.standings()
    assert set(luck_in(results)) == {None}
    assert re.search(r"(?s)luck left in.*`arena run`", cli("standings", tmp_path).stdout)
    assert "luck left in" in cli("standings", tmp_path, "--format", "json").stderr
    output = cli("run", RELEASED / "league.yaml", "--out", tmp_path)
    assert "measuring luck" in output.stderr
    assert "raw" not in output.stdout
    assert select_columns(results.standings(), "mu") != select_columns(before, "mu")
    assert luck_in(results) == luck_in(arena.run(RELEASED / "league.yaml", tmp_path / "fresh"))
    assert "measuring luck" not in stages_of(RELEASED / "league.yaml", tmp_path)


@pytest.mark.slow
def test_a_board_is_fitted_once_and_the_results_keep_its_weights(tmp_path, monkeypatch):
    def fail_while_fitting(progress):
        if progress.stage == "fitting" and progress.done == 5:
            raise ZeroDivisionError

    def on_a_new_board(**keys):
        return league(*BUILT_INS, rules={"board": {"star": 3}}, **keys)

    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    with pytest.raises(ZeroDivisionError):
        arena.run(on_a_new_board(), tmp_path / "first", progress=fail_while_fitting)
    assert "fitting" in stages_of(on_a_new_board(), tmp_path / "first")
    assert "fitting" not in stages_of(on_a_new_board(), tmp_path / "second")
    [cached] = (tmp_path / "cache/weights").iterdir()
    cached.write_bytes(cached.read_bytes()[:-1])
    assert "fitting" not in stages_of(on_a_new_board(games_per_bot=8), tmp_path / "first")
    assert "fitting" in stages_of(on_a_new_board(), tmp_path / "third")
    assert "fitting" in stages_of(on_a_new_board(seats=[2, 3]), tmp_path / "first")
    assert [kept.seats for kept in StoreReader(tmp_path / "first").luck_weights()] == [2, 3]


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        (
            {"rules": {"deck": {"values": 14}, "max_rounds": 2}},
            "the model knows a deck of 10 values, and this one has 14",
        ),
        ({"rules": {"joker_max": 5, "max_rounds": 2}}, "these stop at 5"),
        ({"game": "liars_dice", "rules": {}}, "this game does not measure it"),
    ],
)
def test_without_a_suitable_model_scores_are_raw_and_the_reason_is_shown(tmp_path, keys, reason):
    path = write_league(tmp_path / "league.yaml", "builtin:random", "builtin:random", **keys)
    assert reason in " ".join(cli("run", path, "--out", tmp_path / "out").stdout.split())
    results = arena.load(tmp_path / "out")
    assert set(luck_in(results)) == {None}
    assert all(row["score_interval"] for row in results.standings())
    assert reason in arena.compare("builtin:random", lambda view, legal: 0, league=path, max_games=2).luck_left_in


@pytest.mark.parametrize("change", ["UPDATE luck SET players = '[0.5,-0.5]' WHERE game_id = 1", "DELETE FROM luck"])
def test_damaged_luck_is_refused(tmp_path, change):
    results = run(tmp_path, *BUILT_INS)
    with closing(sqlite3.connect(results.folder / "results.sqlite")) as database, database:
        database.execute(change)
    assert "checksum of its luck" in cli("export", results.folder, "--luck", status=2).stderr


@pytest.fixture
def high_card(tmp_path):
    """Return a function that writes the manual's example game with its luck model, with `old` replaced by `new`."""
    game, _, model = (code for _, code in blocks("docs/guides/games.md", "python"))
    hook = '    name = "high_card"\n\n    def luck_model(self):\n        return CardLuck()\n'

    def write_game(old="", new=""):
        assert old in model
        source = game.replace('    name = "high_card"\n', hook) + "\n\n" + model.replace(old, new)
        return str(write(tmp_path / "high_card.py", source))

    return write_game


def test_another_game_gets_scores_from_its_own_hook(tmp_path, high_card):
    assert "averaged 0" in arena.check_game(high_card(), games=1)[-1]
    keys = {"game": high_card(), "rules": {}, "games_per_bot": 400}
    widths = []
    for luck in ("auto", "off"):
        results = run(tmp_path / luck, "builtin:random", "builtin:random", **keys, luck=luck)
        intervals = [row["score_interval"] for row in results.standings()]
        widths.append(max(high - low for low, high in intervals))
    assert widths[0] < widths[1] / 1.2


def test_a_model_with_a_bias_fails_the_check(high_card):
    with pytest.raises(arena.GameError, match="must average 0"):
        arena.check_game(high_card("- fmean(unseen)", "- 0"), games=1)


@pytest.mark.parametrize("mistake", ["[luck[1:]]", "[[float('nan')] * seats] * len(games)", "1 / 0"])
def test_a_broken_model_is_the_games_failure(tmp_path, high_card, mistake):
    game = high_card(
        "return [self.luck_in(events, seats) for events in games]", f"luck = [0] * seats; return {mistake}"
    )
    with pytest.raises(arena.GameError, match="No bot caused this"):
        run(tmp_path, "builtin:random", "builtin:random", game=game, rules={})


def test_the_table_fits_80_columns_and_the_csv_has_the_interval(tmp_path):
    results = run(tmp_path, *({"path": bot, "name": f"a-rather-long-name-{bot[8:]}"} for bot in BUILT_INS))
    output = cli("standings", results.folder).stdout
    best = results.standings()[0]
    assert max(len(line) for line in output.splitlines() if not line.startswith("Sandbox")) <= 80
    assert f"{100 * best['score']:.1f} ±" in output
    first = next(csv.DictReader(cli("standings", results.folder, "--format", "csv").stdout.splitlines()))
    assert [float(first[key]) for key in ("score", "score_low", "score_high")] == [
        best["score"],
        *best["score_interval"],
    ]


def test_compare_takes_luck_out_unless_told_not_to_and_either_way_goes_on(tmp_path):
    command = ["compare", "builtin:heuristic", "builtin:greedy", "--seed", SEED, "--out", tmp_path / "out"]
    raw = json.loads(cli(*command, "--raw", "--max-games", 40, "--format", "json").stdout)
    assert raw["verdict"] == "undecided"
    assert "--raw" in raw["luck_left_in"]
    assert set(luck_in(arena.load(tmp_path / "out"))) == {None}
    assert "luck     taken out" in cli(*command).stdout
    assert None not in luck_in(arena.load(tmp_path / "out"))


@pytest.mark.slow
@pytest.mark.parametrize("seats", [2, 3])
def test_a_comparison_with_luck_out_has_the_same_score_with_a_narrower_interval(seats):
    from arena.games.bouffon.bots.greedy import choose

    with_luck, raw = (
        arena.compare(choose, choose, seats=seats, max_games=120, seed=SEED, raw=raw) for raw in (False, True)
    )
    assert with_luck.interval[0] < 0.5 < with_luck.interval[1]
    assert with_luck.interval[1] - with_luck.interval[0] < 0.85 * (raw.interval[1] - raw.interval[0])


def test_a_one_sided_match_at_eight_seats_is_over_in_a_few_rotations():
    result = arena.compare("builtin:greedy", lambda view, legal: view.rng.choice(legal), seats=8, seed=SEED, raw=True)
    assert result.verdict == "better"
    assert result.games <= 24
