"""Print the results of `arena check`."""

import json
from collections.abc import Sequence
from textwrap import indent
from typing import Any

from arena import CheckResult
from arena.cli.terminal import print_lines, show_table
from arena.common.limits import format_duration
from arena.common.system.programs import quote_for_shell
from arena.common.text import format_count
from arena.sandbox.traces import without_runtime_frames

_MAX_OUTPUT_LINES = 20


def show_check(result: CheckResult) -> None:
    title = f"{result.bot} ({result.language})"
    if not result.passed:
        _show_failure(title, result)
        return
    limits = result.limits
    games = sum(usage["games"] for usage in result.by_seats)
    print_lines(f"{title} passed {format_count(games, 'game')} against random players.", *result.account, "")
    limits_row = {
        "seats": "limit",
        "slowest": format_duration(limits["move_ms"]),
        "bank used": format_duration(limits["bank_ms"]),
        "start-up": format_duration(limits["startup_ms"]),
        "peak memory": f"{limits['memory_mb']} MB",
    }
    rows = [usage | {"moves": f"{usage['moves']:,}"} | _format_peaks([usage]) for usage in result.by_seats]
    headers = ["seats", "games", "moves", "mean move", "slowest", *_bank_column(result), "start-up", "peak memory"]
    show_table(headers, ([row.get(header) for header in headers] for row in [*rows, limits_row]))
    if limits["bank_ms"]:
        print_lines("", "bank used: the most in any one game.")
    print_lines(
        "", "Decisions met: " + ", ".join(f"{kind} {times:,}" for kind, times in result.decisions.items() if times)
    )
    if unreached := [kind for kind, times in result.decisions.items() if not times]:
        print_lines(f"These decisions did not occur in its games: {', '.join(unreached)}")
    if result.near_limits:
        print_lines(f"Warning: it is {_describe_near_limits(result)}. On a slower computer, it may go over the limit.")
    for warning in result.warnings:
        print_lines("", f"Warning: {warning}")
    _show_executable(result)


def show_league_check(results: Sequence[CheckResult]) -> None:
    rows = []
    last_headers = [*_bank_column(results[0]), "peak memory"]
    for result in results:
        peaks = _format_peaks(result.by_seats) if result.passed else {}
        peak_cells = [peaks.get(header) for header in ["slowest", *last_headers]]
        rows.append([result.bot, result.language, result.entry, _verdict(result), *peak_cells])
    text_headers = ("bot", "language", "runs", "result")
    show_table([*text_headers, "slowest move", *last_headers], rows, text_columns=text_headers)
    for result in results:
        if result.passed and (result.built_with or result.unused or result.notes or result.warnings):
            warnings = [f"Warning: {warning}" for warning in result.warnings]
            print_lines("", result.bot, indent("\n".join([*result.account, *warnings]), "  "))
    failures = [result for result in results if not result.passed]
    for result in failures:
        print_lines("", f"{result.bot} ({result.fault})", indent("\n".join(_failure_lines(result)), "  "))
    print_lines("", f"{len(results) - len(failures)} of {format_count(len(results), 'bot')} passed.")


def _verdict(result: CheckResult) -> str:
    if result.fault:
        return result.fault
    if result.near_limits:
        return _describe_near_limits(result)
    return "see its warning" if result.warnings else "ok"


def _show_failure(title: str, result: CheckResult) -> None:
    where = f" in {result.failed_at}" if result.failed_at else ""
    print_lines(f"{title} FAILED{where}: {result.fault}")
    if result.turn:
        print_lines("", "The turn:")
        print_lines(*(f"  {key:<6}{json.dumps(value, separators=(',', ':'))}" for key, value in result.turn.items()))
    show_output("What it printed before:", result.output, result.detail)
    print_lines("", *_failure_lines(result))
    _show_executable(result)


def show_output(title: str, output: str, detail: str) -> None:
    """Print the end of a bot's output, without the last lines if the fault's `detail` already quotes them."""
    lines = without_runtime_frames(output).splitlines()
    detail_lines = ["", *detail.splitlines()]
    while lines and lines[-1] in detail_lines:
        lines.pop()
    if lines:
        print_lines("", title, *(f"  | {line[:300]}" for line in lines[-_MAX_OUTPUT_LINES:]))


def _show_executable(result: CheckResult) -> None:
    if result.executable:
        print_lines("", f"To debug it: gdb {quote_for_shell(result.executable)}")


def _failure_lines(result: CheckResult) -> list[str]:
    """Return the failure's detail, and then the description of the program that ran.

    The detail of a failure to build or to start already holds that description, so its lines are not repeated.
    """
    return [result.detail, *(line for line in result.account if line not in result.detail)]


def _bank_column(result: CheckResult) -> list[str]:
    """Return the header of the time bank's column in a list, which is empty if the limits have no bank."""
    return ["bank used"] if result.limits["bank_ms"] else []


def _format_peaks(usages: Sequence[dict[str, Any]]) -> dict[str, str]:
    """Return the highest value of each measurement over these table sizes, as text, by column header."""

    def highest(key: str) -> float:
        return float(max(usage[key] or 0 for usage in usages))

    return {
        "mean move": f"{highest('mean_move_ms'):,.2f} ms",
        "slowest": f"{highest('slowest_move_ms'):,.1f} ms",
        "bank used": f"{highest('bank_used_ms'):,.0f} ms",
        "start-up": f"{highest('startup_ms'):,.0f} ms",
        "peak memory": f"{highest('peak_memory_mb'):.0f} MB" if highest("peak_memory_mb") else "unknown",
    }


def _describe_near_limits(result: CheckResult) -> str:
    return f"near the {' and '.join(result.near_limits)} limit"
