"""Test that a mistake in each rare rule is caught, at a position whose situations name that rule."""

import pytest

from arena.games.registry import find_game
from arena.league.setup import Setup
from arena.submissions.named_bots import find_bots_at_paths
from arena.tournament.workers.jobs import Conditions
from arena.workbench.model_job import CheckModel
from tests.workbench.check_model.simulators import write_simulator

CHAINING_BOARD = {"board": {"star": 12, "squares": {2: "back", 3: "forward", 8: "back"}}}
BOARD_FIELDS = "player phase tokens places round moves"
# Each case has the fault, the rules that it needs, the situation that shows it, and the fields that may differ first.
FAULTS = [
    ("never plays jokers alone", {}, "", "legal"),
    ("plays five cards", {}, "more than four of a kind", "legal"),
    ("must play after a draw", {}, "after a draw", "legal"),
    ("draws from an empty pile", {}, "an empty pile", "legal"),
    ("ends the trick when one is out", {}, "going out in mid-trick", "player phase hands pile top"),
    ("finishes the last trick", {}, "a round that ends in mid-trick", BOARD_FIELDS),
    ("passes the orphan lead clockwise", {}, "the orphan lead", "player"),
    ("allows one more trick", {}, "the trick cap", BOARD_FIELDS),
    ("allows one more round", {}, "the round cap", "player"),
    ("moves seven at most", {}, "a table of 8", BOARD_FIELDS),
    *(
        (f"ignores {effect}", {}, f"a {effect} square", BOARD_FIELDS)
        for effect in ("swap", "back", "forward", "green", "purple")
    ),
    ("ignores bouffon", {}, "a bouffon square", "player order trick moves"),
    ("uses a square twice", {}, "used", BOARD_FIELDS),
    ("forgets used squares at a swap", {}, "a swap", BOARD_FIELDS),
    ("swaps with a crossed token", {}, "a swap after a token has crossed", "legal"),
    ("waits for an impossible swap", {}, "a swap with nobody to choose", "player"),
    ("wins on the star", {}, "stopping on the star", BOARD_FIELDS),
    ("ranks the crossed by square", {}, "several tokens crossing", "places"),
    ("breaks ties by number", {}, "a tie in places", "places"),
    ("has no ceiling for jokers", {"joker_max": 6}, "", "legal"),
    ("plays one lap", {"trick": "until_all_pass"}, "", "player trick pile"),
    ("draws the last card put back", {"returned_cards": "bottom"}, "a draw from the bottom", "hands bottom"),
    ("chains effects", CHAINING_BOARD, "an effect that does not chain", BOARD_FIELDS),
    ("goes below the start", CHAINING_BOARD, "going back to the start", BOARD_FIELDS),
]


@pytest.mark.parametrize(("fault", "rules", "situation", "fields"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_planted_fault_is_caught_and_named(tmp_path, fault, rules, situation, fields):
    """The job runs in this process, so that each case does not have to start a worker."""
    setup = Setup(find_game("bouffon", rules))
    [program] = find_bots_at_paths([write_simulator(tmp_path, fault)], setup)
    conditions = Conditions(setup.game, setup.limits, secret=1, sandbox=False)

    failure = CheckModel(program, conditions, positions=300, seed=0, all_rules=False).run().failure

    assert failure.kind == "difference"
    assert failure.differences[0]["field"].startswith(tuple(fields.split()))
    assert situation in ", ".join(failure.step["situations"])
    assert "A new process" not in failure.detail
