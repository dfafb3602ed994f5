"""Test the SDK as an author uses it: over real pipes, in process, and as docs/reference/sdk.md shows it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import arena
import arena.sdk
from arena.games.bouffon.game import Bouffon
from arena.games.dialect import Dialect, JsonRecord, dialect_for
from tests.games.tables import J, after, play, table, typed_view

PAGE = (Path(__file__).parents[2] / "docs/reference/sdk.md").read_text()
STATE = after(table([5, 1], [J, 2, 7], joker_max=7), play(5))
HELLO = {"type": "hello", "protocol": 1, "game": "bouffon", "rules": Bouffon({}).rules}
START = {"type": "game_start", "you": 1, "players": 2, "seed": 123}
TURN = {"type": "turn", "id": 1, "view": STATE.view(1), "events": STATE.events, "legal": STATE.legal(), "time_ms": 900}
END = {"type": "game_end", "places": [2, 1], "events": []}


def converse(source, *messages):
    """Run a bot with this source, send it the messages, and return its replies and its log."""
    lines = "".join(json.dumps(message) + "\n" for message in messages)
    command = [sys.executable, "-u", "-c", f"from arena.sdk import Bot, run\n{source}"]
    bot = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    return [json.loads(line) for line in bot.stdout.splitlines() if line.startswith("{")], bot.stderr


def test_a_class_bot_receives_every_message_and_ignores_unknown_ones():
    source = """
class Chatty(Bot):
    def game_start(self, you, players): print("start", you, players)
    def choose(self, view, legal):
        print(view.hand, view.top.value, view.rules.star, view.time_ms, view.events[0]["type"], legal[0].jokers)
        return legal[-1]
    def game_end(self, places, events): print("end", places)
run(Chatty)
"""
    replies, log = converse(source, HELLO, {"type": "news"}, START, {**TURN, "extra": 1}, END)
    assert replies == [{"ready": True}, {"id": 1, "action": 2}]
    assert log.splitlines() == ["start 1 2", "[0, 2, 7] 5 40 900 play 1", "end [2, 1]"]


def test_no_print_can_corrupt_a_reply():
    source = """
import os
print("loading", end="")
def choose(view, legal):
    print('{"id":1,"action":9}', end="")
    os.write(1, b"from C")
    return 0
