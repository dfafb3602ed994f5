"""Send a game's positions to an author's simulator, until its first wrong answer or fault."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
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
from arena.referee.process import hello_message
from arena.referee.process_seat import ProcessSeat
from arena.referee.simulator import IgnoredMessageFault, simulate
from arena.sandbox.command import Command
from arena.tournament.workers.admission_job import Admit
from arena.tournament.workers.jobs import Conditions, Refusal, command_for, executable_of
from arena.workbench.model_differences import differences_in_legal, differences_in_position

_NO_MODEL_MESSAGE = (
    "It does not seem to know the `simulate` message. An ordinary bot does not, and of the starter kits only the C++ "
    "one does. docs/reference/simulate.md says how to answer it."
)
_FIRST_MESSAGE_HINT = (
    "That was its first `simulate` message. If it does not handle that message yet, see docs/reference/simulate.md."
)
_NOT_REPRODUCIBLE_HINT = (
    "A new process does not do the same when it is given only this position. Look for something that it keeps from "
    "one message to the next, leaves uninitialised, or takes from its own random numbers."
)


class SimulationStep(msgspec.Struct):
    """A step is one question for a simulator (`position`, `action`, `chance`) and its answer (`legal`, `next`)."""

    position: Json
    action: Json
    chance: Any
    legal: list[Json]
    next: Json
    situations: list[str] = []
    """The situations name the special cases of the rules that occur in this step."""


@dataclass
class SimulatorFailure:
    """A failure is a simulator's wrong answer or fault. `ModelCheck` in model_check.py describes its fields."""

    kind: str
    detail: str
    differences: list[Json] = field(default_factory=list)
    step: Json | None = None
    reproduce: list[str] = field(default_factory=list)
    output: str = ""


@dataclass
class SimulatorFindings:
    """The findings are everything that the check of one simulator found."""

    bot: BotSpec
    refusal: Refusal | None = None
    """A refusal says why the program could not be built or started."""
    failure: SimulatorFailure | None = None
    executable: str | None = None
    correct_positions: int = 0
    rules: list[Json] = field(default_factory=list)
    covered: Counter[str] = field(default_factory=Counter)
    """This counts the correct positions by situation. A situation that was wanted and never reached has 0."""


def require_position_source(game: Game) -> PositionSource:
    """Return the game's source of test positions, or raise InputError if it has none."""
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
    """This job builds a simulator and checks it under one or more sets of rules, on a worker."""

    bot: BotSpec
    conditions: Conditions
    positions: int
    seed: int
    all_rules: bool

    @property
    def bots(self) -> Sequence[BotSpec]:
        return [self.bot]

    def run(self) -> SimulatorFindings:
        admission = Admit(self.bot, self.conditions).run()
        findings = SimulatorFindings(admission.bot, admission.refusal)
        if findings.refusal:
            return findings
        findings.executable = executable_of(findings.bot, self.conditions)
        command = command_for(findings.bot, self.conditions)
        spec = self.conditions.game
        rule_changes: list[Mapping[str, Any]] = [{}]
        if self.all_rules:
            rule_changes += require_position_source(spec.load()).other_rules
        for changes in rule_changes:
            game = replace(spec, rules={**spec.rules, **changes}).load()
            findings.rules.append(msgspec.to_builtins(changes, str_keys=True))
            check = _RuleSetCheck(command, game, self.conditions.limits)
            findings.failure = check.run(self.positions, self.seed, findings)
            if findings.failure:
                break
        return findings


