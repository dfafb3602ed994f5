"""Test that the page "How to play" follows each league's own rules."""

import pytest

from arena.games.bouffon.game import Bouffon
from arena.games.bouffon.rules import DEFAULTS
from arena.games.liars_dice import LiarsDice
from arena.report.site.public import Heading
from arena.report.site.replay import GUIDE_PAGE, ReplayRenderer
from tests.report.leagues import overflows
from tests.support import write

RULE_CHANGES = [
    ({"deck": {"values": 14, "copies": 4, "jokers": 1}}, "the values 1 to 14, 4 of each, and 1 joker."),
    ({"deck": {"values": 30, "copies": 1, "jokers": 0}}, "opens with one card."),
    ({"hand_size": 1}, "dealt 1 card."),
    ({"joker_max": 3}, "any value up to 3,"),
    ({"must_beat": False}, "you do so or pass"),
    ({"trick": "until_all_pass"}, "until all have passed"),
    ({"returned_cards": "bottom"}, "go under it"),
    ({"orphan_lead": "last_position"}, "the last player in the order who has cards"),
    ({"board": {"star": 9999}}, "on square 9999."),
    ({"max_tricks": 3}, "stops after 3 tricks"),
    ({"max_rounds": 5}, "after 5 rounds"),
]


@pytest.fixture
def read(page, tmp_path):
    def read(game):
        replays = ReplayRenderer(Heading("League", "The game", game))
        for name, text in replays.assets.items():
            write(tmp_path / "assets" / name, text)
        page.goto(write(tmp_path / GUIDE_PAGE, replays.guide_page().decode()).as_uri())
        return page.inner_text("main")

    return read


def test_every_rule_changes_the_guides_text(page, read):
    assert {key for rules, _ in RULE_CHANGES for key in rules} == set(DEFAULTS)
    page.set_viewport_size({"width": 320, "height": 640})
    usual = read(Bouffon({}))
    for rules, words in RULE_CHANGES:
        assert words in read(game := Bouffon(rules)) and words not in usual
        assert page.locator("section > .picture + h2").count() == len(game.how_to_play())
        assert not overflows(page)


def test_the_legend_has_each_sign_of_this_board_and_deck_with_a_picture_of_its_own(page, read):
    read(Bouffon({}))
    pictures = page.locator(".legend .symbol").evaluate_all("(all) => all.map((symbol) => symbol.innerHTML)")
    shapes = page.locator(".legend path").evaluate_all("(all) => all.map((path) => path.getAttribute('d'))")
    assert (len(set(pictures)), len(set(shapes))) == (len(pictures), len(shapes)) == (18, 6)

    text = read(Bouffon({"deck": {"jokers": 0}, "board": {"star": 9, "squares": {4: {"purple": 2}}}}))
    assert page.locator(".legend li > span > b").all_text_contents()[:5] == [
        "the star", "purple path", "a path's end", "used up", "macaron",
    ]  # fmt: skip
    assert "Jokers" not in text
    assert "path's end" not in read(Bouffon({"board": {"star": 9, "squares": {2: {"green": 9}, 4: {"purple": 2}}}}))
    assert "used up" not in read(Bouffon({"board": {"squares": {}}})).lower()


def test_other_games_give_their_own_words_or_say_that_they_have_none(read, tmp_path):
    assert "starts with 2, of 6 faces" in (text := read(LiarsDice({"dice": 2, "wild_ones": False})))
    assert "any face" not in text and "Turning points" not in text
    assert "gives no description" in read(None)

    class WithAnOlderViewer(LiarsDice):
        viewer = str(write(tmp_path / "viewer/viewer.js", "document.getElementById('stage').append('');").parent)

    write(tmp_path / "viewer/viewer.css", "")
    assert "Be the last to have dice" in read(WithAnOlderViewer({}))


def test_it_is_one_click_from_every_page(page, classroom):
    site = classroom.folder / "report"
    for path in [*site.glob("[is]*.html"), site / "bots/1.html", min(site.glob("games/*"))]:
        page.goto(path.as_uri())
        page.get_by_role("link", name="How to play").click()
        page.get_by_text("past the star, on square 23.").wait_for()
        page.locator(".picture .track").wait_for()
        assert page.locator(".guide-sections").get_by_role("heading", name="Turning points").is_visible()


def test_the_guide_says_who_wins_a_trick_and_when_a_round_ends_and_defines_a_macaron_before_using_it():
    text = " ".join(f"{heading}. {text}" for heading, text in Bouffon({}).how_to_play())
    assert "the highest play wins the trick" in text and "The round ends as soon as only one player" in text
    assert text.lower().index("macaron") == text.index("macaron: a marker")
