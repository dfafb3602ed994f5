"""Read the keys of a league file that only a class needs: `grading`, `roster` and `teams`."""

import os
import re
from datetime import UTC, datetime
from pathlib import Path

from arena.common.document.nodes import Node
from arena.common.text import one_line
from arena.common.times import parse_time, parse_time_zone
from arena.league import units
from arena.league.grading import (
    DEFAULT_MAX_GAMES,
    SIMILAR_ALL,
    SIMILAR_CLASSMATES,
    SIMILAR_OFF,
    Benchmark,
    Deadline,
    Extension,
    Grading,
    Override,
    Penalty,
)
from arena.league.model import RosterRules

_GRADING_KEYS = (
    "base", "share", "beat", "rank_bonus", "within", "max_games", "deadline", "late", "extensions", "overrides",
    "round", "similar", "earlier_results",
)  # fmt: skip
_SIMILAR_CHOICES = (
    dict.fromkeys((SIMILAR_ALL, "on", "true", "yes"), SIMILAR_ALL)
    | {SIMILAR_CLASSMATES: SIMILAR_CLASSMATES}
    | dict.fromkeys((SIMILAR_OFF, "false", "no", "none"), SIMILAR_OFF)
)
_FIELD_BY_COLUMN_KEY = {
    "id": "id", "name": "name", "first_name": "first", "last_name": "last", "login": "login", "email": "login",
    "team": "team", "bot": "bot", "submitted": "submitted",
}  # fmt: skip
_MIN_WITHIN_POINTS = 0.02
_MIN_ROUNDING_STEP = 0.0001
_MAX_GAMES = 1_000_000


def read_grading(node: Node, folder: Path) -> Grading:
    """Read a league's `grading`. Its paths are relative to `folder`."""
    fields = node.mapping(*_GRADING_KEYS)
    default_share = units.read_share(fields["share"]) if "share" in fields else 0.5
    beat, extensions, overrides = (_read_mapping(fields, key) for key in ("beat", "extensions", "overrides"))
    grading = Grading(
        base=units.read_points(fields["base"]) if "base" in fields else 0.0,
        beat={name.removeprefix("builtin:"): _read_benchmark(rule, default_share) for name, rule in beat.items()},
        rank_bonus=_read_rank_bonus(fields["rank_bonus"]) if "rank_bonus" in fields else (),
        within=units.read_points(fields["within"]) if "within" in fields else None,
        max_games=fields["max_games"].integer(1, _MAX_GAMES) if "max_games" in fields else DEFAULT_MAX_GAMES,
        deadline=_read_deadline(fields["deadline"], fields.get("late")) if "deadline" in fields else None,
        extensions={student: _read_extension(value) for student, value in extensions.items()},
        overrides={student: _read_override(value) for student, value in overrides.items()},
        rounding_step=_read_rounding_step(fields["round"]) if "round" in fields else None,
        similar=fields["similar"].choice(_SIMILAR_CHOICES) if "similar" in fields else SIMILAR_ALL,
        earlier_results=_read_folders(fields["earlier_results"], folder) if "earlier_results" in fields else (),
    )
    if grading.rounding_step and grading.rounding_step > grading.max_points:
        raise fields["round"].value_error(f"The highest grade is {grading.max_points:g}. Write a smaller step.")
    if "within" in fields:
        _check_precision(grading, fields["within"])
    elif "max_games" in fields:
        raise fields["max_games"].error("`max_games` limits the games that `within` adds. Add `within`, or remove it.")
    needs_deadline = fields.get("late") or next(iter(extensions.values()), None)
    if grading.deadline is None and needs_deadline:
        raise needs_deadline.error(
            "This needs a deadline. Add, for example, `deadline: 2026-11-03 23:59 Europe/Paris`."
        )
    return grading


