"""Picks a bot's games out of the results: by table size, by opponent, and by how they ended."""

from collections.abc import Iterator
from dataclasses import dataclass

from arena.common.errors import InputError
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot, StoredGame


@dataclass(frozen=True)
class Selection:
    """A game has to meet all that is given. Opponents are names or versions."""

    seats: int | None = None
    against: str | None = None
    lost_to: str | None = None
    beat: str | None = None
    won: bool | None = None

    def games(self, store: StoreReader, bot: StoredBot) -> Iterator[StoredGame]:
        """Raises InputError at once, not at the first game."""
        if self.seats is not None and self.seats not in store.settings.seats:
            sizes = ", ".join(map(str, store.settings.seats)) or "none"
            raise InputError(f"These results have no tables of {self.seats!r}. Their table sizes are: {sizes}.")
        against, lost_to, beat = (_opponent(store, bot, name) for name in (self.against, self.lost_to, self.beat))

        def is_wanted(game: StoredGame) -> bool:
            place = game.places[seat_of(bot.version, game)]
            others = [*zip(game.versions, game.places, strict=True)]
            return (
                self.seats in (None, len(game.versions))
                and (against is None or against in game.versions)
                and (lost_to is None or any(version == lost_to and theirs < place for version, theirs in others))
                and (beat is None or any(version == beat and theirs > place for version, theirs in others))
                and self.won in (None, place == 1 and len(game.faults) < len(others))
            )

        return filter(is_wanted, store.games_of(bot))


def seat_of(version: str, game: StoredGame) -> int:
    """In a comparison a version may have several, and then each is taken in turn."""
    seats = [player for player, own in enumerate(game.versions) if own == version]
    return seats[game.id % len(seats)]


def _opponent(store: StoreReader, bot: StoredBot, reference: str | None) -> str | None:
    if reference is None:
        return None
    if (opponent := store.bot(reference)).version == bot.version:
        raise InputError(f"{bot.name} is not its own opponent. Name another bot.")
    return opponent.version
