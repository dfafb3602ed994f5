"""Makes folders of format 2 through release 2.0's commands, and notes what that release reads in each.

Run it in a checkout of that release, where it is in another folder, and never in a later one:

    python -m tests.running.released.record_format_2 [NAME...]

Each folder goes into a zip with its bots and its league file. A store holds their paths, so they are played in
/tmp/league, which must be free. The seeds, links and tokens are sample data.
"""

import hashlib
import json
import os
import shutil
import sys
import time
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import arena
from tests.server.servers import ServerProcess
from tests.server.support import ROSTER, class_league
from tests.support import cli, stored_games, transcript, wait_until, write, write_league, write_zip

RECORDED = Path(__file__).with_name("format-2")
NEUTRAL = Path("/tmp/league")

BOT = """\
import json, os, sys, time
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({{"ready": True, "reusable": True}}))
    elif message["type"] == "game_start":
        is_first_turn = True
    elif message["type"] == "turn":
        if is_first_turn:
            {at_first}
        is_first_turn, choices = False, len(message["legal"])
        print(json.dumps({{"id": message["id"], "action": {action}}}))
"""
BROKEN = "raise SystemExit(3)\n"
PATIENT = {"move": "10s", "startup": "60s"}
"""So that a busy host changes no game."""
FIRST_BUDGET, LARGER_BUDGET = 96, 160

ESTIMATES = {
    "rank_range", "clear_of_next", "more_games", "score_interval", "settled", "within_luck", "rank_best", "rank_worst",
    "grade_low", "grade_high", "random_low", "random_high", "interval",
}  # fmt: skip
"""These say how sure a figure is, which a later release may work out better."""
WORDING = {"note", "built_with", "cautions"}
MEASURED = {"luck", "score"}
"""Of games that are yet to be played, these depend on the luck model of the release that plays them."""
TIMES = {"mean_move_ms", "slowest_move_ms", "peak_memory_mb"}


def bot(action, at_first="pass"):
    return BOT.format(action=action, at_first=at_first)


def without(keys, value):
    if isinstance(value, dict):
        return {key: without(keys, item) for key, item in value.items() if key not in keys}
    return [without(keys, item) for item in value] if isinstance(value, list | tuple) else value


def digest(data):
    return hashlib.sha256(data).hexdigest()[:16]


def games_in(results):
    games = arena.load(results).games(events=True, luck=True)
    return [game | {"events": digest(json.dumps(game["events"], sort_keys=True).encode())} for game in games]


def contents(results):
    """What any results folder gives."""
    loaded = arena.load(results)
    versions = [row | {"files": _files_of(loaded, row)} for row in loaded.versions()]
    return {"standings": loaded.standings(times=True), "versions": versions, "games": games_in(results)}


def _files_of(results, version):
    if not version["source_kept"]:
        return None
    with TemporaryDirectory() as scratch:
        results.write_source(version["version"], source := Path(scratch, "source"))
        files = sorted(path for path in source.rglob("*") if path.is_file())
        return [[path.relative_to(source).as_posix(), digest(path.read_bytes())] for path in files]


def process_of_slow(results):
    """What its process had been sent by its last game, which takes the stored banks and the stored reuse."""
    last = max(game["id"] for game in arena.load(results).games_of("slow"))
    sent = [*map(json.loads, transcript(results, last, "--as", "slow").stdout.splitlines())]
    return {
        "games": sum(message["type"] == "game_start" for message in sent),
        "banks": sorted({message["bank_ms"] for message in sent if message["type"] == "turn"}),
    }


def tune(folder, max_games):
    options = "--param", "PICK=0:0:9", "--against", "builtin:random", "--league", "league.yaml", "--seed", 7
    done = cli("tune", "dial.py", *options, "--max-games", max_games, "--out", "out", "--format", "json", cwd=folder)
    return without({"folder", "test_folder"}, json.loads(done.stdout))


