"""Define the game interface, which is all that the engine knows about a game."""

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
    """A state is one game in progress. It does no I/O, and all its randomness comes from its starting seed."""

    __slots__ = ()

    player: int | None
    """This player decides next. It is None once the game is over."""

    events: list[Json]
    """The events are all that has happened, with nothing hidden. Each has a "type", and never changes once added."""

    @abstractmethod
    def legal(self) -> Sequence[Json]:
        """Return the distinct actions that `player` may take, in a fixed order."""

    @abstractmethod
    def apply(self, action: Any) -> None:
        """Play one of `legal()`, and go on to the next decision or to the end."""

    @abstractmethod
    def view(self, player: int) -> Json:
        """Return what this player can see now. The view must share nothing mutable with the state."""

    @abstractmethod
    def places(self) -> list[int]:
        """Return each player's place, counted from 1. It is called only when the game is over."""

    def copy(self) -> Self:
        """Return a state that plays on exactly as this one would, without affecting this one."""
        from copy import deepcopy

        return deepcopy(self)


class SimultaneousState(State):
    """In this state several players may choose at the same time.

    The referee asks them one after another. This class keeps their choices to itself until all have chosen, so the
    game cannot show one player what another chose. Do not override `player`, `legal` or `apply`.
    """

    _choices: tuple[Json, ...] = ()

    @abstractmethod
    def choosers(self) -> Sequence[int]:
        """Return the players who choose now. There may be just one. There are none once the game is over."""

    @abstractmethod
    def legal_for(self, player: int) -> Sequence[Json]:
        """Return the distinct actions that one of `choosers()` may take, in a fixed order."""

    @abstractmethod
    def resolve(self, actions: dict[int, Json]) -> None:
        """Play the action of each of `choosers()`, and go on to the next decision or to the end."""

    @property
    def player(self) -> int | None:  # type: ignore[override]
        choosers = self.choosers()
        return choosers[len(self._choices)] if choosers else None

    def legal(self) -> Sequence[Json]:
        return self.legal_for(self.choosers()[len(self._choices)])

    def apply(self, action: Any) -> None:
        choosers, choices = self.choosers(), (*self._choices, action)
        if len(choices) < len(choosers):
            self._choices = choices
        else:
            self._choices = ()
            self.resolve(dict(zip(choosers, choices, strict=True)))


class Coach(ABC):
    """A coach estimates what a choice cost a player, for `arena explain`. See docs/reference/game-interface.md."""

    adviser: str
    """A player's choices are compared with those of the built-in bot with this name."""

    @abstractmethod
    def costs(
        self, choices: Sequence[tuple[Any, Json, Json]], samples: int, seed: int, hidden: bool
    ) -> Sequence[float]:
        """Return, for each choice, how much more the deciding player could expect after the other action.

        A choice is a state, the action that was played and another action. A cost may be the mean of `samples` random
        samples. Unless `hidden` is set, it must not use what the deciding player cannot see.
        """

    def guess_costs(self, choices: Sequence[tuple[Any, Json, Json]], seed: int) -> Sequence[float]:
        """Return a quick guess at each cost. It may be biased, because it only picks the candidates for examples."""
        return self.costs(choices, 1, seed, hidden=True)

    def position_kind(self, view: Json) -> str:
        """Return a name for the kind of position that a player is in."""
        return "any position"

    def difference_kind(self, view: Json, played: Json, other: Json) -> str:
        """Describe how the action that was played differs from the other, in words that can follow "it"."""
        return "chooses otherwise"


