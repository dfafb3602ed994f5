"""Play one game between the given bots and describe it, for `arena match`."""

from collections.abc import Sequence

from arena.common import seeds
from arena.common.progress import ProgressListener
from arena.games.registry import check_seats
from arena.league.setup import Setup
from arena.referee.recording import Recording
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.named_bots import find_bots_at_paths
from arena.tournament.admission import admit_all
from arena.tournament.workers.jobs import PlayTable
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_one
from arena.workbench.narration import forfeit_remarks, log_remarks, narrate_game, narrate_result


@using_cache()
def play_match(paths: Sequence[str], setup: Setup, seed: int | None, listener: ProgressListener) -> list[str]:
    """Play one game with the bots in the given order, and return the lines to print."""
    game = setup.game.load()
    check_seats(game, len(paths))
    bots = find_bots_at_paths(paths, setup)
    secret = seeds.new_short_seed() if seed is None else seed
    with LocalPool(1) as pool:
        bots, conditions = admit_all(pool, bots, setup, secret, listener)
        table = run_one(pool, PlayTable(bots, 1, [tuple(range(len(bots)))], conditions))
    [result] = table.games
    names = [bot.name for bot in bots]
    events = Recording(table.recording).events(0)
    remarks = log_remarks(dict(enumerate(result.logs)), names) + forfeit_remarks(result.faults, names)
    lines = narrate_game(game, events, names, remarks=remarks)
    return [*lines, *narrate_result(result.places, result.faults, names), "", f"--seed {secret} plays this game again."]
