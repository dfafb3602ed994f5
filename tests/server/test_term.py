"""Test a competition late in its term: long histories, long logs, and restarts."""

import json
import re
import sqlite3
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

import arena
from arena.league.schedule.tables import Table
from arena.referee.faults import Fault
from arena.referee.results import GameResult, ProcessHistory, TableResult
from arena.referee.timing import Timing
from arena.results.ratings.cache import RatingCache
from arena.results.store.database import PLAYED
from arena.results.store.reader import StoreReader
from arena.results.store.records import PlayedTable
from arena.results.store.writer import StoreWriter, amend_ladder
from arena.sandbox.output import LogPart
from arena.server import editions
from arena.tournament.storage import with_refusal
from arena.tournament.workers.jobs import Refusal
from tests.results.store.stores import edit
from tests.server.servers import InProcessServer
from tests.server.support import class_league
from tests.support import bot_source, cli

pytestmark = pytest.mark.slow


@pytest.fixture
def server(tmp_path):
    (tmp_path / "flags").mkdir()
    # A bot is benched only after 32 games.
    league = class_league(tmp_path, allow_read=[str(tmp_path / "flags")], serve={"games_per_bot": 32})
    with InProcessServer(league) as running:
        yield running


def add_history(server, version, tables, printed="thinking\n"):
    """Add tables between a version and a rival that then leaves, and return their games' ids.

    The version prints in every game, and forfeits each game whose id is a multiple of 5.
    """
    store = StoreReader(server.folder).snapshot()
    first_game = store.next_game()
    rival = replace(store.bot(version), version=f"v{first_game:012x}", name="Old rival")
    recording = store.recording(store.tables(PLAYED)[0].first_game).first_games(2)
    timings = [Timing(moves=2, seconds=0.01, slowest=0.01, peak_memory=1)] * 2
    played = []
    for number in range(tables):
        table = Table(first_game + 2 * number, (version, rival.version), 1)
        games = []
        for game_id in table.game_ids:
            faults = [] if game_id % 5 else [Fault(0, "crash", f"It broke in game {game_id}.", 0, 0)]
            games.append(
                GameResult(
                    game_id, (0, 1), [2, 1], faults, [[LogPart(1, printed)], [LogPart(1, "the rival's secret")]], []
                )
            )
        played.append(PlayedTable(table, TableResult(games, recording, timings, [], [ProcessHistory(None, 2)] * 2)))
    with closing(StoreWriter(server.folder)) as writer:
        with writer.amend_ladder() as ladder:
            ladder.enter(rival)
        writer.add_tables(played)
        RatingCache(StoreReader(server.folder)).save(writer)
        with writer.amend_ladder() as ladder:
            ladder.withdraw(rival)
        RatingCache(StoreReader(server.folder)).save(writer)
    return range(first_game, first_game + 2 * tables)


@contextmanager
def counting_steps(steps, name):
    """Count the steps that SQLite takes in the results, in hundreds."""
    connect = sqlite3.connect
    steps[name] = 0

    def count():
        steps[name] += 1

    def counted_connect(path, **options):
        connection = connect(path, **options)
        if "results.sqlite" in str(path):
            connection.set_progress_handler(count, 100)
        return connection

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite3, "connect", counted_connect)
        yield


def game_ids_on(page):
    return [int(game) for game in re.findall(r'href="/games/(\d+)\.html"', page)]


def read_all_pages(person, path, query=""):
    """Follow the links to older games, and return the ids on all the pages."""
    ids = []
    while query is not None:
        page = person.get(path + query.replace("&amp;", "&")).text
        ids += game_ids_on(page)
        older = re.search(r'href="([^"]+)">Older games', page)
        query = older and older[1]
    return ids


def test_the_work_for_a_page_a_verdict_a_rank_and_a_restart_does_not_grow_with_the_games_ever_played(server):
    ann, cy = server.person("Ann Lee"), server.person("Cy Poe")
    version = ann.submit()
    cy.submit()

    def measure(new_tables):
        games = add_history(server, version, new_tables)
        server.catch_up()
        steps = {}
        paths = {
            "replay": f"/games/{games[0]}.html",
            "games": f"/versions/{version}/games?before={games[-1]}",
            "games against one bot": f"/versions/{version}/games?against=Old+rival",
            "logs": f"/versions/{version}/logs",
            "faults": f"/versions/{version}/logs?faults=1",
            "logs in the API": f"/api/versions/{version}/logs",
        }
        for name, path in paths.items():
            with counting_steps(steps, name):
                ann.get(path, headers={"Authorization": f"Bearer {ann.token}"})
        with server.paused("ladder"), counting_steps(steps, "verdict"):
            newcomer = cy.submit(bot_source() + f"# {new_tables}")
        with counting_steps(steps, "rank"):
            server.wait_for_rank(newcomer)
        server.stop()
        with counting_steps(steps, "restart"):
            server.start()
            server.catch_up()
        return steps

    early, late = measure(500), measure(10_000)
    # Reading one row for each of the new tables would add at least 300 to a count.
    grown = {name: (early[name], late[name]) for name in early if late[name] > 1.5 * early[name] + 60}
    assert grown == {}
    tallies, _ = StoreReader(server.folder).saved_ratings()
    assert sum(map(len, tallies)) < 10_000


