"""Prepare a game's luck model for a run, and measure the luck in stored games that do not have it yet.

A luck model estimates how much chance helped each player in a game, so that this can be subtracted from the scores.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from time import monotonic

from arena.common.progress import Progress, ProgressListener, progress_note
from arena.games.interface import LuckModel
from arena.games.registry import GameSpec, blaming_game
from arena.league.setup import Setup
from arena.results.ratings.cache import RatingCache
from arena.results.store.database import PLAYED
from arena.results.store.reader import StoreReader
from arena.results.store.records import FittedWeights
from arena.results.store.writer import StoreWriter
from arena.tournament.fitting import FittingProgress, read_cached_weights
from arena.tournament.workers.jobs import MeasureLuck
from arena.tournament.workers.pool import OutOfTimeError, Pool, run_all

NO_MODEL_REASON = "this game does not measure it"


@dataclass(frozen=True)
class LuckSetup:
    """A luck setup says whether a run measures luck, and with which model and weights."""

    left_in: str = ""
    """This is the reason why luck is left in the scores. It is empty if luck is measured."""
    model: int = 0
    """This is the version number of the luck model."""
    fitted: Sequence[FittedWeights] = ()

    def weights(self, seats: int) -> bytes | None:
        """Return the weights that a job needs to measure luck at this table size, or None if luck is not measured."""
        if self.left_in:
            return None
        return next((fitted.weights for fitted in self.fitted if fitted.seats == seats), b"")


def prepare_luck(
    setup: Setup,
    sizes: Sequence[int],
    stored: Sequence[FittedWeights],
    listener: ProgressListener,
    until: float | None = None,
) -> LuckSetup:
    """Return the luck setup for a run at these table sizes.

    The weights come from `stored`, or else from the cache, or else are fitted now. Raise OutOfTimeError if the time
    runs out while they are fitted.
    """
    if setup.luck_off:
        return LuckSetup(setup.luck_off)
    game = setup.game.load()
    with blaming_game(game.name):
        if (model := game.luck_model()) is None:
            return LuckSetup(NO_MODEL_REASON)
        steps = {} if model.obstacle else {seats: model.fitting_steps(seats) for seats in sizes}
    if model.obstacle:
        listener(progress_note(f"Luck is left in the scores under these rules: {model.obstacle}."))
        return LuckSetup(model.obstacle)
    stored_weights = {entry.seats: entry.weights for entry in stored if entry.model == model.version}
    weights_by_size = {}
    steps_to_fit = {}
    for size, step_count in steps.items():
        if not step_count:  # The model needs no weights at this size.
            continue
        weights = stored_weights.get(size) or read_cached_weights(_cache_key(setup.game, model, size))
        if weights is None:
            steps_to_fit[size] = step_count
        else:
            weights_by_size[size] = weights
    if steps_to_fit:
        listener(progress_note("Fitting the luck model to these rules. That is needed only once."))
        weights_by_size |= _fit(setup.game, model, steps_to_fit, listener, until)
    fitted = [FittedWeights(model.version, size, weights_by_size[size]) for size in sorted(weights_by_size)]
    return LuckSetup("", model.version, fitted)


def _fit(
    game: GameSpec, model: LuckModel, steps: Mapping[int, int], listener: ProgressListener, until: float | None
) -> Iterator[tuple[int, bytes]]:
    """Fit and cache the weights for each table size in `steps`, and yield each size with its weights."""
    progress = FittingProgress(game.name, sum(steps.values()), listener)
    for seats in steps:
        # The time is checked only between sizes, so that a size that was started is finished and cached.
        if until is not None and monotonic() > until:
            raise OutOfTimeError
        yield seats, progress.fit_and_cache(_cache_key(game, model, seats), partial(model.fit, seats))


def measure_stored_luck(
    writer: StoreWriter,
    luck: LuckSetup,
    game: GameSpec,
    pool: Pool,
    listener: ProgressListener,
    until: float | None = None,
) -> None:
    """Measure the luck in each stored game that counts and has none. If the time runs out, the next run continues."""
    if luck.left_in:
        return
    store = StoreReader(writer.folder).snapshot()
    writer.add_luck_weights(luck.fitted)
    unmeasured = RatingCache(store).tally.tables_without_luck()
    if not unmeasured:
        return
    tables = [table for table in store.tables(PLAYED) if table.first_game in unmeasured]

    def jobs() -> Iterator[MeasureLuck]:
        games = store.games([table.first_game for table in tables])
        for table in tables:
            faults = [played.faults for played in islice(games, table.games)]
            seats = len(table.bots)
            recording = store.recording(table.first_game)
            weights = luck.weights(seats) or b""
            yield MeasureLuck(game, weights, recording, faults, seats, int(store.settings.seed), table.first_game)

    done = 0
    total = sum(table.games for table in tables)
    listener(Progress("measuring luck", done, total))
    with suppress(OutOfTimeError):
        for position, measured in run_all(pool, jobs(), until):
            writer.add_luck(tables[position], measured, luck.model)
            done += len(measured)
            listener(Progress("measuring luck", done, total))


def _cache_key(game: GameSpec, model: LuckModel, seats: int) -> object:
    return [game.name, game.version, game.rules, model.version, seats]
