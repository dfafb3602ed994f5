"""Test `arena explain` on real games of bots that each have one planted weakness."""

import json

import pytest

import arena
from arena.games.bouffon.statistics import statistics
from bench.explaining import FLAWED, play_league
from tests.support import SANDBOX_KEYS, SEED, cli, league, made_once, write_bot
from tests.support.browsers.links import follow


@pytest.fixture(scope="module")
def board_blind_results(tmp_path_factory):
    """Return the results of a bot that ignores the board, against the expert."""

    def play(folder):
        play_league("board", 2, 120, folder, seed=1, reuse=True, **SANDBOX_KEYS)

    return arena.load(made_once(tmp_path_factory, "blind", play))


def clearly_costly_kinds(rows):
    return [row["kind"] for row in rows if row["clear"] and row["cost"] > 0]


@pytest.mark.slow
def test_it_finds_the_worst_swap(tmp_path):
    explanation = arena.explain(play_league("swap", 4, 80, tmp_path, seed=1, **SANDBOX_KEYS), "flawed")
    assert clearly_costly_kinds(explanation.by_decision) == ["swap"]
    assert clearly_costly_kinds(explanation.by_difference) == ["swaps for a worse square"]
    swaps = next(row for row in explanation.statistics if row["name"] == "squares gained by a swap")
    assert swaps["clear"]
    assert swaps["value"] < 0 < swaps["field"]
    assert {example["played"]["type"] for example in explanation.examples} == {"swap"}


@pytest.mark.slow
def test_it_finds_wasted_jokers(tmp_path):
    explanation = arena.explain(play_league("jokers", 2, 64, tmp_path, seed=1, **SANDBOX_KEYS), "flawed")
    assert clearly_costly_kinds(explanation.by_difference) == ["spends more jokers"]
    assert "spends more jokers" in explanation.findings[1]


@pytest.mark.slow
def test_it_finds_that_a_bot_ignores_the_board_and_the_cost_agrees_with_its_results(board_blind_results):
    explanation = arena.explain(board_blind_results, "flawed")
    assert clearly_costly_kinds(explanation.by_position) == ["finishing later reaches a better square"]
    low, high = explanation.total["cost_interval"]
    assert low < 0.5 - explanation.results["play_interval"][0]
    assert high > 0.5 - explanation.results["play_interval"][1]
    for rows in (explanation.by_decision, explanation.by_position, explanation.by_difference):
        assert sum(row["cost"] for row in rows) == pytest.approx(explanation.total["cost"], abs=1e-3)
    assert explanation.results["result"] == pytest.approx(
        explanation.results["play"] + explanation.results["luck"], abs=2e-4
    )
    for example in explanation.examples:
        [game] = (game for game in board_blind_results.games(events=True) if game["id"] == example["game"])
        assert game["bots"][example["player"]] == "flawed"
        assert game["events"][example["move"]].items() >= {"player": example["player"], **example["played"]}.items()
    assert arena.explain(board_blind_results, "flawed", max_games=26, workers=1) == arena.explain(
        board_blind_results, "flawed", max_games=26
    )


@pytest.mark.slow
def test_it_tells_a_good_bot_what_it_loses_to_the_expert(tmp_path):
    explanation = arena.explain(play_league("builtin:heuristic", 2, 80, tmp_path, seed=1, **SANDBOX_KEYS), "flawed")
    assert explanation.versus == "builtin:expert"
    low, high = explanation.total["cost_interval"]
    assert 0.25 < low < 0.5 - explanation.results["play"] < high
    assert "finishing later is better in the long run" in clearly_costly_kinds(explanation.by_position)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "adviser"),
    [
        ({"board": {"star": 8}}, "builtin:expert"),
        ({"max_tricks": 4}, "builtin:heuristic"),
        ({"board": {"star": 300, "squares": {}}, "max_rounds": 4}, "builtin:heuristic"),
    ],
)
def test_under_other_rules_the_expert_judges_if_it_suits_them(tmp_path, rules, adviser):
    bots = "builtin:random", "builtin:heuristic"
    explanation = arena.explain(
        arena.run(league(*bots, games_per_bot=50, rules=rules, luck="auto"), tmp_path), "random"
    )
    assert explanation.versus == adviser
    assert explanation.total["cost_interval"][0] > 0


