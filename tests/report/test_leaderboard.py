"""Test the leaderboard's verdicts and its search, in a real browser."""

import pytest

from arena.results.ratings.standings import Standings
from tests.report.scripted import address, by_strength, page_of, scripted
from tests.support.browsers.links import follow

STRENGTHS = {"Ace": 4, "Zoë Müller": 1.5, "Søren_bot": 1.5, "Chloé": 1.5, "low": -1, "lower": -1}
AHEAD, CLOSE, BEHIND = "clearly ahead", "too close to call", "clearly behind"


@pytest.fixture(scope="module")
def tiers(tmp_path_factory):
    return scripted(tmp_path_factory.mktemp("tiers"), STRENGTHS, by_strength(STRENGTHS), sizes=(2, 4), games=120)


def cell_texts(page, cells):
    """Return the text of these cells by bot, in the page's order."""
    rows = page.locator("#leaderboard tbody tr:visible").all()
    return {row.get_attribute("data-bot"): row.locator(cells).inner_text().strip() for row in rows}


def peers(page):
    groups = page.locator(".peers > div").all()
    return {
        " ".join(group.locator("h3").inner_text().split()): {*group.locator("a").all_inner_texts()} for group in groups
    }


@pytest.mark.parametrize("seats", [None, 2, 4])
def test_each_row_has_the_standings_own_verdict_and_its_interval_to_scale(page, tiers, seats):
    page.goto(address(tiers, f"seats-{seats}.html" if seats else "index.html"))
    rows = Standings(tiers, seats).rows()
    words = {True: AHEAD, False: CLOSE, None: ""}
    assert cell_texts(page, ".verdict") == {row["bot"]: words[row["clear_of_next"]] for row in rows}
    assert {AHEAD, CLOSE} < {*cell_texts(page, ".verdict").values()}
    boxes = page.eval_on_selector_all(".track rect", "all => all.map(bar => [bar.getBBox().x, bar.getBBox().width])")
    half = page.eval_on_selector(".track .half", "line => line.getBBox().x")
    unit = (boxes[0][0] - half) / (rows[0]["score_interval"][0] - 0.5)
    for row, (left, width) in zip(rows, boxes, strict=True):
        assert [0.5 + (x - half) / unit for x in (left, left + width)] == pytest.approx(
            row["score_interval"], abs=0.004
        )


def test_picking_a_row_and_the_bots_page_say_who_is_ahead_close_and_behind(page, tiers):
    page.goto(address(tiers))
    page.click("#leaderboard tr[data-bot='Chloé'] .score")
    expected = {
        "Ace": AHEAD,
        "Zoë Müller": CLOSE,
        "Søren_bot": CLOSE,
        "Chloé": "picked",
        "low": BEHIND,
        "lower": BEHIND,
    }
    assert cell_texts(page, ".verdict") == expected
    assert page.inner_text("#pick p") == f"Chloé has rank 3. 1 is {AHEAD} of it 2 are {CLOSE} 2 are {BEHIND} it"
    page.click("button:text('Bot')")
    page.reload()
    assert cell_texts(page, ".verdict") == expected
    page.click("#pick button")
    assert cell_texts(page, ".verdict")["Ace"] == AHEAD and "picked" not in cell_texts(page, ".verdict").values()
    page.keyboard.press("ArrowUp")
    assert cell_texts(page, ".verdict")["Ace"] == "picked"
    page.goto(page_of(tiers, "Chloé"))
    assert peers(page) == {
        "Clearly ahead of it 1": {"Ace"},
        "Too close to call 2": {"Zoë Müller", "Søren_bot"},
        "Clearly behind it 2": {"low", "lower"},
    }


def test_only_a_clear_rank_earns_its_medal(page, tiers):
    page.goto(address(tiers))
    assert page.locator(".podium small").all_inner_texts() == ["clearly 1st", *[f"{CLOSE}: 2nd to 4th"] * 2]
    assert page.locator(".medal.earned").all_inner_texts() == ["1"]


