"""Train a small NumPy policy by self-play, write it out as a bot, and test that bot against builtin:random.

python examples/train_policy.py results/learner --episodes 20000
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import arena
import arena.rl

Array = NDArray[np.float64]

BATCH = 32
LEARNING_RATE = 0.03
# With one round in each episode, the reward comes soon after the moves that earned it. The board is not learned.
TRAINING_RULES = {"max_rounds": 1}

BOT = '''\
"""A linear policy, trained by self-play."""

from pathlib import Path

import numpy as np

from arena.sdk import action_at, action_mask, observation, run

WEIGHTS = np.load(Path(__file__).with_name("weights.npy"))


def choose(view, legal):
    if view.phase == "board":  # Training never reached a swap square.
        return max(legal, key=lambda swap: view.tokens[swap.target])
    numbers = np.flatnonzero(action_mask(view, legal))
    return action_at(view, numbers[np.argmax(WEIGHTS[numbers] @ observation(view))])


if __name__ == "__main__":
    run(choose)
'''


def action_traits(actions: int) -> Array:
    """Describe each action by its kind or shape and by its value, so that similar actions learn together."""
    first_play, shapes = 9, 14  # See "Actions" in docs/reference/encoding.md.
    traits = np.zeros((actions, first_play + shapes + 1))
    traits[:first_play, :first_play] = np.eye(first_play)
    values, shape = np.divmod(np.arange(actions - first_play), shapes)
    traits[np.arange(first_play, actions), first_play + shape] = 1
    traits[first_play:, -1] = 2 * values / values.max()
    return traits


def episode_gradient(env: Any, weights: Array, traits: Array, rng: np.random.Generator) -> Array:
    """REINFORCE: make each player's choices more likely if they placed well, and less likely if not."""
    log_gradients = {agent: np.zeros_like(weights) for agent in env.possible_agents}
    gradient = np.zeros_like(weights)
    for agent in env.agent_iter():
        observed, reward, is_over, _, _ = env.last()
        if is_over:
            gradient += reward * log_gradients[agent]
            env.step(None)
            continue
        numbers = np.flatnonzero(observed["action_mask"])
        options = traits[numbers]
        scores = options @ (weights @ observed["observation"])
        odds = np.exp(scores - scores.max())
        odds /= odds.sum()
        choice = np.argmax(scores + rng.gumbel(size=len(scores)))  # This draws a sample from `odds`.
        log_gradients[agent] += np.outer(options[choice] - odds @ options, observed["observation"])
        env.step(numbers[choice])
    return gradient


def train(episodes: int, players: int, seed: int) -> Array:
    """Return a row of weights for each action."""
    env = arena.rl.env(players, TRAINING_RULES)
    rng = np.random.default_rng(seed)
    traits = action_traits(env.action_space("player_0").n)
    weights = np.zeros((traits.shape[1], env.observation_space("player_0")["observation"].shape[0]))
    gradient, scale = np.zeros_like(weights), np.ones_like(weights)
    env.reset(seed=seed)
    for episode in range(1, episodes + 1):
        gradient += episode_gradient(env, weights, traits, rng)
        env.reset()
        if episode % BATCH == 0:  # This is a step of RMSProp.
            scale = 0.95 * scale + 0.05 * gradient**2
            weights += LEARNING_RATE * gradient / np.sqrt(scale + 1e-8)
            gradient[:] = 0
    return traits @ weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where to write the bot; it must be new or empty")
    parser.add_argument("--episodes", type=int, default=20_000)
    parser.add_argument("--players", type=int, default=2, choices=range(2, 9))
    parser.add_argument("--max-games", type=int, default=5_000, help="for the comparison")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.folder.is_file() or any(options.folder.glob("*")):
        parser.error(f"{options.folder} is in use. Name a new or empty folder.")

    weights = train(options.episodes, options.players, options.seed)
    options.folder.mkdir(parents=True, exist_ok=True)
    np.save(options.folder / "weights.npy", weights)
    (options.folder / "main.py").write_text(BOT)
    print(f"Wrote the bot to {options.folder}")

    result = arena.compare(
        options.folder, "builtin:random", seats=options.players, max_games=options.max_games, seed=options.seed + 1
    )
    print(f"Against builtin:random: {result.verdict}, scoring {result.score:.1%} in {result.games} games")


if __name__ == "__main__":
    main()
