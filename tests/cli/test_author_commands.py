"""Test the commands that a bot's author uses: init, check, match, play, replay and logs."""

import re

import pytest

import arena
from tests.support import cli, row_of, run, write, write_bot, write_league

CRASHES_LATE = "print('turn', turn, file=sys.stderr)\nassert turn < {turn}, 'tired'\nreply()"


def test_init_makes_a_league_that_runs_and_overwrites_nothing(tmp_path):
    cli("init", "class", cwd=tmp_path)
    assert "my_bot" in cli("run", "league.yaml", "--dry-run", cwd=tmp_path / "class").stdout
    strategy = write(tmp_path / "class/bots/my_bot/strategy.py", "my work")
    for command in (["init", "class"], ["new", "class/bots/my_bot"]):
        assert "nothing was written" in cli(*command, cwd=tmp_path, status=2).stderr
    assert strategy.read_text() == "my work"


@pytest.mark.real_workers
def test_check_meets_every_kind_of_decision_under_the_leagues_limits(tmp_path):
    write_league(
        tmp_path / "league.yaml", "absent.py", seats=[2, 5], limits={"move": "750ms", "memory": "99MB"}, rules={}
    )
    stdout = cli("check", "builtin:random", "--league", tmp_path / "league.yaml").stdout
    assert all(kind in stdout for kind in ("lead", "beat", "pass or draw", "after a draw", "swap"))
    assert "These decisions did not occur" not in stdout
    assert re.search(r"limit +750 ms +10 s +99 MB", stdout)
    assert re.search(r"\n +5 +\d+ +[\d,]+ +[\d.]+ ms +[\d.]+ ms +\d+ ms +\d+ MB", stdout)


def test_check_finds_a_bot_that_fails_only_at_a_swap(tmp_path):
    bot = write_bot(
        tmp_path / "bot.py", "print('my note', file=sys.stderr)\nreply(7 if message['view']['moves'] else 0)"
    )
    stdout = cli("check", bot, status=2).stdout
    for part in ("illegal_action", '"phase":"board"', '"action": 7}', "my note", "from 0 to"):
        assert part in stdout


def test_check_explains_a_bot_that_cannot_start(tmp_path):
    bot = write(tmp_path / "bot.py", "from arena.sdk import run\ndef choose(view, legal): return 0\n")
    assert "run(choose)" in cli("check", bot, status=2).stdout
    assert "Name a bot" in cli("check", status=2).stderr


def test_a_match_repeats_with_its_seed():
    players = ["builtin:greedy", "builtin:random", "builtin:random"]
    first = cli("match", *players).stdout
    assert all(part in first for part in ("Round 1", "greedy plays", "random-2", "wins the trick", "Result"))
    seed = re.search(r"--seed (\d+)", first)[1]
    assert cli("match", *players, "--seed", seed).stdout == first
    assert cli("match", *players, "--seed", int(seed) + 1).stdout.splitlines()[:-1] != first.splitlines()[:-1]
    assert "2 to 8" in cli("match", "builtin:greedy", status=2).stderr


def test_no_time_limit_waits(tmp_path):
    bot = write_bot(tmp_path / "paused.py", "time.sleep(0.4 if turn == 1 else 0); reply()")
    match = [
        "match",
        bot,
        "builtin:random",
        "--league",
        write_league(tmp_path / "l.yaml", bot, limits={"move": "50ms"}),
    ]
    assert "paused forfeits (timeout)" in cli(*match).stdout
    assert "forfeit" not in cli(*match, "--no-time-limit").stdout


def test_a_person_plays_a_whole_game_and_sees_only_their_own_cards(tmp_path):
    league = write_league(tmp_path / "league.yaml", "builtin:random")
    stdout = cli("play", "--league", league, "--seed", 3, input="what\n99\n" + "1\n" * 200).stdout
    assert stdout.count("number from 1 to") == 2
    assert "Your hand:" in stdout
    assert "Result" in stdout
    assert all("Player" in line for line in stdout.splitlines() if " holds " in line)
    for quit_input in ("q\n", ""):
        assert "You left the game" in cli("play", input=quit_input).stdout


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """Play a league in which a bot's process crashes in its second game, because of state left from its first."""
    folder = tmp_path_factory.mktemp("stored")
    bot = write_bot(folder / "tired.py", CRASHES_LATE.format(turn=130))
    results = run(folder, bot, "builtin:random", rules={}, games_per_bot=4)
    crashed = next(game for game in results.games(events=True) if game["faults"])
    assert crashed["id"] == 2
    return results.folder, bot, crashed


