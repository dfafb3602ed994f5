"""How each bot did against each staff bot."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import sqrt

from arena.store.records import StoredGame

_Z = 1.96


@dataclass
class Record:
    """One bot against one staff bot: for each table, the games played and those it finished ahead."""

    tables: dict[int, list[int]] = field(default_factory=lambda: defaultdict(lambda: [0, 0]))

    @property
    def games(self) -> int:
        return sum(games for games, _ in self.tables.values())

    @property
    def ahead(self) -> int:
        return sum(ahead for _, ahead in self.tables.values())

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, on fewer effective games if the tables differ more than luck explains."""
        games, share, tables = float(self.games), self.ahead / self.games, len(self.tables)
        if tables > 1 and 0 < share < 1:
            scatter = (
                sum((ahead - share * played) ** 2 for played, ahead in self.tables.values()) * tables / (tables - 1)
            )
            games /= max(1.0, scatter / (games * share * (1 - share)))
        middle = (share + _Z**2 / (2 * games)) / (1 + _Z**2 / games)
        radius = _Z * sqrt(share * (1 - share) / games + _Z**2 / (4 * games**2)) / (1 + _Z**2 / games)
        return max(0.0, middle - radius), min(1.0, middle + radius)


def records_against(games: Iterable[StoredGame], rivals: Iterable[str]) -> dict[tuple[str, str], Record]:
    records: dict[tuple[str, str], Record] = defaultdict(Record)
    wanted = set(rivals)
    for game in games:
        for rival in wanted.intersection(game.bots):
            to_beat = game.places[game.bots.index(rival)]
            for name, place in zip(game.bots, game.places, strict=True):
                tally = records[name, rival].tables[game.table]
                tally[0] += 1
                tally[1] += place < to_beat
    return records