def record_finished(folder):
    """With luck under weights that were fitted, a time bank, reused processes, faults, logs and a replaced bot."""
    write(folder / "slow.py", bot(0, "time.sleep(0.3)"))
    write(folder / "talker/main.py", bot(0))
    write(folder / "talker/notes.txt", "A data file.\n")
    write(folder / "wrong.py", bot("99 if choices == 3 else 0"))
    write(folder / "broken.py", BROKEN)
    bots = "slow.py", "talker", "wrong.py", "broken.py", "builtin:greedy"
    limits = {"move": "200ms", "bank": "30s"}
    league = write_league(folder / "league.yaml", *bots, games_per_bot=6, limits=limits, luck="auto")
    cli("run", league, "--out", folder / "out", "--workers", 1)
    write(folder / "talker/main.py", bot("choices - 1", "print('thinking', file=sys.stderr)"))
    cli("run", league, "--out", folder / "out", "--workers", 1, "--update")
    return contents(folder / "out") | {"process": process_of_slow(folder / "out")}


def record_unfinished(folder):
    """Under the usual rules, at two table sizes."""
    write(folder / "last.py", bot("choices - 1"))
    bots = "last.py", "builtin:random", "builtin:greedy"
    league = write_league(
        folder / "league.yaml", *bots, seats=[2, 3], games_per_bot=3, rules={}, limits=PATIENT, luck="auto"
    )
    while stored_games(folder / "out") < 3:
        cli("run", league, "--out", folder / "out", "--workers", 1, "--for", "1ms")
    return contents(folder / "out")


def resume(folder):
    arena.run(folder / "league.yaml", folder / "out", workers=1)
    return without(MEASURED | TIMES, contents(folder / "out"))


def record_class(folder):
    """Brightspace's download, with a second attempt, a late bot, an extension, a team, an override and an absence."""
    sent = {
        "51001-88001 - Ann Lee - Nov 2, 2026 915 AM/bot.py": bot(0),
        "51001-88001 - Ann Lee - Nov 3, 2026 1140 PM/bot.py": bot("choices // 2"),
        "51002-88001 - Ben Roe - Nov 4, 2026 800 AM/bot.py": bot("choices - 1"),
        "51003-88001 - Cy Poe - Nov 5, 2026 800 AM/bot.py": bot("1 % choices"),
        "51004-88001 - Dee Moe - Nov 3, 2026 800 AM/bot.py": BROKEN,
    }
    write_zip(folder / "download.zip", sent)
    roster = "id,name,team\n001,Ann Lee,\n002,Ben Roe,red\n003,Cy Poe,\n004,Dee Moe,\n005,Eve Noe,red\n006,Flo Joe,\n"
    write(folder / "roster.csv", roster)
    grading = {
        "base": 8,
        "beat": {"random": {"points": 10, "from": "10%", "to": "90%"}},
        "rank_bonus": [2, 1],
        "deadline": "2026-11-03 23:59 UTC",
        "late": {"per_day": "10%", "at_most": "50%"},
        "extensions": {"Cy Poe": {"until": "2026-11-06", "reason": "illness"}},
        "overrides": {"004": {"grade": 5, "reason": "marked on paper"}},
    }
    keys = {"staff": ["builtin:random"], "format": "gauntlet", "roster": "roster.csv", "grading": grading}
    league = write_league(folder / "league.yaml", "download.zip", games_per_bot=6, limits=PATIENT, luck="auto", **keys)
    cli("run", league, "--out", folder / "out", "--workers", 1)
    cli("grades", folder / "out")
    shutil.rmtree(folder / "out/student-feedback")
    (folder / "out/student-feedback.zip").unlink()
    book = arena.grade(folder / "out")
    return contents(folder / "out") | {"grades": book.rows, "matching": book.matching}


def record_ladder(folder):
    """`old` is retired, `mine` is replaced under its name, and `broken` is rejected."""
    out = folder / "out"
    keys = {"format": "ladder", "games_per_bot": 4, "limits": PATIENT, "luck": "off"}
    league = write_league(out / "league.yaml", "builtin:random", **keys)
    write(folder / "dial.py", bot("int(os.environ['PICK']) % choices"))
    cli("submit", write(folder / "broken.py", BROKEN), "--to", out, status=2)
    cli("submit", folder / "dial.py", "--to", out, "--name", "old", "--env", "PICK=0")
    cli("submit", folder / "dial.py", "--to", out, "--name", "mine", "--env", "PICK=1", "--author", "Ann Lee")
    cli("run", league, "--workers", 1)
    cli("retire", out, "old", "mine")
    cli("submit", folder / "dial.py", "--to", out, "--name", "mine", "--env", "PICK=2", "--author", "Ann Lee")
    cli("run", league, "--workers", 1)
    return contents(out)


