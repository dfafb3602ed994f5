"""Print the results of `arena check-model`."""

import json
from itertools import zip_longest
from typing import Any

from arena import ModelCheck
from arena.cli.terminal import print_lines
from arena.cli.views.check import show_output
from arena.common.system.programs import quote_for_shell
from arena.common.text import format_count

_MAX_VALUE_LENGTH = 600


def show_model_check(result: ModelCheck) -> None:
    if result.passed:
        _show_pass(result)
    else:
        _show_failure(result)


def _show_pass(result: ModelCheck) -> None:
    rules_clause = f", under {len(result.rules)} sets of rules" if len(result.rules) > 1 else ""
    print_lines(
        f"{result.program} agrees with the rules in {format_count(result.positions, 'position')}{rules_clause}.",
        *result.account,
    )
    if result.covered:
        width = max(map(len, result.covered))
        cells = [f"  {times:>7,}  {name:<{width}}" for name, times in result.covered.items()]
        half = (len(cells) + 1) // 2
        rows = zip_longest(cells[:half], cells[half:], fillvalue="")
        print_lines("", "Positions with:", *((left + right).rstrip() for left, right in rows))
    if result.unreached:
        print_lines("", f"These situations did not occur, so they were not checked: {', '.join(result.unreached)}.")
        print_lines("More --positions may reach them, if the rules allow it.")
    if len(result.rules) == 1:
        print_lines("", "That is under one set of rules. --all-rules tries the other values of every ruling too.")


def _show_failure(result: ModelCheck) -> None:
    positions_clause = f" after {format_count(result.positions, 'correct position')}" if result.positions else ""
    print_lines(f"{result.program} FAILED{positions_clause}: {result.fault}")
    if step := result.step:
        print_lines("", "The position:", *_format_fields(step["position"]))
        changes = {"rules changed": result.rules[-1]} if result.rules[-1] else {}
        print_lines("", "The step:", *_format_fields({"action": step["action"], "chance": step["chance"], **changes}))
        if step["situations"]:
            print_lines(f"It involves {', '.join(step['situations'])}.")
    show_output("What it printed:", result.output, result.detail)
    print_lines("", result.detail)
    for difference in result.differences:
        print_lines("", f"{difference['field']}:", *_format_fields(_fields_to_show(difference)))
    if account := [line for line in result.account if line not in result.detail]:
        print_lines("", *account)
    if step:
        program = quote_for_shell(result.executable) if result.executable else "it"
        print_lines("", f"To see it again, give {program} these two lines on stdin:", *result.reproduce)


def _fields_to_show(difference: dict[str, Any]) -> dict[str, Any]:
    """Return the parts of a difference to print.

    Two long lists would hide what differs between them, so then only their missing and extra items are shown.
    """
    full_values = {key: difference[key] for key in ("expected", "got")}
    differing_items = {key: difference[key] for key in ("missing", "extra") if difference.get(key)}
    if differing_items and len(_format_value(full_values)) > _MAX_VALUE_LENGTH // 2:
        return differing_items
    return full_values | differing_items


def _format_fields(values: dict[str, Any]) -> list[str]:
    width = max(map(len, values), default=0)
    return [f"  {key:<{width}}  {_format_value(value)}" for key, value in values.items()]


def _format_value(value: Any) -> str:
    text = json.dumps(value, separators=(",", ":"))
    return text if len(text) <= _MAX_VALUE_LENGTH else f"{text[:_MAX_VALUE_LENGTH]}..."
