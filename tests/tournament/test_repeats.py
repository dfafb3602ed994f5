"""Test that games which only repeat prove nothing, in every format, and that games which repeat by chance count."""

import pytest

import arena
from arena.report.leaderboards import publish_leaderboard
from arena.results.ratings.standings import Standings
from arena.results.store.reader import StoreReader
from tests.support import cli, league, row_of, run, stored_games, write_bot
from tests.support.games import RACE, write_game

WINNING = "reply(max(0, -message['view']['total'] % 4 - 1))"
COIN = RACE.replace("Count(players)", "Count(players, seed)").replace("(self, players):", "(self, players, seed):")
COIN = COIN.replace("players, 0, 0, []", 'players, 0, seed[0] % 2, [{"type": "coin", "side": seed[0] % 2}]')


@pytest.fixture
def race(tmp_path):
    return write_game(tmp_path, RACE)


@pytest.fixture
def bots(tmp_path):
    """These three bots never vary. The first beats the others from both seats."""
    turns = {"best": WINNING, "one": "reply(0)", "two": "reply(1)"}
    return [write_bot(tmp_path / f"{name}.py", turn) for name, turn in turns.items()]


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{}, {"games": 5000}, {"within": "1%"}, {"seats": 3}, {"against": ["builtin:random"]}]
)
def test_a_comparison_stops_and_claims_nothing(race, bots, options):
    options = {key: [*value, bots[2]] if key == "against" else value for key, value in options.items()}
    result = arena.compare(*bots[:2], game=race["game"], seed=1, **options)
    assert (result.verdict, result.interval, result.stopped_by, result.repeats) == (
        "undecided",
        (0, 1),
        "repeats",
        True,
    )
    assert result.elo_interval == (None, None)
    assert 64 <= result.games < 300


def test_a_short_comparison_says_so_too_and_names_the_cure(race, bots):
    printed = cli("compare", *bots[:2], "--game", race["game"], "--games", 20).stdout
    assert [
        words for words in ("undecided", "(no interval)", "only 2 differ", "`openings: 4`") if words not in printed
    ] == []


def test_callables_are_noticed_and_openings_cure_them(race):
    def best(view, legal):
        return max(0, -view.total % 4 - 1)

    assert arena.compare(best, lambda view, legal: 0, game=race["game"]).stopped_by == "repeats"
    cured = arena.compare(best, lambda view, legal: 0, game=race["game"], openings=4, seed=1)
    assert (cured.verdict, cured.repeats) == ("better", False)


def test_a_stored_comparison_stays_stopped(race, bots, tmp_path):
    first, second = (arena.compare(*bots[:2], game=race["game"], out=tmp_path / "out") for _ in range(2))
    assert first == second


def test_one_forfeit_does_not_make_the_games_vary(race, bots, tmp_path):
    once = write_bot(tmp_path / "once.py", "1 / 0 if game == 6 else reply()")
    result = arena.compare(bots[0], once, game=race["game"], seed=1)
    assert (result.repeats, result.faults["old"] > 0) == (True, True)


def test_games_that_repeat_by_chance_count(tmp_path, race):
    def slips(view, legal):
        return 1 if view.total < 2 and view.rng.random() < 0.2 else 0

    for game, new in [(write_game(tmp_path, COIN, "coin.py")["game"], lambda view, legal: 0), (race["game"], slips)]:
        result = arena.compare(new, lambda view, legal: 0, game=game, games=1000, seed=1)
        assert (result.games, result.distinct_games, result.repeats) == (1000, 4, False)
        assert result.interval[1] - result.interval[0] < 0.08


@pytest.mark.parametrize("keys", [{}, {"format": "ladder"}, {"seats": 3}])
def test_a_league_stops_early_and_claims_nothing(tmp_path, race, bots, keys):
    config = league(*bots, **race, games_per_bot=5000, **keys)
    results = arena.run(config, tmp_path / "out")
    games = stored_games(results.folder)
    assert 64 <= games < 400
    for row in results.standings():
        assert (row["score_interval"], row["rank_range"], row["more_games"]) == ([0, 1], [1, 3], None)
    printed = cli("standings", results.folder).stdout
    assert "±   ?" in printed and "`openings: 4`" in printed
    page = arena.write_report(results.folder, review=0).index.read_text()
    assert "openings: 4" in page and "±?" in page
    assert stored_games(arena.run(config, results.folder).folder) == games


