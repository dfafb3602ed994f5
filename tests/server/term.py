"""Change a competition's class directly, on a real database and with no server running."""

import time
from datetime import datetime

from arena.server import accounts
from arena.server.class_changes import plan_undo, save_roster_change, save_undo
from arena.server.class_state import list_readable_uploads
from arena.server.competition import open_competition
from arena.server.enrolment import plan_roster
from arena.server.entries import get_team_entry
from arena.server.upload_intake import accept_upload
from arena.server.uploads import get_upload
from tests.server.support import ROSTER, class_league
from tests.support import write


def competition_of(folder, roster=ROSTER, **keys):
    competition = open_competition(folder / "out", may_be_new=True)
    competition.database.set_fact("league file", str(class_league(folder, roster, **keys)))
    competition.database.execute("PRAGMA synchronous = OFF")
    return competition


def write_roster(competition, teams, title="team"):
    """Write a roster from the team of each student. Students are named by one letter, which also gives their id."""
    rows = [f"{770000 + ord(name)},{name},{team}" for name, team in teams.items()]
    # The server notices an edit by the file's time and size, and a test can be quicker than the disk's clock.
    path = competition.league_file.with_name("roster.csv")
    text = "\n".join([f"id,name,{title}", *rows, ""])
    write(path, text + "\n" * (len(text) == path.stat().st_size))


def enrol_roster(competition, teams=None):
    """Apply the roster, as the teacher does after the preview. With `teams`, write the roster first."""
    if teams:
        write_roster(competition, teams)
    with competition.database.transaction():
        change = plan_roster(competition)
        save_roster_change(competition, change, "Teacher")
    return change


def undo(competition):
    with competition.database.transaction():
        change = plan_undo(competition)
        save_undo(competition, change, "Teacher")
    return change


def account_of(competition, name_or_id):
    return accounts.find_account(competition.database, name_or_id)


def entry_of(competition, name_or_id):
    return get_team_entry(competition, account_of(competition, name_or_id).team)


def team_of(competition, name_or_id):
    return entry_of(competition, name_or_id).team


def readable_by(competition, name_or_id):
    return {
        upload.version for upload in list_readable_uploads(competition.database, account_of(competition, name_or_id))
    }


def send(competition, name_or_id, when=None, state="checking"):
    """Upload a bot, and give it the verdict in `state` without checking it."""
    arrived = datetime.fromisoformat(when).timestamp() if when else time.time()
    upload = accept_upload(competition, account_of(competition, name_or_id), "bot.py", b"pass", arrived)
    give_verdict(competition, upload.version, state)
    return get_upload(competition.database, upload.version)


def give_verdict(competition, version, state):
    blame = "bot" if state == "rejected" else None
    competition.database.execute("UPDATE uploads SET state = ?, blame = ? WHERE version = ?", state, blame, version)
