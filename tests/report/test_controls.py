"""Test a replay's controls and layout, in both Chromium and Firefox, over plain http."""

import pytest

from tests.report.leagues import current_move, overflows, play, tab_to, watch
from tests.support.browsers.accessibility import accessibility_faults

ALIKE = [
    "intro-to-ai-2026-alice-martin-final", "intro-to-ai-2026-alice-marten-final", "Maximilienne de la Tour d'Auvergne",
    "Maximilienne de la Tour d'Argent", "W" * 40 + "1" + "W" * 30, "W" * 40 + "2" + "W" * 30, "team_seven_bot_v2",
    "team_seven_bot_v3",
]  # fmt: skip
SCREENS = [(320, 568), (390, 664), (740, 360), (768, 1024), (1024, 768), (1920, 1080)]
LAYOUT_FAULTS = """() => {
  const [stage, caption, scrub] = ["stage", "caption", "scrub"].map((id) => document.getElementById(id));
  const [all, box] = [(selector) => [...document.querySelectorAll(selector)], (part) => part.getBoundingClientRect()];
  const faults = new Set();
  let [longest, longestAt] = [0, 1];
  const show = (move) => {
    scrub.value = move;
    scrub.dispatchEvent(new Event("input"));
  };
  for (let move = 1; move <= scrub.max; move += 1) {
    show(move);
    if (caption.textContent.length > longest) [longest, longestAt] = [caption.textContent.length, move];
  }
  for (const move of [1, longestAt, scrub.max]) {
    show(move);
    if (caption.scrollHeight > caption.clientHeight + 1) faults.add("the caption is clipped");
    if (stage.scrollWidth > stage.clientWidth) faults.add("the stage is too wide");
    if (all(".seat").some((seat) => box(seat).bottom > box(caption).top + 1)) faults.add("the controls cover a row");
    for (const name of all(".seat .name")) if (name.scrollWidth > name.clientWidth) faults.add(`${name.title} is cut`);
    for (const control of all("body > :is(header, footer) :is(button, select, a)")) {
      if (box(control).right > innerWidth || box(control).bottom > innerHeight) faults.add(`${control.id} is outside`);
    }
  }
  return [...faults];
}"""
SEAT_NAMES = "[...document.querySelectorAll('.seat .name')].map((name) => name.textContent)"
OPEN_PANELS = "[...document.querySelectorAll('dialog[open]')].map((panel) => panel.id)"
IS_PLAYING = "document.getElementById('play').dataset.state === 'playing'"
SELECTED = "(({ value, selectionStart: from, selectionEnd: to }) => value.slice(from, to))(document.activeElement)"
SETTLED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))"


@pytest.fixture(scope="module")
def alike(tmp_path_factory):
    bots = [{"name": name, "path": "builtin:greedy"} for name in ALIKE]
    return play(tmp_path_factory.mktemp("alike"), 8, bots=bots, rules={"board": {"star": 14}, "hand_size": 3})


@pytest.fixture
def replay(any_page, serve, alike, tmp_path):
    watch(any_page, alike, alike.game(1), tmp_path)
    any_page.goto(serve(tmp_path) + "game.html")
    return any_page


@pytest.mark.slow
def test_nothing_is_covered_or_cut_and_names_differ_on_any_screen(replay, alike):
    for width, height in SCREENS:
        replay.set_viewport_size({"width": width, "height": height})
        replay.evaluate(SETTLED)
        assert (replay.evaluate(LAYOUT_FAULTS), overflows(replay)) == ([], False), width
        assert len(set(replay.evaluate(SEAT_NAMES))) == 8
    assert {name for name in ALIKE if len(name) < 40} <= set(replay.evaluate(SEAT_NAMES))


def test_space_plays_after_a_menu_was_used_and_the_address_follows(replay):
    tab_to(replay, "#view")
    replay.keyboard.press("ArrowDown")
    replay.keyboard.press("Space")
    assert replay.evaluate(IS_PLAYING)
    replay.wait_for_function("/^#move=[4-9]&view=0$/.test(location.hash)")
    assert replay.evaluate(f"{IS_PLAYING} && !document.querySelector('select:open')")
    replay.keyboard.press("3")
    assert replay.evaluate(IS_PLAYING)
    replay.keyboard.press("Space")
    assert not replay.evaluate(IS_PLAYING)
    assert replay.input_value("#view") == "0"


@pytest.mark.slow
def test_the_keyboard_alone_opens_one_panel_at_a_time_and_esc_closes_it(replay):
    assert accessibility_faults(replay) == []
    for panel, opener in [("guide", ".guide"), ("result", "[data-opens=result]"), ("keys", "[data-opens=keys]"),
                          ("share", "#link")]:  # fmt: skip
        tab_to(replay, opener)
        replay.keyboard.press("Enter")
        replay.keyboard.press("h")
        assert replay.evaluate(OPEN_PANELS) == [panel]
        assert accessibility_faults(replay) == []
        replay.keyboard.press("Escape")
        assert replay.evaluate(OPEN_PANELS) == []
        assert replay.evaluate("(selector) => document.activeElement.matches(selector)", opener)
    tab_to(replay, "#next-turn")
    replay.keyboard.press("Enter")
    assert "Turning point" in replay.inner_text("#turning-note")


def test_without_a_clipboard_the_link_is_shown_selected(replay):
    replay.keyboard.press("ArrowRight")
    replay.click("#link")
    assert replay.evaluate("typeof navigator.clipboard") == "undefined"
    selected = replay.evaluate(SELECTED)
    assert selected == replay.url
    assert selected.endswith("game.html#move=2")


def test_a_click_on_the_timeline_seeks_and_the_address_catches_up_with_a_long_run_of_keys(replay, alike):
    replay.keyboard.press("v")  # No marker is in the way in a player's view.
    replay.click("#timeline")
    moves = len(alike.events(alike.game(1)))
    assert current_move(replay) == pytest.approx(moves / 2, abs=2)
    replay.keyboard.press("0")
    for _ in range(40):
        replay.keyboard.press("ArrowRight")
    replay.wait_for_function("location.hash === '#move=41&view=0'")


def test_dragging_holds_the_game_and_then_it_plays_on(page, alike, tmp_path):
    page.clock.install(time=0)
    watch(page, alike, alike.game(1), tmp_path, "#view=0")
    page.clock.pause_at(3600)
    page.keyboard.press("k")
    bar = page.locator("#timeline").bounding_box()
    page.mouse.move(bar["x"] + 1, bar["y"] + 5)
    page.mouse.down()
    page.mouse.move(bar["x"] + bar["width"] / 4, 0)
    held = current_move(page)
    page.clock.run_for(5000)
    assert current_move(page) == held == pytest.approx(len(alike.events(alike.game(1))) / 4, abs=2)
    page.mouse.up()
    page.clock.run_for(2500)
    assert current_move(page) > held


def test_space_presses_the_button_that_has_the_focus(replay):
    tab_to(replay, "[data-opens=result]")
    replay.keyboard.press("Space")
    assert replay.evaluate(OPEN_PANELS) == ["result"]
    replay.keyboard.press("Escape")
    tab_to(replay, "#forward")
    replay.keyboard.press("Space")
    assert (current_move(replay), replay.evaluate(IS_PLAYING)) == (2, False)
