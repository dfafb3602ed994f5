"""Train a neural network against builtin:heuristic, write it out as a bot, and test that bot.

    python examples/train_policy.py my_bot

It needs arena's `rl` extra, and takes about three minutes.
The method is advantage actor-critic, in plain NumPy.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np

import arena
import arena.rl

GAMES = 256
STEPS_PER_BATCH = 32
EXAMPLES_PER_UPDATE = 1024
BATCHES_PER_REPORT = 200
HIDDEN_WIDTHS = (128, 128)
LEARNING_RATE = 1.5e-3
GAE_LAMBDA = 0.65
"""A move's advantage is the change in the expected result after it, plus this share of the next move's advantage."""
ENTROPY_BONUS = 0.08
"""This is the reward for staying undecided, so that the policy goes on trying other actions."""

BOT = '''\
"""A neural network that examples/train_policy.py has trained."""

from pathlib import Path

import numpy as np

from arena.sdk import action_at, action_mask, observation, run

*HIDDEN_LAYERS, LAST_LAYER = np.load(Path(__file__).with_name("weights.npz")).values()


def choose(view, legal):
    numbers = observation(view, memory=True)
    for layer in HIDDEN_LAYERS:
        numbers = np.maximum(numbers @ layer[:-1] + layer[-1], 0)
    scores = numbers @ LAST_LAYER[:-1] + LAST_LAYER[-1]
    return action_at(view, np.argmax(np.where(action_mask(view, legal), scores, -np.inf)))


if __name__ == "__main__":
    run(choose, parallel=32)
'''


class Network:
    """The outputs are a score for each action, and then the result that the player can expect."""

    def __init__(self, input_scales, action_count, rng):
        self.input_scales = input_scales
        self.traits = output_traits(action_count)
        widths = [len(input_scales), *HIDDEN_WIDTHS, len(self.traits)]
        # A layer has a row for each of its inputs, and a last row for the biases.
        self.layers = [
            rng.normal(0, rows**-0.5, (rows + 1, columns)).astype("f4") for rows, columns in pairwise(widths)
        ]
        self.layers[-1] *= 0.01
        self.mean_gradients = [np.zeros_like(layer) for layer in self.layers]
        self.mean_squares = [np.zeros_like(layer) for layer in self.layers]

    def forward(self, observations):
        self.layer_inputs = [observations * self.input_scales]
        for layer in self.layers[:-1]:
            self.layer_inputs.append(np.maximum(self.layer_inputs[-1] @ layer[:-1] + layer[-1], 0))
        outputs = (self.layer_inputs[-1] @ self.layers[-1][:-1] + self.layers[-1][-1]) @ self.traits
        return outputs[:, :-1], outputs[:, -1]

    def improve(self, score_gradients, result_gradients, rate):
        """Move the latest outputs in these directions, by backpropagation and a step of Adam."""
        gradients = np.column_stack([score_gradients, result_gradients]) @ self.traits.T
        for depth in reversed(range(len(self.layers))):
            layer, inputs = self.layers[depth], self.layer_inputs[depth]
            change = np.vstack([inputs.T @ gradients, gradients.sum(axis=0)]) + 1e-9
            if depth:
                gradients = gradients @ layer[:-1].T * (inputs > 0)
            self.mean_gradients[depth] += 0.1 * (change - self.mean_gradients[depth])
            self.mean_squares[depth] += 0.005 * (change**2 - self.mean_squares[depth])
            layer += rate * self.mean_gradients[depth] / (np.sqrt(self.mean_squares[depth]) + 1e-5)

    def policy_layers(self):
        """Return plain layers that lead from an observation to the scores of the actions."""
        first, *middle, last = self.layers
        return [first * np.append(self.input_scales, 1)[:, None], *middle, last @ self.traits[:, :-1]]


def output_traits(action_count):
    """Return which traits each output adds up. Plays of the same shape or value share a trait, and learn together."""
    first_play, shapes = 9, 14  # See "Actions" in docs/reference/encoding.md.
    value, shape = np.divmod(np.arange(action_count - first_play), shapes)
    traits = np.zeros((first_play + shapes + value.max() + 3, action_count + 1), "f4")
    traits[:first_play, :first_play] = np.eye(first_play)
    plays = np.arange(first_play, action_count)
    traits[first_play + shape, plays] = traits[first_play + shapes + value, plays] = 1
    traits[-2, plays] = 2 * value / value.max() - 1
    traits[-1, -1] = 1
    return traits


def probabilities_of(scores, masks):
    legal_scores = np.where(masks, scores, -np.inf)
    weights = np.exp((legal_scores - legal_scores.max(axis=1, keepdims=True)).clip(-30)) * masks
    return weights / weights.sum(axis=1, keepdims=True)


def sample(probabilities, rng):
    totals = probabilities.cumsum(axis=1)
    return (totals > 0.999999 * totals[:, -1:] * rng.random((len(totals), 1))).argmax(axis=1)


def play_batch(env, seen, network, rng):
    """Play some steps of every game. Return the examples, the final rewards, and the last observations."""
    steps = []
    for _ in range(STEPS_PER_BATCH):
        scores, expected = network.forward(seen["observation"])
        actions = sample(probabilities_of(scores, seen["action_mask"]), rng)
        next_seen, rewards, ended, _, _ = env.step(actions)
        steps.append((seen["observation"], seen["action_mask"], actions, expected, rewards, ended))
        seen = next_seen
    observations, masks, actions, expected, rewards, ended = map(np.stack, zip(*steps, strict=True))
    advantages = np.zeros_like(expected)
    _, later_result = network.forward(seen["observation"])
    for step in reversed(range(STEPS_PER_BATCH)):
        advantages[step] = np.where(ended[step], rewards[step], later_result) - expected[step]
        later_result = expected[step] + GAE_LAMBDA * advantages[step]
    examples = [np.concatenate(array) for array in (observations, masks, actions, advantages, expected + advantages)]
    return examples, rewards[ended], seen


def learn(network, observations, masks, actions, advantages, targets, rate):
    """Make the actions with a high advantage more likely, and move the expected results towards their targets."""
    scores, expected = network.forward(observations)
    probabilities = probabilities_of(scores, masks)
    advantages = advantages / (advantages.std() + 1e-6)
    surprises = -np.log(probabilities + 1e-9)
    entropy = (probabilities * surprises).sum(axis=1, keepdims=True)
    gradients = probabilities * (ENTROPY_BONUS * (surprises - entropy) - advantages[:, None])
    gradients[np.arange(len(actions)), actions] += advantages
    network.improve(gradients, 2 * (targets - expected), rate)


def train(batches, players, opponent, seed):
    rng = np.random.default_rng(seed)
    env = arena.rl.vector_env(GAMES, players, opponents=opponent, memory=True)
    seen, _ = env.reset(seed=seed)
    # One card changes the hand's shares by only 0.1 or 0.2, which a network is slow to notice.
    input_scales = np.ones(seen["observation"].shape[1], "f4")
    input_scales[:11] = [10] + [5] * 10
    network = Network(input_scales, env.single_action_space.n, rng)
    results = []
    for batch in range(1, batches + 1):
        progress = batch / batches
        examples, rewards, seen = play_batch(env, seen, network, rng)
        rate = LEARNING_RATE * min(20 * progress, 1 - progress)
        for rows in rng.permutation(GAMES * STEPS_PER_BATCH).reshape(-1, EXAMPLES_PER_UPDATE):
            learn(network, *(array[rows] for array in examples), rate)
        results += rewards.tolist()
        if batch % BATCHES_PER_REPORT == 0:
            print(
                f"{progress:4.0%} done: it scored {(1 + np.mean(results)) / 2:.0%} in {len(results):,} games",
                flush=True,
            )
            results = []
    return network


def write_bot(network, folder):
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / "weights.npz", *network.policy_layers())
    (folder / "main.py").write_text(BOT)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where to write the bot; it must be new or empty")
    parser.add_argument("--batches", type=int, default=2_800, help="how long to train")
    parser.add_argument("--players", type=int, default=2, choices=range(2, 9))
    parser.add_argument("--opponent", default="builtin:heuristic", help="the built-in bot to train and test against")
    parser.add_argument("--max-games", type=int, default=5_000, help="for the comparison")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.folder.is_file() or any(options.folder.glob("*")):
        parser.error(f"{options.folder} is in use. Name a new or empty folder.")
    if options.batches < 1:
        parser.error("--batches must be 1 or more.")

    try:
        network = train(options.batches, options.players, options.opponent, options.seed)
    except (arena.InputError, ImportError) as error:
        parser.error(str(error))
    write_bot(network, options.folder)
    print(f"Wrote the bot to {options.folder}", flush=True)

    result = arena.compare(
        options.folder, options.opponent, seats=options.players, max_games=options.max_games, seed=options.seed + 1
    )
    print(f"Against {options.opponent}: {result.verdict}, scoring {result.score:.1%} in {result.games} games")


if __name__ == "__main__":
    main()
