"""The site in both Chromium and Firefox, and over plain http."""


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
