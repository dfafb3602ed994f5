"""Find the groups of bots that only ever repeat the same games.

If the game has no chance and the bots never vary, each order of seats has one possible game. Playing it again adds no
evidence, so it must not narrow an interval. A group whose games have varied even once is not such a group: its games
are random samples, and all of them count, however often the same one comes up.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

import numpy as np

from arena.referee.recording import Recording
from arena.results.ratings.outcomes import Floats
from arena.results.ratings.scores import Scores
from arena.results.store.database import PLAYED
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame

OPENINGS_ADVICE = "Add `openings: 4` to the league file, so that each game starts with four random moves."

GAMES_BEFORE_STOPPING = 64
"""A group plays this many games, so that a bot that rarely varies has time to show it."""
_MIN_REPEATED_DECISIONS = 24
"""A group must repeat this many decisions. Random bots may repeat fewer by chance, as in a game of one move."""

Group = tuple[str, ...]
"""A group is the sorted versions of a table."""
AnyScores = TypeVar("AnyScores", bound=Scores)


class GameDigest(NamedTuple):
    """A digest stands for all that happened in a game. Digests can be compared only within one process."""

    versions: tuple[str, ...]
    content: int
    decisions: int
    has_fault: bool


def digest_games(games: Sequence[StoredGame], recording: Recording) -> list[GameDigest]:
    """Return a digest of each game of one table."""
    return [
        GameDigest(tuple(game.versions), hash((events, choices)), choices.count(b",") + 1, bool(game.faults))
        for game, events, choices in zip(games, *recording.json_lines(), strict=True)
    ]


def group_of(versions: Iterable[str]) -> Group:
    return tuple(sorted(versions))


@dataclass
class _GroupRecord:
    content_by_order: dict[tuple[str, ...], int] = field(default_factory=dict)
    games: int = 0
    repeated_decisions: int = 0
    has_varied: bool = False

    @property
    def repeats(self) -> bool:
        has_evidence = self.repeated_decisions >= _MIN_REPEATED_DECISIONS
        return not self.has_varied and has_evidence and self.games >= 2 * len(self.content_by_order)


class RepeatFinder:
    """A repeat finder is given games, and says which groups have done nothing but repeat them."""

    def __init__(self) -> None:
        self._records: dict[Group, _GroupRecord] = {}
        self._tables_read: set[int] = set()

    def add(self, digests: Iterable[GameDigest]) -> None:
        for digest in digests:
            if digest.has_fault:  # The referee's random moves for a bot that has forfeited say nothing about the bots.
                continue
            record = self._records.setdefault(group_of(digest.versions), _GroupRecord())
            record.games += 1
            if digest.versions in record.content_by_order:
                record.has_varied |= record.content_by_order[digest.versions] != digest.content
                record.repeated_decisions += digest.decisions
            else:
                record.content_by_order[digest.versions] = digest.content

    def add_stored_games(self, store: StoreReader, version: str | None = None) -> "RepeatFinder":
        """Add the store's tables that were not read before, or only those of one version. Return this finder."""
        if not store.settings.only_bots_vary:
            return self
        for table in store.tables(PLAYED):
            is_wanted = version in (None, *table.bots) and table.first_game not in self._tables_read
            if is_wanted and not self.has_varied(group_of(table.bots)):
                self._tables_read.add(table.first_game)
                self.add(digest_games(list(store.games([table.first_game])), store.recording(table.first_game)))
        return self

    def repeated_opponents(self, version: str) -> set[str]:
        """Return the versions against which this one has only repeated its games."""
        groups = (group for group, record in self._records.items() if record.repeats and version in group)
        return set().union(*groups) - {version}

    def has_varied(self, group: Group) -> bool:
        return group in self._records and self._records[group].has_varied

    def may_repeat(self, group: Group) -> bool:
        """Return whether the group has finished games, and none of them has varied yet."""
        return group in self._records and not self._records[group].has_varied

    def repeats(self, group: Group) -> bool:
        return group in self._records and self._records[group].repeats

    def needs_no_more_games(self, group: Group) -> bool:
        return self.repeats(group) and self._records[group].games >= GAMES_BEFORE_STOPPING

    def repeating_groups(self, versions: Iterable[str], seats: int | None = None) -> list[Group]:
        """Return the groups of these versions that repeat their games, at one table size or at all sizes."""
        wanted = set(versions)
        return [
            group
            for group, record in self._records.items()
            if record.repeats and wanted.issuperset(group) and seats in (None, len(group))
        ]


def widen_for_repeats(scores: AnyScores, repeated_shares: Floats) -> AnyScores:
    """Return the scores with margins that allow any result at all in the games that were only repeated.

    `repeated_shares` has the part of each bot's score that rests on such games. If it is 1, nothing is claimed.
    """
    separation = scores.separation
    gap_margins = separation.sampling_margin + repeated_shares[:, None] + repeated_shares
    return replace(
        scores,
        margins=np.minimum(1, scores.margins + repeated_shares),
        separation=replace(separation, sampling_margin=gap_margins),
    )
