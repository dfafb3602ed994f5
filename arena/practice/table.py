"""Answer the requests of one screen, whose game is kept in one file."""

import secrets
from collections.abc import Sequence
from pathlib import Path

import msgspec

from arena.common import seeds
from arena.common.text import one_line, quote
from arena.common.types import Json
from arena.league.setup import Setup
from arena.practice.live_game import LiveGame
from arena.practice.opponents import Opponents, builtin_opponents
from arena.practice.requests import (
    BadRequestError,
    Choose,
    Hint,
    Look,
    Request,
    Reveal,
    ReviewRequest,
    Start,
    TurnRequest,
)
from arena.practice.review import review_game
from arena.practice.saved_game import MAX_NAME_LENGTH, PERSON, Player, SavedGame, load_game, rules_key, save_game
from arena.practice.visibility import private_turn, shared_state


class PracticeTable:
    """A practice table saves its game after every change, so it can be closed and opened again at any time."""

    def __init__(self, setup: Setup, file: Path, own_bots: Opponents | None = None, seed: int | None = None) -> None:
        """Open the table. `own_bots` are offered besides the built-in ones. With `seed`, the deals follow from it."""
        self._setup, self._file, self._seed = setup, file, seed
        self._game = setup.game.load()
        self.opponents = {**(own_bots or {}), **builtin_opponents(self._game)}
        self._live: LiveGame | None = None

    def answer(self, request: Request) -> bytes:
        """Return the reply as JSON. Raise BadRequestError if the request cannot be granted."""
        try:
            if isinstance(request, Start):
                self.start(request.players, request.lessons)
                request = Look()
            return msgspec.json.encode(self._reply(request))
        except BadRequestError:
            raise
        except BaseException:
            self.close()  # The next request starts again from the saved game.
            raise

    def start(self, players: Sequence[Player], lessons: list[str]) -> None:
        """Start a new game. Its deals come from a new secret, so no other game has them."""
        if not self._game.min_players <= len(players) <= self._game.max_players:
            raise BadRequestError(f"This game seats {self._game.min_players} to {self._game.max_players} players.")
        if all(player.bot != PERSON for player in players):
            raise BadRequestError("Only bots are seated. Give at least one seat to a person.")
        named = [self._with_name(player, players[:number], players) for number, player in enumerate(players)]
        game_seeds = seeds.GameSeeds(seeds.new_secret(), 1)
        if self._seed is not None:
            previous = self.saved_game()
            game_seeds = seeds.GameSeeds(self._seed, previous.seeds.deal + 1 if previous else 1)
        save_game(self._file, SavedGame(secrets.token_hex(8), rules_key(self._setup.game), game_seeds, named, lessons))
        self.close()

    def saved_game(self) -> SavedGame | None:
        """Return the saved game, unless one of its bots is no longer on offer."""
        saved = self._live.saved if self._live else load_game(self._file, self._setup.game)
        return saved if saved and all(player.bot in (PERSON, *self.opponents) for player in saved.players) else None

    def close(self) -> None:
        if self._live:
            self._live.close()
            self._live = None

    def _with_name(self, player: Player, earlier: Sequence[Player], everyone: Sequence[Player]) -> Player:
        if player.bot != PERSON:
            if player.bot not in self.opponents:
                raise BadRequestError(f"There is no bot {quote(player.bot)} here. Reload the page, and choose again.")
            return Player(self.opponents[player.bot].name, player.bot)
        name = " ".join(player.name.split())
        if len(name) > MAX_NAME_LENGTH:
            raise BadRequestError(f"A name has at most {MAX_NAME_LENGTH} characters. Shorten {quote(name, 20)}.")
        people_before, people = (sum(other.bot == PERSON for other in group) for group in (earlier, everyone))
        return Player(one_line(name) or (f"Player {people_before + 1}" if people > 1 else "Player"))

    def _reply(self, request: Look) -> Json:
        saved = self.saved_game()
        if saved is None:
            return {"state": None}
        is_this_game = request.game == saved.id
        since = request.since if is_this_game else 0
        if saved.ending:
            reply: Json = {"state": shared_state(self._game, saved, saved.ending.events, None, since)}
            if is_this_game and isinstance(request, ReviewRequest):
                if saved.review is None:
                    saved.review = review_game(self._setup, saved)
                    save_game(self._file, saved)
                reply["review"] = saved.review
            return reply
        live = self._live = self._live or LiveGame(self._game, saved, self.opponents, self._setup.limits)
        moves_before = len(saved.moves)
        live.advance()
        reply = self._act(live, request) if is_this_game and isinstance(request, TurnRequest) else {}
        if saved.ending or len(saved.moves) > moves_before:
            save_game(self._file, saved)
        return reply | {"state": shared_state(self._game, saved, live.events, live.turn, since)}

    def _act(self, live: LiveGame, request: TurnRequest) -> Json:
        """Do what is asked for the current turn, and return what that adds to the reply."""
        turn = live.turn
        if turn is None or turn.number != request.turn:
            return {}
        if isinstance(request, Reveal):
            return {"private": private_turn(self._game, live.saved, live.events, turn)}
        if isinstance(request, Hint):
            return {"hint": live.hint()}
        assert isinstance(request, Choose)
        if request.choice >= len(turn.legal):
            raise BadRequestError("That is not one of your legal choices. Reload the page.")
        live.saved.lessons = request.lessons
        live.choose(request.choice)
        live.advance()
        return {}
