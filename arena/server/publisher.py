"""Writes a new edition whenever the ladder has moved, from the report's own templates. No request waits for that."""

import hashlib
import shutil
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import NoReturn

import msgspec

from arena.common.atomic import creating_folder
from arena.common.progress import ignore
from arena.common.system.files import cannot_write
from arena.report.aliases import Aliases
from arena.report.public_data import publish_league
from arena.report.site.pages import GameCard, write_pages
from arena.results.store.database import PLAYED, SET_ASIDE
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.server import editions
from arena.server.competition import Competition
from arena.server.editions import Edition
from arena.server.public_names import names_on_the_ladder

_SECONDS_BETWEEN_LOOKS = 0.5
_LEAST_REST, _REST_FOR_A_SECOND_OF_WORK = 2.0, 2.0
_EDITIONS_KEPT = 3
"""A request, a freeze or a backup may have just chosen one that is no longer the newest."""


def keep_publishing(competition: Competition) -> NoReturn:
    store, published = StoreReader(competition.folder), None
    while True:
        if (state := (store.mark(), competition.terms)) == published:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            continue
        started = time.process_time()
        publish_edition(competition, store.snapshot())
        published = state
        time.sleep(max(_LEAST_REST, _REST_FOR_A_SECOND_OF_WORK * (time.process_time() - started)))


def publish_edition(competition: Competition, store: StoreReader) -> None:
    anonymous = competition.league.anonymous
    aliases = names_on_the_ladder(competition, store.settings)
    league, wanted = publish_league(store, aliases, 0, ignore)
    # That chart follows one author's versions.
    boards = [replace(board, progress=None) for board in (league.overall, *league.by_size)]
    league = replace(league, overall=boards[0], by_size=boards[1:])
    versions = {aliases.name(bot.name): bot.version for bot in store.bots()}
    tables = [*store.tables(PLAYED), *store.tables(SET_ASIDE)]
    edition = Edition(
        number=max(editions.numbers_in(competition), default=0) + 1,
        anonymous=anonymous,
        games=league.overall.games,
        standings=[row | {"version": versions[row["bot"]]} for row in league.standings],
        staff={bot.name for bot in league.bots if bot.staff},
        bot_pages={bot.name: _page_of(bot.name) for bot in league.bots},
        tables={table.first_game for table in tables},
        last_game=max((table.game_ids[-1] for table in tables), default=0),
    )
    folder = editions.folder_of(competition, edition.number)
    try:
        with creating_folder(folder, "draft") as draft:
            (draft / editions.PAGES).mkdir()
            cards = cards_for(store.games_numbered(wanted), aliases)
            write_pages(league, cards, edition.bot_pages, draft / editions.PAGES, served=True)
            (draft / editions.CONTENTS).write_bytes(msgspec.json.encode(edition))
    except OSError as error:
        raise cannot_write(folder, error) from None
    for old in set(editions.numbers_in(competition)[:-_EDITIONS_KEPT]) - {editions.frozen_number(competition)}:
        shutil.rmtree(editions.folder_of(competition, old), ignore_errors=True)


def cards_for(games: Iterable[StoredGame], aliases: Aliases) -> dict[str, GameCard]:
    """By label."""
    cards = {}
    for game in games:
        label, names = aliases.game(game.id), [*map(aliases.name, game.bots)]
        cards[label] = GameCard.of(label, names, game.places, len(game.faults))
    return cards


def _page_of(public_name: str) -> str:
    """It stays the same when others come and go."""
    return f"bots/{hashlib.sha256(public_name.encode()).hexdigest()[:12]}.html"
