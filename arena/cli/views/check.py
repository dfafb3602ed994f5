"""What `arena check` prints."""

import json
from collections.abc import Sequence
from textwrap import indent
from typing import Any

from arena import CheckResult
from arena.cli.terminal import say, shell_word, show_table
from arena.common.limits import show_duration
from arena.common.text import count

_OUTPUT_LINES = 20


def show_check(result: CheckResult) -> None:
    title = f"{result.bot} ({result.language})"
    if not result.passed:
        _show_failure(title, result)
        return
    limits = result.limits
    games = sum(usage["games"] for usage in result.by_seats)
    say(f"{title} passed {count(games, 'game')} against random players.", *result.account, "")
    allowed = {
        "seats": "limit",
        "slowest": show_duration(limits["move_ms"]),
        "bank used": show_duration(limits["bank_ms"]),
        "start-up": show_duration(limits["startup_ms"]),
        "peak memory": f"{limits['memory_mb']} MB",
    }
    rows = [usage | {"moves": f"{usage['moves']:,}"} | _figures([usage]) for usage in result.by_seats]
    headers = ["seats", "games", "moves", "mean move", "slowest", *_bank_column(result), "start-up", "peak memory"]
    show_table(headers, ([row.get(header) for header in headers] for row in [*rows, allowed]))
    if limits["bank_ms"]:
        say("", "bank used: the most in any one game.")
    say("", "Decisions met: " + ", ".join(f"{kind} {times:,}" for kind, times in result.decisions.items() if times))
    if unmet := [kind for kind, times in result.decisions.items() if not times]:
        say(f"Never came up, given the rules and its own choices: {', '.join(unmet)}")
    if result.near_limits:
        say(f"Careful: it is {_nearness(result)}. A slower machine may push it over.")
    for warning in result.warnings:
        say("", f"Warning: {warning}")
    _show_executable(result)


def show_class(results: Sequence[CheckResult]) -> None:
    rows, others = [], [*_bank_column(results[0]), "peak memory"]
    for result in results:
        figures = _figures(result.by_seats) if result.passed else {}
        verdict = _verdict(result)
        rows.append([result.bot, result.language, result.entry, verdict, *map(figures.get, ["slowest", *others])])
    words = ("bot", "language", "runs", "result")
    show_table([*words, "slowest move", *others], rows, left=words)
    for result in results:
        if result.passed and (result.built_with or result.unused or result.notes or result.warnings):
            warnings = [f"Warning: {warning}" for warning in result.warnings]
            say("", result.bot, indent("\n".join([*result.account, *warnings]), "  "))
    failures = [result for result in results if not result.passed]
    for result in failures:
        say("", f"{result.bot} ({result.fault})", indent("\n".join(_with_account(result)), "  "))
    say("", f"{len(results) - len(failures)} of {count(len(results), 'bot')} passed.")


def _verdict(result: CheckResult) -> str:
    if result.fault:
        return result.fault
    if result.near_limits:
        return _nearness(result)
    return "see its warning" if result.warnings else "ok"


def _show_failure(title: str, result: CheckResult) -> None:
    where = f" in {result.failed_at}" if result.failed_at else ""
    say(f"{title} FAILED{where}: {result.fault}")
    if result.turn:
        say("", "The turn:")
        say(*(f"  {key:<6}{json.dumps(value, separators=(',', ':'))}" for key, value in result.turn.items()))
    show_output("What it printed before:", result.output, result.detail)
    say("", *_with_account(result))
    _show_executable(result)


def show_output(title: str, output: str, detail: str) -> None:
    """The end of what a bot printed, less the lines that its fault's detail quotes."""
    lines, in_detail = output.splitlines(), detail.splitlines()
    while lines and lines[-1] in in_detail:
        lines.pop()
    if lines:
        say("", title, *(f"  | {line[:300]}" for line in lines[-_OUTPUT_LINES:]))


def _show_executable(result: CheckResult) -> None:
    if result.executable:
        say("", f"To debug it: gdb {shell_word(result.executable)}")


def _with_account(result: CheckResult) -> list[str]:
    """A failure to build or to start has it already."""
    return [result.detail, *(line for line in result.account if line not in result.detail)]


def _bank_column(result: CheckResult) -> list[str]:
    return ["bank used"] if result.limits["bank_ms"] else []


def _figures(usages: Sequence[dict[str, Any]]) -> dict[str, str]:
    def most(key: str) -> float:
        return float(max(usage[key] or 0 for usage in usages))

    return {
        "mean move": f"{most('mean_move_ms'):,.2f} ms",
        "slowest": f"{most('slowest_move_ms'):,.1f} ms",
        "bank used": f"{most('bank_used_ms'):,.0f} ms",
        "start-up": f"{most('startup_ms'):,.0f} ms",
        "peak memory": f"{most('peak_memory_mb'):.0f} MB" if most("peak_memory_mb") else "unknown",
    }


def _nearness(result: CheckResult) -> str:
    return f"near the {' and '.join(result.near_limits)} limit"