def read_roster_keys(roster: Node | None, teams: Node | None) -> tuple[Node | None, RosterRules]:
    """Return the node that names the roster's file, and the rules for reading that file."""
    fields = {} if roster is None else {"file": roster}
    if roster and isinstance(roster.value, dict):
        fields = roster.mapping("file", "sheet", "columns", "matches", "ignore")
        if "file" not in fields:
            raise roster.error("The roster has no `file`. Add, for example, `file: roster.csv`.")
    columns: dict[str, tuple[str, ...]] = {}
    column_nodes = fields["columns"].mapping(*_FIELD_BY_COLUMN_KEY) if "columns" in fields else {}
    for key, node in column_nodes.items():
        titles = tuple(item.text("Write the title of a column.") for item in node.items())
        if key == "name" and len(titles) == 2:
            columns |= {"first": titles[:1], "last": titles[1:]}
        else:
            field = _FIELD_BY_COLUMN_KEY[key]
            columns[field] = columns.get(field, ()) + titles
    choice = teams.text("Write on, off, auto, or the title of the roster's column.") if teams else "auto"
    is_off = choice.lower() in ("off", "no", "false", "none")
    is_on = choice.lower() in ("on", "yes", "true")
    if not (is_off or is_on or choice.lower() == "auto"):
        columns["team"] = (choice,)
    ignored = fields["ignore"].items() if "ignore" in fields else ()
    return fields.get("file"), RosterRules(
        sheet=fields["sheet"].text() if "sheet" in fields else "",
        columns=columns,
        teams=not is_off,
        groups_are_teams=is_on,
        matches={
            student: node.text("Name a submission.") for student, node in _read_mapping(fields, "matches").items()
        },
        ignore=tuple(node.text("Name a submission.") for node in ignored),
    )


def _read_mapping(fields: dict[str, Node], key: str) -> dict[str, Node]:
    """Return the entries under an optional key. An entry without a value is an error, except under `beat`."""
    if key not in fields:
        return {}
    entries = fields[key].mapping()
    as_written = fields[key].value
    if key != "beat" and isinstance(as_written, dict):
        empty_keys = as_written.keys() - entries.keys()
        if empty_keys:
            name = min(empty_keys)
            raise as_written[name].error(f"Nothing follows '{one_line(name)}'. Check the indentation below it.")
    return entries


def _read_benchmark(node: Node, default_share: float) -> Benchmark:
    if not isinstance(node.value, dict):
        return Benchmark(units.read_points(node), default_share)
    fields = node.mapping("points", "share", "from", "to")
    if "points" not in fields:
        raise node.value_error("Give it points, such as {points: 12, from: 30%, to: 65%}.")
    points = units.read_points(fields["points"])
    if not fields.keys() & {"from", "to"}:
        return Benchmark(points, units.read_share(fields["share"]) if "share" in fields else default_share)
    if fields.keys() != {"points", "from", "to"}:
        raise node.error("Give both `from` and `to`, for partial credit, or else `share`, for all or nothing.")
    start, share = units.read_share(fields["from"], allow_zero=True), units.read_share(fields["to"])
    if start >= share:
        raise fields["to"].value_error("It must be above `from`. For all or nothing, write `share` instead of both.")
    return Benchmark(points, share, start)


def _read_rank_bonus(node: Node) -> tuple[tuple[int, int, float], ...]:
    """Return the first rank, the last rank and the points of each range of ranks, in order."""
    if isinstance(node.value, list):
        return tuple((rank, rank, units.read_points(item)) for rank, item in enumerate(node.items(), 1))
    bands: list[tuple[int, int, float]] = []
    for key, value in node.mapping().items():
        ranks = units.parse_range(key)
        if ranks is None or ranks[0] < 1 or any(first <= ranks[-1] and ranks[0] <= last for first, last, _ in bands):
            raise value.error(
                f"'{one_line(key)}' is not a rank, or overlaps another. Write, for example, {{1: 3, 2-5: 1}}."
            )
        bands.append((ranks[0], ranks[-1], units.read_points(value)))
    return tuple(sorted(bands))


def _read_folders(node: Node, folder: Path) -> tuple[str, ...]:
    """Return absolute paths. The folders need not exist, because a class can be graded again without them."""
    return tuple(os.path.abspath(units.read_path(item, folder)) for item in node.items())


def _read_rounding_step(node: Node) -> float:
    if (step := units.read_points(node)) < _MIN_ROUNDING_STEP:
        raise node.value_error("Write the step that grades are rounded to, such as 0.25, or 1 for whole points.")
    return step


