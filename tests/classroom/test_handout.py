"""Test the handout: the teacher's own text, what it says about borrowing, and the grade at home."""

import pytest

from arena.classroom.handout import write_classroom
from arena.league.loader import load_league
from tests.support import cli, write, write_bot, write_league

SHARES = {
    "kit": ((0.395, 0.27, 0.035), (4, 5.5)),
    "greedy": ((0.5, 0.35, 0.045), (9.5, 10.5)),
    "heuristic": ((0.65, 0.5, 0.06), (13, 14)),
    "a policy that was trained against heuristic": ((0.87, 0.87, 0.06), (16, 18)),
    "expert": ((0.95, 0.94, 0.5), (19.5, 20)),
}
"""These are the measured shares against greedy, heuristic and expert, and the grade that each bot should get."""


def edit_league(folder, old, new):
    write(folder / "league.yaml", (folder / "league.yaml").read_text().replace(old, new))


@pytest.mark.parametrize("bot", SHARES)
def test_the_scale_leaves_room_between_the_kit_and_the_expert(tmp_path, bot):
    write_classroom(tmp_path)
    shares, (low, high) = SHARES[bot]
    for file in ("league.yaml", "handout/practice.yaml"):
        grading = load_league(tmp_path / file).grading
        assert grading.max_points == 20
        assert (
            low
            <= grading.base + sum(map(lambda rule, share: rule.points_at(share), grading.beat.values(), shares))
            <= high
        )


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")]
)
def test_renewing_keeps_the_teachers_text_however_it_was_saved(tmp_path, encoding, line_end):
    write_classroom(tmp_path)
    readme = tmp_path / "handout/README.md"
    before, after = "Chers élèves,\n\n", "\n## Oral {{ exam }}\n\nIt is on Friday.\n"
    write(readme, (before + readme.read_text() + after).replace("\n", line_end).encode(encoding))
    edit_league(tmp_path, "move: 50ms", "move: 80ms")
    write_classroom(tmp_path)
    renewed = readme.read_text("utf-8")
    assert (renewed.startswith(before), renewed.endswith(after), "80 ms" in renewed) == (True, True, True)
    assert renewed.count("# Classroom") == 1
    assert not any("Kept" in line for line in write_classroom(tmp_path))


def test_a_readme_without_the_marks_is_kept_as_a_backup(tmp_path):
    write(tmp_path / "handout/README.md", "My own page.")
    write_classroom(tmp_path)
    assert (tmp_path / "README.previous-1.md").read_text() == "My own page."


@pytest.mark.parametrize(
    ("which", "words"), [("all", "The strategy must be your own"), ("classmates", "may also use the code")]
)
def test_what_may_be_borrowed_follows_the_league(tmp_path, which, words):
    write_classroom(tmp_path)
    edit_league(tmp_path, "# similar: classmates", f"similar: {which}")
    write_classroom(tmp_path)
    assert words in (tmp_path / "handout/README.md").read_text()


def test_an_estimate_gives_the_points_of_the_league_and_says_why_a_bot_cannot_play(tmp_path):
    grading = {"base": 3, "beat": {"random": {"points": 5, "share": "1%"}}, "rank_bonus": [2]}
    write_league(tmp_path / "practice.yaml", "gone", "builtin:random", games_per_bot=30, grading=grading)
    write_bot(tmp_path / "good.py")
    write(tmp_path / "bad.py", "oops(")
    assert "Grade: 8 out of 8" in cli("estimate", "good.py", "--league", "practice.yaml", cwd=tmp_path).stdout
    printed = cli("estimate", "bad.py", "--league", "practice.yaml", cwd=tmp_path, status=2).stderr
    assert "bad.py cannot play" in printed
    assert "SyntaxError" in printed