class _RuleSetCheck:
    """This class checks a simulator under one set of rules."""

    def __init__(self, command: Command, game: Game, limits: Limits) -> None:
        self._command = command
        self._game = game
        self._limits = limits
        self._source = require_position_source(game)

    def run(self, positions: int, seed: int, findings: SimulatorFindings) -> SimulatorFailure | None:
        """Count each correct position in `findings`, and return the first failure."""
        findings.covered.update(dict.fromkeys(self._source.situations, 0))
        with closing(self._new_seat()) as seat:
            for number, step in enumerate(self._steps(positions, seed), 1):
                if not findings.correct_positions and (failure := self._check_first_step(step)):
                    return failure
                if failure := self._check_step(seat, step, number):
                    return self._note_if_not_reproducible(failure, step, number)
                findings.correct_positions += 1
                findings.covered.update(step.situations)
        return None

    def _steps(self, positions: int, seed: int) -> Iterator[SimulationStep]:
        step = None
        with blaming_game(self._game.name):
            for fields in self._source.steps(positions, seed):
                step = msgspec.json.decode(msgspec.json.encode(fields), type=SimulationStep)
                yield step
        if step is None:
            raise GameError(f"The game '{self._game.name}' gave no positions, so nothing was checked.")

    def _check_first_step(self, step: SimulationStep) -> SimulatorFailure | None:
        """Check the first step in its own process, which shows at once whether the program knows `simulate`."""
        failure = self._check_in_new_process(step, 1)
        if failure and failure.kind == "no_model":
            return SimulatorFailure(failure.kind, f"{_NO_MODEL_MESSAGE}\n{failure.detail}", reproduce=failure.reproduce)
        if failure and failure.kind == "crash":
            failure.detail += f"\n{_FIRST_MESSAGE_HINT}"
        return failure

    def _note_if_not_reproducible(
        self, failure: SimulatorFailure, step: SimulationStep, number: int
    ) -> SimulatorFailure:
        """Return the failure, with a hint added if a new process does not fail in the same way.

        Without the hint, the author would not understand why the lines in `reproduce` do not reproduce it.
        """
        if failure.kind in ("difference", "crash"):
            second_failure = self._check_in_new_process(step, number)
            if second_failure is None or second_failure.differences != failure.differences:
                failure.detail += f"\n{_NOT_REPRODUCIBLE_HINT}"
        return failure

    def _check_in_new_process(self, step: SimulationStep, number: int) -> SimulatorFailure | None:
        with closing(self._new_seat()) as seat:
            return self._check_step(seat, step, number, last=True)

    def _check_step(
        self, seat: ProcessSeat, step: SimulationStep, number: int, last: bool = False
    ) -> SimulatorFailure | None:
        """Send one step, and return a failure unless the reply is correct.

        With `last`, the program's input is closed after the message, so a program that ignores the message exits.
        """
        question = {"position": step.position, "action": step.action, "chance": step.chance}
        line = _encode_line({"type": "simulate", "id": number, **question})
        try:
            if seat.process is None:
                seat.greet()
            assert seat.process is not None
            reply = simulate(seat.process, self._limits, line, number, last)
        except BotFault as fault:
            kind = "no_model" if last and isinstance(fault, IgnoredMessageFault) else fault.kind
            failure = SimulatorFailure(kind, fault.detail)
        else:
            differences = self._compare_reply(step, reply)
            if not differences:
                seat.take_log()  # Clear the log, so that a failure shows only what was printed for its own position.
                return None
            fields = ", ".join(difference["field"] for difference in differences)
            failure = SimulatorFailure("difference", f"It differs from the rules in: {fields}.", differences)
        failure.step = question | {"situations": step.situations}
        failure.reproduce = [_encode_line(hello_message(self._game, self._limits)), line]
        failure.output = seat.take_log()
        return failure

    def _compare_reply(self, step: SimulationStep, reply: Json) -> list[Json]:
        return [
            *differences_in_legal(step.legal, reply["legal"], self._normalise),
            *differences_in_position(step.next, reply["position"], self._source.unordered),
        ]

    def _normalise(self, action: Json) -> Json:
        with blaming_game(self._game.name):
            return self._game.normalise(action)

    def _new_seat(self) -> ProcessSeat:
        return ProcessSeat.for_command(self._command, self._game, self._limits)


def _encode_line(message: Json) -> str:
    return msgspec.json.encode(message).decode()
