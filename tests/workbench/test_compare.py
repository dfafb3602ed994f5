"""Test `arena compare` and `arena.compare`, which store their games as a league does."""

import json
import os
import re
import shlex
import signal
import threading
from dataclasses import asdict
from functools import partial

import pytest

import arena
from arena.cli.views.compare import format_interval
from arena.sdk import Bot
from arena.sdk.builtin import choose_at_random
from arena.workbench.compare import api
from arena.workbench.compare.result import round_interval
from tests.support import SHORT_RULES, cli, league, start_cli, stored_games, wait_until, write_bot, write_league

PAIR = ("builtin:greedy", "builtin:random")
CHOOSES_BY_ENV_AND_ARGS = "reply(int(os.environ.get('PICK', 0)) + len(sys.argv[1:]) * 50)"


def compare(*arguments):
    return json.loads(cli("compare", *arguments, "--seed", 1, "--format", "json").stdout)


def test_compare_stops_as_soon_as_it_can_tell():
    result = compare("builtin:greedy", "builtin:random")
    assert result["verdict"] == "better"
    assert 0.5 < result["interval"][0] < result["score"] < result["interval"][1]
    assert result["games"] < 500


@pytest.mark.parametrize(
    ("interval", "in_json", "on_screen"),
    [
        ((0.50001, 0.91104), (0.5001, 0.911), "50.1% to 91.1%"),
        ((0.08896, 0.49999), (0.089, 0.4999), "8.9% to 49.9%"),
        ((0.49999, 0.5), (0.4999, 0.5), "49.9% to 50.0%"),
    ],
)
def test_rounding_keeps_each_end_of_an_interval_on_its_side_of_one_half(interval, in_json, on_screen):
    assert round_interval(interval, 4) == in_json
    assert format_interval(in_json) == f"95% interval {on_screen}"


@pytest.mark.slow
def test_compare_gives_the_other_verdicts(tmp_path):
    assert compare("builtin:greedy", "builtin:greedy", "--margin", 0.15)["verdict"] == "equal"
    undecided = compare("builtin:greedy", "builtin:greedy", "--max-games", 11)
    assert (undecided["verdict"], undecided["games"]) == ("undecided", 10)
    completed = cli("compare", write_bot(tmp_path / "broken.py", "1 / 0"), "builtin:random")
    assert re.search(r"worse: broken\b.*\brandom", completed.stdout)
    assert "ZeroDivisionError" in completed.stderr


@pytest.mark.parametrize(("seats", "games", "score"), [(2, 52, 0.6154), (5, 105, 0.5127)])
def test_a_seed_gives_the_first_releases_raw_score(seats, games, score):
    result = arena.compare(choose_at_random, choose_at_random, seats=seats, seed=1, max_games=games, raw=True)
    assert (result.games, result.score, result.seats) == (games, score, seats)


@pytest.mark.slow
@pytest.mark.parametrize("raw", [False, True])
def test_the_stored_games_are_those_of_the_verdict_whatever_the_workers_and_interruptions(tmp_path, raw):
    compare = partial(arena.compare, *PAIR, seats=[2, 3], raw=raw)

    def stop(progress):
        if progress.stage == "playing" and progress.done > stored_at_start:
            raise KeyboardInterrupt

    uninterrupted = compare(seed=3, workers=1, out=tmp_path / "whole")
    for _ in range(2):
        stored_at_start = stored_games(tmp_path / "parts")
        with pytest.raises(arena.ComparisonInterrupted) as interrupt:
            compare(seed=3, workers=4, out=tmp_path / "parts", progress=stop)
        assert interrupt.value.so_far.games == stored_games(tmp_path / "parts") > 0
        if interrupt.value.so_far.games == uninterrupted.games:
            break
    for _ in range(2):
        assert compare(workers=3, out=tmp_path / "parts") == uninterrupted
    results = arena.load(tmp_path / "parts")
    games = list(results.games(events=True))
    assert games == list(arena.load(tmp_path / "whole").games(events=True))
    assert [(row["bot"], row["games"]) for row in results.standings()] == [
        ("greedy", len(games)),
        ("random", len(games)),
    ]
    assert len(games) == uninterrupted.games
    for size in uninterrupted.by_seats:
        pair = results.head_to_head(size["seats"])[0]
        assert (pair["bot"], pair["games"]) == ("greedy", size["games"])
        assert (pair["score"] == pytest.approx(size["score"], abs=1e-4)) == raw
    assert uninterrupted.score == pytest.approx(
        sum(size["score"] for size in uninterrupted.by_seats) / len(uninterrupted.by_seats), abs=1e-4
    )


