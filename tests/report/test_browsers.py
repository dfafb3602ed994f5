"""Test the site in both Chromium and Firefox, and over plain http."""

from tests.report.leagues import tab_to

ROWS = """[...document.querySelectorAll("#leaderboard tbody tr")].filter((row) => row.offsetHeight)
  .map((row) => row.dataset.bot)"""


def follow(page, selector, path):
    tab_to(page, selector)
    page.keyboard.press("Enter")
    page.wait_for_function(f"location.pathname.includes('{path}') && document.readyState === 'complete'")


def test_the_keyboard_alone_finds_a_bot_watches_its_loss_and_comes_back_to_the_same_table(any_page, serve, classroom):
    page = any_page
    page.goto(serve(classroom.folder / "report"))
    tab_to(page, "#search")
    page.keyboard.type("RE")
    tab_to(page, "[data-key=wins] button")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    page.wait_for_function("location.hash.includes('wins')")
    rows, address = page.evaluate(ROWS), page.url
    assert "reference" in rows and "random" not in rows

    follow(page, "[data-bot=reference] a", "bots/")
    follow(page, "#losses .games a", "games/")
    page.keyboard.press("End")
    assert "wins the game" in page.inner_text("#caption") and "reference wins" not in page.inner_text("#caption")
    page.go_back()
    page.go_back()
    page.wait_for_function("document.readyState === 'complete'")
    assert (page.url, page.evaluate(ROWS), page.input_value("#search")) == (address, rows, "RE")


def test_a_replay_works_on_a_phone_over_plain_http(any_page, serve, classroom):
    site = serve(classroom.folder / "report")
    any_page.set_viewport_size({"width": 320, "height": 640})
    any_page.goto(site)
    assert any_page.evaluate("[isSecureContext, typeof navigator.clipboard, innerWidth]") == [False, "undefined", 320]

    any_page.click(".games a")
    assert any_page.url.startswith(f"{site}games/")
    any_page.wait_for_function("document.readyState === 'complete'")
    step = int(any_page.input_value("#scrub"))
    any_page.keyboard.press("ArrowRight")
    assert int(any_page.input_value("#scrub")) == step + 1
