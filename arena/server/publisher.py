"""Write a new edition of the public pages whenever the ladder has changed.

An edition is a folder with all the public pages at one moment. They are made from the report's templates, in a
background process, so that no request waits for them.
"""

import hashlib
import shutil
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import NoReturn

import msgspec

from arena.common.atomic import creating_folder
from arena.common.progress import ignore_progress
from arena.common.system.files import write_error
from arena.report.aliases import Aliases
from arena.report.public_data import publish_league
from arena.report.site.pages import GameCard, write_pages
from arena.results.store.database import PLANNED
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.server import editions
from arena.server.competition import Competition
from arena.server.editions import Edition
from arena.server.public_names import ladder_public_names

_POLL_INTERVAL_SECONDS = 0.5
_MIN_PAUSE_SECONDS = 2.0
_PAUSE_PER_SECOND_OF_WORK = 2.0
_EDITIONS_KEPT = 3
"""Older editions are kept, because a request, a freeze or a backup may have just chosen one of them."""


def keep_publishing(competition: Competition) -> NoReturn:
    store = StoreReader(competition.folder)
    published_state = None
    while True:
        state = (store.change_token(), competition.config)
        if state == published_state:
            time.sleep(_POLL_INTERVAL_SECONDS)
            continue
        started = time.process_time()
        publish_edition(competition, store.snapshot())
        published_state = state
        time.sleep(max(_MIN_PAUSE_SECONDS, _PAUSE_PER_SECOND_OF_WORK * (time.process_time() - started)))


def publish_edition(competition: Competition, store: StoreReader) -> None:
    anonymous = competition.league.uses_aliases
    aliases = ladder_public_names(competition, store.settings)
    league, game_ids = publish_league(store, aliases, 0, ignore_progress)
    # The progress chart follows one author's versions, so a competition does not show it.
    boards = [replace(board, progress=None) for board in (league.overall, *league.by_size)]
    league = replace(league, overall=boards[0], by_size=boards[1:])
    versions = {aliases.name(bot.name): bot.version for bot in store.bots()}
    edition = Edition(
        number=max(editions.edition_numbers(competition), default=0) + 1,
        anonymous=anonymous,
        games=league.overall.games,
        standings=[row | {"version": versions[row["bot"]]} for row in league.standings],
        staff={bot.name for bot in league.bots if bot.staff},
        bot_pages={bot.name: _bot_page_path(bot.name) for bot in league.bots},
        last_game=store.next_game() - 1,
        planned_tables={table.first_game for table in store.tables(PLANNED)},
    )
    folder = editions.folder_of(competition, edition.number)
    try:
        with creating_folder(folder, "draft") as draft:
            (draft / editions.PAGES_FOLDER).mkdir()
            cards = game_cards(store.games_by_id(game_ids), aliases)
            write_pages(league, cards, edition.bot_pages, draft / editions.PAGES_FOLDER, served=True)
            (draft / editions.DATA_FILE).write_bytes(msgspec.json.encode(edition))
    except OSError as error:
        raise write_error(folder, error) from None
    for old in set(editions.edition_numbers(competition)[:-_EDITIONS_KEPT]) - {editions.frozen_number(competition)}:
        shutil.rmtree(editions.folder_of(competition, old), ignore_errors=True)


def game_cards(games: Iterable[StoredGame], aliases: Aliases) -> dict[str, GameCard]:
    """Return a card for each game, by the game's public label."""
    cards = {}
    for game in games:
        label = aliases.game(game.id)
        names = [aliases.name(bot) for bot in game.bots]
        cards[label] = GameCard.of(label, names, game.places, len(game.faults))
    return cards


def _bot_page_path(public_name: str) -> str:
    """Return the path of a bot's page. The path does not change when other bots join or leave."""
    return f"bots/{hashlib.sha256(public_name.encode()).hexdigest()[:12]}.html"
