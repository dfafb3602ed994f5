"""The job that puts a game's positions to a simulator, until its first difference or failure."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from arena.common.errors import GameError, InputError
from arena.common.limits import Limits
from arena.common.types import Json
from arena.games.interface import Game, PositionSource
from arena.games.registry import blaming_game
from arena.league.bots.spec import BotSpec
from arena.referee.faults import BotFault
from arena.referee.process import hello
from arena.referee.process_seat import ProcessSeat
from arena.referee.simulator import Unheeded, simulate
from arena.sandbox.command import Command
from arena.tournament.workers.admission_job import Admit
from arena.tournament.workers.jobs import Conditions, Refusal, command_for, executable_of

_NO_MODEL = (
    "It does not seem to know the `simulate` message. An ordinary bot does not, and of the starter kits only the C++ "
    "one does. docs/reference/simulate.md says how to answer it."
)
_IF_A_BOT = "That was its first `simulate` message. If it has yet to learn that one, see docs/reference/simulate.md."
_NOT_ALONE = (
    "A new process does not do the same when it is given only this position. Look for something that it keeps from "
    "one message to the next, leaves uninitialised, or takes from its own random numbers."
)

_DEEPEST = 30


class Step(msgspec.Struct):
    position: Json
    action: Json
    chance: Any
    legal: list[Json]
    next: Json
    situations: list[str] = []


@dataclass
class Failure:
    kind: str
    detail: str
    differences: list[Json] = field(default_factory=list)
    step: Json | None = None
    reproduce: list[str] = field(default_factory=list)
    output: str = ""


@dataclass
class Findings:
    bot: BotSpec
    refusal: Refusal | None = None
    failure: Failure | None = None
    executable: str | None = None
    agreed: int = 0
    rules: list[Json] = field(default_factory=list)
    covered: Counter[str] = field(default_factory=Counter)
    """With 0 for a situation that was sought and not reached."""


def source_of(game: Game) -> PositionSource:
    with blaming_game(game.name):
        source = game.position_source()
    if source is None:
        raise InputError(
            f"The game '{game.name}' offers no positions to check a simulator on. "
            "Its author can add `position_source`: see docs/reference/game-interface.md."
        )
    return source


@dataclass(frozen=True)
class CheckModel:
    bot: BotSpec
    conditions: Conditions
    positions: int
    seed: int
    all_rules: bool

    @property
    def bots(self) -> Sequence[BotSpec]:
        return [self.bot]

    def run(self) -> Findings:
        admission = Admit(self.bot, self.conditions).run()
        found = Findings(admission.bot, admission.refusal)
        if found.refusal:
            return found
        found.executable = executable_of(found.bot, self.conditions)
        command, spec = command_for(found.bot, self.conditions), self.conditions.game
        for changes in [{}, *(source_of(spec.load()).other_rules if self.all_rules else ())]:
            game = replace(spec, rules={**spec.rules, **changes}).load()
            found.rules.append(msgspec.to_builtins(changes, str_keys=True))
            found.failure = _Examination(command, game, self.conditions.limits).run(self.positions, self.seed, found)
            if found.failure:
                break
        return found


class _Examination:
    """Under one set of rules."""

    def __init__(self, command: Command, game: Game, limits: Limits) -> None:
        self._command, self._game, self._limits = command, game, limits
        self._source = source_of(game)

    def run(self, positions: int, seed: int, found: Findings) -> Failure | None:
        found.covered.update(dict.fromkeys(self._source.situations, 0))
        with closing(self._new_seat()) as seat:
            for number, step in enumerate(self._steps(positions, seed), 1):
                if not found.agreed and (failure := self._first_try(step)):
                    return failure
                if failure := self._try(seat, step, number):
                    return self._confirmed(failure, step, number)
                found.agreed += 1
                found.covered.update(step.situations)
        return None

    def _steps(self, positions: int, seed: int) -> Iterator[Step]:
        step = None
        with blaming_game(self._game.name):
            for fields in self._source.steps(positions, seed):
                yield (step := msgspec.json.decode(msgspec.json.encode(fields), type=Step))
        if step is None:
            raise GameError(f"The game '{self._game.name}' gave no positions, so nothing was checked.")

    def _first_try(self, step: Step) -> Failure | None:
        """Tells at once whether it knows the message at all."""
        failure = self._try_alone(step, 1)
        if failure and failure.kind == "no_model":
            return Failure(failure.kind, f"{_NO_MODEL}\n{failure.detail}", reproduce=failure.reproduce)
        if failure and failure.kind == "crash":
            failure.detail += f"\n{_IF_A_BOT}"
        return failure

    def _confirmed(self, failure: Failure, step: Step, number: int) -> Failure:
        """Nobody should be left to wonder why the lines that reproduce it do not."""
        if failure.kind in ("difference", "crash"):
            again = self._try_alone(step, number)
            if again is None or again.differences != failure.differences:
                failure.detail += f"\n{_NOT_ALONE}"
        return failure

    def _try_alone(self, step: Step, number: int) -> Failure | None:
        with closing(self._new_seat()) as seat:
            return self._try(seat, step, number, last=True)

    def _try(self, seat: ProcessSeat, step: Step, number: int, last: bool = False) -> Failure | None:
        asked = {"position": step.position, "action": step.action, "chance": step.chance}
        line = _line({"type": "simulate", "id": number, **asked})
        try:
            if seat.process is None:
                seat.greet()
            assert seat.process is not None
            reply = simulate(seat.process, self._limits, line, number, last)
        except BotFault as fault:
            failure = Failure("no_model" if last and isinstance(fault, Unheeded) else fault.kind, fault.detail)
        else:
            if not (differences := self._differences(step, reply)):
                seat.take_log()  # So that a failure shows only what was printed for its own position.
                return None
            fields = ", ".join(difference["field"] for difference in differences)
            failure = Failure("difference", f"It differs from the rules in: {fields}.", differences)
        failure.step = asked | {"situations": step.situations}
        failure.reproduce = [_line(hello(self._game, self._limits)), line]
        failure.output = seat.take_log()
        return failure

    def _differences(self, step: Step, reply: Json) -> list[Json]:
        return [
            *differences_in_legal(step.legal, reply["legal"], self._normalise),
            *differences_in_position(step.next, reply["position"], self._source.unordered),
        ]

    def _normalise(self, action: Json) -> Json:
        with blaming_game(self._game.name):
            return self._game.normalise(action)

    def _new_seat(self) -> ProcessSeat:
        return ProcessSeat.running(self._command, self._game, self._limits)


def _line(message: Json) -> str:
    return msgspec.json.encode(message).decode()


def differences_in_legal(
    expected: Sequence[Json], got: Sequence[Json], normalise: Callable[[Json], Json]
) -> list[Json]:
    """At most one difference. An action that is listed twice is one too many, since it would skew a search."""
    expected = _plain(expected)
    wanted = Counter(map(_spelling, expected))
    shapes = sorted({tuple(sorted(action)) for action in expected}, key=lambda keys: (-len(keys), keys))
    extra = []
    for given in got:
        action = normalise(_plain(given))
        readings = (_spelling({key: action.get(key) for key in keys}) for keys in shapes)
        match = next((reading for reading in readings if reading in wanted), None)
        if match is not None and wanted[match]:
            wanted[match] -= 1
        else:
            extra.append(_plain(given))
    missing = [action for action in expected if wanted[_spelling(action)]]
    if not missing and not extra:
        return []
    return [{"field": "legal", "expected": list(expected), "got": _plain(got), "missing": missing, "extra": extra}]


def differences_in_position(expected: Json, got: Json, unordered: Collection[str]) -> list[Json]:
    """Return one difference for each field that differs, in the order of `expected`.

    Extra keys make no difference, and nor does the order of an `unordered` list.
    """
    return list(_differences(_plain(expected), _plain(got), "", "", unordered))


def _differences(expected: Any, got: Any, field: str, pattern: str, unordered: Collection[str]) -> Iterator[Json]:
    """`pattern` is the field without its indexes. A key that is left out counts as null, and null as an empty list."""
    if isinstance(expected, dict) and isinstance(got, dict):
        dot = "." if field else ""
        for key, value in expected.items():
            yield from _differences(value, got.get(key), field + dot + key, pattern + dot + key, unordered)
    elif isinstance(expected, list) and isinstance(got, list) and pattern in unordered:
        if sorted(map(_spelling, expected)) != sorted(map(_spelling, got)):
            yield _in_any_order(field, expected, got)
    elif _is_nested(expected) and isinstance(got, list) and len(got) == len(expected):
        for index, value in enumerate(expected):
            yield from _differences(value, got[index], f"{field}[{index}]", f"{pattern}[]", unordered)
    elif _spelling(expected) != _spelling(got) and not (expected == [] and got is None):
        yield {"field": field, "expected": expected, "got": got}


def _in_any_order(field: str, expected: list[Any], got: list[Any]) -> Json:
    wanted, given = Counter(map(_spelling, expected)), Counter(map(_spelling, got))
    missing, extra = ([*map(json.loads, surplus.elements())] for surplus in (wanted - given, given - wanted))
    return {"field": field, "expected": expected, "got": got, "missing": missing, "extra": extra}


def _is_nested(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, list | dict) for item in value)


def _plain(value: Any, depth: int = 0) -> Any:
    """With 7.0 as 7, since some languages have no other number, and without nesting that would overflow the stack."""
    if type(value) is float and value.is_integer():
        return int(value)
    if isinstance(value, list | dict) and depth > _DEEPEST:
        return "..."
    if isinstance(value, list):
        return [item if type(item) is int else _plain(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item, depth + 1) for key, item in value.items()}
    return value


def _spelling(value: Any) -> str:
    """Values are compared as JSON, because Python holds True and 1 equal."""
    return str(value) if type(value) is int else json.dumps(value, sort_keys=True)