def climb(folder):
    arena.submit({"path": str(folder / "dial.py"), "env": {"PICK": "3"}}, folder / "out", name="next")
    arena.run(folder / "out/league.yaml", workers=1)
    return without(TIMES | {"added", "origin"}, contents(folder / "out"))


def record_competition(folder):
    """Frozen, with a deadline and an extension. Ann's team has sent three bots, and asked for a game and a review."""
    keys = {"staff": ["builtin:random"], "bots": [], "games_per_bot": 2, "serve": {"games_per_bot": 4}}
    league = class_league(folder, anonymous=True, limits=PATIENT, **keys)
    with ServerProcess(league, out=folder / "live") as server:
        teacher = server.teacher()
        links = {row["name"]: row["link"] for row in server.accounts("roster")}
        ann = server.visitor().sign_in(links["Ann Lee"]).with_token()
        teacher.post("/staff/deadline", when="2099-11-03 23:59", zone="UTC")
        teacher.post("/staff/teams/1/extension", until="2099-11-06 12:00", reason="illness")
        server.wait_for_rest(ann.submit(bot(0)))
        playing = ann.submit(bot("choices - 1"))
        ann.submit(BROKEN, status="rejected")
        [opponent] = [row["version"] for row in server.wait_for_rest(playing) if row["bot"] == "random"]
        ann.post("/unrated", version=playing, opponent=opponent)
        ann.wait_for("/me", "Watch")
        ann.post(f"/versions/{playing}/explain")
        ann.wait_for(f"/versions/{playing}/explain", "This review is of")
        teacher.post("/staff/freeze")
        seen = {"token": ann.token, "link": links["Cy Poe"].rpartition("/")[2], "at": time.time()}
        seen["served"] = served(server, ann)
    cli("backup", folder / "live", folder / "out")
    shutil.rmtree(folder / "live")
    server.log.unlink()
    return contents(folder / "out") | seen


def record_closed(folder):
    """A competition with its grades released. Ann's team chose its earlier bot, Cy was late, and Di sent nothing."""
    grading = {"base": 10, "deadline": "2020-01-01 12:00 UTC", "late": {"once": 3}}
    keys = {"staff": ["builtin:random"], "bots": [], "games_per_bot": 2, "serve": {"games_per_bot": 2}}
    with ServerProcess(class_league(folder, limits=PATIENT, grading=grading, **keys), out=folder / "live") as server:
        teacher, ann, cy = server.teacher(), server.person("Ann Lee"), server.person("Cy Poe")
        teacher.post("/staff/teams/1/extension", until="2099-11-06 12:00", reason="illness")
        chosen = ann.submit(bot(0))
        ann.submit(bot("choices - 1"))
        ann.post(f"/versions/{chosen}/choose")
        cy.submit(bot("choices // 2"))
        teacher.close()
        teacher.post("/staff/release")
    cli("backup", folder / "live", folder / "out")
    shutil.rmtree(folder / "live")
    server.log.unlink()
    final = folder / "out/final"
    return contents(folder / "out") | {"final": contents(final), "grades": arena.grade(final).rows}


