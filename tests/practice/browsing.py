"""Play a game on the page, in either browser, as a person does."""

from tests.report.leagues import overflows
from tests.support.browsers.accessibility import accessibility_faults

PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 720}
STATE = "() => document.getElementById('tray').dataset.state"
# Skipping is done by a script, because the tray may change between a look at it and a real key press.
SKIP_TO_THE_PLAYER = """() => {
  const { state } = document.getElementById("tray").dataset;
  if (state === "watching") document.querySelector("#choices button").click();
  return state && !["watching", "waiting"].includes(state);
}"""
OUT_OF_SIGHT = """() => [...document.querySelectorAll("#tray button, body > header button")]
  .filter((button) => button.offsetHeight && !button.closest(".text-chooser"))
  .filter((button) => {
    const { right, bottom } = button.getBoundingClientRect();
    return right > innerWidth || bottom > innerHeight;
  })
  .map((button) => button.textContent)"""


def count(page, selector):
    return page.evaluate("(selector) => document.querySelectorAll(selector).length", selector)


def wait_for(page, selector):
    page.wait_for_function("(selector) => Boolean(document.querySelector(selector))", arg=selector)


def next_state(page):
    page.wait_for_function(SKIP_TO_THE_PLAYER)
    return page.evaluate(STATE)


def assert_usable(page):
    assert not overflows(page)
    assert page.evaluate(OUT_OF_SIGHT) == []
    assert accessibility_faults(page) == []


def play_to_the_end(page, press_on, take_turn):
    """Play until the result is shown, and return the lessons. Each kind of screen is checked when it first appears.

    `press_on()` presses the tray's first button, and `take_turn()` makes a move.
    """
    lessons, checked = [], set()
    while (state := next_state(page)) != "over":
        assert state != "error", page.inner_text("#prompt")
        if (screen := (state, count(page, ".swaps"))) not in checked:
            checked.add(screen)
            assert_usable(page)
        if state == "lesson":
            lessons.append(page.inner_text("#prompt"))
        if state == "hand-over":
            assert count(page, ".hand .card:not(.hidden), .pick") == 0
        take_turn() if state == "turn" else press_on()
    page.wait_for_function("() => !document.getElementById('review').textContent.includes('being reviewed')")
    assert_usable(page)
    return lessons


def turn_by_keys(page):
    """Play the first card that can be played, if it is enough alone. Otherwise follow the hint."""
    if page.evaluate("() => document.activeElement.matches('.pick')"):
        page.keyboard.press("Space")
        if count(page, "#choices .main") != 1:
            page.keyboard.press("h")
            wait_for(page, ".suggested")
    page.keyboard.press("Enter")


def turn_by_touch(page):
    """Ask for a hint, put its cards back, pick them again one by one, and tap the button that it suggested."""
    page.tap(".hint")
    label = page.locator(".suggested").evaluate("button => button.ariaLabel ?? button.textContent")
    cards = [card for card in page.locator(".pick").all() if card.get_attribute("aria-pressed") == "true"]
    for card in cards * 2:
        card.tap()
    page.locator("#choices").get_by_role("button", name=label, exact=True).tap()
