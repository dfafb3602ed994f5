"""Record folders of format 3 through the commands of release 3.0, with what that release reads in each.

Run it only in a checkout of that release: python -m tests.released.record_format_3 [NAME...]

The folders are made as for format 2, and four cases are the same. The others hold what is new in format 3, and in
format 2 of the server's database.
"""

import json
import shutil
import time
from contextlib import ExitStack
from pathlib import Path

import msgspec

import arena
from arena.results.store.reader import StoreReader
from tests.released import record_format_2 as earlier
from tests.released.record_format_2 import BROKEN, PATIENT, bot, contents, digest, served
from tests.server.servers import ServerProcess
from tests.server.support import ROSTER, class_league
from tests.server.test_practice import GREEDY, PERSON, screen_of
from tests.support import ROOT, cli, transcript, write, write_league
from tests.support.probe_bot import REUSABLE, write_probe
from tests.tournament.clusters import Cluster

RECORDED = Path(__file__).with_name("format-3")

SMALL_COMPETITION = {
    "staff": ["builtin:random"],
    "bots": [],
    "games_per_bot": 2,
    "limits": PATIENT,
    "serve": {"games_per_bot": 2},
}
GRADEBOOK = """\
id,name,submitted,Project
001,Ann Lee,2026-11-02 09:15,
002,Ben Roe,2026-11-04 08:00,
003,Cy Poe,2026-11-03 08:00,
004,Dee Moe,2026-11-03 08:00,
005,Eve Noe,2026-11-03 09:00,
006,Flo Joe,2026-11-03 10:00,
"""


def what_bots_were_sent(results, name, *games):
    """Return a hash of a bot's input in each game, which depends on how the game was dealt."""
    return [digest(transcript(results, game, "--as", name).stdout.encode()) for game in games]


def record_redealt(folder):
    """A cluster's worker played this league. A reused process crashed in game 34, so that game was dealt again."""
    write_probe(folder / "worn.py", REUSABLE, "assert games < 34; reply(seed % len(message['legal']))")
    league = write_league(folder / "league.yaml", "worn.py", "builtin:random", games_per_bot=40, limits=PATIENT)
    (scratch := folder.with_name("cluster")).mkdir()
    with ExitStack() as processes:
        cluster = Cluster(scratch, processes, {})
        cluster.add_worker("one")
        cli("run", league, "--out", folder / "out", "--cluster", cluster.address)
    return contents(folder / "out") | {"sent": what_bots_were_sent(folder / "out", "worn", 33, 34, 35)}


def record_paired(folder):
    """This is a comparison in a game that has no luck model, so its first deals are paired."""
    write(folder / "last.py", bot("choices - 1"))
    options = "--game", "liars_dice", "--games", 32, "--seed", 7, "--move", "10s", "--workers", 1
    cli("compare", "last.py", "builtin:random", *options, "--out", "out", cwd=folder)
    return contents(folder / "out") | {"sent": what_bots_were_sent(folder / "out", "last", 1, 2, 32)}


def record_class(folder):
    """Ben is late, Cy has an override, and Ann's grade was typed. Dee's 0 is accepted. Eve and Flo sent one file."""
    sent = {
        "Ann Lee": (ROOT / "bots/first_legal.py").read_text(),
        "Ben Roe": (ROOT / "bots/high_roller.py").read_text(),
        "Cy Poe": (ROOT / "bots/collector.py").read_text(),
        "Dee Moe": BROKEN,
        "Eve Noe": bot("choices // 2"),
        "Flo Joe": bot("choices // 2"),
    }
    for name, source in sent.items():
        write(folder / "in" / f"{name}.py", source)
    gradebook = write(folder / "roster.csv", GRADEBOOK)
    grading = {
        "base": 8,
        "beat": {"random": {"points": 12, "from": "10%", "to": "90%"}},
        "round": 0.5,
        "similar": "classmates",
        "deadline": "2026-11-03 23:59 UTC",
        "late": {"per_day": "10%"},
        "overrides": {"003": {"grade": 5, "reason": "marked on paper"}},
    }
    keys = {"name": "Project", "staff": ["builtin:random"], "format": "gauntlet", "roster": "roster.csv"}
    league = write_league(folder / "league.yaml", "in/*", games_per_bot=6, limits=PATIENT, grading=grading, **keys)
    cli("run", league, "--out", folder / "out", "--workers", 1)
    cli("grades", folder / "out")
    [ann] = [row for row in arena.grade(folder / "out").rows if row["name"] == "Ann Lee"]
    grades_file = folder / "out/grades.csv"
    write(grades_file, grades_file.read_bytes().replace(f"Ann Lee,{ann['grade']:g},".encode(), b"Ann Lee,19,"))
    options = "--gradebook", gradebook, "--out", folder / "import.csv", "--accept", "zero"
    cli("grades", folder / "out", *options)
    shutil.rmtree(folder / "out/student-feedback")
    (folder / "out/student-feedback.zip").unlink()
    return contents(folder / "out") | grades_in(folder / "out")


