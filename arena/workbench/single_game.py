"""One game between named bots, told in words."""

from collections.abc import Sequence
from textwrap import indent

from arena import seeds
from arena.games.registry import check_seats
from arena.league.model import League
from arena.progress import Listener
from arena.referee.recording import Recording
from arena.workbench.bench import name_bots, ready
from arena.workbench.story import forfeit_remarks, tell_game, tell_result
from arena.workers.jobs import PlayTable
from arena.workers.pool import LocalPool


def play_match(references: Sequence[str], league: League, seed: int | None, tell: Listener) -> list[str]:
    game = league.game.load()
    check_seats(game, len(references))
    bots = name_bots(references, league)
    secret = seeds.new_typable() if seed is None else seed
    with LocalPool(1) as pool:
        conditions = ready(pool, bots, league, secret, tell)
        [(_, table)] = pool.map([PlayTable(bots, 1, [tuple(range(len(bots)))], conditions)])
    [result], names = table.games, [bot.name for bot in bots]
    lines = tell_game(game, Recording(table.recording).events(0), names, remarks=forfeit_remarks(result.faults, names))
    lines += [f"\n{name} printed:\n{indent(log, '  | ')}" for name, log in zip(names, result.logs, strict=True) if log]
    return [*lines, *tell_result(result.places, result.faults, names), "", f"--seed {secret} plays this game again."]
