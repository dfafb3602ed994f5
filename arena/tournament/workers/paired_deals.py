"""Play a table whose rotations each have one deal, so that no process ever sees the same deal twice."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from arena.common.seeds import GameSeeds
from arena.games.interface import Game
from arena.referee.recording import Recorder, Recording
from arena.referee.results import Lineup, ProcessHistory, TableResult
from arena.referee.table import play_table
from arena.referee.timing import Timing
from arena.tournament.workers.reuse import ReuseOptions, SeatedBot, play_with_reuse


def play_paired_deals(
    game: Game,
    game_seeds: Mapping[int, GameSeeds],
    lineups: Mapping[int, Lineup],
    bots: Sequence[SeatedBot],
    reuse: ReuseOptions | None,
) -> TableResult:
    """Play the first game of each rotation with one set of processes, the second with another set, and so on."""
    parts = []
    for shift in range(len(bots)):
        part_lineups = dict(list(lineups.items())[shift :: len(bots)])
        part_reuse = replace(reuse, process_set=shift + 1) if reuse else None
        parts.append(play_with_reuse(bots, part_reuse, partial(play_table, game, game_seeds, part_lineups, None)))
    return _merge(parts)


def _merge(parts: Sequence[TableResult]) -> TableResult:
    recordings = [Recording(part.recording) for part in parts]
    recorder = Recorder()
    games = []
    for rotation in range(len(parts[0].games)):
        for part, recording in zip(parts, recordings, strict=True):
            games.append(part.games[rotation])
            recorder.add(recording.events(rotation), recording.choices(rotation))
    timings = [Timing.total(of_seat) for of_seat in zip(*(part.timings for part in parts), strict=True)]
    histories = [
        ProcessHistory(
            games_before=max(history.games_before for history in of_seat),
            parallel=any(history.parallel for history in of_seat),
            in_flight=any(history.in_flight for history in of_seat),
            paired_deals=True,
        )
        for of_seat in zip(*(part.histories for part in parts), strict=True)
    ]
    doubt = next((part.doubt for part in parts if part.doubt), None)
    return TableResult(games, recorder.finish(), timings, [], histories, doubt=doubt)