def test_a_row_that_the_next_outscores_is_not_called_close(page, tmp_path):
    places = {"duellist": (0, 2), "mingler": (3, 0), "third": (1, 3), "fourth": (2, 1)}
    store = scripted(tmp_path, places, lambda name, players, _: -places[name][len(players) > 2], (2, 4), 240)
    page.goto(address(store))
    assert [*cell_texts(page, ".verdict").items()][:2] == [("mingler", BEHIND), ("duellist", AHEAD)]
    assert page.locator(".podium small").first.inner_text() == "a lower rank clearly scores more"
    page.goto(page_of(store, "mingler"))
    assert peers(page)["Clearly ahead of it 1"] == {"duellist"}


@pytest.mark.parametrize(("margin", "settled", "words"), [(0.4, "equal", "equal"), (0.001, "cap", CLOSE)])
def test_a_ladder_calls_equal_only_what_it_has_settled_as_equal(page, tmp_path, margin, settled, words):
    equal_bots = {"v1": 0, "v2": 0}
    store = scripted(
        tmp_path, equal_bots, by_strength(equal_bots), games=256, format="ladder", margin=margin, rank_by="score"
    )
    assert Standings(store).rows()[0]["settled"] == settled
    page.goto(address(store))
    assert [*cell_texts(page, ".verdict").values()] == [words, ""]


@pytest.mark.parametrize(("text", "name"), [("ZOE mu", "Zoë Müller"), ("soren bot", "Søren_bot"), ("ÀCE", "Ace")])
def test_search_ignores_case_and_accents_keeps_ranks_and_narrows_the_map(page, tiers, text, name):
    page.goto(address(tiers))
    page.fill("#search", text)
    assert cell_texts(page, ".rank") == {name: str(Standings(tiers).ranked_names().index(name) + 1)}
    assert page.locator(".heat tbody tr:visible a").all_inner_texts() == [name]
    assert page.inner_text("#found") == f"1 of 6 bots matches “{text}”."
    page.fill("#search", "<b>nobody")
    assert (cell_texts(page, ".rank"), page.inner_text("#found")) == ({}, "No bot matches “<b>nobody”.")


def test_sort_search_and_pick_survive_back_and_a_change_of_table_size(page, tiers):
    page.goto(address(tiers))
    page.fill("#search", "lo")
    page.click("button:text('Bot')")
    page.click("button:text('Bot')")
    page.check("[aria-label='Pick low']")
    expected = [("lower", CLOSE), ("low", "picked"), ("Chloé", AHEAD)]
    follow(page.locator("#leaderboard bdi:text-is('lower')").first)
    page.wait_for_selector("#standing")
    page.go_back()
    assert [*cell_texts(page, ".verdict").items()] == expected
    follow(page.locator(".sizes a:text-is('4')").first)
    page.wait_for_url("**/seats-4.html#*")
    page.press(".skip", "Enter")
    page.wait_for_url("**/seats-4.html#find*")
    assert [*cell_texts(page, ".verdict").items()] == expected
    assert page.input_value("#search") == "lo"


def test_an_address_that_makes_no_sense_changes_nothing(page, tiers):
    page.goto(address(tiers) + "#sort=%&order=constructor&pick=nobody")
    assert [*cell_texts(page, ".rank").values()] == list("123456")


def test_without_scripts_the_verdicts_remain_and_no_control_is_dead(browser, tiers):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(address(tiers))
        assert cell_texts(page, ".verdict")["Ace"] == AHEAD
        assert page.locator("button:visible, input:visible").count() == 0


def test_a_found_row_can_be_picked_by_keys_while_the_pick_is_hidden(page, tiers):
    page.goto(address(tiers) + "#pick=low&find=ace")
    page.focus("button:text('Mean move')")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert cell_texts(page, ".verdict") == {"Ace": "picked"}
