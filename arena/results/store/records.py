"""Define the values that a store holds.

The settings and the bots are stored as JSON, so their fields must keep their names.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from arena.common.limits import Limits
from arena.common.text import number_duplicates
from arena.league.bots.author import Author
from arena.league.bots.packages import Dependencies
from arena.league.bots.receipt import Receipt
from arena.league.bots.spec import Blame, NamedBy, Program
from arena.league.grading import Grading, ServerOverrides
from arena.league.model import BY_TRUESKILL, RosterRules
from arena.league.roster.student import Roster, Student
from arena.league.schedule.tables import Table
from arena.referee.faults import Fault
from arena.referee.results import TableResult

RETIRED_BY_STAFF = "The staff retired it, and no other version was chosen."
"""A live competition's final excludes a bot with this reason. Stores are searched for this text, so it must not change.
"""


@dataclass(frozen=True)
class LeagueSettings:
    """These are the league's settings as of its latest run."""

    name: str
    game: str
    game_file: str | None
    game_version: str | None
    rules: dict[str, Any]
    limits: Limits
    seed: str
    """The secret seed is stored as decimal text, because it is too large for most JSON readers."""
    seats: tuple[int, ...]
    games_per_bot: int
    format: str
    allow_read: tuple[str, ...]
    roster: tuple[Student, ...] | None
    grading: Grading | None
    sides: tuple[str, str] | None = None
    """In a comparison, these are the new version and the old one."""
    rank_by: str = BY_TRUESKILL
    luck_left_in: str = ""
    """This is the reason why the scores are raw results. It is empty if luck is to be taken out."""
    roster_notes: tuple[str, ...] = ()
    roster_rules: RosterRules = field(default_factory=RosterRules)
    league_file: str | None = None
    margin: float | None = None
    """Only a ladder has a margin."""
    wanted_seats: tuple[int, ...] = ()
    """These are the table sizes that the league lists. `seats` has only those that its bots can fill."""
    sandbox: bool = True
    dependencies: Dependencies = field(default_factory=Dependencies)
    """This field and `sandbox` are needed to check a submission to a ladder that has no league file."""
    anonymous: bool = False
    served: ServerOverrides | None = None
    asks_for_names: bool = False
    """This is true if the league says `anonymous: false`. In format 2, that looks the same as the default."""
    openings: int = 0
    only_bots_vary: bool = False
    """This is true if the game has no chance and no openings, so that two games differ only if the bots vary."""

    @property
    def uses_aliases(self) -> bool:
        return self.anonymous or (bool(self.roster or self.grading) and not self.asks_for_names)

    @property
    def full_roster(self) -> Roster | None:
        return None if self.roster is None else Roster(self.roster, self.roster_notes, self.roster_rules.ignore)

    @property
    def effective_game_version(self) -> str:
        """Return the game's version. A store that names none was played under an installed game's first version."""
        return self.game_version or "1"


@dataclass(frozen=True)
class StoredBot:
    """A stored bot is one version, with the name and the status that it had when it was last entered."""

    version: str
    fingerprint: str
    name: str
    author: Author | None
    language: str
    origin: str
    staff: bool = False
    named_by: NamedBy = "file"
    program: Program | None = None
    """Format 1 stored no program, so a version from that format has one only after its files are found again."""
    commands_from_league: bool = False
    source_kept: bool = False
    added: str | None = None
    excluded_kind: str | None = None
    excluded: str | None = None
    """This is the reason why the bot is left out of the schedule."""
    blame: Blame = "bot"
    receipt: Receipt | None = None
    submitted: bool = False
    """This is true if the bot was submitted to a ladder, and so is not listed in a league file."""
    likeness_holds_grade: bool = False
    """If this is true, a likeness to another bot holds back the grade until the teacher answers.

    It is false if release 1.0 or 2.0 entered the version, because its grade may have been given out with no record.
    """

    @property
    def fails_by_own_fault(self) -> bool:
        return self.excluded is not None and self.blame == "bot"

    def is_staff_under(self, grading: Grading) -> bool:
        return self.staff or self.name in grading.beat

    def is_graded_under(self, grading: Grading) -> bool:
        return self.author is not None and not self.is_staff_under(grading)

    @property
    def may_be_blameless(self) -> bool:
        """Return whether the bot was excluded for something that may be the host's failure."""
        return self.blame != "bot"

    @property
    def was_retired_by_staff(self) -> bool:
        return self.may_be_blameless and self.excluded == RETIRED_BY_STAFF


@dataclass(frozen=True)
class StoredGame:
    id: int
    table: int
    versions: list[str]
    bots: list[str]
    """These are the bots' names. Both they and `versions` are indexed by player."""
    places: list[int]
    faults: list[Fault]
    luck: list[float] | None = None
    """The luck is indexed by player. It is None if it has not been measured."""

    @property
    def player_names(self) -> list[str]:
        """Return a distinct name for each player. In a comparison, one bot may take several seats."""
        return number_duplicates(self.bots)

    def fault_of(self, player: int) -> Fault | None:
        return next((fault for fault in self.faults if fault.player == player), None)


class FittedWeights(NamedTuple):
    """These are the weights that a luck model fitted for one table size."""

    model: int
    """This is the version of the luck model."""
    seats: int
    weights: bytes


class PlayedTable(NamedTuple):
    table: Table
    result: TableResult

    def games(self) -> list[StoredGame]:
        """Return the games as a store would return them, except that the list of the bots' names is empty."""
        table = self.table
        games = []
        for game in self.result.games:
            versions = [table.bots[seat] for seat in game.lineup]
            games.append(StoredGame(game.id, table.first_game, versions, [], game.places, game.faults, game.luck))
        return games


@dataclass(frozen=True)
class MoveTimes:
    moves: int
    seconds: float
    slowest: float
    peak_memory: int


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