def record_teams(folder):
    """A competition whose teams have changed, and whose queue is not empty.

    Ann sent Red's bot and then left it. Cy and Di were merged, and chose their older bot. The staff retired Ed's. Flo's
    upload and Gus's choice of his first version are waiting.
    """
    roster = ROSTER + "770005,Ed Zoe,,\n770006,Flo Yu,,\n770007,Gus Wu,,\n"
    keys = {"staff": ["builtin:random"], "bots": [], "games_per_bot": 2, "serve": {"games_per_bot": 2}}
    grading = {"base": 10, "deadline": "2099-11-03 23:59 UTC"}
    league = class_league(folder, roster, limits=PATIENT, grading=grading, **keys)
    with ServerProcess(league, out=folder / "live") as server:
        teacher = server.teacher()
        names = "Ann Lee", "Ben Roe", "Cy Poe", "Di Moe", "Ed Zoe", "Flo Yu", "Gus Wu"
        ann, _, cy, di, ed, flo, gus = map(server.person, names)
        sent = {"Ann": ann.submit(bot(0)), "Cy": cy.submit(bot("choices // 2")), "Di": di.submit(bot("choices - 1"))}
        sent |= {"Ed, first": ed.submit(bot("choices // 3")), "Ed": ed.submit(bot("choices // 4"))}
        sent |= {"Gus, first": gus.submit(bot("choices // 5")), "Gus": gus.submit(bot("choices // 6"))}
        teacher.post("/staff/teams/2/extension", until="2099-11-06 12:00", reason="illness")
        teacher.post(f"/staff/versions/{sent['Ed']}/retire")
        write(folder / "roster.csv", roster.replace("Lee,Red", "Lee,").replace("oe,,", "oe,Duo,", 2))
        teacher.post("/staff/accounts/roster")
        wait_until(lambda: cy.version(sent["Cy"])["status"] == "retired")
        di.post(f"/versions/{sent['Cy']}/choose")
        server.wait_for_rest(sent["Cy"], sent["Ann"], sent["Gus"])
        with server.paused("clerk 1", "clerk 2"):
            sent["Flo"] = flo.send(bot("choices // 7"))["version"]
            gus.post(f"/versions/{sent['Gus, first']}/choose")
            cli("backup", folder / "live", folder / "out")
    shutil.rmtree(folder / "live")
    server.log.unlink()
    return contents(folder / "out") | {"sent": sent}


def served(server, student):
    uploads = [student.version(row["version"]) for row in student.api("GET", "/versions").json()]
    return {
        "accounts": server.accounts("list"),
        "status": student.api("GET", "/status").json(),
        "standings": server.standings(),
        "uploads": uploads,
        "files": [digest(student.api("GET", f"/versions/{row['version']}/source").content) for row in uploads],
    }


def record_tuning(folder):
    write(folder / "dial.py", bot("int(os.environ['PICK']) * choices // 10"))
    write_league(folder / "league.yaml", "builtin:random", "builtin:random", limits=PATIENT, luck="off")
    result = tune(folder, FIRST_BUDGET)
    [test] = folder.glob("out/test-*")
    return contents(test) | {"result": result}


def tune_on(folder):
    return tune(folder, LARGER_BUDGET)


RECORDERS = {
    "finished": record_finished,
    "unfinished": record_unfinished,
    "class": record_class,
    "ladder": record_ladder,
    "competition": record_competition,
    "closed": record_closed,
    "teams": record_teams,
    "tuning": record_tuning,
}
GOING_ON = {"unfinished": resume, "ladder": climb, "tuning": tune_on}


def _pack(folder, path):
    with zipfile.ZipFile(path, "w") as archive:
        for file in sorted(folder.rglob("*")):
            if file.is_file() and file.suffix != ".lock":
                archive.writestr(
                    zipfile.ZipInfo(file.relative_to(folder).as_posix()), file.read_bytes(), zipfile.ZIP_DEFLATED, 9
                )


def _with_a_row_a_line(expected):
    def spelled(value):
        if isinstance(value, list) and value:
            return "[\n" + ",\n".join(map(json.dumps, value)) + "\n]"
        if isinstance(value, dict):
            return "{\n" + ",\n".join(f"{json.dumps(key)}: {spelled(item)}" for key, item in value.items()) + "\n}"
        return json.dumps(value)

    return spelled(expected) + "\n"


def record_folders(target, recorders):
    NEUTRAL.mkdir()
    target.mkdir(exist_ok=True)
    os.environ["ARENA_CACHE"] = str(NEUTRAL / "cache")
    try:
        for name in sys.argv[1:] or recorders:
            expected = recorders[name](NEUTRAL / name)
            _pack(NEUTRAL / name, target / f"{name}.zip")
            if name in GOING_ON:
                expected["afterwards"] = GOING_ON[name](NEUTRAL / name)
            write(target / f"{name}.json", _with_a_row_a_line(without(ESTIMATES | WORDING, expected)))
    finally:
        shutil.rmtree(NEUTRAL)


if __name__ == "__main__":
    record_folders(RECORDED, RECORDERS)