def test_an_undecided_comparison_continues_and_a_different_one_is_refused(tmp_path):
    same_bots = ["builtin:random"] * 2
    options = {"out": tmp_path, "league": league(*PAIR, luck="auto")}
    first = arena.compare(*same_bots, max_games=10, **options)
    before = list(arena.load(tmp_path).games())
    assert arena.compare(*same_bots, max_games=30, **options).games == 30
    assert list(arena.load(tmp_path).games())[:10] == before
    for bots, change, message in [
        (PAIR, {}, "NEW is greedy.* version of random"),
        (same_bots, {"seats": 4}, "tables.* 2 seats"),
        (same_bots, {"seed": first.seed + 1}, "the seed changed"),
        (same_bots, {"move": "50ms"}, r"move_ms\D+1000\D+50\b"),
    ]:
        with pytest.raises(arena.InputError, match=f"(?s){message}.*--fresh"):
            arena.compare(*bots, max_games=40, **options | change)
    with pytest.raises(arena.InputError, match='format was "comparison"'):
        arena.run(league(*same_bots, seed=None, luck="auto"), tmp_path, update=True)
    arena.compare(*PAIR, max_games=4, fresh=True, **options)
    assert (stored_games(tmp_path), stored_games(tmp_path / "previous-1")) == (4, 30)
    with pytest.raises(arena.InputError, match="another comparison"):
        arena.compare(*reversed(PAIR), **options)


@pytest.mark.slow
@pytest.mark.parametrize("with_out", [False, True])
def test_a_forfeit_comes_with_a_command_that_reproduces_it(tmp_path, with_out):
    bot = write_bot(
        tmp_path / "my bot.py",
        "print('hi', file=sys.stderr); reply() if game < int(os.environ['LAST']) else sys.exit(3)",
    )
    out = ["--out", "try"] if with_out else []
    variants = ["--new-env", "LAST=3", "--old-env", "LAST=99"]
    completed = cli("compare", bot, bot, *variants, "--seats", 4, "--max-games", 8, *out, cwd=tmp_path)
    bot.unlink()
    [command] = re.findall("To reproduce it: arena (.*)", completed.stderr)
    assert "It faults (crash)" in cli(*shlex.split(command), cwd=tmp_path).stdout
    assert [path.name for path in tmp_path.iterdir()] == (["try"] if with_out else [])
    if with_out:
        logs = cli("logs", "try", "my bot", cwd=tmp_path).stdout
        assert logs.count("forfeited as player") == int(re.search(r"faults +my bot (\d+)", completed.stdout)[1]) > 0
        assert len(set(re.findall(r"\[as player \d\]", logs.partition("Game 2")[0]))) == 2
        assert "my bot (2)" in cli("replay", "try", 1, cwd=tmp_path).stdout
        assert "my bot" in arena.write_report(tmp_path / "try").index.read_text()
        site = arena.write_report(tmp_path / "try", anonymous=True).index.parent
        assert not any("my bot" in page.read_text() for page in site.rglob("*.html"))


def test_without_a_folder_only_the_last_few_comparisons_with_a_forfeit_are_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(api, "MAX_KEPT_COMPARISONS", 2)
    arena.compare(*PAIR, max_games=2)
    assert list((tmp_path / "cache/comparisons").iterdir()) == []
    for _ in range(3):
        arena.compare(write_bot(tmp_path / "broken.py", "1 / 0"), "builtin:random", max_games=2)
    assert len(list((tmp_path / "cache/comparisons").iterdir())) == 2


