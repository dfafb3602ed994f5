"""List a version's games and logs, one page at a time."""

from dataclasses import dataclass

from arena.report.logbook import LogEntry, forfeits_by_version, logbook
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot, StoredGame
from arena.server.uploads import Upload
from arena.server.web.context import current_competition, current_site

_GAMES_PER_PAGE = 50
_ENTRIES_PER_PAGE = 200
_CHARACTERS_PER_PAGE = 200_000


@dataclass(frozen=True)
class LogPage:
    entries: list[LogEntry]
    more_after: int | None
    """The next page starts after the game with this id. The last page has None."""


@dataclass(frozen=True)
class GamePage:
    games: list[StoredGame]
    """The newest game comes first."""
    total: int
    opponents: list[str]
    """These are the public names of all the bots that the version has met."""
    more_before: int | None
    """The next page has the games before this id. The last page has None."""


def log_page(upload: Upload, after: int, faults_only: bool) -> LogPage:
    store, bot = _store_and_bot(upload)
    if bot is None:
        return LogPage([], None)
    faulty = [game for game in store.game_ids_with_faults(store.tables_of(bot.version)) if game > after]
    forfeits = forfeits_by_version(store.games_by_id(faulty)).get(bot.version, [])
    entries: list[LogEntry] = []
    characters_left = _CHARACTERS_PER_PAGE
    for entry in logbook(store, bot, forfeits):
        if entry.game_id > after and (entry.forfeited or not faults_only):
            if characters_left <= 0 or len(entries) == _ENTRIES_PER_PAGE:
                return LogPage(entries, entries[-1].game_id)
            entries.append(entry)
            characters_left -= len(entry.text)
    return LogPage(entries, None)


def game_page(upload: Upload, against: str, before: int | None) -> GamePage:
    store, _ = _store_and_bot(upload)
    names = current_site().archive.names()
    versions = current_competition().lineup.read().versions
    tables = store.tables_of(upload.version)
    opponent_versions = {version for table in tables for version in table.bots} - {upload.version}
    public_names = {version: names.name(versions[version].name) for version in opponent_versions}
    tables = [table for table in tables if not against or against in map(public_names.get, table.bots)]
    ids = [game for table in tables for game in table.game_ids]
    older = [game for game in ids if before is None or game < before]
    games = list(store.games_by_id(older[-_GAMES_PER_PAGE:]))
    more_before = games[0].id if len(older) > _GAMES_PER_PAGE else None
    return GamePage(games[::-1], len(ids), sorted(set(public_names.values()), key=str.casefold), more_before)


def _store_and_bot(upload: Upload) -> tuple[StoreReader, StoredBot | None]:
    """Return the ladder's store and the upload's bot in it. The bot is None if the store does not have it."""
    store = current_site().archive.store()
    bot = store.find_bot(upload.version)
    return store, bot if bot and bot.version == upload.version else None