def _check_precision(grading: Grading, node: Node) -> None:
    """Raise InputError if more games could not make the grades as precise as `within` asks."""
    if (grading.within or 0) < _MIN_WITHIN_POINTS:
        raise node.value_error(
            f"Write how many points a grade may be off by, from {_MIN_WITHIN_POINTS} up, such as 0.5."
        )
    all_or_nothing = [name for name, benchmark in grading.beat.items() if benchmark.start is None]
    if all_or_nothing or not grading.beat:
        name = all_or_nothing[0] if all_or_nothing else "random"
        raise node.error(
            "`within` needs `from` and `to` for every bot in `beat`: no number of games can decide a share that is "
            f"exactly on a threshold. Write, for example, `{one_line(name)}: {{points: 12, from: 30%, to: 65%}}`."
        )
    if grading.rank_bonus:
        raise node.error(
            "`within` cannot be used with `rank_bonus`, because no number of games can rank two equal bots. Remove "
            "one of them."
        )


def _read_deadline(node: Node, late: Node | None) -> Deadline:
    fix = "Write the date, the time and the zone that your platform shows, such as 2026-11-03 23:59 Europe/Paris."
    time_text, _, zone = node.text(fix).rpartition(" ")
    time = parse_time(time_text, end_of_day=True) if parse_time_zone(zone) else parse_time(node.text())
    if time is None or (not parse_time_zone(zone) and time.tzinfo is None):
        raise node.value_error(fix)
    if not parse_time_zone(zone):
        zone = f"{time:%z}"
    if late is None:
        return Deadline(time, zone)
    if not isinstance(late.value, dict):
        raise late.value_error("Write, for example, {per_day: 10%, at_most: 50%} or {once: 2}.")
    fields = late.mapping("once", "per_day", "at_most", "grace")
    return Deadline(
        time,
        zone,
        once=_read_penalty(fields["once"]) if "once" in fields else Penalty(),
        per_day=_read_penalty(fields["per_day"]) if "per_day" in fields else Penalty(),
        at_most=_read_penalty(fields["at_most"]) if "at_most" in fields else None,
        grace_seconds=units.read_seconds(fields["grace"]) if "grace" in fields else 0.0,
    )


def _read_penalty(node: Node) -> Penalty:
    fix = "Write the points to take off, such as 2, or a share of the grade, such as 10%."
    if node.text(fix).endswith("%"):
        return Penalty(units.read_share(node, allow_zero=True), is_a_share=True)
    if (points := units.read_points(node)) < 0:
        raise node.value_error(fix)
    return Penalty(points)


def _read_extension(node: Node) -> Extension:
    fields = node.mapping("until", "reason") if isinstance(node.value, dict) else {"until": node}
    if "until" not in fields:
        raise node.error("Say until when, such as {until: 2026-11-06 23:59, reason: illness}.")
    return Extension(_read_datetime(fields["until"]), one_line(fields["reason"].text()) if "reason" in fields else "")


def _read_override(node: Node) -> Override:
    example = "such as {grade: 15, reason: marked by hand}"
    if not isinstance(node.value, dict):
        raise node.value_error(f"Give the reason too, {example}.")
    fields = node.mapping("grade", "add", "submitted", "reason")
    if "reason" not in fields:
        raise node.error(f"An override needs its `reason`, which the student will see, {example}.")
    if len(fields) == 1 or ("grade" in fields and len(fields) > 2):
        raise node.error(f"Give either `grade`, or else `add` or `submitted`, {example}.")
    return Override(
        reason=" ".join(fields["reason"].text().split()),
        grade=units.read_points(fields["grade"]) if "grade" in fields else None,
        add=units.read_points(fields["add"]) if "add" in fields else 0.0,
        submitted=_read_datetime(fields["submitted"]) if "submitted" in fields else None,
    )


def _read_datetime(node: Node) -> datetime:
    fix = "Write a date, or a date and a time, such as 2026-11-06 18:00. It is in the deadline's zone."
    time_text, _, last_word = node.text(fix).rpartition(" ")
    zone = parse_time_zone(last_word)
    time = parse_time(time_text if zone else node.text(), end_of_day=True)
    if time is None or (not zone and re.search(r"[A-Za-z]{3}", last_word)):
        raise node.value_error(fix)
    return time.replace(tzinfo=zone).astimezone(UTC) if zone else time
