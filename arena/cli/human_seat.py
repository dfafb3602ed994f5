"""Let the person at the terminal play a game against bots, for `arena play`."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, closing

from arena.cli.progress_display import ProgressDisplay
from arena.cli.terminal import print_lines
from arena.common import seeds
from arena.common.errors import ArenaError, InputError
from arena.common.types import Json
from arena.games.interface import Game
from arena.games.registry import blaming_game, check_seats
from arena.league.setup import Setup
from arena.practice.local_game import HUMAN, admit_opponents
from arena.practice.opponents import default_opponents
from arena.referee.game import play_game
from arena.submissions.building.cache_cleanup import using_cache
from arena.workbench.narration import narrate_result

_MENU_WIDTH = 78


class _PlayerQuitError(ArenaError):
    """The person has left the game. This is an ArenaError so that it is not blamed on the game's code."""


@using_cache()
def play_in_person(references: Sequence[str], setup: Setup, seed: int | None) -> None:
    """Play one game between the person and these bots. If no bots are given, use built-in bots."""
    game = setup.game.load()
    if HUMAN in references and not os.path.exists(HUMAN):
        raise InputError("Several people can share a screen only in a browser. Add --web.")
    references = references or default_opponents(game)
    check_seats(game, len(references) + 1)
    secret = seeds.new_short_seed() if seed is None else seed
    with ProgressDisplay(quiet=True) as display:
        opponents = admit_opponents(references, setup, display)
    names = ["Player", *(opponent.name for opponent in opponents)]
    print_lines(f"{game.title or game.name}: you are Player, against {', '.join(names[1:])}.")
    print_lines("Type the number of your choice, or q to leave. When there is no choice, the move is made for you.")
    with ExitStack() as cleanup:
        seats = [opponent.new_seat() for opponent in opponents if opponent.new_seat]
        for seat in seats:
            cleanup.enter_context(closing(seat))
        try:
            played = play_game(game, [_HumanSeat(game, names), *seats], seeds.GameSeeds(secret, 1))
        except _PlayerQuitError:
            print_lines("", "You left the game.")
            return
    print_lines(*narrate_result(played.places, played.faults, names))


class _HumanSeat:
    """This seat prints the game for a person, and reads their choices from stdin."""

    def __init__(self, game: Game, names: Sequence[str]) -> None:
        self._game, self._names = game, names
        self._events: list[Json] = []

    def game_start(self, you: int, players: int, seed: int) -> None:
        pass

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        self._show_new_events(events)
        with blaming_game(self._game.name):
            view_text = self._game.show_view(view, self._names)
            actions = [self._game.show_action(action, self._names) for action in legal]
            choices = [f"{number:>3}) {action}" for number, action in enumerate(actions, 1)]
        print_lines("", view_text)
        width = max(map(len, choices)) + 2
        choices_per_line = max(1, _MENU_WIDTH // width)
        for start in range(0, len(choices), choices_per_line):
            print_lines("".join(choice.ljust(width) for choice in choices[start : start + choices_per_line]).rstrip())
        while True:
            try:
                answer = input(f"Your choice (1-{len(legal)}): ").strip().lower()
            except EOFError:
                raise _PlayerQuitError from None
            if answer in ("q", "quit", "exit"):
                raise _PlayerQuitError
            if answer in map(str, range(1, len(legal) + 1)):
                return int(answer) - 1
            print_lines(f"Type a number from 1 to {len(legal)}, or q to leave.")

    def game_end(self, places: list[int], events: list[Json]) -> None:
        self._show_new_events(events)

    def _show_new_events(self, events: list[Json]) -> None:
        already_shown = len(self._events)
        self._events += events
        with blaming_game(self._game.name):
            texts = self._game.narrate(self._events, self._names)
        print_lines(*filter(None, texts[already_shown:]))
