"""Make the download and the gradebook that each platform would give a teacher, for one untidy class of 40."""

import csv
import io
import unicodedata
from dataclasses import dataclass
from itertools import product

from tests.support import bot_source, zipped

FIRST = ["Ilka", "Zoé", "Nuno", "Mei-Lin", "Oskar", "Priya", "Tomás", "Yusuf"]
LAST = ["Varga", "O'Dell", "de la Rive", "Østby", "Kühn"]
PLAYS, BROKEN, PAPER, ABSENT, TEAMMATE = "plays", "broken", "paper", "absent", "teammate"
CRASHES = "raise SystemExit('an earlier attempt')\n"


@dataclass(frozen=True)
class Pupil:
    number: int
    first: str
    last: str
    sends: str = PLAYS
    team: str = ""
    resubmits: bool = False
    late: bool = False

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def id(self):
        return f"007{self.number:05}"

    @property
    def login(self):
        letters = unicodedata.normalize("NFKD", f"{self.first[0]}{self.last}".lower())
        return "".join(filter(str.isalpha, letters.encode("ascii", "ignore").decode())) + f"_{self.number}"

    @property
    def email(self):
        return f"{self.login}@example.org"

    @property
    def marker(self):
        return f"private to pupil {self.number};"

    def files(self):
        source = bot_source(setup=f"MARKER = {self.marker!r}")
        if self.sends != PLAYS:
            return {BROKEN: {"main.py": f"oops( # {self.marker}"}, PAPER: {"report.pdf": "%PDF"}}.get(self.sends, {})
        return [
            {"bot.py": source},
            {"my bot.zip": zipped({"bot/main.py": source, "__MACOSX/bot/._main.py": "\0"})},
            {"main.py": "import helper\n" + source, "helper.py": "", "notes.pdf": "%PDF"},
        ][self.number % 3]


def make_class():
    special = {
        3: {"sends": BROKEN},
        5: {"sends": ABSENT},
        6: {"resubmits": True},
        8: {"late": True},
        10: {"team": "Red Owls"},
        11: {"team": "Red Owls", "sends": PAPER},
        12: {"team": "Red Owls", "sends": TEAMMATE},
        14: {"sends": PAPER},
        21: {"resubmits": True, "late": True},
    }
    names = list(product(FIRST, LAST))
    return [Pupil(number, *name, **special.get(number, {})) for number, name in enumerate(names)]


