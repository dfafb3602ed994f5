"""Compare a game with its recording, so that any change to the rules, the deals or the narration shows as a diff.

After an intended change, rewrite the recording with `python -m tests.games.test_playthrough`.
"""

from pathlib import Path

from arena.games.bouffon.game import Bouffon
from tests.games.tables import J, after, moved, play, random_game, table

RECORD = Path(__file__).with_name("playthrough.txt")
NAMES = ["Ada", "Bob", "Cleo"]
SQUARES = {2: "bouffon", 3: "forward", 4: {"green": 7}, 9: "swap", 10: "back", 11: {"purple": 8}}
RULES = {"board": {"star": 12, "squares": SQUARES}}


def playthrough():
    *_, state = random_game(RULES, len(NAMES), seed=223)  # This game is short, and has all six effects.
    return "\n".join(Bouffon(RULES).narrate(state.events, NAMES)).lstrip() + "\n"


def test_the_recorded_game_plays_as_it_did():
    assert playthrough() == RECORD.read_text()


def test_a_game_narrated_for_one_player_keeps_the_other_hands_hidden():
    game = Bouffon(RULES)
    *_, state = random_game(RULES, 3, 0)
    lines = "\n".join(game.narrate(game.events_for(state, 0, 0), NAMES)).splitlines()
    assert {line.split()[0] for line in lines if "holds" in line} == {"Ada"}
    assert {line.split()[0] for line in lines if "(hidden)" in line} == {"Bob", "Cleo"}


def test_a_person_is_shown_what_to_beat_and_their_choices():
    game = Bouffon({})
    state = after(table([5, 5, 1], [J, 7], [2]), play(5, 5))
    shown = game.show_view(state.view(1), NAMES)
    assert "To beat: 2 x 5, played by Ada." in shown and "Your hand: J 7" in shown
    assert [game.show_action(action, NAMES) for action in state.legal()] == ["play two 7s, with a joker"]
    swaps = moved([0, 0, 0], {3: "swap"}).legal()
    assert [game.show_action(action, NAMES) for action in swaps] == ["swap with Bob", "swap with Cleo"]


if __name__ == "__main__":
    RECORD.write_text(playthrough())