@pytest.mark.slow
def test_it_finds_nothing_in_the_adviser_and_shows_where_two_versions_differ(board_blind_results):
    assert arena.explain(board_blind_results, "expert", max_games=20).total["differed"] == 0
    explanation = arena.explain(board_blind_results, "expert", versus="flawed", max_games=60)
    assert explanation.total["cost"] < 0
    assert "do not add up" in explanation.findings[0]
    assert [row["kind"] for row in explanation.by_position if row["differed"]] == [
        "finishing later reaches a better square"
    ]


@pytest.mark.slow
def test_a_fault_of_the_versus_bot_is_reported(board_blind_results, tmp_path):
    explanation = arena.explain(
        board_blind_results, "flawed", versus=write_bot(tmp_path / "bot.py", "1 / 0"), max_games=5
    )
    assert explanation.total is None
    assert "ZeroDivisionError" in explanation.cautions[0]


@pytest.mark.slow
def test_the_command_prints_text_and_json_and_refuses_bad_options(board_blind_results):
    text = cli("explain", board_blind_results.folder, "flawed", "--max-games", 60).stdout
    assert max(map(len, text.splitlines()[:-1])) <= 80 + len(str(board_blind_results.folder))
    assert "finishing later reaches a better square" in text
    assert "plain squares ahead" not in text
    command = next(line for line in text.splitlines() if line.startswith("To open one")).partition("arena ")[2]
    assert f"#move={command.split()[-1]}" in cli(*command.split()).stdout
    assert (
        json.loads(cli("explain", board_blind_results.folder, "flawed", "--max-games", 4, "--format", "json").stdout)[
            "reviewed"
        ]
        == 4
    )
    assert "Did you mean 'flawed'" in cli("explain", board_blind_results.folder, "flawd", status=2).stderr
    assert "no tables of 3" in cli("explain", board_blind_results.folder, "flawed", "--seats", 3, status=2).stderr
    assert (
        "how they ended"
        in cli("explain", board_blind_results.folder, "flawed", "--lost", "--versus", "x", status=2).stderr
    )


def test_games_can_be_listed_by_opponent_and_result(tmp_path):
    bots = ("builtin:greedy", "builtin:random", "builtin:heuristic")
    results = arena.run(league(*bots, seats=[2, 3], games_per_bot=60), tmp_path)
    places = {game["id"]: dict(zip(game["bots"], game["places"], strict=True)) for game in results.games()}
    greedy_places = {game: place for game, place in places.items() if "greedy" in place}

    def ids(**filters):
        return [game["id"] for game in results.games_of("greedy", **filters)]

    lost = [
        game for game, place in greedy_places.items() if len(place) == 2 and place.get("random", 9) < place["greedy"]
    ]
    assert ids(lost_to="random", seats=2) == lost != []
    assert ids(beat="random") == [
        game for game, place in greedy_places.items() if place.get("random", 0) > place["greedy"]
    ]
    assert ids(against="random") == [game for game, place in greedy_places.items() if "random" in place]
    assert ids(won=True) == [game for game, place in greedy_places.items() if place["greedy"] == 1]
    assert sorted(ids(won=True) + ids(won=False)) == list(greedy_places)
    listed = cli("explain", tmp_path, "greedy", "--lost-to", "random", "--seats", 2, "--format", "json").stdout
    assert [game["id"] for game in json.loads(listed)] == lost
    assert "random, greedy" in cli("explain", tmp_path, "greedy", "--lost-to", "random", "--seats", 2).stdout


