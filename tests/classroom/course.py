"""Provide a small class whose files a test can change between runs and gradings, as a teacher does."""

import csv
import io

import arena
from tests.support import bot_source, cli, write, write_league, write_zip

WORKS = bot_source()
BROKEN = "oops("
SENSIBLE = "from arena.sdk import run\nrun(lambda view, legal: max(legal, key=lambda action: action.size))\n"
NAMES = ("Ann Lee", "Ben Roe", "Cy Poe")
ROSTER = "id,name\n001,Ann Lee\n002,Ben Roe\n003,Cy Poe\n"
LATE_WORK = {"base": 20, "deadline": "2026-11-03 23:59 UTC", "late": {"per_day": 2, "at_most": 10}}
PARTIAL_CREDIT = {"base": 8, "beat": {"random": {"points": 12, "from": "0%", "to": "100%"}}}


def read_csv(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def worksheet(*rows):
    """Return Moodle's grading worksheet. Each row has a student's status and day of submission in November."""
    lines = ["Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (submission)"]
    for number, (name, (status, day)) in enumerate(zip(NAMES, rows, strict=True), 1):
        time = f"{day} November 2026, 9:00 AM" if day else "-"
        lines.append(f'Participant {number},{name},"{status}",,20.00,Yes,"{time}"')
    return "\n".join(lines) + "\n"


class Course:
    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results/league"
        self.keys = {"format": "gauntlet", "staff": ["builtin:random"], "roster": "roster.csv", "grading": {"base": 20}}
        self.set_up(ROSTER)

    def set_up(self, roster=None, **keys):
        if roster:
            write(self.folder / "roster.csv", roster)
        self.keys |= keys
        write_league(self.folder / "league.yaml", "in/*", name="Bouffon", **self.keys)

    def send(self, *sources):
        """Save a file for each student, in the order of NAMES, and run the league. None stands for no file."""
        for name, source in zip(NAMES, sources, strict=False):
            if source:
                write(self.folder / f"in/{name}.py", source)
        self.run()

    def download_from_moodle(self, *sources):
        sent = enumerate(zip(NAMES, sources, strict=False), 1)
        files = {f"{name}_{number}_assignsubmission_file/bot.py": source for number, (name, source) in sent if source}
        write_zip(self.folder / "in/all.zip", files)
        self.run()

    def run(self, **options):
        arena.run(self.folder / "league.yaml", self.results, update=True, **options)

    def grade(self, *options, accept=(), status=0):
        """Run `arena grades` with the league file as it is now, and return what it printed for the teacher."""
        answers = [word for choice in accept for word in ("--accept", choice)]
        arguments = ["results/league", "--league", "league.yaml", *options, *answers]
        return cli("grades", *arguments, cwd=self.folder, status=status).stderr

    def fill_gradebook(self, *options, export=None, accept=()):
        """Fill in an export, or else the roster, and return its column of grades."""
        name = write(self.folder / "export.csv", export).name if export else "roster.csv"
        self.printed = self.grade("--gradebook", name, "--out", "import.csv", *options, accept=accept)
        return [row.get("Bouffon", row.get("Grade")) for row in read_csv(self.folder / "import.csv")]

    def column(self, title):
        return [row[title] for row in read_csv(self.results / "grades.csv")]

    def questions(self):
        return read_csv(self.results / "questions.csv")

    def asked(self):
        return [(question["name"], question["kind"]) for question in self.questions()]

    def type_in(self, name, **cells):
        rows = [row | (cells if row["name"] == name else {}) for row in read_csv(self.results / "grades.csv")]
        with (self.results / "grades.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0] | cells))
            writer.writeheader()
            writer.writerows(rows)

    def page_of(self, name):
        [page] = self.results.glob(f"student-feedback/{name.lower().replace(' ', '-')}*.html")
        return page.read_text()
