"""A seat for the person at the terminal."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from itertools import cycle, islice

from arena.cli.progress_display import ProgressDisplay
from arena.cli.terminal import say
from arena.common import seeds
from arena.common.errors import ArenaError
from arena.common.types import Json
from arena.games.interface import Game
from arena.games.registry import blaming_game, check_seats
from arena.league.setup import Setup
from arena.referee.game import play_game
from arena.referee.process_seat import ProcessSeat
from arena.sdk.builtin import PREFIX, builtin_bots
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.named_bots import find_paths
from arena.tournament.admission import admit_all
from arena.tournament.workers.jobs import command_for
from arena.tournament.workers.pool import InlinePool
from arena.workbench.narration import narrate_result

_USUAL_OPPONENTS = 3
_MENU_WIDTH = 78


class _Left(ArenaError):
    pass


@using_cache()
def play_in_person(references: Sequence[str], setup: Setup, seed: int | None) -> None:
    game = setup.game.load()
    if not references:
        opponents = max(game.min_players - 1, min(_USUAL_OPPONENTS, game.max_players - 1))
        references = [PREFIX + name for name in islice(cycle(builtin_bots(game)), opponents)]
    check_seats(game, len(references) + 1)
    bots = find_paths(references, setup)
    secret = seeds.new_typable() if seed is None else seed
    with ProgressDisplay(quiet=True) as display:
        bots, conditions = admit_all(InlinePool(), bots, setup, secret, display)
    names = ["Player", *(bot.name for bot in bots)]
    say(f"{game.title or game.name}: you are Player, against {', '.join(names[1:])}.")
    say("Type the number of your choice, or q to leave. When there is no choice, the move is made for you.")
    with ExitStack() as processes:
        seats = [ProcessSeat.running(command_for(bot, conditions), game, setup.limits) for bot in bots]
        for seat in seats:
            processes.enter_context(closing(seat))
        try:
            played = play_game(game, [_Person(game, names), *seats], secret, 1)
        except _Left:
            say("", "You left the game.")
            return
    say(*narrate_result(played.places, played.faults, names))


class _Person:
    def __init__(self, game: Game, names: Sequence[str]) -> None:
        self._game, self._names = game, names
        self._seen: list[Json] = []

    def game_start(self, you: int, players: int, seed: int) -> None:
        pass

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        self._catch_up(events)
        with blaming_game(self._game.name):
            shown = self._game.show_view(view, self._names)
            choices = [f"{n:>3}) {self._game.show_action(action, self._names)}" for n, action in enumerate(legal, 1)]
        say("", shown)
        width = max(map(len, choices)) + 2
        across = max(1, _MENU_WIDTH // width)
        for start in range(0, len(choices), across):
            say("".join(choice.ljust(width) for choice in choices[start : start + across]).rstrip())
        while True:
            try:
                answer = input(f"Your choice (1-{len(legal)}): ").strip().lower()
            except EOFError:
                raise _Left from None
            if answer in ("q", "quit", "exit"):
                raise _Left
            if answer in map(str, range(1, len(legal) + 1)):
                return int(answer) - 1
            say(f"Type a number from 1 to {len(legal)}, or q to leave.")

    def game_end(self, places: list[int], events: list[Json]) -> None:
        self._catch_up(events)

    def _catch_up(self, events: list[Json]) -> None:
        told = len(self._seen)
        self._seen += events
        with blaming_game(self._game.name):
            texts = self._game.narrate(self._seen, self._names)
        say(*filter(None, texts[told:]))
