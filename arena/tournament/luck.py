"""Gets a game's luck model ready for a run, and measures the stored games that have no luck yet."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from time import monotonic

import msgspec

from arena.common.progress import Listener, Progress, note
from arena.games.interface import LuckModel
from arena.games.registry import GameSpec, blaming_game
from arena.league.bots.cache import cache_folder
from arena.league.setup import Setup
from arena.results.store.reader import StoreReader
from arena.results.store.records import FittedWeights
from arena.results.store.writer import StoreWriter
from arena.tournament.workers.jobs import MeasureLuck
from arena.tournament.workers.pool import OutOfTime, Pool, run_all

NO_MODEL = "this game does not measure it"

_DIGEST_SIZE = 32


@dataclass(frozen=True)
class Luck:
    """How a run treats luck."""

    left_in: str = ""
    """Why it is not measured, if it is not."""
    model: int = 0
    """The model's version."""
    fitted: Sequence[FittedWeights] = ()

    def weights(self, seats: int) -> bytes | None:
        """What a job needs to measure luck at this table size, or None if it should not."""
        if self.left_in:
            return None
        return next((each.weights for each in self.fitted if each.seats == seats), b"")


class _ListenerFailed(BaseException):
    """Carries a caller's own exception out through the game's code, which is not to blame for it."""


def prepare_luck(
    setup: Setup, sizes: Sequence[int], stored: Sequence[FittedWeights], listener: Listener, until: float | None = None
) -> Luck:
    """Weights come from the results, or else from the cache, or else are fitted. Raises OutOfTime."""
    if setup.luck_off:
        return Luck(setup.luck_off)
    game = setup.game.load()
    with blaming_game(game.name):
        if (model := game.luck_model()) is None:
            return Luck(NO_MODEL)
        steps = {} if model.obstacle else {seats: model.fitting_steps(seats) for seats in sizes}
    if model.obstacle:
        listener(note(f"Luck is left in the scores under these rules: {model.obstacle}."))
        return Luck(model.obstacle)
    kept = {each.seats: each.weights for each in stored if each.model == model.version}
    known = {size: kept.get(size) or _cached_weights(setup.game, model, size) for size in steps if steps[size]}
    found = {size: weights for size, weights in known.items() if weights is not None}
    if unknown := {size: steps[size] for size in known if size not in found}:
        listener(note("Fitting the luck model to these rules. That is needed only once."))
        found |= _fit(setup.game, model, unknown, listener, until)
    return Luck("", model.version, [FittedWeights(model.version, *each) for each in sorted(found.items())])


def _fit(
    game: GameSpec, model: LuckModel, steps: Mapping[int, int], listener: Listener, until: float | None
) -> Iterator[tuple[int, bytes]]:
    done, total = count(1), sum(steps.values())

    def on_step() -> None:
        try:
            listener(Progress("fitting", min(next(done), total), total))
        except Exception as error:
            raise _ListenerFailed(error) from None

    listener(Progress("fitting", 0, total))
    for seats in steps:
        if until is not None and monotonic() > until:  # Only between sizes, so that each run gets further.
            raise OutOfTime
        try:
            with blaming_game(game.name):
                weights = bytes(model.fit(seats, on_step))
        except _ListenerFailed as failed:
            raise failed.args[0] from None
        _keep_weights(game, model, seats, weights)
        yield seats, weights


def bring_luck_up_to_date(
    writer: StoreWriter, luck: Luck, game: GameSpec, pool: Pool, listener: Listener, until: float | None = None
) -> None:
    """Measure the games that count and have no luck. If the time is up, the next run goes on."""
    if luck.left_in:
        return
    store = StoreReader(writer.folder).snapshot()
    writer.add_luck_weights(luck.fitted)
    if not (tables := store.tables_without_luck()):
        return

    def jobs() -> Iterator[MeasureLuck]:
        games = store.games([table.first_game for table in tables])
        for table in tables:
            faults, seats = [played.faults for played in islice(games, table.games)], len(table.bots)
            recording, weights = store.recording(table.first_game), luck.weights(seats) or b""
            yield MeasureLuck(game, weights, recording, faults, seats, int(store.settings.seed), table.first_game)

    done, total = 0, sum(table.games for table in tables)
    listener(Progress("measuring luck", done, total))
    with suppress(OutOfTime):
        for position, measured in run_all(pool, jobs(), until):
            writer.add_luck(tables[position], measured, luck.model)
            done += len(measured)
            listener(Progress("measuring luck", done, total))


def _cached_weights(game: GameSpec, model: LuckModel, seats: int) -> bytes | None:
    """Return the weights that an earlier run fitted under the same rules, if the cache has them."""
    path = _path(game, model, seats)
    with suppress(OSError):
        data = path.read_bytes()
        digest, weights = data[:_DIGEST_SIZE], data[_DIGEST_SIZE:]
        if digest == hashlib.sha256(weights).digest():
            path.touch()  # Pruning goes by the last use.
            return weights
    return None


def _keep_weights(game: GameSpec, model: LuckModel, seats: int, weights: bytes) -> None:
    """Half a file, from a full disk or from two runs at once, fails its digest and is fitted again."""
    with suppress(OSError):
        _path(game, model, seats).write_bytes(hashlib.sha256(weights).digest() + weights)


def _path(game: GameSpec, model: LuckModel, seats: int) -> Path:
    key = msgspec.json.encode([game.name, game.version, game.rules, model.version, seats], order="sorted")
    return cache_folder("luck") / hashlib.sha256(key).hexdigest()