def table(rows, separator=",", quoting=csv.QUOTE_MINIMAL, end="\r\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=end).writerows(rows)
    return text.getvalue()


def moodle(pupils):
    files = {
        f"{p.name}_{4100 + p.number}_assignsubmission_file/{name}": data
        for p in pupils
        for name, data in p.files().items()
    }
    header = "ID;Vollständiger Name;E-Mail-Adresse;Status;Gruppe;Bewertung;Bestwertung;Zuletzt geändert (Abgabe)"
    rows = [
        [
            *(f"Teilnehmer/in{4100 + p.number}", p.name, p.email),
            *("Zur Bewertung abgegeben" if p.files() else "Keine Abgabe", p.team, "", "20,00"),
            f"Dienstag, {4 if p.late else 3}. November 2026, 21:33" if p.files() else "-",
        ]
        for p in pupils
    ]
    return files, table([header.split(";"), *rows]).encode("utf-8-sig")


def canvas(pupils):
    files = {}
    for p in pupils:
        who = "".join(filter(str.isalnum, f"{p.last}{p.first}".lower())) + ("_LATE" if p.late else "")
        for upload, (name, data) in enumerate(p.files().items()):
            name = name.replace(".", "-2.") if p.resubmits else name
            files[f"{who}_{100 + p.number}_{5000 + 10 * p.number + upload}_{name}"] = data
    rows = [
        [
            "Student",
            "ID",
            "SIS User ID",
            "SIS Login ID",
            "Section",
            "Team",
            "Quiz (71)",
            "Bouffon bot (72)",
            "Final Score",
        ],
        ["", "", "", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "", "5.00", "20.00", "(read only)"],
        *([f"{p.last}, {p.first}", 100 + p.number, p.id, p.login, "A", p.team, "4.50", "", "18.00"] for p in pupils),
        ["Student, Test", 999, "", "0a1b2c", "A", "", "", "", "0.00"],
    ]
    return files, table(rows, end="\n").encode()


def blackboard(pupils):
    files = {}
    for p in (p for p in pupils if p.files()):
        attempts = {f"2026-11-0{4 if p.late else 3}-21-33-00": p.files()}
        if p.resubmits:
            attempts["2026-10-30-09-00-00"] = {"bot.py": CRASHES}
        for time, attempt_files in attempts.items():
            stem = f"Bot_1_{p.login}_attempt_{time}"
            saved = {name: f"{stem}_{name.replace(' ', '20')}" for name in attempt_files}
            listed = "".join(f"\tOriginal filename: {name}\n\tFilename: {saved[name]}\n\n" for name in attempt_files)
            files[f"{stem}.txt"] = (
                f"Name: {p.name} ({p.login})\nAssignment: Bot_1\n\nComments:\nNone.\n\nFiles:\n{listed}"
            )
            files |= {saved[name]: data for name, data in attempt_files.items()}
    header = ["Last Name", "First Name", "Username", "Student ID", "Group", "Total [Total Pts: up to 30 Score] |1"]
    header += ["Essay [Total Pts: 10 Score] |2", "Bot_1 [Total Pts: 20 Score] |3"]
    rows = [[p.last, p.first, p.login, p.id, p.team, "", "", "Needs Grading" if p.files() else ""] for p in pupils]
    return files, table([header, *rows], "\t", csv.QUOTE_ALL).encode("utf-16")


def brightspace(pupils):
    files = {"index.html": "<html></html>"}
    for p in pupils:
        folder = f"{51000 + p.number}-88001 - {p.name} - Nov {4 if p.late else 3}, 2026"
        files |= {f"{folder} 1140 PM/{name}": data for name, data in p.files().items()}
        if p.resubmits:
            files[f"{folder} 915 AM/bot.py"] = CRASHES
    header = ["OrgDefinedId", "Username", "Last Name", "First Name", "Group", "Bot Points Grade <Numeric MaxPoints:20>"]
    rows = [[f"#{p.id}", f"#{p.login}", p.last, p.first, p.team, "", "#"] for p in pupils]
    return files, table([[*header, "End-of-Line Indicator"], *rows]).encode("utf-8-sig")


def gradescope(pupils):
    files, metadata = {}, "---\n"
    for p in (p for p in pupils if p.files() and not (p.team and p.sends != PLAYS)):
        folder = f"submission_{31000000 + p.number}"
        files |= {f"assignment_77_export/{folder}/{name}": data for name, data in p.files().items()}
        senders = [other for other in pupils if other is p or (p.team and other.team == p.team)]
        metadata += f"{folder}:\n  :submitters:\n"
        metadata += "".join(f"  - :name: {s.name}\n    :sid: '{s.id}'\n    :email: {s.email}\n" for s in senders)
        metadata += f"  :created_at: 2026-11-0{4 if p.late else 3} 12:33:00.123456000 -08:00\n  :score: 0.0\n"
        metadata += "  :history:\n  - :created_at: 2026-10-30 09:00:00.000000000 Z\n" * p.resubmits
    files["assignment_77_export/submission_metadata.yml"] = metadata
    rows = [[p.first, p.last, p.id, p.email, "", "20.0"] for p in pupils]
    return files, table([["First Name", "Last Name", "SID", "Email", "Total Score", "Max Points"], *rows]).encode()


def github(pupils):
    files = {}
    for p in (p for p in pupils if p.files() and not (p.team and p.sends != PLAYS)):
        repository = f"bouffon-submissions/bouffon-{'red-owls' if p.team else p.login.replace('_', '-')}"
        repository_files = p.files() | {"README.md": "# Bot", ".git/HEAD": "ref: refs/heads/main"}
        files |= {f"{repository}/{name}": data for name, data in repository_files.items()}
    rows = [[p.id, p.login.replace("_", "-").title(), 900 + p.number, p.name * (p.number % 2), p.team] for p in pupils]
    header = ["identifier", "github_username", "github_id", "name", "group_name"]
    return files, table([header, *rows], quoting=csv.QUOTE_ALL, end="\n").encode()


PLATFORMS = {export.__name__: export for export in (moodle, canvas, blackboard, brightspace, gradescope, github)}
