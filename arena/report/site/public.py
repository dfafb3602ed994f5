"""All that may be published of a league. Whatever has no field here cannot get into a page."""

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


@dataclass(frozen=True)
class Highlight:
    game: str
    """Its label."""
    reason: str
    move: int | None = None
    """Where the replay should open."""


@dataclass(frozen=True)
class Loss:
    game: str
    """Its label."""
    seats: int
    opponent: str
    forfeited: bool


@dataclass(frozen=True)
class PublicExplanation:
    results: dict[str, Any] | None
    reviewed: int
    sizes: tuple[int, ...]
    """Of the tables that were reviewed."""
    versus: str | None
    findings: list[str]
    costs: dict[str, list[dict[str, Any]]]
    """By the title of each way to split them."""
    examples: list[Highlight]
    statistics: list[dict[str, Any]]


@dataclass(frozen=True)
class Heading:
    league: str
    game_title: str
    game: Game | None
    """Its rules and its ways of telling. A plug-in may have gone: its events can still be listed."""
    measures_luck: bool = False


@dataclass(frozen=True)
class PublicLeague:
    heading: Heading
    format: str
    sizes: tuple[int, ...]
    limits: Limits
    games_to_play: int
    unconfined: bool
    bots: list[PublicBot]
    standings: list[dict[str, Any]]
    """The rows of `arena standings`, without authors, versions or the reasons for leaving a bot out."""
    overall: Leaderboard
    by_size: list[Leaderboard]
    featured: list[Highlight]
    always_kept: set[str]
    """The labels of the games that get a replay whatever they weigh."""
    losses: dict[str, list[Loss]]
    """By bot, the most wanted first."""
    telling: dict[str, list[Highlight]]
    by_seat: dict[str, dict[int, list[SeatResult | None]]]
    explanations: dict[str, PublicExplanation]
    """All three by bot."""
