"""Which games a stored player's process had played, up to one game."""

from typing import NamedTuple

from arena.referee.process import Place
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame

_IN_FLIGHT = "Its process had several games under way at once. Here they come one after another."
_INCOMPLETE = "Its process had also played at a table that was not stored, whose games are missing here."


class Seating(NamedTuple):
    game: StoredGame
    player: int


class Life(NamedTuple):
    at_earlier_tables: list[Seating]
    at_this_table: list[Seating]
    """It ends with the game in question."""
    said_parallel: bool
    cautions: list[str]
    """Where these games are not just what it was sent."""

    @property
    def games(self) -> list[Seating]:
        return self.at_earlier_tables + self.at_this_table


def life_up_to(store: StoreReader, stored: StoredGame, player: int) -> Life:
    """A process lives until a fault, and for one table unless it is reused."""
    place = Place(stored.table, store.table_of(stored).lineups()[stored.id - stored.table][player])
    before, from_the_start = _since_its_last_fault(store, place, stop=stored.id)
    history = own_history = store.process_history(place)
    earlier: list[Seating] = []
    in_flight, cautions = history.in_flight, []
    expected = history.games_before if from_the_start else 0
    while from_the_start and len(earlier) < expected and (came_from := history.came_from):
        if (table := store.stored_table(came_from.table)) is None:
            break
        games, from_the_start = _since_its_last_fault(store, came_from, stop=table.game_ids.stop)
        history = store.process_history(came_from)
        earlier, in_flight = games + earlier, in_flight or history.in_flight
    if len(earlier) != expected:
        cautions.append(_INCOMPLETE)
    if in_flight:
        cautions.append(_IN_FLIGHT)
    return Life(earlier, [*before, Seating(stored, player)], own_history.parallel, cautions)


def _since_its_last_fault(store: StoreReader, place: Place, stop: int) -> tuple[list[Seating], bool]:
    """A seat's games before this id, and whether those go back to the start of the table."""
    table = store.stored_table(place.table)
    assert table is not None
    games: list[Seating] = []
    from_the_start = True
    for game, lineup in zip(store.games([place.table]), table.lineups(), strict=True):
        if game.id >= stop:
            break
        games.append(Seating(game, player := lineup.index(place.seat)))
        if game.fault_of(player):
            games, from_the_start = [], False
    return games, from_the_start
