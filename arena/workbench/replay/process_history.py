"""Find the games that a stored player's process had played, up to a given game."""

from typing import NamedTuple

from arena.referee.process import TableSeat
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame

_PARALLEL_GAMES_CAUTION = "Its process had several games under way at once. Here they come one after another."
_MISSING_GAMES_CAUTION = "Its process had also played other games, and those are missing here."


class Seating(NamedTuple):
    """A seating is a stored game and the number of one player in it."""

    game: StoredGame
    player: int


class ProcessGames(NamedTuple):
    """These are the games that one bot process played, in order."""

    at_earlier_tables: list[Seating]
    at_this_table: list[Seating]
    """This list ends with the game that was asked for."""
    promised_parallel: bool
    """This is true if the process promised `parallel` in its reply to hello."""
    cautions: list[str]
    """The cautions say how these games differ from what the process was really sent."""

    @property
    def games(self) -> list[Seating]:
        return self.at_earlier_tables + self.at_this_table


def find_process_games(store: StoreReader, stored: StoredGame, player: int) -> ProcessGames:
    """Return the games that the player's process had played, up to and including `stored`.

    A process ends at its first fault. It also ends with its table, unless it is reused.
    """
    lineup = store.table_of(stored).lineups()[stored.id - stored.table]
    place = TableSeat(stored.table, lineup[player])
    at_this_table, reaches_table_start = _games_since_last_fault(store, place, stop=stored.id)
    first_game_here = at_this_table[0].game.id if at_this_table else stored.id
    history = store.process_history(place)
    saw_voided_game = any(
        first_game_here <= redeal.game <= stored.id and redeal != history.redeal
        for redeal in store.redeals_at(stored.table)
    )
    promised_parallel = history.parallel
    played_in_parallel = history.in_flight
    expected_earlier_games = history.games_before if reaches_table_start else 0
    at_earlier_tables: list[Seating] = []
    # Follow a reused process backwards, from each table to the one that it came from.
    while reaches_table_start and len(at_earlier_tables) < expected_earlier_games:
        previous_place = history.previous_seat
        if not previous_place:
            break
        table = store.stored_table(previous_place.table)
        if table is None:
            break
        games, reaches_table_start = _games_since_last_fault(store, previous_place, stop=table.game_ids.stop)
        history = store.process_history(previous_place)
        at_earlier_tables = games + at_earlier_tables
        played_in_parallel = played_in_parallel or history.in_flight
    cautions = []
    if len(at_earlier_tables) != expected_earlier_games or saw_voided_game:
        cautions.append(_MISSING_GAMES_CAUTION)
    if played_in_parallel:
        cautions.append(_PARALLEL_GAMES_CAUTION)
    return ProcessGames(at_earlier_tables, [*at_this_table, Seating(stored, player)], promised_parallel, cautions)


def _games_since_last_fault(store: StoreReader, place: TableSeat, stop: int) -> tuple[list[Seating], bool]:
    """Return a seat's games between its last fault and the id `stop`, and whether they reach the table's start."""
    table = store.stored_table(place.table)
    assert table is not None
    games: list[Seating] = []
    reaches_table_start = True
    history = store.process_history(place)
    redeal = history.redeal
    for game, lineup in zip(store.games([place.table]), table.lineups(), strict=True):
        if redeal and redeal.game == game.id <= stop:  # The fault was on a deal that is not stored.
            games = []
            reaches_table_start = False
        if game.id >= stop:
            break
        if history.paired_deals and (stop - game.id) % len(lineup):  # Another process played this game.
            continue
        player = lineup.index(place.seat)
        games.append(Seating(game, player))
        if game.fault_of(player):
            games = []
            reaches_table_start = False
    return games, reaches_table_start