def test_the_pages_of_games_and_logs_list_each_game_once_with_the_newest_first(server):
    ann = server.person("Ann Lee")
    version = ann.submit()
    server.wait_for_rest(version)
    real = [game.id for game in StoreReader(server.folder).games() if version in game.versions]
    added = list(add_history(server, version, 301))

    def listed(part, query=""):
        return read_all_pages(ann, f"/versions/{version}/{part}", query)[::-1]

    assert listed("games") == real + added
    assert f"{len(real + added)} games" in ann.text(f"/versions/{version}/games")
    assert listed("games", "?against=Old+rival") == added
    assert "602 games" in ann.text(f"/versions/{version}/games?against=Old+rival")
    assert set(listed("games", "?against=greedy")) < set(real)
    assert listed("games", "?against=nobody") == []
    assert listed("logs") == added
    assert listed("logs", "?faults=1") == [game for game in added if game % 5 == 0]
    assert "secret" not in ann.text(f"/versions/{version}/logs")


def test_the_api_gives_the_logs_with_the_oldest_first(server):
    ann = server.person("Ann Lee")
    version = ann.submit()
    added = add_history(server, version, 301, printed="thinking")
    games, after = [], 0
    while after is not None:
        page = ann.api("GET", f"/versions/{version}/logs?after={after}").json()
        games, after = games + page["games"], page["next"]
    assert [(game["game"], game["forfeited"]) for game in games] == [(game, game % 5 == 0) for game in added]
    first = next(game for game in games if game["forfeited"])
    fault = f"forfeited as player 0 (crash). It broke in game {first['game']}."
    assert first["text"] == f"Game {first['game']}\n  {fault}\n  printed:\n  | thinking"
    assert ann.api("GET", f"/versions/{version}/logs?faults=1").json()["games"][0] == first


def test_a_page_of_logs_is_short_and_folds_the_long_ones(server):
    ann = server.person("Ann Lee")
    version = ann.submit()
    add_history(server, version, 20, printed="".join(f"move <{move}>\n" for move in range(150)))
    add_history(server, version, 1, printed="a short log")
    page = ann.get(f"/versions/{version}/logs").text
    assert len(game_ids_on(page)) == 20
    assert page.count("It printed 150 lines, ending with <code>move &lt;149&gt;</code></summary>") == 18
    unfolded = re.sub(r"<details>.*?</details>", "", page, flags=re.DOTALL)
    assert unfolded.count("a short log") == 2
    assert "It broke in game" in unfolded
    assert "move &lt;" not in unfolded


def test_the_logs_of_a_rejected_version_show_its_check(server):
    ann = server.person("Ann Lee")
    version = ann.submit(bot_source("print('my last words', file=sys.stderr); reply(999)"), status="rejected")
    page = ann.text(f"/versions/{version}/logs")
    assert "my last words" in page
    assert " ".join(ann.version(version)["check"]["detail"].split()) in page
    assert "printed nothing" not in page


def test_after_a_restart_only_a_bot_that_may_be_blameless_gets_another_try(server, tmp_path):
    ann, cy = server.person("Ann Lee"), server.person("Cy Poe")
    unlucky = cy.submit()
    forfeiting = server.bench(ann, tmp_path / "flags", "its own mistake")
    warning = ann.version(forfeiting)["reason"]
    assert "It forfeited" in warning
    server.stop()
    with amend_ladder(server.folder) as ladder:
        ladder.enter(with_refusal(ladder.versions[unlucky], Refusal("crash", "It no longer starts.", "unclear")))
    games_before = len(StoreReader(server.folder).tables_of(forfeiting))
    server.start()
    assert cy.version(unlucky)["status"] == "playing"
    assert (ann.version(forfeiting)["status"], ann.version(forfeiting)["reason"]) == ("rejected", warning)
    assert len(StoreReader(server.folder).tables_of(forfeiting)) == games_before


def test_damage_to_old_games_is_never_shown_or_hidden_by_a_server_that_goes_on(server, tmp_path):
    ann, cy = server.person("Ann Lee"), server.person("Cy Poe")
    version = ann.submit()
    games = add_history(server, version, 100)
    server.stop()
    edit(server.folder, f"UPDATE games SET places = '[1,2]' WHERE id = {games[100]}")
    server.start()
    server.wait_for_rank(cy.submit())
    ann.get(f"/games/{games[0]}.html")
    assert not ann.get(f"/games/{games[100]}.html", status=None).ok
    with pytest.raises(arena.InputError, match="checksum of its games"):
        StoreReader(server.folder).verify()
    assert "damaged" in cli("backup", server.folder, tmp_path / "copy", status=2).stderr


def test_a_frozen_edition_hides_a_table_that_it_had_only_planned(server):
    ann = server.person("Ann Lee")
    version = ann.submit()
    server.wait_for_rest(version)
    store = StoreReader(server.folder).snapshot()
    old = store.tables(PLAYED)[0]
    planned = replace(old, first_game=store.next_game(), rotations=1)
    with closing(StoreWriter(server.folder)) as writer:
        writer.set_planned_tables([planned])
    with server.paused("ladder"):
        server.catch_up()
        editions.freeze(server.competition)
    server.catch_up()
    assert StoreReader(server.folder).stored_table(planned.first_game) == planned
    server.visitor().get(f"/games/{old.first_game}.html")
    server.visitor().get(f"/games/{planned.first_game}.html", status=404)


def test_a_frozen_edition_of_release_2_shows_only_the_tables_that_it_lists(server):
    server.wait_for_rest(server.person("Ann Lee").submit())
    first, second, *_ = StoreReader(server.folder).counted_tables()
    newest = editions.folder_of(server.competition, editions.newest_edition(server.competition).number)
    data = json.loads((newest / editions.DATA_FILE).read_text())
    del data["planned_tables"]
    old_folder = editions.folder_of(server.competition, 0)
    old_folder.mkdir()
    (old_folder / editions.DATA_FILE).write_text(json.dumps(data | {"number": 0, "tables": [second]}))
    server.competition.database.set_fact("frozen", {"edition": 0, "since": 0})
    server.visitor().get(f"/games/{second}.html")
    server.visitor().get(f"/games/{first}.html", status=404)