def test_ctrl_c_prints_the_result_so_far(tmp_path):
    endless = ["builtin:random", "builtin:random", "--margin", 0.001, "--seed", 1, "--format", "json"]
    with start_cli("compare", *endless, "--out", tmp_path) as process:
        wait_until(lambda: stored_games(tmp_path) > 8)
        os.killpg(process.pid, signal.SIGINT)
        output, errors = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in errors) == (130, False)
    assert json.loads(output)["verdict"] == "undecided"
    assert json.loads(output)["games"] > 8


def test_variants_come_from_options_entries_and_a_leagues_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_bot(tmp_path / "bot.py", CHOOSES_BY_ENV_AND_ARGS)
    write_bot(tmp_path / "class/ann.py", CHOOSES_BY_ENV_AND_ARGS)
    write_league(tmp_path / "l.yaml", {"name": "wild", "path": "bot.py", "env": {"PICK": 99}}, "class/*")
    faulty = {"new": 2, "old": 0}
    for arguments, faults in [
        (["bot.py", "bot.py", "--new-env", "PICK=99", "--new-env", "OTHER=a=b"], faulty),
        (["bot.py", "bot.py", "--old-args", "--depth '3 4'"], {"new": 0, "old": 2}),
        (["wild", "ann"], faulty),
    ]:
        assert compare(*arguments, "--league", "l.yaml", "--max-games", 2)["faults"] == faults
    fixed = {"path": "wild", "name": "tame", "env": {"PICK": 0}}
    result = arena.compare("wild", fixed, league="l.yaml", max_games=2)
    assert (result.new, result.old, result.faults) == ("wild", "tame", faulty)
    assert arena.compare("wild", "wild", league="l.yaml", max_games=2).old == "wild-2"
    assert json.loads(json.dumps(asdict(result)))["by_seats"][0]["games"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--new-env", "DEPTH"], "such as DEPTH=3"),
        (["--old-env", "MY DEPTH=3"], "cannot name a variable"),
        (["--new-env", os.fsdecode(b"WHO=\xff")], "in UTF-8"),
        (["--new-args", "'open"], "not closed"),
        (["--move", "50"], "--move is `50`.* unit"),
        (["--seats", "2,9"], "seats 2 to 8"),
        (["--seats", "2", "--seats", "8", "--max-games", "9"], "at least 10 games"),
        (["--fresh"], "--fresh.*--out"),
    ],
)
def test_the_error_for_a_wrong_option_says_how_to_fix_it(arguments, message):
    assert re.search(message, cli("compare", *PAIR, *arguments, status=2).stderr)


def test_move_sets_the_time_limit(tmp_path):
    bot = write_bot(tmp_path / "bot.py", "assert message['time_ms'] == 750; reply()")
    assert compare(bot, "builtin:random", "--move", "750ms", "--max-games", 2)["faults"]["new"] == 0


class SeatRecordingBot(Bot):
    def __init__(self, lock=None):
        self.seats, self.lock = [], lock

    def game_start(self, you, players):
        self.seats.append(you)

    def choose(self, view, legal):
        assert self.seats[-1] == view.you
        assert (view.time_ms, view.bank_ms) == (50, 200) or self.lock
        return 0


def test_each_seat_gets_its_own_instance_and_the_leagues_time():
    bot, limits = SeatRecordingBot(), {"move": "50ms", "bank": "200ms"}
    for other in (SeatRecordingBot(), bot):
        assert arena.compare(bot, other, seats=[4, 5], max_games=36, league=league(*PAIR, limits=limits)).games == 36
    assert len(bot.seats) == 72
    assert len(list(arena.play([SeatRecordingBot(threading.Lock())] * 3, games=2, rules=SHORT_RULES))) == 2
    with pytest.raises(arena.InputError, match="no source to keep"):
        arena.compare(bot, bot, out="anywhere")


@pytest.mark.parametrize("options", [{"seed": 1.5}, {"max_games": "many"}])
def test_a_seed_and_a_number_of_games_must_be_whole_numbers(options):
    with pytest.raises(arena.InputError, match="whole number"):
        arena.compare("builtin:greedy", "builtin:random", **options)
