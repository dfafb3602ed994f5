"""Test, on generated classes, that each figure in a gradebook is the true grade, and that a clean class lacks none."""

from dataclasses import dataclass
from random import Random

import pytest

from tests.classroom.course import BROKEN, LATE_WORK, WORKS, read_csv
from tests.support import write_zip, zipped
from tests.support.platform_exports import FIRST, LAST, table

pytestmark = pytest.mark.slow

HARMLESS = ("in time", "late", "absent", "extension", "resubmitted", "report after the bot")
TROUBLES = (
    "broken", "library missing", "not in the download", "dropped from the download", "old time", "no time",
    "edited before resubmitting", "misspelt", "absent from a lab group", "broken in a lab group",
)  # fmt: skip
UNPROVEN = "unproven"
"""This stands for a true grade that nothing in the files shows, such as that of a bot which never ran."""


@dataclass
class Pupil:
    number: int
    name: str
    story: str
    day: int
    """The pupil's last bot came on this day of November. It was due on the third."""

    @property
    def true_grade(self):
        if self.story.startswith(("absent", "broken")):
            return "0"
        if self.story in ("library missing", "not in the download", "dropped from the download"):
            return UNPROVEN
        return "20" if self.story == "extension" else str(20 - min(10, 2 * max(0, self.day - 3)))

    def source(self, is_final):
        if self.story in ("absent", "absent from a lab group", "not in the download"):
            return None
        if self.story == "dropped from the download" and is_final:
            return None
        if self.story.startswith("broken") or (self.story == "edited before resubmitting" and not is_final):
            return f"{BROKEN} # {self.number}"
        is_resubmitted = is_final and self.story in ("resubmitted", "old time")
        library = "import arena_absent_library\n" if self.story == "library missing" else ""
        return f"{library}{WORKS}# {self.number} {is_resubmitted}"

    def day_of_work(self, is_final):
        return (
            1 if not is_final and self.story in ("resubmitted", "old time", "edited before resubmitting") else self.day
        )

    def listed_day(self, is_final):
        if self.story.startswith("absent") or self.story == "no time":
            return None
        return self.day_of_work(is_final and self.story != "old time")

    @property
    def sender(self):
        return self.name + "x" * (self.story == "misspelt")


def generate_class(rng, stories):
    names = rng.sample([f"{first} {last}" for first in FIRST for last in LAST], len(stories))
    pupils = []
    for number, (name, story) in enumerate(zip(names, stories, strict=True)):
        day = rng.choice([2, 3] if story in ("in time", "report after the bot") else [4, 5, 7, 13])
        pupils.append(Pupil(number, name, story, day))
    return rng.sample(pupils, len(pupils))


def save_download(folder, pupils, platform, is_final):
    files = {}
    for pupil in pupils:
        if (source := pupil.source(is_final)) is None:
            continue
        if platform == "Brightspace":
            stem = f"{500 + pupil.number}-88 - {pupil.sender} - Nov"
            files[f"{stem} {pupil.day_of_work(is_final)}, 2026 900 AM/bot.py"] = source
            if pupil.story == "report after the bot":
                files[f"{stem} 20, 2026 900 AM/report.zip"] = zipped({"one.pdf": "", "two.pdf": ""})
        elif platform == "Moodle":
            files[f"{pupil.sender}_{100 + pupil.number}_assignsubmission_file/bot.py"] = source
        else:
            files[f"{pupil.sender}.py"] = source
    write_zip(folder / "in/all.zip", files)


def make_roster(pupils, platform, is_final, time_format):
    # The first pupil is in time, and shares a lab group with those whose story needs one.
    rows = [["Identifier", "Full name", "Status", "Group", "Note", "Bouffon", "submitted"]]
    for pupil in pupils:
        day = pupil.listed_day(is_final)
        status = "No submission" if pupil.story.startswith("absent") else "Submitted for grading"
        if pupil.story == "extension":
            status += " - Extension granted until: Saturday, 14 November 2026, 11:59 PM"
        group = "TD 1" if "lab group" in pupil.story or pupil.number == 0 else "Not a member of any group, so unable."
        identifier = f"Participant {100 + pupil.number}" if platform == "Moodle" else f"{7000 + pupil.number}"
        rows.append([identifier, pupil.name, status, group, 11, "", time_format.format(day) if day else "-"])
    return table(rows)


def grade_class(course, pupils, platform, time_format):
    """Run and grade the class twice, as its work comes in. Return each pupil's cell in the gradebook."""
    for is_final in (False, True):
        save_download(course.folder, pupils, platform, is_final)
        course.set_up(make_roster(pupils, platform, is_final, time_format), grading=LATE_WORK)
        course.run()
        if not is_final:
            course.grade()
            for pupil in pupils:
                if pupil.story == "edited before resubmitting":
                    course.type_in(pupil.name, grade="6")
    cells = course.fill_gradebook()
    assert {row["Note"] for row in read_csv(course.folder / "import.csv")} == {"11"}
    return cells


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("platform", ["Moodle", "Brightspace", "plain files"])
def test_each_figure_is_true_and_each_gap_has_a_question(course, platform, seed):
    rng = Random(f"{platform} {seed}")
    troubles = TROUBLES[seed::3]
    pupils = generate_class(rng, ["in time", *troubles, *rng.choices(HARMLESS, k=2), *rng.choices(TROUBLES, k=2)])
    time_format = rng.choice(["2026-11-{:02} 09:00", "{:02}/11/2026 09:00", "11/{}/26 9:00 AM", "{:02}/11/2026"])
    cells = grade_class(course, pupils, platform, time_format)
    assert [
        (pupil, cell) for pupil, cell in zip(pupils, cells, strict=True) if cell not in ("", pupil.true_grade)
    ] == []
    waiting = {name for name, _ in course.asked()}
    assert waiting == {pupil.name for pupil, cell in zip(pupils, cells, strict=True) if not cell}
    assert 0 < len(waiting) < len(pupils)


@pytest.mark.parametrize("platform", ["Moodle", "Brightspace", "plain files"])
def test_a_class_with_no_trouble_raises_no_question(course, platform):
    pupils = generate_class(Random(platform), HARMLESS)
    assert grade_class(course, pupils, platform, "{} November 2026, 9:00 AM") == [pupil.true_grade for pupil in pupils]
    assert course.asked() == []
