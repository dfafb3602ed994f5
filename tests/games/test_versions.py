"""Check recorded digests of games, because a game or a built-in bot that plays differently needs a new version.

Raise its `version`, or its entry in `bot_versions`, and record it with `python -m tests.games.test_versions`. That only
ever adds to the record, because stored leagues hold the games of each version.
"""

import hashlib
import json
from pathlib import Path

import pytest

import arena
from arena.games.audit import random_play, to_json
from arena.games.registry import find_game
from arena.sdk.builtin import builtin_bots
from arena.submissions.builtin_versions import declared_version

RECORD = Path(__file__).with_name("versions.json")
OTHER_RULINGS = {
    "deck": {"values": 14, "copies": 4, "jokers": 4},
    "hand_size": 6,
    "must_beat": False,
    "trick": "until_all_pass",
    "returned_cards": "bottom",
    "orphan_lead": "last_position",
    "max_tricks": 8,
    "max_rounds": 5,
}
RULES = {"bouffon": [{}, OTHER_RULINGS], "liars_dice": [{}, {"dice": 2, "faces": 4, "wild_ones": False}]}
SUBJECTS = [(name, bot) for name in RULES for bot in (None, *builtin_bots(find_game(name).load()))]


def label(name, bot):
    game = find_game(name).load()
    return f"{name} {game.version}" + (f", {bot} {declared_version(game, bot)}" if bot else "")


def everything_sent_to_bots(name):
    for rules in RULES[name]:
        game = find_game(name, rules).load()
        yield game.rules
        for players in range(2, 9):
            for seed in range(3):
                for state, action in random_play(game, players, seed):
                    if state.player is not None:
                        yield [state.view(state.player), list(state.legal())]
                        state.apply(action)
                yield [state.events, game.events_for(state, 0, 0), state.places()]


def games_of(name, bot):
    for rules in RULES[name]:
        if bot == "expert":  # It does not suit that deck, and a fitted table may differ between processors.
            rules = {key: value for key, value in rules.items() if key not in ("deck", "max_tricks", "max_rounds")}
        for players in (2, 3, 6) if bot != "expert" else range(2, 9):
            table = [f"builtin:{bot}"] * (1 if bot == "search" else players - 1)
            table += ["builtin:random"] * (players - len(table))
            games = 1 if bot in ("search", "expert") else 8
            yield from arena.play(table, games=games, seed=1, game=name, rules=rules, events=True)


def behaviour_digest(name, bot):
    digest = hashlib.sha256()
    parts = games_of(name, bot) if bot else everything_sent_to_bots(name)
    for part in parts:
        digest.update(to_json(part).encode())
    return digest.hexdigest()


@pytest.mark.parametrize(("name", "bot"), SUBJECTS)
def test_a_game_or_bot_plays_as_recorded_for_its_version(name, bot):
    assert behaviour_digest(name, bot) == json.loads(RECORD.read_text()).get(label(name, bot)), __doc__


if __name__ == "__main__":
    current = {label(*subject): behaviour_digest(*subject) for subject in SUBJECTS}
    RECORD.write_text(json.dumps(current | json.loads(RECORD.read_text()), indent=2, sort_keys=True) + "\n")