def test_a_game_without_a_model_still_shows_where_versions_differ(tmp_path):
    first, last = write_bot(tmp_path / "first.py"), write_bot(tmp_path / "last.py", "reply(len(message['legal']) - 1)")
    config = {"game": "liars_dice", "bots": [str(first), str(last)], "games_per_bot": 10, "seed": SEED}
    results = arena.run(config, tmp_path / "out")
    assert "costs of its choices are not known" in cli("explain", results.folder, "first").stdout
    explanation = arena.explain(results, "first", versus="last")
    assert explanation.total["differed"] == explanation.total["asked"] > 0
    assert explanation.total["cost"] is None
    assert "instead of" in cli("explain", results.folder, "first", "--versus", "last").stdout


def test_the_referees_choices_after_a_forfeit_do_not_count_against_the_bot(tmp_path):
    quitter = write_bot(tmp_path / "quitter.py", "reply() if game % 2 else 1 / 0")
    results = arena.run(league(quitter, "builtin:greedy", games_per_bot=8, rules={}, luck="auto"), tmp_path / "out")
    explanation = arena.explain(results, "quitter", versus=write_bot(tmp_path / "same.py"))
    assert (explanation.forfeits, explanation.total["differed"]) == (4, 0)


def test_statistics_count_what_happened():
    events = [
        {"type": "play", "player": 0, "cards": [0, 4], "value": 4},
        {"type": "draw", "player": 1, "card": 0},
        {"type": "play", "player": 1, "cards": [0, 0], "value": 9},
        {"type": "out", "player": 1, "macaron": 1},
        {"type": "round_end", "finished": [1, 0]},
        {"type": "move", "player": 1, "from": 3, "to": 5},
        {"type": "square", "player": 1, "square": 5, "effect": "forward", "to": 10},
        {"type": "move", "player": 0, "from": 7, "to": 8},
        {"type": "square", "player": 0, "square": 8, "effect": "swap", "to": 8},
        {"type": "swap", "player": 0, "with": 1},
    ]
    first, second = (
        [amount / occasions if occasions else None for amount, occasions in player_statistics.values()]
        for player_statistics in statistics(events, 2)
    )
    assert first == [0, 100, 1, 0, 0, None, None, 0, 0, 2]
    assert second == [100, 0, 2, 100, 1, 100, 100, 1, 0, None]


def test_the_bots_page_explains_it_and_opens_an_example(board_blind_results, page):
    explanation = arena.explain(board_blind_results, "flawed", max_games=60)
    page.goto(arena.write_report(board_blind_results, review=60).index.as_uri())
    follow(page.locator("#leaderboard").get_by_role("link", name="flawed"))
    assert page.locator("#choices .findings li").all_inner_texts() == explanation.findings
    rows = explanation.by_difference + explanation.by_decision + explanation.by_position
    shown = page.locator("#choices th[scope=row]").all_inner_texts()
    assert shown == [row["kind"] for row in rows if row["clear"]]
    assert 0 < len(shown) < len(rows)
    assert "first macaron" in page.locator("#statistics").inner_text()
    follow(page.locator("#choices .games a").first)
    example = explanation.examples[0]
    assert page.url.endswith(f"games/{example['game']}.html#move={example['move']}&view={example['player']}")
    played, better = example["in_words"]
    assert f"about to choose: {played}. The bot expert would choose: {better} (" in page.inner_text("#caption")
    assert page.locator(f".seat:not([data-player='{example['player']}']) .hand .card:not(.hidden)").count() == 0
    page.keyboard.press("ArrowRight")
    assert f"chose: {played}." in page.inner_text("#caption")


@pytest.mark.slow
def test_an_anonymous_page_names_nobody_in_its_examples(tmp_path):
    names = ["Xavier", "Yolanda", "Zebedee"]
    bots = [{"name": name, "path": str(FLAWED), "env": {"FLAW": "swap"}} for name in names]
    results = arena.run(league(*bots, seats=3, games_per_bot=24, rules={}, luck="auto"), tmp_path)
    site = arena.write_report(results, anonymous=True).index.parent
    pages = "".join(path.read_text() for path in site.rglob("*.html"))
    assert "Better: swap with" in pages
    assert not any(name in pages for name in names)
