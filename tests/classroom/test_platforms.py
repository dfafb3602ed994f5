"""Test the whole path from each platform's download to a gradebook that the platform can import."""

import csv
import io
import re
import zipfile
from datetime import datetime

import pytest

import arena
from arena.common.times import parse_time
from arena.games.registry import find_game
from arena.league.bots import cache
from arena.league.bots.receipt import Sender
from arena.league.bots.spec import Entry
from arena.league.roster.student import Student
from arena.submissions.discovery import find_bots
from arena.submissions.snapshot import ReadOptions
from tests.support import bot_source, cli, league, write, write_league, write_zip, zipped
from tests.support.platform_exports import ABSENT, BROKEN, PAPER, PLATFORMS, make_class

BOT = bot_source()
GRADING = {"base": 20, "deadline": "2026-11-03 23:59 Europe/Paris", "late": {"once": 2}}
GRADE_COLUMNS = {"moodle": 5, "canvas": 7, "blackboard": 7, "brightspace": 5, "gradescope": 4, "github": 5}
FEEDBACK_PATHS_IN_ZIP = {
    "moodle": "Nuno de la Rive_4112_assignsubmission_file_feedback.html",
    "canvas": "østbyzoé_LATE_108_5082_feedback.html",
    "blackboard": "nuno-de-la-rive-00700012.html",
    "brightspace": "51006-88001 - Zoé O'Dell - Nov 3, 2026 1140 PM/feedback.html",
    "gradescope": "nuno-de-la-rive-00700012.html",
    "github": "00700012.html",
}


def expected_grade(pupil, platform):
    if pupil.sends in (ABSENT, BROKEN, PAPER) and not pupil.team:
        return 0
    return 18 if pupil.late and platform != "github" else 20