run(choose)
"""
    replies, log = converse(source, HELLO, START, TURN)
    assert replies == [{"ready": True}, {"id": 1, "action": 0}]
    assert log == '{"id":1,"action":9}from C'


def test_a_wrong_answer_goes_to_the_referee_to_be_judged():
    source = "answers = iter([None, True, {'type': 'pass'}, {1}])\nrun(lambda view, legal: next(answers))"
    replies, _ = converse(source, HELLO, START, TURN, TURN, TURN, TURN)
    assert json.dumps([reply["action"] for reply in replies[1:]]) == '[null, true, {"type": "pass"}, "{1}"]'


def test_random_numbers_follow_the_games_seed():
    source = "import random\nrun(lambda view, legal: print(view.rng.random(), random.random()) or 0)"
    _, log = converse(source, HELLO, START, TURN, {**START, "seed": 4}, TURN, START, TURN)
    first, other, again = (line.split() for line in log.splitlines())
    assert first == again and not set(first) & set(other)


def test_a_bot_imports_no_slow_module():
    script = "import sys; before = set(sys.modules); import arena.sdk; print(*set(sys.modules) - before)"
    # -S skips `site`, whose own imports would hide those of the SDK.
    run = subprocess.run([sys.executable, "-S", "-c", script], capture_output=True, cwd=Path(arena.__file__).parents[1])
    loaded = set(run.stdout.decode().split())
    assert "arena.sdk" in loaded
    assert not loaded & {"typing", "dataclasses", "numpy", "pathlib", "arena.games.bouffon.state"}
    assert {name.split(".")[1] for name in loaded if name.startswith("arena.")} == {"common", "games", "sdk"}
    assert {name for name in loaded if name.startswith("arena.common.")} == {"arena.common.errors"}


def test_a_bot_loads_only_the_game_that_it_is_greeted_with():
    def modules_after(hello):
        _, log = converse("import sys; run(lambda view, legal: 0); print(*sys.modules)", hello)
        return {name for name in log.split() if name.startswith("arena.games.")}

    generic = {"arena.games.dialect", "arena.games.interface"}
    assert modules_after({**HELLO, "game": "liars_dice", "rules": {}}) == generic
    typed = {
        "arena.games.bouffon",
        *(f"arena.games.bouffon.{name}" for name in ("actions", "rules", "view")),
    }
    assert modules_after(HELLO) == generic | typed


@pytest.mark.parametrize("game", ["high_card", "liars_dice", "registry", "__pycache__", "", ".", "Bouffon", "bouffon/"])
def test_a_game_that_declares_no_dialect_gets_the_generic_one(game):
    assert type(dialect_for(game)) is Dialect


def test_pipes_and_in_process_play_give_the_same_types(capsys):
    source = "lambda view, legal: print(type(view), type(view.rules), type(legal[0])) or 0"
    _, log = converse(f"run({source})", HELLO, START, TURN)
    list(arena.play([eval(source)] * 2, seed=1, rules=Bouffon.quick_rules))
    assert set(capsys.readouterr().out.splitlines()) == {log.strip()}
    assert log.strip() == f"{arena.sdk.View} {arena.sdk.Rules} {arena.sdk.Action}"


def test_a_star_import_and_dir_give_every_public_name():
    _, log = converse("import arena.sdk, sys; print(*dir(arena.sdk), file=sys.stderr)")
    names = {}
    exec("from arena.sdk import *", names)
    assert set(arena.sdk.__all__) <= set(log.split()) & set(names)


def test_an_action_an_index_and_a_numpy_index_mean_the_same():
    def reorders(view, legal):
        legal.reverse()
        return legal[0]

    bots = reorders, lambda view, legal: len(legal) - 1, lambda view, legal: np.int64(len(legal) - 1)
    games = [next(arena.play([bot, "builtin:greedy"], seed=1, events=True))["events"] for bot in bots]
    assert games[0] == games[1] == games[2]


def test_a_bot_without_choose_is_told_so():
    class Silent(arena.sdk.Bot):
        pass

    with pytest.raises(arena.BotError, match=r"Silent.*method choose"):
        list(arena.play([Silent, Silent], seed=1))


def test_a_view_can_be_read_like_a_dict():
    record = JsonRecord({"hand": [1]})
    assert (record["hand"], "hand" in record, "pile" in record) == ([1], True, False)


def test_unseen_cards_leave_out_the_hand_and_the_trick():
    unseen = arena.sdk.unseen_cards(typed_view(STATE))
    assert [unseen.count(card) for card in range(11)] == [9, 5, 4, 5, 5, 4, 5, 4, 5, 5, 5]


@pytest.mark.parametrize("source", re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL), ids=lambda _: "block")
def test_each_documented_bot_plays(source):
    names = {"__name__": "bot"}
    exec(source, names)
    bot = names[re.search(r"run\((\w+)\)", source)[1]]
    settings = {"game": "liars_dice"} if "view.bid" in source else {"rules": {"board": {"star": 12}}}
    [row] = arena.play([bot] * 3, seed=1, **settings)
    assert sorted(row["places"]) == [1, 2, 3]


def test_each_documented_attribute_exists():
    view = None

    def capture(seen, legal):
        nonlocal view
        view = seen
        return 0

    list(arena.play([capture] * 2, seed=1, rules={"max_rounds": 1}))
    owners = {"view": view, "view.rules": view.rules, "action": STATE.legal()[0], "state": arena.sdk.imagine(view)}
    tables = dict(re.findall(r"^\| `([\w.]+)\.` .*\n((?:\|.*\n)+)", PAGE, re.MULTILINE))
    assert tables.keys() == owners.keys()
    for owner, rows in tables.items():
        names = [name for row in rows.splitlines() for name in re.findall(r"`(\w+)", row.split("|")[1])]
        assert names and [name for name in names if not hasattr(owners[owner], name)] == []


def test_each_public_name_loads_and_is_documented():
    for name in arena.sdk.__all__:
        assert getattr(arena.sdk, name) is not None
        assert re.search(rf"\b{name}\b", PAGE)
