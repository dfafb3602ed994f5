"""Test the league's pages and the bots' pages in a real browser."""

import re
from contextlib import closing

import pytest

import arena
from arena.league.schedule.planner import plan_tables
from arena.report.site import pages
from arena.results.ratings.standings import Standings
from arena.results.store.database import PLAYED
from arena.results.store.writer import StoreWriter
from tests.report.leagues import HOSTILE, overflows, play
from tests.support.browsers.links import follow


def visit(page, store, name="index.html"):
    page.goto((store.folder / "report" / name).as_uri())


def column(page, number):
    return [text.strip() for text in page.locator(f"#leaderboard tbody tr > :nth-child({number})").all_inner_texts()]


def ranked(store, seats=None):
    return [row for row in Standings(store, seats).rows() if not row["excluded"]]


def broken_links(store):
    return [
        (path.name, target)
        for path in (store.folder / "report").rglob("*.html")
        for target in re.findall(r'(?:href|src)="(?!data:)([^"#]+)', path.read_text())
        if not (path.parent / target).is_file()
    ]


def test_the_leaderboard_shows_the_standings_at_each_table_size(page, classroom):
    visit(page, classroom)
    for label, seats in [("2", 2), ("8", 8), ("All", None)]:
        follow(page.locator(f".sizes a:text-is('{label}')").first)
        page.wait_for_selector(f".sizes [aria-current]:text-is('{label}')")
        rows = ranked(classroom, seats)
        assert [text.split()[0] for text in column(page, 4)] == [f"{row['score']:.1%}" for row in rows]
        assert column(page, 5) == [f"{row['rating']:.2f}" for row in rows]
        assert column(page, 8) == [str(row["games"]) for row in rows]
        assert [{*map(int, re.findall(r"\d+", text))} for text in column(page, 3)] == [
            set(row["rank_range"]) for row in rows
        ]
        assert page.locator("#history polyline").count() == len(rows)
    assert "unfinished" in page.inner_text(".excluded")


def test_a_heading_sorts_by_click_or_key_and_again_reverses(page, classroom):
    visit(page, classroom)
    wins = sorted(row["win_rate"] for row in ranked(classroom))
    page.click("button:text('Wins')")
    assert column(page, 6) == [f"{rate:.0%}" for rate in reversed(wins)]
    page.keyboard.press("Enter")
    assert column(page, 6) == [f"{rate:.0%}" for rate in wins]
    page.click("button:text('Bot')")
    expected_order = ["crasher", "random", "reference", "studenttwo"]
    assert [
        name for name in page.locator("#leaderboard tbody .name").all_inner_texts() if name in expected_order
    ] == expected_order


def test_the_heat_map_gives_each_score_in_figures(page, classroom):
    visit(page, classroom)
    pairs = Standings(classroom).head_to_head()
    assert page.locator(".heat [data-games]").all_inner_texts() == [f"{100 * pair['score']:.0f}" for pair in pairs]
    page.hover(".heat [data-games]")
    assert f"% of {pairs[0]['games']} game" in page.inner_text("#meeting")


def test_a_bots_page_gives_its_seats_opponents_faults_and_games(page, classroom):
    visit(page, classroom)
    follow(page.locator("#leaderboard a:has-text('crasher')").first)
    games = [game for game in classroom.games() if "crasher" in game.bots]
    expected = []
    for size in (2, 8):
        for seat in range(size):
            places = [game.places[seat] for game in games if len(game.bots) == size and game.bots[seat] == "crasher"]
            expected.append(f"{places.count(1) / len(places):.0%} place {sum(places) / len(places):.2f}")
    assert [" ".join(text.split()) for text in page.locator("#seats td[style]").all_inner_texts()] == expected
    assert page.locator("#opponents tbody tr").count() == len({bot for game in games for bot in game.bots}) - 1
    assert page.inner_text("#faults tr").split()[:2] == [str(sum(len(game.faults) for game in games)), "crash"]
    assert re.search(r"Slowest move\s+[\d.,]+ ms", page.inner_text("#times"))
    follow(page.locator("text=A forfeit: crash").first)
    assert "crasher forfeits" in page.inner_text("#caption")


def test_every_page_fits_a_phone_and_keeps_hostile_names_as_text(page, classroom):
    page.set_viewport_size({"width": 360, "height": 740})
    folder, headings = classroom.folder / "report", []
    for path in [*folder.glob("*.html"), *folder.glob("bots/*"), *sorted(folder.glob("games/*"))[:3]]:
        page.goto(path.as_uri())
        assert not overflows(page), path
        assert page.locator("img, bdi :not(wbr)").count() == 0
        assert "</title><b>Course" in page.title()
        headings.append(page.text_content("h1 bdi"))
    assert set(HOSTILE) <= set(headings)
    assert all(re.fullmatch(r"[a-z\d-]*\.?[a-z]+", path.name) for path in folder.rglob("*"))
    assert broken_links(classroom) == []


@pytest.mark.parametrize("tables_played", [0, 1])
def test_an_unfinished_league_says_so(page, copy, tables_played):
    kept = [table for table in copy.tables(PLAYED) if len(table.bots) == 2][:tables_played]
    versions = [bot.version for bot in copy.bots() if not bot.excluded]
    planned = plan_tables(versions, [2], 8, kept, copy.next_game())
    with closing(StoreWriter(copy.folder)) as writer:
        writer.set_league(copy.settings, copy.bots(), kept, planned)
    page.goto(arena.write_report(copy.folder, review=0).index.as_uri())
    assert f"unfinished, with {copy.games_to_play()} games still to play" in page.inner_text("main")
    assert len(column(page, 1)) == 2 * tables_played
    assert page.locator(".names li").count() == len(versions) - 2 * tables_played
    follow(page.locator(".names a").first)
    assert "no games yet" in page.inner_text("main")
    assert broken_links(copy) == []
    assert any("no games yet" in path.read_text() for path in (copy.folder / "feedback").glob("*.txt"))


def test_a_gauntlets_heat_map_has_a_column_for_each_staff_bot(page, tmp_path):
    staff = ["builtin:greedy", "builtin:heuristic"]
    store = play(tmp_path, 2, format="gauntlet", staff=staff, games_per_bot=4, rules={"board": {"star": 4}})
    page.goto(arena.write_report(store.folder, anonymous=True).index.as_uri())
    assert sorted(page.locator(".heat thead bdi").all_text_contents()) == ["greedy", "heuristic"]
    assert page.locator(".heat [data-games]").count() == 4
    assert page.locator(".heat tbody tr").count() == 2


def test_replays_stop_at_their_allowance_and_no_link_is_left_dangling(copy, monkeypatch):
    before = [path.stat().st_size for path in (copy.folder / "report/games").iterdir()]
    monkeypatch.setattr(pages, "MAX_TOTAL_REPLAY_BYTES", sum(before) - 1000)
    arena.write_report(copy.folder, review=0)
    assert 0 < sum(path.stat().st_size for path in (copy.folder / "report/games").iterdir()) <= sum(before) - 1000
    assert broken_links(copy) == []