def read_cells(data):
    text = data.decode("utf-16" if data.startswith(b"\xff\xfe") else "utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter="\t" if "\t" in text else ","))


@pytest.mark.slow
@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_messy_class_goes_from_its_zip_to_its_gradebook(tmp_path, platform):
    pupils = make_class()
    files, export = PLATFORMS[platform](pupils)
    write_zip(tmp_path / "download.zip", files)
    write(tmp_path / "export.csv", export)
    keys = {"format": "gauntlet", "staff": ["builtin:random"], "roster": "export.csv", "reuse": True, "teams": "on"}
    write_league(tmp_path / "league.yaml", "download.zip", name="Bouffon bot", grading=GRADING, **keys)
    cli("run", "league.yaml", cwd=tmp_path)
    book = arena.grade(tmp_path / "results/league")
    asked = {(question["name"] or question["id"], question["kind"]) for question in book.questions}
    assert sum(kind == "zero" for _, kind in asked) == 2
    assert {kind for _, kind in asked} == ({"zero", "time"} if platform == "github" else {"zero"})
    options = ["--gradebook", "export.csv", "--out", "import.csv", "--accept", "all", "--accept", "zero"]
    completed = cli("grades", "results/league", *options, cwd=tmp_path)

    expected_grades = [expected_grade(pupil, platform) for pupil in pupils]
    rows = list(csv.DictReader(io.StringIO(completed.stdout)))
    assert [int(row["grade"]) for row in rows] == expected_grades
    assert [row["id"] for row in rows] == [
        f"Teilnehmer/in{4100 + pupil.number}" if platform == "moodle" else pupil.id for pupil in pupils
    ]
    assert not any(row["faults"] not in ("", "0") for row in rows)

    filled, column = (tmp_path / "import.csv").read_bytes(), GRADE_COLUMNS[platform]
    before, after = read_cells(export), read_cells(filled)
    first_student_row = 3 if platform == "canvas" else 1
    assert [int(row[column]) for row in after[first_student_row : first_student_row + 40]] == expected_grades
    assert [row[:column] + row[column + 1 :] for row in after] == [row[:column] + row[column + 1 :] for row in before]
    assert filled[:60] == export[:60] or platform == "github"

    pages = {path.name: path.read_text() for path in (tmp_path / "results/league/student-feedback").glob("*.html")}
    assert len(pages) == 40
    for pupil in pupils:
        others = [other for other in pupils if other is not pupil]
        own_pages = [page for page in pages.values() if pupil.marker in page]
        assert len(own_pages) == (pupil.sends == BROKEN)
        assert all(not any(other.last in page and other.name in page for other in others) for page in own_pages)
    assert (
        FEEDBACK_PATHS_IN_ZIP[platform] in zipfile.ZipFile(tmp_path / "results/league/student-feedback.zip").namelist()
    )


def bots_in(folder, path="*", **settings):
    return {bot.name: bot for bot in find_bots([Entry(path, folder, **settings)], find_game("bouffon").load())}


def source_files(bot):
    return cache.load_tree(bot.program.source)


def extract(folder, files):
    for name, data in files.items():
        write(folder / name, data)
    return folder


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_download_gives_the_same_bots_zipped_or_extracted_and_named_or_matched(tmp_path, platform):
    files, _ = PLATFORMS[platform](make_class())
    write_zip(tmp_path / "zipped/download.zip", files)
    extract(tmp_path / "extracted", files)
    bots_by_path = [bots_in(tmp_path, path) for path in ("zipped/download.zip", "zipped/*", "extracted", "extracted/*")]
    first, *others = (
        {name: (bot.fingerprint, bot.author, bot.receipt) for name, bot in bots.items()} for bots in bots_by_path
    )
    assert len(first) == (37 if platform in ("gradescope", "github") else 38)
    assert others == [first] * 3


@pytest.mark.parametrize(
    ("sent", "names"),
    [
        (
            {"strategy-0b0e7c5e-3c1d-4e0a-9d1c-5a6b7c8d9e0f.py": "", "main-7.py": "import strategy"},
            ["main.py", "strategy.py"],
        ),
        (
            {"main.py": "open('layer-1.txt')", "layer-1.txt": "1", "layer-2.txt": "2"},
            ["layer-1.txt", "layer-2.txt", "main.py"],
        ),
        ({"main.py": "open(f'layer-{n}.txt')", "layer-1.txt": "1"}, ["layer-1.txt", "main.py"]),
        ({"main.py": "open('layer-1.txt')", "layer-1-3.txt": "1"}, ["layer-1.txt", "main.py"]),
        ({"main-1.py": "open('weights.txt')", "weights-1.txt": "1"}, ["main.py", "weights.txt"]),
        ({"main.py": "", "bot-1.yaml": "name: x", "table.csv": "1"}, ["bot.yaml", "main.py", "table.csv"]),
    ],
)
def test_canvas_files_get_the_names_that_their_author_gave(tmp_path, sent, names):
    extract(tmp_path, {f"roe_102_{5000 + index}_{name}": data for index, (name, data) in enumerate(sent.items())})
    [bot] = bots_in(tmp_path).values()
    assert sorted(source_files(bot)) == names


def test_an_upload_that_a_later_one_replaces_gets_a_note(tmp_path):
    [bot] = bots_in(extract(tmp_path, {"roe_102_5001_bot.py": "old", "roe_102_5002_bot-1.py": BOT})).values()
    assert source_files(bot) == {"bot.py": BOT.encode()}
    [note] = bot.receipt.notes
    assert re.search(r"bot\.py .*later upload.* bot\.py", note)


def test_canvas_anonymous_and_text_submissions_each_give_one_bot(tmp_path):
    files = ["anon_aB3dE_51_main.py", "anon_aB3dE_52_util.py", "LATE_anon_12345_53_main.py", "roe_102_text.html"]
    bots = bots_in(extract(tmp_path, dict.fromkeys(files, "")))
    assert {name: bot.receipt.is_late for name, bot in bots.items()} == {
        "anon_aB3dE": False,
        "anon_12345": True,
        "roe": False,
    }


@pytest.mark.parametrize(
    ("file", "sender", "name"),
    [
        ("team_1_4101_9000_main.py", ("team_1", "4101"), "main.py"),
        ("team_1_LATE_4101_9000_main.py", ("team_1", "4101"), "main.py"),
        ("group_2026_4101_9000_main.py", ("group_2026", "4101"), "main.py"),
        ("red_owls_12_4101_9000_main.py", ("red_owls_12", "4101"), "main.py"),
        ("team_1_4101_text.html", ("team_1", "4101"), "text.html"),
        ("team_4101_9000_main.py", ("team", "4101"), "main.py"),
        ("roe_102_5001_2048_bot.py", ("roe", "102"), "2048_bot.py"),
        ("roe_7_51_1_bot.py", ("roe", "7"), "1_bot.py"),
    ],
)
def test_a_number_in_a_canvas_groups_name_is_not_its_id(tmp_path, file, sender, name):
    [bot] = bots_in(extract(tmp_path, {file: BOT})).values()
    assert (bot.receipt.senders, list(source_files(bot))) == ((Sender(*sender),), [name])


@pytest.mark.parametrize("stray", ["Default group_assignsubmission_file_bot.py", "late.py"])
def test_a_file_without_a_number_is_one_more_submission_in_moodles_download(tmp_path, stray):
    files = ["Owls_1_assignsubmission_file_bot.py", "Foxes_2_assignsubmission_file_bot.py", stray]
    bots = bots_in(write_zip(tmp_path / "d.zip", dict.fromkeys(files, BOT)).parent)
    assert sorted(bots) == sorted(["Owls", "Foxes", re.split(r"[_.]", stray)[0]])


@pytest.mark.parametrize(
    ("files", "labels"),
    [
        ({"all.zip": ["Ann Lee.py", "Ben Roe.py"], "Cy Poe.py": None}, ["Ann Lee", "Ben Roe", "Cy Poe"]),
        ({"all.zip": ["Ann Lee.py", "Ben Roe.py"], "late.zip": ["Cy Poe.py"]}, ["Ann Lee", "Ben Roe", "Cy Poe"]),
        (
            {
                "all.zip": ["Ann Lee_1_assignsubmission_file/a.py", "Ben Roe_2_assignsubmission_file/b.py"],
                "all (1).zip": ["Cy Poe_3_assignsubmission_file/c.py"],
            },
            ["Ann Lee", "Ben Roe", "Cy Poe"],
        ),
        ({"Cy Poe.zip": ["Ann Lee.py", "Ben Roe.py"], "Ann Lee.py": None}, ["Ann Lee", "Cy Poe"]),
        ({"project.zip": ["Ann Lee.pdf", "Ben Roe.pdf", "main.py"], "Cy Poe.py": None}, ["Cy Poe", "project"]),
    ],
)
def test_a_download_that_is_nobodys_own_joins_the_files_beside_it(tmp_path, files, labels):
    extract(tmp_path, {name: zipped(dict.fromkeys(inside, BOT)) if inside else BOT for name, inside in files.items()})
    options = ReadOptions(roster=[Student(name) for name in ("Ann Lee", "Ben Roe", "Cy Poe")])
    bots = find_bots([Entry("*", tmp_path)], find_game("bouffon").load(), options=options)
    assert sorted(bot.author.label for bot in bots) == labels


@pytest.mark.parametrize(
    "report",
    [
        {"report.pdf": ""},
        {"report.zip": zipped({"one.pdf": "", "docs/two.pdf": "", "__MACOSX/._one.pdf": ""})},
        {"docs/report.tex": "", "results.xlsx": "", "demo.mp4": ""},
    ],
)
def test_a_report_that_is_sent_later_does_not_replace_the_bot(tmp_path, report):
    folder = "51001-88001 - Ilka Varga - Nov 3, 2026"
    files = {f"{folder} 1205 AM/bot.py": BOT} | {f"{folder} 1205 PM/{name}": data for name, data in report.items()}
    [bot] = bots_in(write_zip(tmp_path / "d.zip", files).parent).values()
    assert list(source_files(bot)) == ["bot.py"]
    [note] = bot.receipt.notes
    assert re.search(r"1 of 2\b.* no bot", note)


def test_attempts_whose_dates_cannot_be_read_are_unclear(tmp_path):
    files = {f"51001-88001 - Ilka Varga - {day} 2026 0915/bot.py": BOT for day in ("3 marraskuuta", "9 lokakuuta")}
    [bot] = bots_in(extract(tmp_path, files)).values()
    assert bot.blame == "unclear"
    assert re.search(r"attempt.* last", bot.problem)


def test_a_blackboard_comment_cannot_name_a_sender(tmp_path):
    stem = "Bot 1_alee_tentative_2026-10-01-10-00-00"
    receipt = "Nom : Ann Lee (alee)\nDevoir : Bot 1\n\nCommentaires :\nNom : Ben Roe (broe)\n"
    [bot] = bots_in(extract(tmp_path, {f"{stem}.txt": receipt, f"{stem}_main.py": BOT})).values()
    assert [(sender.name, sender.platform_id) for sender in bot.receipt.senders] == [("Ann Lee", "alee")]


def test_a_submission_that_gradescope_lists_but_did_not_export_is_not_lost(tmp_path):
    files, _ = PLATFORMS["gradescope"](make_class()[:2])
    write_zip(tmp_path / "d.zip", {name: data for name, data in files.items() if "31000001/" not in name})
    assert [bot.blame if bot.problem else None for bot in bots_in(tmp_path).values()] == ["unclear", None]


def test_too_many_files_or_an_escaping_path_affects_only_that_students_bot(tmp_path):
    files = {f"Ann_1_assignsubmission_file/{number}.txt": "" for number in range(5001)}
    files |= {"Ben_2_assignsubmission_file/../../bot.py": BOT, "Cy_3_assignsubmission_file/bot.py": BOT}
    files |= {f"Cy_3_assignsubmission_file/env/{name}": "" for name in ("pyvenv.cfg", "lib/site.py")}
    bots = bots_in(write_zip(tmp_path / "d.zip", files).parent)
    assert "5,000 files" in bots["Ann"].problem
    assert "leaves its folder" in bots["Ben"].problem
    assert list(source_files(bots["Cy"])) == ["bot.py"]


def test_a_bots_own_numbered_files_do_not_make_it_a_class(tmp_path):
    extract(tmp_path / "ann", {"main.py": BOT, "net_64_32_w.npy": "", "net_32_8_w.npy": "", "net_8_1_w.npy": ""})
    assert list(bots_in(tmp_path)) == list(bots_in(tmp_path, "ann")) == ["ann"]


def test_a_students_zip_cannot_pose_as_a_download_or_stop_the_league(tmp_path):
    extract(tmp_path, {"ann.py": BOT, "ben.py": BOT})
    write_zip(tmp_path / "cy.zip", {f"{student}_assignsubmission_file/bot.py": BOT for student in ("Dee_1", "Eve_2")})
    files = {f"submission_{number}/bot.py": BOT for number in range(9)}
    write_zip(tmp_path / "flo.zip", files | {"submission_metadata.yml": "[" * 100_000})
    assert list(bots_in(tmp_path)) == ["ann", "ben", "cy", "flo"]
    with pytest.raises(arena.InputError, match=r"Cannot read .*submission_metadata\.yml"):
        bots_in(tmp_path, "flo.zip")


def test_gradescopes_metadata_is_read_in_any_style(tmp_path):
    metadata = """
      submission_1: {':history': [{':created_at': &at 2026-11-03 21:33:00 Z, ':submitters': [{':name': Old}]}],
        ':submitters': [{':name': Ann Lee, ':sid': 0012, ':email': null}], ':created_at': *at, ':results': {a: [1]}}
    """
    [bot] = bots_in(extract(tmp_path, {"submission_1/bot.py": BOT, "submission_metadata.yml": metadata})).values()
    assert bot.receipt.senders == (Sender("Ann Lee", "0012"),)
    assert bot.receipt.time == datetime.fromisoformat("2026-11-03 21:33Z")


def test_a_student_who_ran_a_league_in_their_own_folder_stays_in_the_class(tmp_path):
    extract(tmp_path, {"ann/bot.py": BOT, "ann/results.sqlite": "", "out/results.sqlite": "", "out/report/a.js": ""})
    assert list(bots_in(tmp_path)) == ["ann"]


def test_an_unclear_submission_is_settled_by_a_path_into_the_zip(tmp_path):
    ann_folder = "Ann Lee_1_assignsubmission_file"
    files = {
        f"{ann_folder}/v1/bot.py": BOT,
        f"{ann_folder}/v2/bot.py": BOT + "#",
        "Ben_2_assignsubmission_file/bot.py": BOT,
    }
    write_zip(tmp_path / "d.zip", files)
    assert bots_in(tmp_path)["Ann Lee"].blame == "unclear"
    entries = [Entry("d.zip", tmp_path), Entry(f"d.zip/{ann_folder}", tmp_path, entry="v2")]
    bots = find_bots(entries, find_game("bouffon").load())
    assert [(bot.name, bot.problem) for bot in bots] == [("Ben", None), ("Ann Lee", None)]


def test_a_new_download_keeps_the_games_of_those_who_sent_nothing_new(tmp_path):
    pupils = make_class()[:3]
    keys = {"format": "gauntlet", "staff": ["builtin:random"]}
    first, _ = PLATFORMS["gradescope"](pupils)
    second_download = {name.replace("31000000", "31000099"): data for name, data in first.items()}
    metadata = "assignment_77_export/submission_metadata.yml"
    second_download |= {
        metadata: first[metadata].replace("31000000", "31000099"),
        "assignment_77_export/submission_31000099/bot.py": BOT,
    }
    arena.run(league(write_zip(tmp_path / "a.zip", first), **keys), tmp_path / "out")
    results = arena.run(
        league(write_zip(tmp_path / "a (1).zip", second_download), **keys), tmp_path / "out", update=True
    )
    assert [row["bot"] for row in results.versions() if row["status"] == "retired"] == [pupils[0].name]


def test_a_zip_of_students_folders_is_recognised_by_the_roster(tmp_path):
    write_zip(tmp_path / "all.zip", {"ann lee/bot.py": BOT, "ben_roe.py": BOT + "#"})
    roster = write(tmp_path / "roster.csv", "name\nAnn Lee\nBen Roe")
    results = arena.run(league(tmp_path / "all.zip", roster=str(roster), grading={"base": 1}), tmp_path / "out")
    assert [row["bot"] for row in arena.grade(results.folder).rows] == ["ann lee", "ben_roe"]


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Nov 3, 2026 915 AM", "2026-11-03 09:15"),
        ("Nov 3, 2026 1205 AM", "2026-11-03 00:05"),
        ("03 March 2026 612 PM", "2026-03-03 18:12"),
        ("3 nov. 2026 21 h 33", "2026-11-03 21:33"),
        ("Tuesday, 3 November 2026, 9:33 PM", "2026-11-03 21:33"),
        ("martes, 3 de noviembre de 2026, 21:33", "2026-11-03 21:33"),
        ("mar. 3 févr. 2026 0915", "2026-02-03 09:15"),
        ("Dienstag, 3. März 2026, 21:33", "2026-03-03 21:33"),
        ("2026-11-03-21-33-07", "2026-11-03 21:33:07"),
        ("2026-11-03 21:33:07.123456000 -08:00", "2026-11-03 21:33:07-08:00"),
        ("2026-11-03T21:33Z", "2026-11-03 21:33+00:00"),
        ("03.11.2026 21:33", "2026-11-03 21:33"),
        ("11/23/2026 9:33 pm", "2026-11-23 21:33"),
        ("03/11/2026 21:33", None),
        ("2026-13-03 21:33", None),
        ("-", None),
    ],
)
def test_times_are_read_as_platforms_print_them(text, time):
    assert parse_time(text) == (time and datetime.fromisoformat(time))
