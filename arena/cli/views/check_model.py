"""What `arena check-model` prints."""

import json
from itertools import zip_longest
from typing import Any

from arena import ModelCheck
from arena.cli.terminal import say, shell_word
from arena.cli.views.check import show_output
from arena.common.text import count

_LONGEST_VALUE = 600


def show_model_check(result: ModelCheck) -> None:
    if result.passed:
        _show_pass(result)
    else:
        _show_failure(result)


def _show_pass(result: ModelCheck) -> None:
    under = f", under {len(result.rules)} sets of rules" if len(result.rules) > 1 else ""
    say(f"{result.program} agrees with the rules in {count(result.positions, 'position')}{under}.", *result.account)
    if result.covered:
        width = max(map(len, result.covered))
        cells = [f"  {times:>7,}  {name:<{width}}" for name, times in result.covered.items()]
        half = (len(cells) + 1) // 2
        rows = zip_longest(cells[:half], cells[half:], fillvalue="")
        say("", "Positions with:", *((left + right).rstrip() for left, right in rows))
    if result.unreached:
        say("", f"Never reached, so not checked: {', '.join(result.unreached)}.")
        say("More --positions may reach them, if the rules allow it.")
    if len(result.rules) == 1:
        say("", "That is under one set of rules. --all-rules tries the other values of every ruling too.")


def _show_failure(result: ModelCheck) -> None:
    after = f" after {count(result.positions, 'correct position')}" if result.positions else ""
    say(f"{result.program} FAILED{after}: {result.fault}")
    if step := result.step:
        say("", "The position:", *_fields(step["position"]))
        changes = {"rules changed": result.rules[-1]} if result.rules[-1] else {}
        say("", "The step:", *_fields({"action": step["action"], "chance": step["chance"], **changes}))
        if step["situations"]:
            say(f"It involves {', '.join(step['situations'])}.")
    show_output("What it printed:", result.output, result.detail)
    say("", result.detail)
    for difference in result.differences:
        say("", f"{difference['field']}:", *_fields(_worth_showing(difference)))
    if account := [line for line in result.account if line not in result.detail]:
        say("", *account)
    if step:
        program = shell_word(result.executable) if result.executable else "it"
        say("", f"To see it again, give {program} these two lines on stdin:", *result.reproduce)


def _worth_showing(difference: dict[str, Any]) -> dict[str, Any]:
    """Two long lists only bury what sets them apart."""
    whole = {key: difference[key] for key in ("expected", "got")}
    apart = {key: difference[key] for key in ("missing", "extra") if difference.get(key)}
    return apart if apart and len(_value(whole)) > _LONGEST_VALUE // 2 else whole | apart


def _fields(values: dict[str, Any]) -> list[str]:
    width = max(map(len, values), default=0)
    return [f"  {key:<{width}}  {_value(value)}" for key, value in values.items()]


def _value(value: Any) -> str:
    text = json.dumps(value, separators=(",", ":"))
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