class LuckModel(ABC):
    """A luck model measures how much of each result came from chance, so that this can be subtracted.

    See docs/reference/game-interface.md.
    """

    version: ClassVar[int] = 1
    """Raise the version when the same events get a different luck, or when older weights stop being valid."""

    obstacle: str = ""
    """If the model does not suit these rules, this is a clause that says why. Then no luck is measured."""

    def fitting_steps(self, seats: int) -> int:
        """Return how many steps `fit` takes for this table size. With 0, `fit` is skipped and the weights are empty."""
        return 0

    def fit(self, seats: int, on_step: Callable[[], object]) -> bytes:
        """Compute the weights for these rules, from a fixed seed. They are stored with the results."""
        return b""

    @abstractmethod
    def measure(
        self, games: Sequence[Sequence[Json]], seats: int, weights: bytes, seed: int
    ) -> Sequence[Sequence[float]]:
        """Return the luck of each player in each game, from the games' events, which may stop at any point.

        `seed` is for any sampling. The mean luck must be exactly 0 however the players play, or every score is wrong.
        """

    def forecasts(
        self, events: Sequence[Json], seats: int, weights: bytes
    ) -> Sequence[tuple[int, str, Sequence[float]]]:
        """Return the forecasts that a replay draws, in order. The events may stop at any point.

        Each forecast is a tuple of how many events have happened, what caused the change since the previous forecast
        ("deal", "draw" or "play"), and each player's expected result.
        """
        return []

    def coach(self, seats: int, weights: bytes) -> Coach | None:
        """Return a coach, if the game has one. Without it, `arena explain` shows where choices differ, but no costs."""
        return None


class BotFitter(ABC):
    """A bot fitter computes the weights that a built-in bot needs under some rules. This class is not public."""

    key: str
    """Weights can be used again under all rules that have the same key."""
    steps: int
    """`fit` takes this many steps. With 0, the bot needs no weights under these rules."""

    @abstractmethod
    def fit(self, on_step: Callable[[], object]) -> bytes:
        """Return the weights. The bot's module must have a function `with_weights` that makes the bot from them."""


class PositionSource(ABC):
    """A position source generates positions with nothing hidden, to test a simulator on.

    See docs/reference/game-interface.md.
    """

    situations: Sequence[str] = ()
    """The steps should reach each of these situations under these rules. Any that no step reaches is reported."""

    unordered: Sequence[str] = ()
    """These name the lists in a position whose order does not matter, such as "trick.cards".

    "hands[]" means each item of `hands`.
    """

    other_rules: Sequence[Json] = ()
    """Each item changes some of these rules. Together, the items try the other values of every rule."""

    @abstractmethod
    def steps(self, count: int, seed: int) -> Iterable[Json]:
        """Return `count` steps of the game, with the simplest first.

        Each step has the keys "position", "action", "chance", "legal", "next" and "situations".
        """


