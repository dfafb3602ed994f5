"""Play the unrated games that teams ask for.

Such a game does not count for any score. It is dealt from its own secret seed, which is then thrown away.
"""

import zlib
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from secrets import randbelow
from typing import Any

import msgspec

from arena.common import seeds
from arena.common.errors import InputError
from arena.common.progress import ignore_progress
from arena.league.setup import Setup
from arena.referee.faults import Fault
from arena.referee.logs import GameLogs
from arena.referee.recording import Recording
from arena.results.store.reader import StoreReader
from arena.sandbox.output import NO_MOVE, LogPart, join_log
from arena.server import jobs
from arena.server.competition import Competition
from arena.server.editions import Edition
from arena.server.errors import RequestRefusedError
from arena.server.jobs import QueuedJob
from arena.server.uploads import PASSED, Upload
from arena.tournament.admission import admit_all
from arena.tournament.stored_versions import restore_bot
from arena.tournament.workers.jobs import PlayTable
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_one

MAX_GAMES_PER_HOUR = 30


@dataclass(frozen=True)
class UnratedGame:
    """An unrated game is stored as a job's result, as MessagePack with these field names."""

    bots: list[str]
    """These are the bots' real names. Both `bots` and `places` are indexed by player."""
    places: list[int]
    own_seat: int
    """The bot of the team that asked for the game had this seat."""
    faults: list[Fault]
    log: str
    """Only release 2.0 filled this in. It is the same text as `log_parts`, without the moves."""
    events: bytes
    log_parts: list[LogPart] = field(default_factory=list)
    """This is what that team's bot printed at each move. No other bot's log is kept."""

    @property
    def logs(self) -> GameLogs:
        parts = self.log_parts or [LogPart(NO_MOVE, self.log)]
        return {self.own_seat: parts} if join_log(parts) else {}

    def decoded_events(self) -> list[dict[str, Any]]:
        events: list[dict[str, Any]] = msgspec.json.decode(zlib.decompress(self.events))
        return events


def request_unrated_game(competition: Competition, team: int, upload: Upload, opponent: str, edition: Edition) -> int:
    """Queue an unrated game, and return the job's id.

    The opponent must be in the `edition` of the public pages, so that a frozen leaderboard reveals nothing new.
    """
    if upload.state != PASSED or upload.barred or upload.version not in competition.ladder_versions.read().versions:
        raise RequestRefusedError("That version cannot play. Choose one that passed its check.", HTTPStatus.CONFLICT)
    if not any(row["version"] == opponent and not row["excluded"] for row in edition.standings):
        raise RequestRefusedError("That opponent is not on the leaderboard now. Reload the page, and choose again.")
    with competition.database.transaction():
        jobs.require_within_rate(competition.database, jobs.UNRATED, team, MAX_GAMES_PER_HOUR, "unrated game")
        return jobs.add_job(competition.database, jobs.UNRATED, team, upload.version, opponent)


def play_unrated(competition: Competition, job: QueuedJob, setup: Setup) -> bytes:
    """Play a job's game, and return it encoded as an `UnratedGame`.

    The table has the ladder's smallest size, and the opponent takes all the other seats.
    """
    store = StoreReader(competition.folder).snapshot()
    if not store.settings.seats:
        raise InputError("The ladder has too few bots for a table.")
    pair = [restore_bot(store, store.bot(version), setup) for version in (job.version, job.opponent)]
    seats = min(store.settings.seats)
    own_seat = randbelow(seats)
    with LocalPool(1) as pool:
        (own_bot, opponent), conditions = admit_all(pool, pair, setup, seeds.new_secret(), ignore_progress)
        bots = [own_bot if seat == own_seat else opponent for seat in range(seats)]
        table = run_one(pool, PlayTable(bots, 1, [tuple(range(seats))], conditions))
    [game] = table.games
    faults = [fault if fault.player == own_seat else replace(fault, detail="") for fault in game.faults]
    events = zlib.compress(msgspec.json.encode(Recording(table.recording).events(0)))
    log = game.logs[own_seat]
    played = UnratedGame([bot.name for bot in bots], game.places, own_seat, faults, "", events, log)
    return msgspec.msgpack.encode(played)


def read_unrated_game(competition: Competition, job: QueuedJob) -> UnratedGame | None:
    """Return the game that a job played, or None if the job has no stored result."""
    result = jobs.read_result(competition.database, job)
    return None if result is None else msgspec.msgpack.decode(result, type=UnratedGame)
