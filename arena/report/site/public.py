"""Define all that may be published of a league. Whatever has no field here cannot get into a page."""

from dataclasses import dataclass
from typing import Any

from arena.common.limits import Limits
from arena.games.forecasts import Forecast
from arena.games.interface import Game
from arena.report.site.leaderboard import Leaderboard, SeatResult


@dataclass(frozen=True)
class PublicBot:
    name: str
    language: str
    staff: bool
    excluded_kind: str | None
    may_be_blameless: bool
    """The bot was left out, but perhaps through no fault of its own."""


@dataclass(frozen=True)
class PublicForfeit:
    player: int
    kind: str
    event: int


@dataclass(frozen=True)
class PublicGame:
    label: str
    bots: list[str]
    places: list[int]
    forfeits: list[PublicForfeit]
    events: list[dict[str, Any]]
    forecasts: list[Forecast]
    people: tuple[int, ...] = ()
    """These players are people, and not bots."""


@dataclass(frozen=True)
class CostlyChoice:
    """A costly choice is a turn at which another bot's action would have been better."""

    player: int
    move: int
    """This many events came before the choice."""
    played: str
    better: str
    """Both actions are in the game's own words."""
    adviser: str
    """This bot would have taken the better action."""
    cost: float | None
    """The cost is a share of a whole result. It is None if the game cannot price a choice."""


@dataclass(frozen=True)
class Highlight:
    game: str
    """This is the game's public label."""
    reason: str
    move: int | None = None
    """The replay opens at this move."""
    choice: CostlyChoice | None = None
    """If the game is an example of a costly choice, the replay opens in that player's view and describes it."""


@dataclass(frozen=True)
class Loss:
    game: str
    """This is the game's public label."""
    seats: int
    opponent: str
    forfeited: bool


@dataclass(frozen=True)
class PublicExplanation:
    """A public explanation says why a bot wins or loses. The server stores it as JSON with these field names."""

    results: dict[str, Any] | None
    reviewed: int
    """This many games were reviewed."""
    sizes: tuple[int, ...]
    """These are the sizes of the tables that were reviewed."""
    versus: str | None
    """The bot's choices were compared with this bot's."""
    findings: list[str]
    costs: dict[str, list[dict[str, Any]]]
    """The costs of the bot's choices are grouped in several ways. The key is the title of each grouping."""
    examples: list[Highlight]
    statistics: list[dict[str, Any]]

    def choices_in(self, label: str) -> list[CostlyChoice]:
        return [example.choice for example in self.examples if example.choice and example.game == label]


@dataclass(frozen=True)
class Heading:
    """A heading holds what all pages need to know about the league and its game."""

    league: str
    game_title: str
    game: Game | None
    """The game provides its rules and describes its events.

    It is None if its plug-in cannot be loaded. The events can then still be listed.
    """
    measures_luck: bool = False


@dataclass(frozen=True)
class PublicLeague:
    heading: Heading
    format: str
    sizes: tuple[int, ...]
    limits: Limits
    games_to_play: int
    unconfined: bool
    """This says whether any games were played without a sandbox."""
    bots: list[PublicBot]
    standings: list[dict[str, Any]]
    """These are the rows of `arena standings`, without authors, versions or the reasons for leaving a bot out."""
    overall: Leaderboard
    by_size: list[Leaderboard]
    featured: list[Highlight]
    always_kept: set[str]
    """The games with these labels get a replay, even beyond the site's size limit."""
    losses: dict[str, list[Loss]]
    """Each bot's losses are listed with the most important first."""
    bot_highlights: dict[str, list[Highlight]]
    by_seat: dict[str, dict[int, list[SeatResult | None]]]
    explanations: dict[str, PublicExplanation]
    """`bot_highlights`, `by_seat` and `explanations` are keyed by the bot's public name, as `losses` is."""
