"""Select a bot's games from the results: by table size, by opponent, and by how they ended."""

from collections.abc import Iterator
from dataclasses import dataclass

from arena.common.errors import InputError
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot, StoredGame


@dataclass(frozen=True)
class GameFilter:
    """A game passes this filter if it meets every condition that is not None. Opponents are names or versions."""

    seats: int | None = None
    against: str | None = None
    lost_to: str | None = None
    beat: str | None = None
    won: bool | None = None

    def games(self, store: StoreReader, bot: StoredBot) -> Iterator[StoredGame]:
        """Return the bot's games that pass the filter.

        An invalid filter raises InputError at once, and not when the first game is read.
        """
        if self.seats is not None and self.seats not in store.settings.seats:
            sizes = ", ".join(map(str, store.settings.seats)) or "none"
            raise InputError(f"These results have no tables of {self.seats!r}. Their table sizes are: {sizes}.")
        against, lost_to, beat = (
            _opponent_version(store, bot, name) for name in (self.against, self.lost_to, self.beat)
        )

        def is_wanted(game: StoredGame) -> bool:
            place = game.places[seat_of(bot.version, game)]
            players = [*zip(game.versions, game.places, strict=True)]
            return (
                self.seats in (None, len(game.versions))
                and (against is None or against in game.versions)
                and (
                    lost_to is None
                    or any(version == lost_to and other_place < place for version, other_place in players)
                )
                and (beat is None or any(version == beat and other_place > place for version, other_place in players))
                and self.won in (None, place == 1 and len(game.faults) < len(players))
            )

        return filter(is_wanted, store.games_of(bot))


def seat_of(version: str, game: StoredGame) -> int:
    """Return the version's seat in the game.

    In a comparison a version may have several seats. The game's id then chooses one, so that each is used in turn.
    """
    seats = [player for player, player_version in enumerate(game.versions) if player_version == version]
    return seats[game.id % len(seats)]


def _opponent_version(store: StoreReader, bot: StoredBot, reference: str | None) -> str | None:
    if reference is None:
        return None
    if (opponent := store.bot(reference)).version == bot.version:
        raise InputError(f"{bot.name} is not its own opponent. Name another bot.")
    return opponent.version
