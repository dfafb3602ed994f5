"""What `arena check` prints."""

import json
from collections.abc import Sequence
from textwrap import indent

from arena.cli.terminal import say, show_table
from arena.league.model import League
from arena.limits import MB, Limits, show_duration
from arena.referee.process_seat import Timing
from arena.text import count
from arena.workbench.trial import Checkup

_OUTPUT_LINES = 20
_NEAR_A_LIMIT = 0.8


def show_checkup(checkup: Checkup, league: League) -> None:
    title = f"{checkup.bot.name} ({checkup.bot.program.recipe.language})"
    if checkup.failure:
        _show_failure(title, checkup)
        return
    limits = league.limits
    say(f"{title} passed {count(checkup.games.total(), 'game')} against random players.", "")
    allowed = {
        "seats": "limit",
        "slowest": show_duration(limits.move_ms),
        "bank used": show_duration(limits.bank_ms),
        "start-up": show_duration(limits.startup_ms),
        "peak memory": f"{limits.memory_mb} MB",
    }
    rows = [
        {"seats": str(size), "games": str(checkup.games[size]), "moves": f"{timing.moves:,}", **_figures([timing])}
        for size, timing in checkup.timings.items()
    ]
    headers = ["seats", "games", "moves", "mean move", "slowest", *_bank_column(limits), "start-up", "peak memory"]
    show_table(headers, ([row.get(header) for header in headers] for row in [*rows, allowed]))
    if limits.bank_ms:
        say("", "bank used: the most in any one game.")
    say("", "Decisions met: " + ", ".join(f"{kind} {number:,}" for kind, number in checkup.decisions.most_common()))
    if unmet := [kind for kind in league.game.load().decisions if kind not in checkup.decisions]:
        say(f"Never came up, given the rules and its own choices: {', '.join(unmet)}")
    if near := _near_limits(checkup, limits):
        say(f"Careful: it is {near}. A slower machine may push it over.")


def show_class(checkups: Sequence[Checkup], league: League) -> None:
    rows, others = [], [*_bank_column(league.limits), "peak memory"]
    for checkup in checkups:
        figures = {} if checkup.failure else _figures(list(checkup.timings.values()))
        result = checkup.failure.kind if checkup.failure else _near_limits(checkup, league.limits) or "ok"
        rows.append(
            [checkup.bot.name, checkup.bot.program.recipe.language, result, *map(figures.get, ["slowest", *others])]
        )
    words = ("bot", "language", "result")
    show_table([*words, "slowest move", *others], rows, left=words)
    failures = {checkup.bot.name: checkup.failure for checkup in checkups if checkup.failure}
    for name, failure in failures.items():
        say("", f"{name} ({failure.kind})", indent(failure.detail, "  "))
    say("", f"{len(checkups) - len(failures)} of {count(len(checkups), 'bot')} passed.")


def _show_failure(title: str, checkup: Checkup) -> None:
    assert checkup.failure is not None
    where = f" in {checkup.failed_at}" if checkup.failed_at else ""
    say(f"{title} FAILED{where}: {checkup.failure.kind}")
    if checkup.question:
        say("", "The turn:")
        say(*(f"  {key:<6}{json.dumps(value, separators=(',', ':'))}" for key, value in checkup.question.items()))
    lines, in_detail = checkup.output.splitlines(), checkup.failure.detail.splitlines()
    while lines and lines[-1] in in_detail:
        lines.pop()
    if lines:
        say("", "What it printed before:", *(f"  | {line[:300]}" for line in lines[-_OUTPUT_LINES:]))
    say("", checkup.failure.detail)


def _bank_column(limits: Limits) -> list[str]:
    return ["bank used"] if limits.bank_ms else []


def _figures(timings: Sequence[Timing]) -> dict[str, str]:
    mean = sum(timing.seconds for timing in timings) / max(1, sum(timing.moves for timing in timings))
    memory = max(timing.peak_memory for timing in timings)
    return {
        "mean move": f"{1000 * mean:,.2f} ms",
        "slowest": f"{1000 * max(timing.slowest for timing in timings):,.1f} ms",
        "bank used": f"{1000 * max(timing.bank_used for timing in timings):,.0f} ms",
        "start-up": f"{1000 * max(timing.slowest_start for timing in timings):,.0f} ms",
        "peak memory": f"{memory / MB:.0f} MB" if memory else "unknown",
    }


def _near_limits(checkup: Checkup, limits: Limits) -> str:
    timings = checkup.timings.values()
    bank_used = max(timing.bank_used for timing in timings)
    time_used = limits.move_ms / 1000 + bank_used if bank_used else max(timing.slowest for timing in timings)
    shares = {
        "time": 1000 * time_used / (limits.move_ms + limits.bank_ms),
        "memory": max(timing.peak_memory / MB / limits.memory_mb for timing in timings),
    }
    near = [name for name, share in shares.items() if share > _NEAR_A_LIMIT]
    return f"near the {' and '.join(near)} limit" if near else ""
