"""Keep the board table, which says how likely one player is to finish ahead of another, and fit it to a board.

The table is read between two rounds. It knows the squares of the two players, and whether either will lead.
"""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from arena.games.bouffon.learning.arrays import Floats, Integers
from arena.games.bouffon.learning.track import BoardStates, Track, random_starts
from arena.games.bouffon.rules import Rules

BOARD_TABLE_WEIGHTS = Path(__file__).with_name("board_tables.weights")
"""These tables are for the default board. They were learnt from the expert's own games."""

CERTAIN = 2048
"""An advantage is CERTAIN for a sure win against the other player, 0 for even odds, and -CERTAIN for a sure loss."""

_PAIRS_PER_STEP = 16_384
_STEPS_PER_SQUARE = 10
_LEADING_LOG_ODDS = 0.6
"""Leading the first trick adds about this much to the log-odds of going out before another player."""
_STORED_DTYPE = "<i2"


@dataclass(frozen=True, eq=False)
class BoardTable:
    track: Track
    entries: Floats
    """The rows are for one player, and the columns for the other: first each square, then each square with the lead."""

    def advantages(self, boards: BoardStates) -> Floats:
        """Return each player's advantage over each other player, by row, player and other player."""
        advantages = self._look_up(boards)
        precedence = boards.precedence[boards.over]
        advantages[boards.over] = CERTAIN * np.sign(precedence[:, :, None] - precedence[:, None])
        return advantages

    def expected_results(self, boards: BoardStates) -> Floats:
        """Return the expected results, from 0 to 1, by row and player."""
        opponents = boards.tokens.shape[1] - 1
        return np.asarray(0.5 + np.einsum("rpo->rp", self.advantages(boards)) / (2 * CERTAIN * opponents))

    def indexes(self, boards: BoardStates) -> Integers:
        star = self.track.star
        lines = (boards.positions == 0) * (star + 1) + np.minimum(boards.tokens, star)
        return np.asarray(lines[:, :, None] * len(self.entries) + lines[:, None])

    def _look_up(self, boards: BoardStates) -> Floats:
        return self.entries.take(self.indexes(boards))


class GuessedTable(BoardTable):
    """This stands in for the table of a board that is too long to have one. It knows nothing of the squares."""

    def __init__(self, track: Track) -> None:
        super().__init__(track, np.zeros((0, 0)))

    def _look_up(self, boards: BoardStates) -> Floats:
        return _guess(self.track, boards.tokens.shape[1], np.minimum(boards.tokens, self.track.star))


class BoardTableTrainer:
    """A trainer runs many races side by side, and moves each entry towards the advantage that comes one round later."""

    def __init__(self, table: BoardTable, seats: int, races: int, rng: np.random.RandomState) -> None:
        self.table = BoardTable(table.track, table.entries.copy())
        self.boards = random_starts(table.track, races, seats, rng)
        self._seats = seats
        self._rng = rng
        self._visits = np.zeros(table.entries.size)

    def learn(self, finished: Integers, forgetting: float, prior_visits: float) -> None:
        """Play one round of every race, with the players in this order of macarons, and learn from it.

        An entry is a mean over its visits. Each call forgets a share of the earlier visits, since their targets are
        out of date. The entry's current value counts as `prior_visits` visits.
        """
        table, boards = self.table, self.boards
        after = table.track.after_round(boards.tokens, boards.rounds + 1, finished)
        errors = table.advantages(after) - table.advantages(boards)
        indexes = table.indexes(boards).ravel()
        self._visits *= 1 - forgetting
        self._visits += np.bincount(indexes, minlength=len(self._visits))
        table.entries.ravel()[:] += np.bincount(indexes, errors.ravel(), len(self._visits)) / (
            self._visits + prior_visits
        )
        over = np.flatnonzero(after.over)
        for name, values in vars(random_starts(table.track, len(over), self._seats, self._rng)).items():
            getattr(after, name)[over] = values
        self.boards = after

    def rounded_table(self) -> BoardTable:
        """Return the table in whole numbers, whose sums are exact on every processor."""
        return BoardTable(self.table.track, np.rint(self.table.entries))


@cache
def default_tables() -> dict[int, BoardTable]:
    return decode_tables(BOARD_TABLE_WEIGHTS.read_bytes(), Track(Rules()))


def table_fitting_steps(star: int) -> int:
    return _STEPS_PER_SQUARE * (star + 2)


def fit_board_table(track: Track, seats: int, steps: int, on_step: Callable[[], object]) -> BoardTable:
    """Fit a table on races in which no card is played, and the macarons are drawn at random."""
    rng = np.random.RandomState(seats)
    races = _PAIRS_PER_STEP // (seats * (seats - 1) + 2)
    trainer = BoardTableTrainer(BoardTable(track, _first_guess(track, seats)), seats, races, rng)
    for step in range(steps):
        pace = rng.gumbel(_LEADING_LOG_ODDS * (trainer.boards.positions == 0))
        trainer.learn(np.argsort(-pace, axis=1), forgetting=0.5 * (1 - step / steps) ** 4, prior_visits=2)
        on_step()
    return trainer.rounded_table()


def encode_tables(tables: Mapping[int, BoardTable]) -> bytes:
    """Encode a table for each number of seats. Only the changes from the first guess are kept, as most are 0."""
    changes = {
        seats: (table.entries - _first_guess(table.track, seats)).astype(_STORED_DTYPE).tobytes()
        for seats, table in tables.items()
    }
    return zlib.compress(msgspec.msgpack.encode(changes))


def decode_tables(data: bytes, track: Track) -> dict[int, BoardTable]:
    tables = {}
    for seats, changes in msgspec.msgpack.decode(zlib.decompress(data), type=dict[int, bytes]).items():
        guess = _first_guess(track, seats)
        tables[seats] = BoardTable(track, guess + np.frombuffer(changes, _STORED_DTYPE).reshape(guess.shape))
    return tables


def _first_guess(track: Track, seats: int) -> Floats:
    return _guess(track, seats, np.tile(np.arange(track.star + 1), 2))


def _guess(track: Track, seats: int, squares: Integers) -> Floats:
    """Return the advantage of each square over each other. It grows with the lead, and grows faster near the star."""
    own, other = squares[..., None], squares[..., None, :]
    leads = own - other
    squares_left = track.star - np.maximum(own, other)
    return np.asarray(np.rint(CERTAIN * leads / np.sqrt(leads**2 + seats * (squares_left + seats))))