def test_replay_shows_all_sides_or_one(stored):
    out, _, game = stored
    full_replay, own_view = cli("replay", out, 2).stdout, cli("replay", out, 2, "--as", "tired").stdout
    assert full_replay.count(" plays ") - full_replay.count("referee now plays") == sum(
        e["type"] == "play" for e in game["events"]
    )
    assert "tired forfeits (crash)" in full_replay
    assert re.search(r"random plays .* holds", full_replay)
    assert not re.search(r"random (plays .* holds|draws [\dJ])", own_view)
    assert "(hidden)" in own_view
    assert cli("replay", out, 2, "--as", game["bots"].index("tired")).stdout == own_view
    unknown_player = cli("replay", out, 2, "--as", "nobody", status=2).stderr
    assert all(name in unknown_player for name in game["bots"])
    assert "no game 99" in cli("replay", out, 99, status=2).stderr


def test_replay_into_reproduces_the_crash_and_marks_other_choices(stored, tmp_path):
    out, bot, game = stored
    rerun = cli("replay", out, 2, "--into", bot).stdout
    assert game["faults"][0]["detail"] in rerun
    assert "chose differently on 0 of" in rerun
    fixed_output = cli(
        "replay", out, 2, "--into", write_bot(tmp_path / "mended.py", "reply(1 if turn == 125 else 0)")
    ).stdout
    assert fixed_output.count(">> mended now chooses") == 1
    assert "did not happen again" in fixed_output


def test_replay_into_sends_the_very_same_bytes(tmp_path):
    setup = "import hashlib; heard = hashlib.sha256(); sys.stdin = (heard.update(l.encode()) or l for l in sys.stdin)"
    bot = write_bot(tmp_path / "hasher.py", "print(heard.hexdigest(), file=sys.stderr); reply()", setup)
    quitter = write_bot(tmp_path / "quitter.py", "assert turn < 3; reply()")
    out = run(tmp_path, bot, quitter, "builtin:random", seats=3).folder
    hashes = re.findall("[0-9a-f]{64}", cli("logs", out, "hasher", "--game", 3).stdout)
    assert hashes
    assert re.findall("[0-9a-f]{64}", cli("replay", out, 3, "--into", bot).stdout) == hashes


def test_logs_list_faults_and_output_by_game(stored):
    out, _, _ = stored
    stdout = cli("logs", out, "tired").stdout
    assert re.search(r"Game 1\n  printed:\n  \| turn 1\n", stdout)
    assert re.search(r"Game 2\n  forfeited as player \d \(crash\)", stdout)
    assert "Game 1\n" not in cli("logs", out, "tired", "--faults").stdout
    assert "no faults and printed nothing" in cli("logs", out, "random").stdout
    assert "'tired'" in cli("logs", out, "tird", status=2).stderr


NAPS = "time.sleep(float(os.environ.get('NAP', 0)) * int(sys.argv[-1] == 'long')); reply()"


def test_replay_into_runs_a_variant_with_its_args_and_env(tmp_path):
    bot = write_bot(tmp_path / "bot/start.py", NAPS).parent
    variant = {"name": "slow", "path": str(bot), "run": "python3 start.py", "args": ["long"], "env": {"NAP": 5}}
    out = run(tmp_path, variant, {"name": "bot", "path": str(bot)}, limits={"move": "200ms"}).folder
    version = row_of(arena.load(out), "slow")["version"]
    for into in (["--as", "slow", "--into", bot], ["--into", bot], ["--into", "slow"], ["--into", version]):
        assert "It faults (timeout)" in cli("replay", out, 1, *into).stdout
    assert "It faults" not in cli("replay", out, 1, "--as", "bot", "--into", bot).stdout
    other = cli("replay", out, 1, "--into", write_bot(tmp_path / "other.py", NAPS + "  # Another.")).stdout
    assert "did not happen again" in other
    assert "slow's arguments: long" in other
    write_bot(bot / "start.py", "assert os.environ['NAP'] and 'long' in sys.argv; reply()")
    assert "did not happen again" in cli("replay", out, 1, "--into", bot).stdout
    assert "It faults (timeout)" in cli("replay", out, 1, "--into", version).stdout


def test_replay_into_sends_the_time_bank_as_it_was_sent(tmp_path):
    print_bank = "print('bank', message['bank_ms'], file=sys.stderr); "
    spender = write_bot(tmp_path / "spender.py", print_bank + "time.sleep(0.15 if turn % 4 == 2 else 0); reply()")
    out = run(tmp_path, spender, "builtin:random", limits={"move": "50ms", "bank": "20s"}).folder
    sent = re.findall(r"bank (\d+)", cli("logs", out, "spender", "--game", 2).stdout)
    assert sent[0] == "20000" != sent[-1]
    for into in ("spender", write_bot(tmp_path / "quick.py", print_bank + "reply()")):
        assert re.findall(r"bank (\d+)", cli("replay", out, 2, "--as", "spender", "--into", into).stdout) == sent