def grades_in(results):
    book = arena.grade(results)
    return {
        "grades": book.rows,
        "matching": book.matching,
        "questions": [[question["kind"], question["name"]] for question in book.questions],
        "history": json.loads(msgspec.json.encode(StoreReader(results).grading_history())),
    }


def record_competition(folder):
    """This competition is frozen, and Ed's upload is waiting.

    Ann sent Red's bot and then left that team. Cy and Di were merged, and chose Cy's bot. Di has an extension, and is
    in the middle of a practice game.
    """
    roster = ROSTER + "770005,Ed Zoe,,\n"
    grading = {"base": 10, "deadline": "2099-11-03 23:59 UTC"}
    league = class_league(folder, roster, grading=grading, anonymous=True, **SMALL_COMPETITION)
    with ServerProcess(league, out=folder / "live") as server:
        teacher = server.teacher()
        ann, _, cy, di, ed = map(server.person, ("Ann Lee", "Ben Roe", "Cy Poe", "Di Moe", "Ed Zoe"))
        sent = {"Ann": ann.submit(bot(0)), "Cy": cy.submit(bot("choices // 2")), "Di": di.submit(bot("choices - 1"))}
        di.submit(BROKEN, status="rejected")
        teacher.post("/staff/teams/3/extension", until="2099-11-06 12:00", reason="illness")
        write(folder / "roster.csv", roster.replace("Lee,Red", "Lee,").replace("oe,,", "oe,Duo,", 2))
        teacher.apply_roster()
        di.post(f"/versions/{sent['Cy']}/choose")
        server.wait_for_rest(sent["Ann"], sent["Cy"])
        di.post(f"/versions/{sent['Cy']}/explain")
        di.wait_for(f"/versions/{sent['Cy']}/explain", "This review is of")
        practice = screen_of(di).start(PERSON, GREEDY).play(1)
        turn = practice.next_turn()
        teacher.press("/staff", "Freeze")
        seen = {"token": di.token, "at": time.time(), "served": served(server, di)}
        del seen["served"]["status"]["grading"]  # It counts the days that are left.
        seen["practice"] = {"id": practice.state["id"], "view": turn["view"]}
        job_workers = [process for role, process in server.background_processes().items() if "job" in role]
        for process in job_workers:
            process.suspend()
        sent["Ed"] = ed.send(bot("choices // 3"))["version"]
        cli("backup", folder / "live", folder / "out")
        for process in job_workers:
            process.resume()
    shutil.rmtree(folder / "live")
    server.log.unlink()
    return contents(folder / "out") | seen | {"sent": sent}


def record_closed(folder):
    """The grades of this competition were shown. Cy was late, and the teacher accepted a 0 for Di's broken bot."""
    grading = {"base": 10, "deadline": "2020-01-01 12:00 UTC", "late": {"once": 3}}
    with ServerProcess(class_league(folder, grading=grading, **SMALL_COMPETITION), out=folder / "live") as server:
        teacher = server.teacher()
        ann, cy, di = map(server.person, ("Ann Lee", "Cy Poe", "Di Moe"))
        teacher.post("/staff/teams/1/extension", until="2099-11-06 12:00", reason="illness")
        ann.submit(bot(0))
        cy.submit(bot("choices // 2"))
        di.submit(BROKEN, status="rejected")
        teacher.close()
        [question] = arena.grade(folder / "live/final").questions
        teacher.post("/staff/final/accept", questions=question["question"])
        teacher.post("/staff/release")
        di.wait_for("/me/grade", "Di Moe")
    cli("backup", folder / "live", folder / "out")
    shutil.rmtree(folder / "live")
    server.log.unlink()
    final = folder / "out/final"
    return contents(folder / "out") | {"final": contents(final) | grades_in(final)}


RECORDERS = {
    "finished": earlier.record_finished,
    "unfinished": earlier.record_unfinished,
    "ladder": earlier.record_ladder,
    "tuning": earlier.record_tuning,
    "redealt": record_redealt,
    "paired": record_paired,
    "class": record_class,
    "competition": record_competition,
    "closed": record_closed,
}

if __name__ == "__main__":
    earlier.record_folders(RECORDED, RECORDERS)
