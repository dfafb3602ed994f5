"""Plays the tuned values against the starting ones, as `arena compare` does."""

from dataclasses import replace
from pathlib import Path

from arena.common.progress import Listener, Progress
from arena.league.bots.spec import BotSpec
from arena.results.ratings.sequential import DEFAULT_MARGIN
from arena.results.store.folder import locked
from arena.tournament.matchmakers.duel import Terms
from arena.tournament.workers.jobs import with_env
from arena.tournament.workers.pool import Pool
from arena.workbench.compare.programs import Prepared, compare_programs
from arena.workbench.compare.result import Comparison
from arena.workbench.tune.parameters import Values
from arena.workbench.tune.subject import Subject, digest_of


def play_final_test(
    subject: Subject,
    best: Values,
    seed: int,
    max_games: int,
    folder: Path,
    pool: Pool,
    prepared: Prepared,
    listener: Listener,
) -> Comparison:
    """Its deals follow from the values: other values get fresh ones, and the same values never get a second try."""

    def show(progress: Progress) -> None:
        listener(replace(progress, stage="testing") if progress.stage == "playing" else progress)

    bots = [_variant(subject, "tuned", best), _variant(subject, "start", subject.start)]
    terms = Terms(subject.sizes, DEFAULT_MARGIN, max_games)
    own_seed = int(digest_of("test", str(seed), best)[:12], 16)
    with locked(folder):
        return compare_programs(pool, bots, subject.setup, terms, own_seed, folder, False, show, prepared)


def _variant(subject: Subject, name: str, values: Values) -> BotSpec:
    bot = with_env(subject.bot, subject.env_for(values))
    return replace(bot, name=name, wanted_name=name, named_by="league", version="")
