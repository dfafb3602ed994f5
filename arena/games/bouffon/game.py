"""Implement the engine's game interface for Le Bouffon du Roi."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import MethodType
from typing import Any, ClassVar

from arena.common.types import Json
from arena.games.bouffon import narration
from arena.games.bouffon.expert import suitability
from arena.games.bouffon.rules import DEFAULTS, MAX_PLAYERS, Rules
from arena.games.bouffon.state import BouffonState
from arena.games.bouffon.visibility import seen_by
from arena.games.bouffon.wire import view_to_send
from arena.games.interface import BotFitter, Game, LuckModel, PositionSource

_RELEASED_BOT_HASHES = {
    "arena.games.bouffon.bots.greedy:choose": "52aef7aa0dc0d40e1e87cc757993d5729d131f069dd962882bcf9835234de9dc",
    "arena.games.bouffon.bots.heuristic:choose": "88051705139ef51ddeeff14b2a92117e2e0e76991a27889c39a4dca0deadef17",
    "arena.games.bouffon.bots.search:choose": "6fba49278ae3c05c8a9009d0d488569605a730e044e92186f64c9f6d967ca739",
}


class Bouffon(Game):
    name = "bouffon"
    title = "Le Bouffon du Roi"
    version = 1
    defaults = DEFAULTS
    bots: ClassVar[Mapping[str, str]] = {
        "greedy": "arena.games.bouffon.bots.greedy:choose",
        "heuristic": "arena.games.bouffon.bots.heuristic:choose",
        "search": "arena.games.bouffon.bots.search:choose",
        "expert": "arena.games.bouffon.expert.bot:choose",
    }
    bot_versions: ClassVar[Mapping[str, int]] = {"greedy": 1, "heuristic": 1, "search": 1, "expert": 1}
    released_bot_hashes = _RELEASED_BOT_HASHES
    quick_rules: ClassVar[Mapping[str, Any]] = {"board": {"star": 4}}
    decisions = ("lead", "beat", "pass or draw", "after a draw", "swap")
    viewer = str(Path(__file__).with_name("viewer"))

    def __init__(self, rules: Mapping[str, Any]) -> None:
        self._rules = Rules(rules)
        self.rules = self._rules.to_wire()
        self.max_players = min(MAX_PLAYERS, len(self._rules.deck) // self._rules.hand_size)
        if self.name == Bouffon.name:  # The Python kit needs the SDK's types, which go by this name.
            self.kits = str(Path(__file__).parents[2] / "kits" / "bouffon")

    def start(self, players: int, seed: bytes) -> BouffonState:
        state = BouffonState(self._rules, players, seed)
        state.deal()
        return state

    def luck_model(self) -> LuckModel:
        from arena.games.bouffon.luck.model import BouffonLuck

        return BouffonLuck(self._rules)

    def position_source(self) -> PositionSource:
        from arena.games.bouffon.positions.source import BouffonPositions

        return BouffonPositions(self._rules, self.max_players)

    def bot_obstacle(self, name: str) -> str:
        return suitability.find_obstacle(self._rules) if name == "expert" else ""

    def bot_fitter(self, target: str) -> BotFitter | None:
        if target != self.bots.get("expert"):
            return None
        from arena.games.bouffon.expert.weights import TableFitter

        return TableFitter(self._rules)

    def seen_by(self, event: Json, player: int) -> Json:
        return seen_by(event, player)

    events_for = staticmethod(BouffonState.events_for)  # type: ignore[assignment]

    def views_to_send(self, state: BouffonState) -> Callable[[int], Any]:
        return MethodType(view_to_send, state) if type(state) is BouffonState else state.view

    def normalise(self, action: Json) -> Json:
        cards = action.get("cards")
        if isinstance(cards, list) and all(type(card) is int for card in cards):
            return {**action, "cards": sorted(cards)}
        return action

    def decision_kind(self, view: Json, legal: Sequence[Json]) -> str:
        if view["phase"] == "board":
            return "swap"
        if view["top"] is None:
            return "lead"
        if view["drawn"]:
            return "after a draw"
        return "beat" if legal[0]["type"] == "play" else "pass or draw"

    def statistics(self, events: Sequence[Json], players: int) -> list[dict[str, tuple[float, float]]]:
        from arena.games.bouffon.statistics import statistics

        return statistics(events, players)

    def how_to_play(self) -> list[tuple[str, str]]:
        from arena.games.bouffon.guide import how_to_play

        return how_to_play(self._rules)

    def narrate(self, events: Sequence[Json], names: Sequence[str]) -> list[str]:
        return narration.narrate(events, names, self._rules)

    def show_view(self, view: Json, names: Sequence[str]) -> str:
        return narration.show_view(view, names, self._rules)

    def show_action(self, action: Json, names: Sequence[str]) -> str:
        return narration.show_action(action, names)
