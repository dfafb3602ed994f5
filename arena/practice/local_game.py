"""Seat people and bots on this computer, for `arena play`."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import msgspec

from arena.common.progress import ProgressListener, progress_note
from arena.common.system.locks import Lock
from arena.games.registry import check_seats
from arena.league.bots.cache import cache_folder
from arena.league.bots.spec import Entry
from arena.league.setup import Setup
from arena.practice.local_server import LocalServer
from arena.practice.opponents import Opponent, default_opponents
from arena.practice.pages import PracticePages
from arena.practice.requests import Look
from arena.practice.saved_game import PERSON, Player, rules_key
from arena.practice.table import PracticeTable
from arena.referee.process_seat import ProcessSeat
from arena.sdk.builtin import PREFIX, builtin_target
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.discovery import is_builtin
from arena.submissions.named_bots import find_bots_at_paths
from arena.tournament.admission import admit_all
from arena.tournament.workers.jobs import command_for
from arena.tournament.workers.pool import InlinePool

HUMAN = "human"
"""This word in place of a bot seats another person."""
_OWN_PREFIX = "own:"


def admit_opponents(references: Sequence[str], setup: Setup, listener: ProgressListener) -> list[Opponent]:
    """Build these bots, and return them ready to play in the sandbox."""
    if not references:
        return []
    game = setup.game.load()
    bots, conditions = admit_all(InlinePool(), find_bots_at_paths(references, setup), setup, 0, listener)
    return [
        Opponent(bot.name, partial(ProcessSeat.for_command, command_for(bot, conditions), game, setup.limits))
        for bot in bots
    ]


@contextmanager
def local_server(
    references: Sequence[str], setup: Setup, seed: int | None, port: int, listener: ProgressListener
) -> Iterator[LocalServer]:
    """Yield a server for a game between a person and these others. The same command's unfinished game goes on."""
    game = setup.game.load()
    references = references or default_opponents(game)
    check_seats(game, len(references) + 1)
    keys = [PERSON, *(_key_of(reference, setup) for reference in references)]
    paths = {key: path for key, path in zip(keys[1:], references, strict=True) if key.startswith(_OWN_PREFIX)}
    with using_cache(), _locked_file([rules_key(setup.game), seed, keys]) as file:
        own_bots = dict(zip(paths, admit_opponents(list(paths.values()), setup, listener), strict=True))
        # A person is always told their luck, even if the league leaves it in the bots' scores.
        table = PracticeTable(replace(setup, luck_off=""), file, own_bots, seed)
        with closing(table), LocalServer(table, PracticePages(game.title or game.name, game), port) as server:
            saved = table.saved_game()
            if saved and not saved.ending:
                listener(progress_note("Your unfinished game continues. The page has a button for a new one."))
            elif saved is None or seed is not None:
                file.unlink(missing_ok=True)  # The same seed starts with the same deal again.
                table.start([Player(bot=key) for key in keys], saved.lessons if saved else [])
            table.answer(Look())
            yield server


def _key_of(reference: str, setup: Setup) -> str:
    if reference.lower() == HUMAN:
        return PERSON
    if is_builtin(Entry(reference)):
        builtin_target(setup.game.load(), reference)  # This refuses an unknown name.
        return PREFIX + reference[len(PREFIX) :].strip().lower()
    return _OWN_PREFIX + hashlib.sha256(os.fsencode(os.path.abspath(reference))).hexdigest()[:16]


@contextmanager
def _locked_file(command: object) -> Iterator[Path]:
    """Yield the file of this command's saved game. If the same command is already running, it gets another one."""
    stem = hashlib.sha256(msgspec.json.encode(command)).hexdigest()[:24]
    for number in count(1):
        file = cache_folder("games") / f"{stem}-{number}.json"
        with closing(Lock(file.with_suffix(".lock"))) as lock:
            try:
                lock.acquire(wait=False)
            except BlockingIOError:
                continue
            yield file
            return
