"""All that the engine knows about a game."""

from __future__ import annotations

from abc import ABC, abstractmethod

from arena.common.errors import RuleError

# Bots load this module at every table, and `typing` is slow to import.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any, ClassVar, Self

    Json = dict[str, Any]


class State(ABC):
    """One game in progress. It does no I/O, and all its luck comes from the seed that it started with."""

    __slots__ = ()

    player: int | None
    """Who decides next, or None once the game is over."""

    events: list[Json]
    """All that has happened, with nothing hidden. Each has a "type", and never changes once it is appended."""

    @abstractmethod
    def legal(self) -> Sequence[Json]:
        """The distinct actions open to `player`, in a fixed order."""

    @abstractmethod
    def apply(self, action: Any) -> None:
        """Play one of `legal()`, and go on to the next decision or to the end."""

    @abstractmethod
    def view(self, player: int) -> Json:
        """What this player can see now, sharing nothing mutable with the state."""

    @abstractmethod
    def places(self) -> list[int]:
        """Each player's place, from 1, once the game is over."""

    def copy(self) -> Self:
        """A state that plays on as this one would, without affecting it."""
        from copy import deepcopy

        return deepcopy(self)


class Coach(ABC):
    """Tells what a choice cost, for `arena explain`. See docs/reference/game-interface.md."""

    adviser: str
    """The built-in bot whose choices a player's are held against."""

    @abstractmethod
    def costs(
        self, choices: Sequence[tuple[Any, Json, Json]], samples: int, seed: int, hidden: bool
    ) -> Sequence[float]:
        """For each state, action played and other action: how much more the deciding player expects after the other.

        Each may be the mean of so many random `samples`. Unless `hidden`, it must not use what that player cannot see.
        """

    def position_kind(self, view: Json) -> str:
        """A name for the sort of position that a player is in."""
        return "any position"

    def difference_kind(self, view: Json, played: Json, other: Json) -> str:
        """How the action played differs from the other, as words that follow "it"."""
        return "chooses otherwise"


class LuckModel(ABC):
    """Measures how much of each result came from chance, to subtract it. See docs/reference/game-interface.md."""

    version: ClassVar[int] = 1
    """Raise it when the same events get another luck, or when older weights no longer fit."""

    obstacle: str = ""
    """Why it does not suit these rules, as a clause, if it does not. Then no luck is measured."""

    def fitting_steps(self, seats: int) -> int:
        """How many steps `fit` takes for this table size. With 0 it is not called, and the weights are empty."""
        return 0

    def fit(self, seats: int, on_step: Callable[[], object]) -> bytes:
        """Weights for these rules, from a fixed seed. They are kept with the results."""
        return b""

    @abstractmethod
    def measure(
        self, games: Sequence[Sequence[Json]], seats: int, weights: bytes, seed: int
    ) -> Sequence[Sequence[float]]:
        """By game and player, from each game's events, which may stop anywhere. `seed` is for sampling.

        Its mean must be exactly 0 however the players play, or every score is wrong.
        """

    def forecasts(
        self, events: Sequence[Json], seats: int, weights: bytes
    ) -> Sequence[tuple[int, str, Sequence[float]]]:
        """For a replay to draw, in order: how many events have happened, what changed things since the forecast
        before ("deal", "draw" or "play"), and each player's expected result. The events may stop anywhere.
        """
        return []

    def coach(self, seats: int, weights: bytes) -> Coach | None:
        """Without one, `arena explain` says where choices differ, but not what that costs."""
        return None


class PositionSource(ABC):
    """Positions with nothing hidden, to try a simulator on. See docs/reference/game-interface.md."""

    situations: Sequence[str] = ()
    """Names for what the steps should reach under these rules. Any that none reaches is reported."""

    unordered: Sequence[str] = ()
    """The lists of a position whose order means nothing, such as "trick.cards". "hands[]" is each item of `hands`."""

    other_rules: Sequence[Json] = ()
    """Changes to these rules that between them try every ruling's other values."""

    @abstractmethod
    def steps(self, count: int, seed: int) -> Iterable[Json]:
        """Simplest first. Each has "position", "action", "chance", "legal", "next" and "situations"."""


