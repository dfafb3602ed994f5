"""Test every kind of page on a phone, on a projector, by keyboard, and with names that are hard to tell apart."""

import pytest

import arena
from arena.report.site import pages
from arena.results.store.reader import StoreReader
from tests.report.leagues import overflows
from tests.report.scripted import FORFEITS, address, page_of, scripted
from tests.support import made_once
from tests.support.browsers.accessibility import accessibility_faults

ALIKE = [
    *(f"introduction-to-ai-2026-{who}-final-submission-of-the-term" for who in ("ann", "ben")),
    *("W" * 39 + letter + "W" * 39 for letter in "MN"),
    "my bot",
    "my  bot",
    "my\u200b bot",
    "Wolfeschlegelstein",
    "monte_carlo_tree_search_with_rollouts",
]
PHONE, PROJECTOR = {"width": 320, "height": 640}, {"width": 1920, "height": 1080}
BOARD_FITS = "[...document.querySelectorAll('.board')].every((board) => board.scrollWidth <= board.clientWidth)"
CUT_NAMES = """() => [...document.querySelectorAll("bdi")].filter((name) => {
  const own = name.getBoundingClientRect();
  for (let box = name; box !== document.body; box = box.parentElement) {
    const style = getComputedStyle(box), room = box.getBoundingClientRect();
    if (style.textOverflow !== "clip" || style.webkitLineClamp !== "none") return true;
    if (style.overflowX === "auto") return false;
    if (style.overflowX !== "visible" && (own.right > room.right + 1 || own.bottom > room.bottom + 1)) return true;
  }
}).map((name) => name.textContent)"""


@pytest.fixture(scope="module")
def leagues(tmp_path_factory):
    folder = made_once(tmp_path_factory, "leagues", write_reports)
    return {kind.name: StoreReader(kind / "out") for kind in folder.iterdir()}


def write_reports(folder):
    def league(kind, names, **keys):
        def performance(name, _, rng):
            return FORFEITS if rng.random() < 0.02 else rng.gauss(-4 * names.index(name) / len(names), 1)

        scripted(folder / kind, names, performance, **keys)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pages, "MAX_TOTAL_REPLAY_BYTES", 400_000)
        league("alike", ALIKE, sizes=(2, 4), games=160)
        league("ladder", ALIKE, format="ladder", margin=0.02, rank_by="score")
        league("gauntlet", ALIKE, format="gauntlet", staff=ALIKE[:2])
        league("large", [f"student-{number}" for number in range(65)], sizes=(4,), games=48)


@pytest.fixture(scope="module")
def kinds(leagues, classroom):
    return {kind: address(store) for kind, store in leagues.items()} | {
        "size": address(leagues["alike"], "seats-2.html") + "#pick=my+bot&find=w",
        "bot": page_of(leagues["alike"], ALIKE[2]),
        "large bot": page_of(leagues["large"], "student-30"),
        "class": address(classroom),
        "guide": address(classroom, "how-to-play.html"),
        **{
            kind: next(
                path.as_uri() for path in (classroom.folder / "report/bots").iterdir() if text in path.read_text()
            )
            for kind, text in [("excluded bot", "was left out"), ("reviewed bot", 'id="statistics"')]
        },
    }


KINDS = [
    "alike",
    "size",
    "ladder",
    "gauntlet",
    "large",
    "class",
    "bot",
    "large bot",
    "excluded bot",
    "reviewed bot",
    "guide",
]


@pytest.mark.parametrize("kind", KINDS)
def test_a_page_fits_and_cuts_no_name(any_page, kinds, kind):
    page = any_page
    page.goto(kinds[kind])
    for width in (320, 390, 770, 1000, 1190, 1280, 1920):
        page.set_viewport_size({"width": width, "height": 720})
        assert not overflows(page), width
        assert page.evaluate(CUT_NAMES) == [], width
        assert page.evaluate(BOARD_FITS), width
    assert page.evaluate("document.querySelector('script:not([src], [type$=json])')") is None


@pytest.mark.parametrize("kind", KINDS)
def test_a_page_breaks_no_rule_of_accessibility(page, kinds, kind):
    page.goto(kinds[kind])
    for size in (PHONE, PROJECTOR):
        page.set_viewport_size(size)
        assert accessibility_faults(page) == []


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("alike", "#leaderboard bdi"),
        ("alike", ".heat thead bdi"),
        ("alike", ".heat tbody bdi"),
        ("alike", ".label bdi"),
        ("ladder", ".moment bdi"),
        ("bot", "#opponents bdi"),
    ],
)
def test_no_two_names_look_alike(page, kinds, kind, names):
    page.goto(kinds[kind])
    visible_names = [" ".join(text.replace("\u200b", "").split()) for text in page.locator(names).all_inner_texts()]
    assert len(set(visible_names)) == len(visible_names) >= 8


def test_a_shortened_name_is_whole_to_a_search_and_a_screen_reader(page, kinds):
    page.goto(kinds["alike"])
    page.fill("#search", "2026-ann-final-submission")
    assert page.locator(".heat").get_by_role("link", name=ALIKE[0], exact=True).get_attribute("title") == ALIKE[0]
    assert page.locator(".heat tbody tr:visible").count() == 1


def test_a_phone_shows_faults_and_breaks_no_word(page, kinds):
    page.set_viewport_size(PHONE)
    page.goto(kinds["alike"])
    assert page.locator(".faults:visible").count() == len(ALIKE)
    for name in ALIKE[-2:]:
        lines = page.locator(f"#leaderboard [data-bot='{name}'] bdi").evaluate(
            """(name) => [...name.childNodes].filter((piece) => piece.data).map((piece) => {
              const range = new Range();
              range.selectNodeContents(piece);
              return range.getClientRects().length;
            })"""
        )
        assert set(lines) == {1}


@pytest.mark.parametrize("size", [PHONE, PROJECTOR])
def test_the_headings_stay_visible(page, kinds, size):
    page.set_viewport_size(size)
    page.goto(kinds["large"])
    page.locator("#leaderboard tbody tr").nth(45).scroll_into_view_if_needed()
    assert page.locator("#leaderboard [data-key=score]").bounding_box()["y"] == pytest.approx(0, abs=5)


@pytest.mark.parametrize("size", [PHONE, PROJECTOR])
def test_a_link_that_picks_a_low_rank_brings_its_row_into_view(page, leagues, kinds, size):
    name = arena.load(leagues["large"].folder).standings()[51]["bot"]
    page.set_viewport_size(size)
    page.goto(f"{kinds['large']}#pick={name}")
    row, bar = page.locator("tr.picked").bounding_box(), page.locator("#pick").bounding_box()
    assert 0 < row["y"] < row["y"] + row["height"] <= bar["y"] < size["height"]
    assert f"{name} has rank 52." in page.inner_text("#pick") and not overflows(page)


def test_forfeits_lead_the_page_of_a_bot(page, leagues):
    row = next(row for row in arena.load(leagues["alike"].folder).standings() if row["faults"])
    page.goto(page_of(leagues["alike"], row["bot"]))
    first = page.inner_text("main > section")
    assert first.startswith(f"It forfeited {row['faults']} of its {row['games']} games")
    assert "It stopped during a game." in first
