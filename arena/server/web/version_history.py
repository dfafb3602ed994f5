"""List a version's games and logs, one page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import merge
from itertools import groupby, islice
from typing import NamedTuple

from arena.referee.faults import Fault
from arena.referee.logs import GameLogs
from arena.results.store.checksums import ID_LIMIT
from arena.results.store.records import StoredGame
from arena.server.uploads import Upload
from arena.server.web.context import current_competition, current_site

_GAMES_PER_PAGE = 50
_LOGS_PER_PAGE = 20
_LOGS_PER_API_PAGE = 200
_CHARACTERS_PER_PAGE = 200_000


@dataclass(frozen=True)
class VersionLog:
    """A game log holds a version's faults in one game, and what it printed there."""

    game_id: int
    faults: list[Fault]
    printed: str


@dataclass(frozen=True)
class LogPage:
    logs: list[VersionLog]
    continues_from: int | None
    """The next page starts beyond the game with this id. The last page has None."""


@dataclass(frozen=True)
class GamePage:
    games: list[StoredGame]
    """The newest game comes first."""
    total: int
    opponents: list[str]
    """These are the public names of all the bots that the version has met."""
    more_before: int | None
    """The next page has the games before this id. The last page has None."""


class _LoggedGame(NamedTuple):
    id: int
    forfeited: bool
    printed: str


def newest_logs(upload: Upload, before: int | None, faults_only: bool) -> LogPage:
    """Return a short page for people to read, with the newest game first."""
    games = _logged_games(upload.version, _ids_before(before), faults_only, newest_first=True)
    return _log_page(upload.version, games, _LOGS_PER_PAGE)


def oldest_logs(upload: Upload, after: int, faults_only: bool) -> LogPage:
    """Return a long page for the API, with the oldest game first."""
    games = _logged_games(upload.version, range(after + 1, ID_LIMIT), faults_only, newest_first=False)
    return _log_page(upload.version, games, _LOGS_PER_API_PAGE)


def logs_by_move(upload: Upload, page: LogPage) -> dict[int, GameLogs]:
    """Return what the version printed in each game of a page, move by move. The key is the game's id."""
    archive = current_site().archive.stored
    games = archive.games([log.game_id for log in page.logs if log.printed])
    return archive.game_logs(games, [upload.version])


def game_page(upload: Upload, against: str, before: int | None) -> GamePage:
    archive = current_site().archive
    games_by_opponent = archive.stored.games_by_opponent(upload.version)
    total = games_by_opponent.pop(upload.version, 0)
    # The ladder's versions are read afterwards, so that they include every one of these opponents.
    versions = current_competition().ladder_versions.read().versions
    names = archive.names()
    public_names = {version: names.name(versions[version].name) for version in games_by_opponent}
    wanted_ids = _ids_before(before)
    tables = archive.stored.tables(upload.version, wanted_ids, newest_first=True)
    if against:
        chosen = {version for version, name in public_names.items() if name == against}
        total = sum(games_by_opponent[version] for version in chosen)
        tables = (table for table in tables if not chosen.isdisjoint(table.bots))
    all_ids = (game for table in tables for game in reversed(table.game_ids) if game in wanted_ids)
    ids = list(islice(all_ids, min(total, _GAMES_PER_PAGE + 1)))
    games = archive.stored.games(ids[:_GAMES_PER_PAGE])
    more_before = games[0].id if len(ids) > _GAMES_PER_PAGE else None
    return GamePage(games[::-1], total, sorted(set(public_names.values()), key=str.casefold), more_before)


def _ids_before(before: int | None) -> range:
    return range(ID_LIMIT if before is None else before)


def _logged_games(version: str, ids: range, faults_only: bool, newest_first: bool) -> Iterator[_LoggedGame]:
    """Yield the games in which the version had a fault or printed something."""
    archive = current_site().archive.stored
    forfeited_ids = archive.forfeited_games(version, ids, newest_first)
    if faults_only:
        # Only the logs of these games are read, because there may be any number of others between them.
        for game_id in forfeited_ids:
            logs = dict(archive.logs(version, range(game_id, game_id + 1), newest_first))
            yield _LoggedGame(game_id, True, logs.get(game_id, ""))
        return
    forfeited = (_LoggedGame(game_id, True, "") for game_id in forfeited_ids)
    printed = (_LoggedGame(game_id, False, text) for game_id, text in archive.logs(version, ids, newest_first))
    in_order = merge(forfeited, printed, key=lambda game: game.id, reverse=newest_first)
    for game_id, group in groupby(in_order, key=lambda game: game.id):
        parts = list(group)
        yield _LoggedGame(game_id, any(part.forfeited for part in parts), "".join(part.printed for part in parts))


def _log_page(version: str, games: Iterator[_LoggedGame], max_games: int) -> LogPage:
    shown: list[_LoggedGame] = []
    continues_from = None
    characters_left = _CHARACTERS_PER_PAGE
    for game in games:
        if characters_left <= 0 or len(shown) == max_games:
            continues_from = shown[-1].id
            break
        shown.append(game)
        characters_left -= len(game.printed)
    faults = {}
    for stored in current_site().archive.stored.games([game.id for game in shown if game.forfeited]):
        faults[stored.id] = [fault for fault in stored.faults if stored.versions[fault.player] == version]
    return LogPage([VersionLog(game.id, faults.get(game.id, []), game.printed) for game in shown], continues_from)