class Game(ABC):
    """An instance is a game under one fixed set of rules."""

    name: ClassVar[str]
    title: ClassVar[str] = ""
    version: ClassVar[int] = 1
    """Raise the version when the same rules, seed and actions give a different game.

    Results of two versions are never mixed.
    """

    defaults: ClassVar[Mapping[str, Any]] = {}
    """The defaults have every key that a league's `rules:` may hold, with its default value."""

    bots: ClassVar[Mapping[str, str]] = {}
    """This maps the name of each built-in bot other than `random` to its "module:callable".

    The bots are listed weakest first, and are written with the SDK.
    """

    bot_versions: ClassVar[Mapping[str, int]] = {}
    """This gives the version of each built-in bot, by name. Raise a bot's version when it plays differently."""

    decisions: ClassVar[Sequence[str]] = ()
    """These are the names that `decision_kind` can return. `arena check` plays until a bot has met each of them."""

    viewer: ClassVar[str | None] = None
    """This is the folder of a graphical replay viewer. Without one, reports list the events as text."""

    kits: str | None = None
    """This folder has a subfolder for each language in which the game has a starter kit of its own.

    Its files are added to the kit that plays any game, and replace those of the same name.
    """

    # The next three attributes are not public.

    opening_decisions = 0
    """The referee makes this many random decisions at the start of each game. It is the league's `openings`."""

    quick_rules: ClassVar[Mapping[str, Any]] = {}
    """Under these rules, a game is short."""

    released_bot_hashes: ClassVar[Mapping[str, str]] = {}
    """This maps a bot's "module:callable" to the hash that stores hold for version 1 of that bot.

    Early releases identified a built-in bot by the hash of its source.
    """

    min_players = 2
    max_players = 8

    def __init__(self, rules: Mapping[str, Any]) -> None:
        """Fill in the default rules, or raise RuleError for an unknown key.

        `self.rules` is sent to the bots, and this constructor must accept it back.
        """
        for key in rules:
            if key not in self.defaults:
                valid_keys = ", ".join(self.defaults) or "none"
                raise RuleError(f"{self.name} has no rule '{key}'. Its rules are: {valid_keys}.", key)
        self.rules: Json = {**self.defaults, **rules}

    @abstractmethod
    def start(self, players: int, seed: bytes) -> State:
        """Return the state of a new game. The seed is secret, so no view or event may hold it."""

    def luck_model(self) -> LuckModel | None:
        """Return the game's luck model, if it has one. Without one, scores are raw results.

        Bots load the game too, so put slow imports inside this method.
        """
        return None

    def position_source(self) -> PositionSource | None:
        """Return the game's position source, if it has one. Without one, `arena check-model` does not work.

        Put slow imports inside this method.
        """
        return None

    def bot_obstacle(self, name: str) -> str:
        """Return a clause that says why this built-in bot does not suit the rules, if so. This method is not public."""
        return ""

    def bot_fitter(self, target: str) -> BotFitter | None:
        """Return the fitter of the built-in bot at "module:callable", if it has one. This method is not public."""
        return None

    def seen_by(self, event: Json, player: int) -> Json | None:
        """Return an event as one player sees it, or None if they see nothing of it."""
        return event

    def events_for(self, state: Any, player: int, start: int) -> list[Json]:
        """Return `state.events[start:]` as one player sees them. Override this only for speed."""
        return [seen for event in state.events[start:] if (seen := self.seen_by(event, player)) is not None]

    def views_to_send(self, state: Any) -> Callable[[int], Any]:
        """Return a function that is like `state.view`, but may be faster. This method is not public.

        The function's result only has to encode to the same JSON as the view, and only until the state changes.
        """
        view: Callable[[int], Any] = state.view
        return view

    def normalise(self, action: Json) -> Json:
        """Return a bot's action in the form that `legal()` uses. The action is untrusted, and may hold any JSON."""
        return action

    def decision_kind(self, view: Json, legal: Sequence[Json]) -> str:
        """Return a name for the kind of decision that a player faces."""
        return " or ".join(sorted({str(action.get("type", "act")) for action in legal}))

    def statistics(self, events: Sequence[Json], players: int) -> Sequence[Mapping[str, tuple[float, float]]]:
        """Return each player's statistics for one whole game, by name.

        A statistic is a pair: an amount, and the number of occasions that the amount is to be divided by.
        """
        return []

    def how_to_play(self) -> Sequence[tuple[str, str]]:
        """Explain the game under these rules to a newcomer, as a few pairs of a heading and a plain text."""
        return []

    def narrate(self, events: Sequence[Json], names: Sequence[str]) -> list[str]:
        """Return one text for each event. An empty text is not shown.

        The events may be complete, or as one player saw them.
        """
        return [describe_plainly(event, names) for event in events]

    def show_view(self, view: Json, names: Sequence[str]) -> str:
        """Return a view as text, for a person who has to decide."""
        return "\n".join(f"{key}: {value}" for key, value in view.items())

    def show_action(self, action: Json, names: Sequence[str]) -> str:
        """Return an action as text, for a person's menu."""
        return describe_plainly(action, names)


def describe_plainly(event: Json, names: Sequence[str]) -> str:
    """Describe an event or an action of any game in one line."""
    player = event.get("player")
    prefix = f"{names[player]}: " if type(player) is int and 0 <= player < len(names) else ""
    omitted_keys = ("type", "player") if prefix else ("type",)
    fields = ", ".join(f"{key} {value}" for key, value in event.items() if key not in omitted_keys)
    return f"{prefix}{event.get('type', '')} {fields}".strip()
