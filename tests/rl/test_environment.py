import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import arena
import arena.rl
from arena.sdk import action_at, action_mask, observation

pettingzoo_test = pytest.importorskip("pettingzoo.test")

# PettingZoo advises against observations that are dicts, except for its own masked games, which it lists by name.
dict_observations = pytest.mark.filterwarnings(
    "ignore:Observation is not a NumPy array", "ignore:Observation space for each agent probably"
)


def run_episode(env, policy):
    """Play an episode. Return every observation before the end, and each agent's final reward and info."""
    observations, endings = [], {}
    for agent in env.agent_iter():
        arrays, reward, over, _, info = env.last()
        if over:
            endings[agent] = reward, info
        else:
            assert reward == 0
            observations.append(arrays)
        env.step(None if over else policy(arrays["action_mask"]))
    return observations, endings


def last_allowed(mask):
    return np.flatnonzero(mask)[-1]


@dict_observations
@pytest.mark.parametrize("players", [2, 4, 8])
def test_pettingzoos_api_test(players):
    env = arena.rl.env(players)
    for agent in env.possible_agents:
        env.action_space(agent).seed(players)
    pettingzoo_test.api_test(env, num_cycles=300)


@pytest.mark.parametrize("players", [2, 4, 8])
def test_pettingzoos_seed_test(players):
    pettingzoo_test.seed_test(lambda: arena.rl.env(players), num_cycles=100)


@pytest.mark.parametrize("memory", [False, True])
def test_a_policy_sees_and_does_the_same_in_the_environment_and_as_a_bot(memory):
    as_bot = []

    def choose(view, legal):
        as_bot.append({"observation": observation(view, memory), "action_mask": action_mask(view, legal)})
        return action_at(view, last_allowed(as_bot[-1]["action_mask"]))

    env = arena.rl.env(3, memory=memory)
    for row, seed in zip(arena.play([choose] * 3, games=2, seed=5), [5, None], strict=True):
        env.reset(seed=seed)
        observations, endings = run_episode(env, last_allowed)
        np.testing.assert_equal(observations, as_bot)
        assert [endings[agent] for agent in env.possible_agents] == [
            (2 - place, {"place": place}) for place in row["places"]
        ]
        as_bot.clear()


def test_only_the_deciding_agent_has_legal_actions():
    env = arena.rl.env(2)
    env.reset(seed=1)
    assert [env.observe(agent)["action_mask"].any() for agent in env.agents] == [True, False]


def test_a_game_with_no_choice_in_it_is_over_at_once():
    env = arena.rl.env(2, {"hand_size": 1, "deck": {"jokers": 0}, "max_rounds": 1})
    env.reset(seed=1)
    assert run_episode(env, None) == ([], {"player_0": (1, {"place": 1}), "player_1": (-1, {"place": 2})})


@pytest.mark.parametrize("action", [0, 8, -1, 149, None, 9.0, "9", np.array([9, 10])])
def test_a_masked_or_malformed_action_is_refused(action):
    env = arena.rl.env(2)
    env.reset(seed=1)
    with pytest.raises(arena.InputError, match=r"player_0 .*action_mask.*\[\d+"):
        env.step(action)


@pytest.mark.parametrize(
    ("arguments", "expected_words"),
    [
        ({"players": 9}, "2 to 8 players"),
        ({"players": "4"}, "whole number"),
        ({"rules": {"hands": 3}}, "no key 'hands'"),
        ({"render_mode": "rgb_array"}, "'ansi', 'human' or None"),
    ],
)
def test_bad_arguments_are_explained(arguments, expected_words):
    with pytest.raises(arena.InputError, match=expected_words):
        arena.rl.env(**arguments)


def test_both_render_modes_tell_the_same_game(capsys):
    human, ansi = (arena.rl.env(2, {"max_rounds": 1}, mode) for mode in ("human", "ansi"))
    for env in human, ansi:
        env.reset(seed=1)
        run_episode(env, last_allowed)
    assert "The game is over" in ansi.render()
    assert capsys.readouterr().out == ansi.render() + "\n"


def test_without_pettingzoo_the_encoding_works_and_the_error_names_the_extra():
    script = """
import sys
sys.modules["pettingzoo"] = sys.modules["gymnasium"] = None
from arena.sdk import action_at, action_mask, observation
import arena.rl
arena.rl.env()
"""
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.splitlines()[-1]
    assert error.startswith("ImportError: ")
    assert "pettingzoo" in error
    assert "bouffon-arena[rl]" in error


def test_the_code_on_the_training_page_runs(tmp_path, capsys):
    page = (Path(__file__).parents[2] / "docs/guides/training.md").read_text()
    *loops, bot = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    for loop in loops:
        exec(loop, {})
    printed = capsys.readouterr().out
    assert "mean results" in printed and printed.count("place") == 4
    np.save(tmp_path / "weights.npy", np.ones((149, 151)))
    names = {"__name__": "bot", "__file__": str(tmp_path / "main.py")}
    exec(bot, names)
    [row] = arena.play([names["choose"]] * 2, seed=1)
    assert sorted(row["places"]) == [1, 2]