@pytest.mark.slow
def test_stopping_early_keeps_the_balance_between_table_sizes(tmp_path, race, bots):
    results = run(tmp_path, *bots, **race, seats=[2, 3], games_per_bot=1920)
    by_size = [row_of_size["games"] for seats in (2, 3) for row_of_size in results.standings(seats=seats)]
    assert max(by_size) < 1.15 * min(by_size) < 400


def test_a_bot_that_varies_keeps_its_games_and_its_interval(tmp_path, race, bots):
    results = run(tmp_path, *bots[1:], "builtin:random", **race, games_per_bot=300)
    assert {row["games"] for row in results.standings()} == {300}
    widths = {row["bot"]: row["score_interval"][1] - row["score_interval"][0] for row in results.standings()}
    assert widths["random"] < 0.2 < 0.5 < widths["one"]


@pytest.mark.slow
def test_the_workers_do_not_change_where_a_league_stops(tmp_path, race, bots):
    config = league(*bots, **race, games_per_bot=1000)
    one, three = (list(arena.run(config, tmp_path / str(workers), workers=workers).games()) for workers in (1, 3))
    assert one == three


@pytest.mark.parametrize("benchmark", [{"points": 8, "from": "10%", "to": "90%"}, {"points": 8, "share": "60%"}])
def test_a_grade_that_rests_on_repeats_is_a_question(tmp_path, race, bots, benchmark):
    varies = write_bot(tmp_path / "varies.py", "reply(random.randrange(3))", "import random")
    grading = {"base": 4, "beat": {"one": benchmark}} | ({"within": 4} if "from" in benchmark else {})
    results = run(
        tmp_path, bots[0], varies, **race, staff=[str(bots[1])], format="gauntlet", grading=grading, games_per_bot=64
    )
    gradebook = arena.grade(results.folder)
    rows = {row["bot"]: row for row in gradebook.rows}
    assert [rows["best"][key] for key in ("status", "computed", "grade_low", "grade_high")] == ["unclear", 12, 4, 12]
    assert rows["varies"]["status"] == "graded"
    assert [question["kind"] for question in gradebook.questions] == ["imprecise"]
    assert "only repeated the same games" in gradebook.questions[0]["evidence"]
    assert row_of(results, "best")["games"] == 64


@pytest.mark.slow
def test_repeated_games_accuse_nobody_and_are_marked_as_clear_nowhere(tmp_path):
    # Each bot always picks its number. The higher wins, except that 0 beats 5, which no strength can explain.
    picks = RACE.replace('[{"add": 1}, {"add": 2}, {"add": 3}]', '[{"add": number} for number in range(6)]')
    picks = picks.replace("self.total < 24", "len(self.events) < 2").replace(
        "        return [1 if",
        '        first, second = (event["add"] for event in self.events)\n'
        "        self.last = int((second > first) != ({first, second} == {0, 5}))\n        return [1 if",
    )
    bots = [write_bot(tmp_path / f"bot{number}.py", f"reply({number})") for number in range(6)]
    grading = {"base": 4, "rank_bonus": {"1": 2}}
    results = run(tmp_path, *bots, **write_game(tmp_path, picks), games_per_bot=320, grading=grading, anonymous=False)
    assert {question["kind"] for question in arena.grade(results.folder).questions} == {"imprecise"}
    store = StoreReader(results.folder).snapshot()
    meetings = publish_leaderboard(Standings(store), store.settings, None, []).meetings
    assert {(cell.score, cell.clear) for row in meetings.values() for cell in row.values()} == {
        (0, False),
        (1, False),
    }
    assert arena.explain(results.folder, "bot5", max_games=2).results["play_interval"] == [0, 1]