class Game(ABC):
    """A game with its rules settled."""

    name: ClassVar[str]
    title: ClassVar[str] = ""
    version: ClassVar[int] = 1
    """Raise it when the same rules, seed and actions give another game. Results of two versions are never mixed."""

    defaults: ClassVar[Mapping[str, Any]] = {}
    """Every key that a league's `rules:` may hold, with its default."""

    bots: ClassVar[Mapping[str, str]] = {}
    """Built-in bots beyond `random`, weakest first: name -> "module:callable", written with the SDK."""

    bot_versions: ClassVar[Mapping[str, int]] = {}
    """By name. Raise a bot's when it plays differently."""

    decisions: ClassVar[Sequence[str]] = ()
    """The answers of `decision_kind`. `arena check` plays until a bot has met each."""

    viewer: ClassVar[str | None] = None
    """The folder of a graphical replay viewer. Without one, reports list the events as text."""

    # These two are not public: only arena's own games need them.

    quick_rules: ClassVar[Mapping[str, Any]] = {}
    """Rules under which a game is short."""

    released_bot_hashes: ClassVar[Mapping[str, str]] = {}
    """By "module:callable": the hash that stores hold for version 1 of a bot, from when its text stood for it."""

    min_players = 2
    max_players = 8

    def __init__(self, rules: Mapping[str, Any]) -> None:
        """Settle the rules, or raise RuleError. `self.rules` goes to the bots, and must be accepted back here."""
        for key in rules:
            if key not in self.defaults:
                known = ", ".join(self.defaults) or "none"
                raise RuleError(f"{self.name} has no rule '{key}'. Its rules are: {known}.", key)
        self.rules: Json = {**self.defaults, **rules}

    @abstractmethod
    def start(self, players: int, seed: bytes) -> State:
        """A new game. The seed is secret: no view or event may hold it."""

    def luck_model(self) -> LuckModel | None:
        """Without one, scores are raw results. Bots load the game too, so import what is slow only in here."""
        return None

    def position_source(self) -> PositionSource | None:
        """Without one, `arena check-model` does not work for this game. Import what is slow only in here."""
        return None

    def seen_by(self, event: Json, player: int) -> Json | None:
        """An event as one player sees it, or None if they see nothing of it."""
        return event

    def events_for(self, state: Any, player: int, start: int) -> list[Json]:
        """`state.events[start:]` as one player sees them. Override it only for speed."""
        return [seen for event in state.events[start:] if (seen := self.seen_by(event, player)) is not None]

    def views_to_send(self, state: Any) -> Callable[[int], Any]:
        """Not public. A quicker `state.view`, whose result need only encode the same until the state changes."""
        view: Callable[[int], Any] = state.view
        return view

    def normalise(self, action: Json) -> Json:
        """Spell a bot's action as `legal()` does. It is untrusted, and may hold any JSON."""
        return action

    def decision_kind(self, view: Json, legal: Sequence[Json]) -> str:
        """A name for the sort of choice that a player faces."""
        return " or ".join(sorted({str(action.get("type", "act")) for action in legal}))

    def statistics(self, events: Sequence[Json], players: int) -> Sequence[Mapping[str, tuple[float, float]]]:
        """By player and name, from a whole game: an amount, and the occasions that it is to be divided by."""
        return []

    def how_to_play(self) -> Sequence[tuple[str, str]]:
        """The game under these rules, for someone who has never seen it: a few headings, each with a plain text."""
        return []

    def narrate(self, events: Sequence[Json], names: Sequence[str]) -> list[str]:
        """One text for each event, whole or as a player saw it. An empty text is left out."""
        return [describe_plainly(event, names) for event in events]

    def show_view(self, view: Json, names: Sequence[str]) -> str:
        """A view, for a person who has to decide."""
        return "\n".join(f"{key}: {value}" for key, value in view.items())

    def show_action(self, action: Json, names: Sequence[str]) -> str:
        """An action, for a person's menu."""
        return describe_plainly(action, names)


def describe_plainly(event: Json, names: Sequence[str]) -> str:
    """An event or action of any game, as one line."""
    player = event.get("player")
    who = f"{names[player]}: " if type(player) is int and 0 <= player < len(names) else ""
    fields = ", ".join(
        f"{key} {value}" for key, value in event.items() if key != "type" and (key != "player" or not who)
    )
    return f"{who}{event.get('type', '')} {fields}".strip()
