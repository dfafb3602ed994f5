"""Check the arguments of `arena.tune`, and start the tuning."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from arena.common.document.nodes import argument_node
from arena.common.errors import InputError
from arena.common.progress import ProgressListener, ignore_progress
from arena.league import units
from arena.league.loader import LeagueSource, load_setup
from arena.results.store.folder import lock_folder
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.named_bots import BotReference, find_variants
from arena.tournament.pool_choice import open_pool
from arena.tournament.workers.jobs import with_env
from arena.workbench.compare.options import list_opponents, parse_table_sizes, with_move_limit
from arena.workbench.tune.budget import parse_budget
from arena.workbench.tune.folder import DEFAULT_TUNINGS_FOLDER, default_folder, require_separate_folder
from arena.workbench.tune.matchmaker import CANDIDATE_VERSION
from arena.workbench.tune.parameters import parse_parameters
from arena.workbench.tune.result import Tuning
from arena.workbench.tune.spec import TuningSpec
from arena.workbench.tune.tuner import Tuner


@using_cache()
def tune(
    bot: BotReference,
    params: Mapping[str, str | Sequence[int | float]],
    against: BotReference | Sequence[BotReference],
    *,
    max_games: int | None = None,
    duration: str | float | timedelta | None = None,
    seats: int | str | Sequence[int] | None = None,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    league: LeagueSource | None = None,
    game: str | None = None,
    move: str | None = None,
    sandbox: bool = True,
    out: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    progress: ProgressListener | None = None,
) -> Tuning:
    """Search for better values of a bot's environment variables, and test them against the starting values.

    `params` maps each variable's name to (start, low, high). If all three are ints, only whole numbers are tried.
    """
    listener = progress or ignore_progress
    parameters = parse_parameters(params)
    setup, loaded_league = load_setup(league, game)
    setup = (
        setup.relaxed(keep_sandbox=sandbox)
        .with_private_file(DEFAULT_TUNINGS_FOLDER)
        .with_private_file(None if out is None else Path(out))
    )
    setup = with_move_limit(setup, move)
    sizes = parse_table_sizes(setup, seats)
    budget = parse_budget(max_games, duration, sizes)
    seed = None if seed is None else units.read_seed(argument_node(seed, "--seed"))
    tuned, *opponents = find_variants(_check_bot_references(bot, against), setup, loaded_league, listener)
    fixed_env = {name: value for name, value in tuned.program.env.items() if name not in params}
    spec = TuningSpec(
        replace(with_env(tuned, fixed_env), version=CANDIDATE_VERSION),
        parameters,
        [replace(opponent, version=f"opponent-{number}") for number, opponent in enumerate(opponents)],
        sizes,
        setup,
    )
    folder = default_folder(spec, seed) if out is None else Path(out)
    require_separate_folder(folder, spec)
    with open_pool(workers, cluster, setup, listener) as pool, lock_folder(folder):
        return Tuner(spec, budget, seed, folder, fresh, listener).run(pool)


def _check_bot_references(bot: BotReference, against: BotReference | Sequence[BotReference]) -> list[BotReference]:
    """Return the tuned bot and then its opponents. Raise InputError without an opponent, or for a callable."""
    opponents = list_opponents(against)
    if not opponents:
        raise InputError("There is nobody to tune against. Name an opponent, such as builtin:random.")
    for reference in (bot, *opponents):
        if not isinstance(reference, str | os.PathLike | Mapping):
            raise InputError(
                f"A tuning plays programs, and cannot take a {type(reference).__name__}. Give each bot as a path, "
                'as "builtin:NAME", or as an entry such as {"path": "my_bot"}.'
            )
    return [bot, *opponents]
