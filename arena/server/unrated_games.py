"""A game that a team asks for. It counts for nothing, and has a secret of its own, which is thrown away."""

import zlib
from dataclasses import dataclass, replace
from http import HTTPStatus
from secrets import randbelow
from typing import Any

import msgspec

from arena.common import seeds
from arena.common.errors import InputError
from arena.common.progress import ignore
from arena.league.setup import Setup
from arena.referee.faults import Fault
from arena.referee.recording import Recording
from arena.results.store.reader import StoreReader
from arena.server import jobs
from arena.server.competition import Competition
from arena.server.editions import Edition
from arena.server.jobs import Job
from arena.server.refusals import Refused
from arena.server.uploads import PASSED, Upload
from arena.tournament.admission import admit_all
from arena.tournament.stored_versions import revived
from arena.tournament.workers.jobs import PlayTable
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_one

GAMES_AN_HOUR = 30


@dataclass(frozen=True)
class UnratedGame:
    bots: list[str]
    """Their real names. Like the places, by player."""
    places: list[int]
    own_seat: int
    faults: list[Fault]
    log: str
    """Of the bot that asked. Nobody else's is kept."""
    events: bytes

    def decoded_events(self) -> list[dict[str, Any]]:
        events: list[dict[str, Any]] = msgspec.json.decode(zlib.decompress(self.events))
        return events


def ask_for_a_game(competition: Competition, upload: Upload, opponent: str, edition: Edition) -> int:
    """The opponent is one that the public sees, so that a frozen leaderboard gives nothing away."""
    if upload.state != PASSED or upload.barred or upload.version not in competition.lineup.read().versions:
        raise Refused("That version cannot play. Choose one that passed its check.", HTTPStatus.CONFLICT)
    if not any(row["version"] == opponent and not row["excluded"] for row in edition.standings):
        raise Refused("That opponent is not on the leaderboard now. Reload the page, and choose again.")
    with competition.database.transaction():
        jobs.require_within_rate(competition.database, jobs.UNRATED, upload.team, GAMES_AN_HOUR, "unrated game")
        return jobs.add_job(competition.database, jobs.UNRATED, upload.team, upload.version, opponent)


def play_unrated(competition: Competition, job: Job, setup: Setup) -> bytes:
    """At the ladder's smallest table, where the opponent takes all the other seats."""
    store = StoreReader(competition.folder).snapshot()
    if not store.settings.seats:
        raise InputError("The ladder has too few bots for a table.")
    pair = [revived(store, store.bot(version), setup) for version in (job.version, job.opponent)]
    seats = min(store.settings.seats)
    own_seat = randbelow(seats)
    with LocalPool(1) as pool:
        (own, opponent), conditions = admit_all(pool, pair, setup, seeds.new_secret(), ignore)
        bots = [own if seat == own_seat else opponent for seat in range(seats)]
        table = run_one(pool, PlayTable(bots, 1, [tuple(range(seats))], conditions))
    [game] = table.games
    faults = [fault if fault.player == own_seat else replace(fault, detail="") for fault in game.faults]
    events = zlib.compress(msgspec.json.encode(Recording(table.recording).events(0)))
    played = UnratedGame([bot.name for bot in bots], game.places, own_seat, faults, game.logs[own_seat], events)
    return msgspec.msgpack.encode(played)


def unrated_game(competition: Competition, job: Job) -> UnratedGame | None:
    result = jobs.result_of(competition.database, job)
    return None if result is None else msgspec.msgpack.decode(result, type=UnratedGame)
