"""Read and check a league, from a file or from a dict with the same keys."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.common.document import parser
from arena.common.document.nodes import Node, from_python
from arena.common.errors import InputError, RuleError
from arena.common.limits import MB, Limits
from arena.common.text import one_line
from arena.games.registry import DEFAULT_GAME, MAX_OPENINGS, GameSpec, find_game
from arena.league import units
from arena.league.bots.packages import Dependencies
from arena.league.bots.spec import Entry
from arena.league.bots.tree import MAX_BYTES
from arena.league.class_keys import read_grading, read_roster_keys
from arena.league.model import BY_SCORE, BY_TRUESKILL, GAUNTLET, LADDER, ROUND_ROBIN, League, ServerRules
from arena.league.setup import REUSE_ALL, REUSE_AUTO, REUSE_OFF, Setup

LeagueSource = str | os.PathLike[str] | Mapping[str, Any]

MAX_GAMES_PER_BOT = 1_000_000
WITHIN_NEEDS_TWO_SEATS = "`within` needs two seats, so that a student meets one staff bot at a time. Write `seats: 2`."

_KEYS = (
    "name", "game", "rules", "seats", "games_per_bot", "seed", "limits", "sandbox", "allow_read", "bots", "format",
    "staff", "roster", "teams", "grading", "packages", "dependencies", "rank_by", "luck", "reuse", "margin",
    "anonymous", "serve", "openings",
)  # fmt: skip
_SETUP_KEYS = ("seats", "limits", "sandbox", "allow_read", "reuse")
_AUTO_OR_OFF = dict.fromkeys(("auto", "on", "true", "yes"), "auto") | dict.fromkeys(("off", "false", "no"), "off")
_YES_NO_OR_AUTO = (
    {"auto": "auto"} | dict.fromkeys(("true", "on", "yes"), "yes") | dict.fromkeys(("false", "off", "no"), "no")
)
_DEPENDENCY_CHOICES = dict.fromkeys(("none", "off", "no", "false"), "none") | {"fetch": "fetch"}
_REUSE_CHOICES = (
    {REUSE_AUTO: REUSE_AUTO}
    | dict.fromkeys(("true", "on", "yes"), REUSE_ALL)
    | dict.fromkeys(("off", "false", "no"), REUSE_OFF)
)
_FORMAT_CHOICES = {ROUND_ROBIN: ROUND_ROBIN, GAUNTLET: GAUNTLET, LADDER: LADDER}
_RANK_BY_CHOICES = {BY_TRUESKILL: BY_TRUESKILL, BY_SCORE: BY_SCORE}
_LADDER_DEFAULTS: dict[str, Any] = {"rank_by": BY_SCORE, "margin": 0.02, "games_per_bot": 5000}


def load_league(source: LeagueSource) -> League:
    if isinstance(source, Mapping):
        return _read_league(from_python(source, "The league"), None)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A league is the path of a league file, or a dict with its keys, not {source!r}.")
    path = Path(source)
    try:
        with path.open("rb") as file:
            data = file.read(parser.MAX_BYTES + 1)
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a league file, such as {path / 'league.yaml'}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. `arena init DIR` makes a league file.") from None
    return _read_league(parser.parse_document(data, str(path)), path)


def load_setup(league: LeagueSource | None, game: str | None = None) -> tuple[Setup, League | None]:
    """Return a setup and the league that it comes from, for a command whose league file is optional.

    Without a league, return the default setup of the game, and None.
    """
    if league is None:
        return Setup(find_game(game or DEFAULT_GAME)), None
    if game is not None:
        raise InputError("A league names its own game. Give either the league or the game.")
    loaded_league = load_league(league)
    return loaded_league.setup, loaded_league


def require_same_game(name: str | None, league_game: GameSpec, where: Path) -> None:
    """Raise InputError if `--game` names another game than the one that the league in `where` already plays."""
    if name is None:
        return
    game = find_game(name)
    if game.source != league_game.source or (game.source is None and game.name != league_game.name):
        raise InputError(
            f"{where} already plays {league_game.name}, which is not the same as {name}. Leave out --game, or choose "
            "a new folder."
        )


def _read_league(root: Node, path: Path | None) -> League:
    folder = path.parent if path else Path()
    fields = root.mapping(*_KEYS)
    is_ladder = "format" in fields and fields["format"].choice(_FORMAT_CHOICES) == LADDER
    bot_nodes = fields["bots"].items() if "bots" in fields else []
    if not (bot_nodes or is_ladder or "staff" in fields):
        raise root.find_deepest(("bots",)).error(
            "No bots are listed. Write, for example, `bots: [builtin:random, my_bot.py]`."
        )
    game = _read_game(fields, folder)
    loaded_game = game.load()
    entries = [read_entry(node, folder) for node in bot_nodes]
    staff = [read_entry(node, folder) for node in fields["staff"].items()] if "staff" in fields else []
    readers: dict[str, Any] = {
        "seats": lambda node: units.read_table_sizes(node, loaded_game.min_players, loaded_game.max_players),
        "games_per_bot": lambda node: node.integer(1, MAX_GAMES_PER_BOT),
        "seed": units.read_seed,
        "limits": _read_limits,
        "sandbox": lambda node: node.choice(_AUTO_OR_OFF) == "auto",
        "allow_read": lambda node: tuple(
            str(units.read_existing_path(item, folder).resolve()) for item in node.items()
        ),
        "reuse": lambda node: node.choice(_REUSE_CHOICES),
        "format": lambda node: node.choice(_FORMAT_CHOICES),
        "rank_by": lambda node: node.choice(_RANK_BY_CHOICES),
        "grading": lambda node: read_grading(node, folder),
        "margin": _read_margin,
        "anonymous": lambda node: {"yes": True, "no": False}.get(node.choice(_YES_NO_OR_AUTO)),
    }
    values = {key: read(fields[key]) for key, read in readers.items() if key in fields}
    if is_ladder:
        values = _LADDER_DEFAULTS | values
        _check_ladder_keys(fields, values["rank_by"])
    elif "margin" in fields:
        raise fields["margin"].error("Only a ladder has a `margin`. Remove it, or write `format: ladder`.")
    if "grading" in values:
        values.setdefault("rank_by", BY_SCORE)  # The score is more precise, and has an interval for the rank bonus.
    roster_file, roster_rules = read_roster_keys(fields.get("roster"), fields.get("teams"))
    roster = units.read_existing_path(roster_file, folder) if roster_file else None
    game_file = None if game.source is None else Path(game.name)
    private_files = tuple(filter(None, (path, roster, game_file)))
    luck_off = "luck" in fields and fields["luck"].choice(_AUTO_OR_OFF) == "off"
    default_name = path.stem if path else "league"
    league = League(
        name=one_line(fields["name"].text() if "name" in fields else default_name),
        entries=(*(replace(entry, staff=True) for entry in staff), *entries),
        setup=Setup(
            game,
            private=private_files,
            dependencies=_read_dependencies(fields),
            luck_off="the league says `luck: off`" if luck_off else "",
            **{key: values[key] for key in values if key in _SETUP_KEYS},
        ),
        roster=roster,
        roster_rules=roster_rules,
        server=_read_server_rules(fields["serve"]) if "serve" in fields else ServerRules(),
        path=path,
        places={key: node.location for key, node in fields.items()},
        **{key: values[key] for key in values if key not in _SETUP_KEYS},
    )
    if league.format == GAUNTLET and not staff:
        raise fields["format"].error("A gauntlet needs opponents. Add, for example, `staff: [builtin:random]`.")
    if league.grading and league.grading.within and league.setup.seats not in ((), (2,)):
        raise fields["seats"].error(WITHIN_NEEDS_TWO_SEATS)
    if league.setup.dependencies.fetch and not league.setup.sandbox:
        raise fields["dependencies"].error(
            "Packages that a bot chooses are started only in the sandbox, which is off. List them under `packages`."
        )
    return league


def _read_margin(node: Node) -> float:
    if (margin := units.read_share(node)) >= 0.5:
        raise node.value_error("Write a share below 50%, such as 2%.")
    return margin


def _read_server_rules(node: Node) -> ServerRules:
    readers: dict[str, Any] = {
        "upload_size": units.read_bytes,
        "uploads_per_hour": lambda node: node.integer(1, 10_000),
        "uploads_in_all": units.read_bytes,
        "margin": _read_margin,
        "games_per_bot": lambda node: node.integer(1, MAX_GAMES_PER_BOT),
    }
    fields = node.mapping(*readers)
    rules = ServerRules(**{key: readers[key](value) for key, value in fields.items()})
    if rules.upload_size > MAX_BYTES:
        raise fields["upload_size"].value_error(f"No bot may hold more than {MAX_BYTES // MB} MB. Write that or less.")
    if rules.upload_size > rules.uploads_in_all:
        raise fields["uploads_in_all"].value_error("It is less than `upload_size`. Raise it, or lower that.")
    return rules


def _check_ladder_keys(fields: dict[str, Node], rank_by: str) -> None:
    if rank_by != BY_SCORE:
        raise fields["rank_by"].error(
            "A ladder ranks by score, because TrueSkill depends on who met whom. Remove `rank_by`."
        )
    for key in ("grading", "roster"):
        if key in fields:
            raise fields[key].error(
                f"A ladder gives no grades, so it cannot have `{key}`. Remove it. Grades come from a round robin or a "
                "gauntlet."
            )


def _read_dependencies(fields: dict[str, Node]) -> Dependencies:
    fetch = "dependencies" in fields and fields["dependencies"].choice(_DEPENDENCY_CHOICES) == "fetch"
    if "packages" not in fields:
        return Dependencies(fetch=fetch)
    if not isinstance(fields["packages"].value, dict):
        raise fields["packages"].value_error("Say which language they are for, such as `packages: {python: [numpy]}`.")
    lists = fields["packages"].mapping("python")
    return Dependencies(tuple(map(_read_requirement, lists["python"].items())) if lists else (), fetch)


def _read_requirement(node: Node) -> str:
    from arena.league.requirements import find_requirement_problem  # It is slow to import, and few leagues need it.

    requirement = node.text("Name a package, such as numpy or numpy>=2.").strip()
    if problem := find_requirement_problem(requirement):
        raise node.error(problem)
    return requirement


def _read_game(fields: dict[str, Node], folder: Path) -> GameSpec:
    name = fields["game"].text("Name a game or a Python file.").replace("\\", "/") if "game" in fields else DEFAULT_GAME
    rules = {key: node.to_python() for key, node in fields["rules"].mapping().items()} if "rules" in fields else {}
    openings = fields["openings"].integer(0, MAX_OPENINGS) if "openings" in fields else 0
    try:
        return find_game(name if name.endswith(".py") else name.lower(), rules, folder, openings)
    except RuleError as error:
        nearest_node = fields.get("rules") or fields.get("game") or fields["bots"]
        raise nearest_node.find_deepest(error.keys).error(str(error)) from None
    except InputError as error:
        raise fields["game"].error(str(error)) from None


def _read_limits(node: Node) -> Limits:
    fields = node.mapping("move", "bank", "startup", "memory")
    return Limits(
        move_ms=units.read_milliseconds(fields["move"]) if "move" in fields else Limits.move_ms,
        startup_ms=units.read_milliseconds(fields["startup"]) if "startup" in fields else Limits.startup_ms,
        memory_mb=units.read_megabytes(fields["memory"]) if "memory" in fields else Limits.memory_mb,
        bank_ms=units.read_milliseconds(fields["bank"], minimum=0) if "bank" in fields else Limits.bank_ms,
    )


def read_entry(node: Node, folder: Path) -> Entry:
    """Read one item of `bots` or `staff`. Its path is relative to `folder`."""
    if not isinstance(node.value, dict):
        return Entry(node.text("Write a path, a glob, builtin:NAME or {name: ..., path: ...}."), folder, node.location)
    if list(node.value) == ["builtin"]:  # `builtin: greedy`, with a space, is a mapping to YAML.
        return Entry(f"builtin:{node.value['builtin'].text()}", folder, node.location)
    fields = node.mapping("name", "path", "entry", "build", "run", "args", "env")
    if "path" not in fields:
        raise node.error("This bot has no `path`. Add its file or folder; a bot can read nothing else.")
    return Entry(
        path=fields["path"].text("Write a path."),
        folder=folder,
        where=node.location,
        name=fields["name"].text() if "name" in fields else None,
        entry=fields["entry"].text("Name one of the bot's files.") if "entry" in fields else None,
        build=fields["build"].command() if "build" in fields else None,
        run=fields["run"].command() if "run" in fields else None,
        args=_read_arguments(fields["args"]) if "args" in fields else (),
        env=_read_environment(fields["env"]) if "env" in fields else {},
    )


def _read_arguments(node: Node) -> tuple[str, ...]:
    if isinstance(node.value, list):
        return tuple(_read_word(item) for item in node.items())
    try:
        return tuple(shlex.split(_read_word(node)))
    except ValueError:
        raise node.value_error("Close the quote, or write a list such as [--depth, 3].") from None


def _read_environment(node: Node) -> dict[str, str]:
    for name, value in node.mapping().items():
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise value.error(f"'{one_line(name)}' cannot name a variable. Use letters, digits and underscores.")
    return {name: _read_word(value) for name, value in node.mapping().items()}


def _read_word(node: Node) -> str:
    word = "" if node.value == "" else node.text("Write a word or a number.")
    if re.search("[\ud800-\udfff]", word):  # Python turns a command line's undecodable bytes into surrogates.
        raise node.value_error("Write it in UTF-8.")
    return word
