"""Fill in what is published of a game: its events, and the results that the luck model expected during it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from arena.common.errors import InputError
from arena.common.progress import ignore_progress
from arena.games.forecasts import Forecast, checked_forecasts
from arena.games.registry import blaming_game
from arena.referee.luck import events_before_forfeit
from arena.report.aliases import Aliases
from arena.report.site.public import Heading, PublicForfeit, PublicGame
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.tournament.luck import prepare_luck
from arena.tournament.stored_versions import stored_setup


class GamePublisher:
    def __init__(self, store: StoreReader, aliases: Aliases) -> None:
        self._store, self._aliases = store, aliases
        self._weights: dict[int, bytes | None] = {}

    @cached_property
    def heading(self) -> Heading:
        settings = self._store.settings
        try:
            game = self._store.game_spec().load()
        except InputError:
            return Heading(settings.name, settings.game, None)
        return Heading(settings.name, game.title or settings.game, game, measures_luck=not settings.luck_left_in)

    def game(self, game_id: int) -> PublicGame:
        game = self._store.game(game_id)
        return self.game_with_events(game, self._store.events(game))

    def game_with_events(self, game: StoredGame, events: list[dict[str, Any]]) -> PublicGame:
        """Return the public form of a game with these events. The game does not have to be in the store."""
        return PublicGame(
            label=self._aliases.game(game.id),
            bots=[self._aliases.name(bot) for bot in game.bots],
            places=game.places,
            forfeits=[PublicForfeit(fault.player, fault.kind, fault.event) for fault in game.faults],
            events=events,
            forecasts=self._forecasts(game, events),
        )

    def _forecasts(self, stored: StoredGame, events: Sequence[dict[str, Any]]) -> list[Forecast]:
        game = self.heading.game
        if game is None or not self.heading.measures_luck:
            return []
        seats = len(stored.bots)
        weights = self._weights_for(seats)
        if weights is None:
            return []
        with blaming_game(game.name):
            model = game.luck_model()
            assert model is not None
            return checked_forecasts(model, events_before_forfeit(events, stored.faults), seats, weights)

    def _weights_for(self, seats: int) -> bytes | None:
        if seats not in self._weights:
            luck = prepare_luck(stored_setup(self._store), [seats], self._store.luck_weights(), ignore_progress)
            self._weights[seats] = luck.weights(seats)
        return self._weights[seats]
