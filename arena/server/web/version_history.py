"""A version's games and logs, a page at a time."""

from dataclasses import dataclass

from arena.report.logbook import LogEntry, forfeits_by_version, logbook
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot, StoredGame
from arena.server.uploads import Upload
from arena.server.web.context import competition, site

_GAMES_A_PAGE = 50
_ENTRIES_A_PAGE, _LETTERS_A_PAGE = 200, 200_000


@dataclass(frozen=True)
class LogPage:
    entries: list[LogEntry]
    more_after: int | None


@dataclass(frozen=True)
class GamePage:
    games: list[StoredGame]
    """Newest first."""
    total: int
    opponents: list[str]
    """By public name: all that it has met."""
    more_before: int | None


def log_page(upload: Upload, after: int, faults_only: bool) -> LogPage:
    store, bot = _stored(upload)
    if bot is None:
        return LogPage([], None)
    faulty = [game for game in store.ids_with_faults(store.tables_of(bot.version)) if game > after]
    forfeits = forfeits_by_version(store.games_numbered(faulty)).get(bot.version, [])
    entries: list[LogEntry] = []
    room = _LETTERS_A_PAGE
    for entry in logbook(store, bot, forfeits):
        if entry.game_id > after and (entry.forfeited or not faults_only):
            if room <= 0 or len(entries) == _ENTRIES_A_PAGE:
                return LogPage(entries, entries[-1].game_id)
            entries.append(entry)
            room -= len(entry.text)
    return LogPage(entries, None)


def game_page(upload: Upload, against: str, before: int | None) -> GamePage:
    store, names = _stored(upload)[0], site().archive.names()
    versions, tables = competition().lineup.read().versions, store.tables_of(upload.version)
    met = {version for table in tables for version in table.bots} - {upload.version}
    public = {version: names.name(versions[version].name) for version in met}
    tables = [table for table in tables if not against or against in map(public.get, table.bots)]
    ids = [game for table in tables for game in table.game_ids]
    older = [game for game in ids if before is None or game < before]
    games = [*store.games_numbered(older[-_GAMES_A_PAGE:])]
    more_before = games[0].id if len(older) > _GAMES_A_PAGE else None
    return GamePage(games[::-1], len(ids), sorted({*public.values()}, key=str.casefold), more_before)


def _stored(upload: Upload) -> tuple[StoreReader, StoredBot | None]:
    store = site().archive.store()
    bot = store.find_bot(upload.version)
    return store, bot if bot and bot.version == upload.version else None
