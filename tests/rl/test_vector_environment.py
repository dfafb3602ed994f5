import copy

import numpy as np
import pytest

import arena
import arena.rl
from arena.games.bouffon import encoding
from arena.games.bouffon.rules import Rules

pytest.importorskip("numba")

import gymnasium

from arena.rl.views import turn_of

SHORT = {"board": {"star": 9}}
EARLY_SWAP = {"board": {"star": 9, "squares": {3: "swap"}}}
SEAT_START, POSITION = 39, 2


def last_allowed(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def run_steps(env, count, seed=1):
    """Yield the info before each step, and then all that the step returned."""
    rng = np.random.default_rng(seed)
    seen, info = env.reset(seed=seed)
    for _ in range(count):
        masks = seen["action_mask"]
        before = info
        seen, reward, terminated, truncated, info = env.step((masks * (1 + rng.random(masks.shape))).argmax(axis=1))
        yield before, seen, reward, terminated, truncated, info


def trace(env, count, seed=1):
    return [seen["observation"].tobytes() + reward.tobytes() for _, seen, reward, *_ in run_steps(env, count, seed)]


@pytest.mark.parametrize(("players", "memory"), [(2, False), (5, True), (8, False)])
def test_self_play_follows_gymnasium_and_rewards_the_player_who_acted(players, memory):
    env = arena.rl.vector_env(games=32, players=players, rules=SHORT, memory=memory)
    assert isinstance(env, gymnasium.vector.VectorEnv)
    assert env.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.SAME_STEP
    endings = 0
    for before, seen, reward, terminated, truncated, info in run_steps(env, 400):
        assert seen in env.observation_space
        assert seen["observation"].shape == (32, 199 if memory else 151)
        assert (seen["action_mask"].sum(axis=1) > 1).all()
        assert not truncated.any()
        assert (reward == info["results"][np.arange(32), before["player"]]).all()
        assert not info["results"][~terminated].any()
        assert np.allclose(np.sort(info["results"][terminated]), np.linspace(-1, 1, players))
        # A game that has ended has already started again, so every token is on square 0.
        assert not seen["observation"][terminated, SEAT_START + 4 : 103 : 8].any()
        endings += terminated.sum()
    assert endings >= 32


def test_a_seed_gives_the_same_games_with_any_number_of_threads():
    alone, shared = (arena.rl.vector_env(games=3001, players=3, threads=threads) for threads in (1, 3))
    assert trace(alone, 5) == trace(shared, 5)
    assert trace(alone, 5) != trace(alone, 5, seed=2)
    shared.close()


def test_the_arrays_of_a_step_are_not_changed_by_the_next():
    env = arena.rl.vector_env(games=8)
    seen, info = env.reset(seed=1)
    kept = copy.deepcopy([seen, info])
    env.step(last_allowed(None, seen["action_mask"]))
    np.testing.assert_equal([seen, info], kept)


def test_a_copy_plays_on_as_the_original_does():
    env = arena.rl.vector_env(games=2048, opponents="builtin:random", threads=2)
    seen, _ = env.reset(seed=1)
    actions = last_allowed(None, seen["action_mask"])
    clone = copy.deepcopy(env)
    np.testing.assert_equal(clone.step(actions), env.step(actions))


def test_the_learner_takes_every_seat_in_turn_and_gets_its_own_result():
    env = arena.rl.vector_env(games=6, players=3, rules=SHORT, opponents=["builtin:greedy", last_allowed])
    assert env.reset(seed=1)[1]["player"].tolist() == [0, 1, 2, 0, 1, 2]
    endings = 0
    for before, _, reward, terminated, _, info in run_steps(env, 300):
        assert (info["player"] == (before["player"] + terminated) % 3).all()
        assert (reward == info["results"][np.arange(6), before["player"]]).all()
        endings += terminated.sum()
    assert endings > 18


def test_each_opponent_has_its_own_seat_and_sees_its_own_view():
    positions = {"second": set(), "third": set()}

    def policy(name):
        def choose(observations, masks):
            positions[name].update((2 * observations[:, SEAT_START + POSITION]).tolist())
            return last_allowed(observations, masks)

        return choose

    env = arena.rl.vector_env(games=1, players=3, opponents=[policy("second"), policy("third")])
    list(run_steps(env, 1, seed=3))
    assert positions == {"second": {1}, "third": {2}}


@pytest.mark.slow
def test_a_random_learner_does_worse_against_stronger_opponents():
    def mean_reward(opponent):
        env = arena.rl.vector_env(games=256, players=2, rules=SHORT, opponents=f"builtin:{opponent}")
        return np.concatenate([reward[ended] for _, _, reward, ended, *_ in run_steps(env, 150)]).mean()

    random, greedy, expert = map(mean_reward, ("random", "greedy", "expert"))
    assert abs(random) < 0.1
    assert expert + 0.1 < greedy < -0.1


def test_search_can_be_an_opponent():
    env = arena.rl.vector_env(games=2, players=2, rules={"max_rounds": 1}, opponents="builtin:search")
    assert sum(terminated.sum() for _, _, _, terminated, *_ in run_steps(env, 20)) > 2


@pytest.mark.parametrize(("players", "changes"), [(2, {}), (4, {"orphan_lead": "last_position"}), (7, EARLY_SWAP)])
def test_the_expert_opponent_makes_the_moves_of_the_bot(players, changes, monkeypatch):
    from arena.games.bouffon.expert import bot
    from arena.rl.opponents import ExpertOpponent

    rules = Rules(changes)
    choose_for_batch = ExpertOpponent.choose
    phases = []

    def choose_and_compare(self, rows, output):
        actions = choose_for_batch(self, rows, output)
        for row, action in zip(rows, actions, strict=True):
            view, legal = turn_of(self._games[row], rules)
            # The simulator keeps no events. Its observations are held equal to the bot's in test_simulator.py.
            monkeypatch.setattr(bot, "observation", lambda view, memory, row=row: output.observations[row])
            assert encoding.action_at(view, action) is bot.choose(view, legal)
            phases.append(view.phase)
        return actions

    monkeypatch.setattr(ExpertOpponent, "choose", choose_and_compare)
    list(run_steps(arena.rl.vector_env(6, players, changes, "builtin:expert", memory=True), 200 // players))
    assert set(phases) == ({"cards", "board"} if players > 2 else {"cards"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"games": 0}, "games is 0. Pass a whole number from 1 to 262,144"),
        ({"games": 10**9}, "from 1 to 262,144"),
        ({"games": 2.5}, "games is 2.5"),
        ({"players": 9}, "2 to 8 players, not 9"),
        ({"threads": 0}, "threads is 0"),
        ({"rules": {"must_beet": True}}, "no key 'must_beet'"),
        ({"opponents": []}, "For self-play, pass None"),
        ({"opponents": ["builtin:greedy"] * 4}, "a table of 4 has 3 besides the learner"),
        ({"opponents": "greedy"}, "'greedy' cannot be an opponent.*builtin:greedy"),
        ({"opponents": "builtin:expert", "rules": {"deck": {"values": 14}}}, "expert does not suit these rules"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(arguments, message):
    with pytest.raises(arena.InputError, match=message):
        arena.rl.vector_env(**arguments)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda actions: [*actions[:3], 2], r"cannot play 2 in row 3\. Its action_mask allows \[\d"),
        (lambda actions: [-1, *actions[1:]], "cannot play -1 in row 0"),
        (lambda actions: actions + 2**16, "cannot play 65"),
        (lambda actions: actions[:3], r"each of 4 games.*shape \(3,\)"),
        (lambda actions: actions / 1, "an array of float64"),
        (lambda actions: [[1], [1, 2]], "an array of object"),
        (lambda actions: None, "one whole number"),
    ],
)
def test_bad_actions_are_refused_and_change_no_game(spoil, message):
    env, untouched = (arena.rl.vector_env(games=4) for _ in range(2))
    untouched.reset(seed=1)
    actions = last_allowed(None, env.reset(seed=1)[0]["action_mask"])
    with pytest.raises(arena.InputError, match=message):
        env.step(spoil(actions))
    np.testing.assert_equal(env.step(actions.astype(np.uint8)), untouched.step(actions.tolist()))


def test_an_opponent_that_plays_an_illegal_action_is_named_and_stops_the_games():
    def always_swap(observations, masks):
        return np.full(len(masks), 2)

    env = arena.rl.vector_env(games=4, players=2, opponents=always_swap)
    with pytest.raises(arena.InputError, match="The opponent always_swap cannot play 2"):
        env.reset(seed=1)
    with pytest.raises(arena.InputError, match=r"Call reset\(\) first"):
        env.step([0] * 4)


def test_rules_that_leave_no_choice_are_refused():
    rules = {"deck": {"values": 1, "copies": 4, "jokers": 0}, "hand_size": 1, "board": {"star": 3, "squares": {}}}
    with pytest.raises(arena.InputError, match="never has a choice"):
        arena.rl.vector_env(games=4, players=2, rules=rules).reset(seed=1)
