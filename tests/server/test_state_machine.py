"""Take random steps through a term, and compare the server with a simple model after each one.

The model says who may read what, and who is graded on what. It changes by one plain rule for each kind of step, whereas
the server sees only the rosters.
"""

import random
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from arena.classroom.lateness import compute_lateness
from arena.common.progress import ignore_progress
from arena.league.grading import Extension
from arena.league.roster.matching import BY_GROUP, match_roster
from arena.server import tokens
from arena.server.class_changes import can_undo
from arena.server.deadlines import set_deadline, set_extension
from arena.server.errors import RequestRefusedError
from arena.server.final import reopen, request_close
from arena.server.final_entrants import final_entrants
from arena.server.startup import open_for_serving
from arena.server.version_choice import choose_version
from arena.server.web.app import create_app
from arena.submissions.building.cache_cleanup import using_cache
from arena.tournament.run import RunOptions
from arena.tournament.storage import to_stored_bot
from tests.server.support import class_league
from tests.server.term import account_of, enrol_roster, entry_of, give_verdict, send, undo
from tests.support import HAS_SANDBOX, NO_SANDBOX

pytestmark = pytest.mark.slow

STUDENTS = "ABCDEF"
START = datetime(2030, 3, 1, tzinfo=UTC)
GRADING = {"base": 10, "deadline": "2030-03-05 00:00 UTC", "late": {"per_day": 1}}


@dataclass
class Team:
    members: set
    label: str
    priorities: dict


@dataclass
class Upload:
    sender: str
    authors: set
    day: int
    state: str


class Model:
    def __init__(self):
        self.teams = [Team({"A", "B", "C"}, "Group 1", {}), Team({"D", "E"}, "Group 2", {}), Team({"F"}, "", {})]
        self.uploads = {}
        self.dropped = None
        self.parked = {}
        """A student who was dropped as the last of their team gets these uploads back when they return."""
        self.deadline = 4
        self.extensions = {}

    def team_of(self, name):
        return next(team for team in self.teams if name in team.members)

    def roster(self):
        return {name: self.team_of(name).label for name in STUDENTS if name != self.dropped}

    def readable_by(self, name):
        if name == self.dropped:
            return set()
        return {*self.team_of(name).priorities, *(key for key, sent in self.uploads.items() if sent.sender == name)}

    def graded(self, name):
        priorities = self.team_of(name).priorities
        preferred = sorted((key for key in self.uploads if key in priorities), key=priorities.get)[::-1]
        states = ("passed", "checking", "rejected")
        return next((key for state in states for key in preferred if self.uploads[key].state == state), None)

    def days_late(self, name):
        sharing = [other for other in self.roster() if self.graded(other) == self.graded(name)]
        due = max([self.deadline, *(self.extensions.get(other, 0) for other in sharing)])
        return max(0, self.uploads[self.graded(name)].day + 1 - due)

    def move(self, name, target):
        """Move a student. The team keeps what it took part in, and no stranger gets that."""
        team = self.team_of(name)
        team.members.remove(name)
        for key, priority in list(team.priorities.items()):
            upload = self.uploads[key]
            is_kept = bool(team.members & upload.authors) or (bool(team.members) and name not in upload.authors)
            if not is_kept:
                del team.priorities[key]
            if not is_kept or (upload.sender == name and not target.members):
                target.priorities[key] = max(priority, target.priorities.get(key, 0))
        target.members.add(name)

    def dissolve(self, team):
        alone = {name: Team({name}, "", {}) for name in team.members}
        for key, priority in team.priorities.items():
            upload = self.uploads[key]
            for name in {upload.sender} & team.members or upload.authors & team.members or {min(team.members)}:
                alone[name].priorities[key] = priority
        team.members = set()
        self.teams += alone.values()

    def return_uploads_to_senders(self):
        self.teams = [team for team in self.teams if team.members]
        in_use = {key for team in self.teams for key in team.priorities}
        for key, upload in self.uploads.items():
            if upload.sender != self.dropped:
                team = self.team_of(upload.sender)
                if key not in in_use or team.members <= upload.authors:
                    team.priorities.setdefault(key, 0)


class Term:
    def __init__(self, competition, seed):
        self.competition, self.rng, self.model = competition, random.Random(seed), Model()
        self.numbers = count(3)
        self.before_last_change = None
        self.is_closed = False
        self.roster_is_applied = True
        enrol_roster(competition, self.model.roster())
        self.client = create_app(competition, None, ignore_progress).test_client()
        self.tokens = {
            name: tokens.issue(competition.database, account_of(competition, name), tokens.TOKEN) for name in STUDENTS
        }

    def someone(self):
        return self.rng.choice(list(self.model.roster()))

    def edit_roster(self):
        model, name, other = self.model, self.someone(), self.someone()
        before = deepcopy(model), next(self.numbers)
        team, other_team = model.team_of(name), model.team_of(other)
        edit = self.rng.choice(["renumber", "leave", "join", "merge", "dissolve", "drop"])
        if edit == "renumber":
            labelled = [team for team in model.teams if team.label]
            for team, label in zip(labelled, self.rng.sample(range(1, 7), len(labelled)), strict=True):
                team.label = f"Group {label}"
        elif edit == "leave" and len(team.members) > 1:
            model.teams.append(alone := Team(set(), "", {}))
            model.move(name, alone)
        elif edit == "join" and team is not other_team:
            other_team.label = other_team.label or f"Team {next(self.numbers)}"
            model.move(name, other_team)
        elif edit == "merge" and team is not other_team:
            other_team.label = f"Team {next(self.numbers)}"
            other_team.members |= team.members
            team.members = set()
            for key, priority in team.priorities.items():
                other_team.priorities[key] = max(priority, other_team.priorities.get(key, 0))
        elif edit == "dissolve" and len(team.members) > 1:
            model.dissolve(team)
        elif edit == "drop" and model.dropped:
            model.teams.append(Team({model.dropped}, "", model.parked))
            model.dropped, model.parked = None, {}
        elif edit == "drop":
            team.members.remove(name)
            model.dropped, model.parked = name, {} if team.members else team.priorities
        model.return_uploads_to_senders()
        change = enrol_roster(self.competition, model.roster())
        self.roster_is_applied = True
        self.assert_preview_is_complete(change, before[0])
        if change.lines_about_existing:
            self.before_last_change = before

    def undo(self):
        assert can_undo(self.competition) == bool(self.before_last_change)
        if not self.before_last_change:
            return
        now, (model, moment) = self.model, self.before_last_change
        for team in [*now.teams, Team({now.dropped} - {None}, "", now.parked)]:
            for key, priority in team.priorities.items():
                people = team.members if key in model.uploads else {now.uploads[key].sender}
                for name in people if priority > moment else ():
                    held = model.team_of(name).priorities if name != model.dropped else model.parked
                    if key in held or key not in model.uploads:
                        held[key] = max(priority, held.get(key, 0))
        model.uploads, model.deadline, model.extensions = now.uploads, now.deadline, now.extensions
        self.model, self.before_last_change = model, None
        self.roster_is_applied = False
        self.assert_preview_is_complete(undo(self.competition), now)

    def upload(self):
        name, day = self.someone(), self.rng.randrange(8)
        if self.before_last_change and name == self.before_last_change[0].dropped:
            return  # The model does not know which team such an upload is parked with after an undo.
        arguments = (self.competition, name, (START + timedelta(days=day, hours=12)).isoformat())
        if self.is_closed:
            with pytest.raises(RequestRefusedError, match="closed"):
                send(*arguments)
            return
        state = self.rng.choice(["passed", "passed", "checking", "rejected"])
        version = send(*arguments, state).version
        team = self.model.team_of(name)
        self.model.uploads[version] = Upload(name, set(team.members), day, state)
        team.priorities[version] = next(self.numbers)

    def finish_a_check(self):
        if waiting := [key for key, upload in self.model.uploads.items() if upload.state == "checking"]:
            version, state = self.rng.choice(waiting), self.rng.choice(["passed", "rejected"])
            give_verdict(self.competition, version, state)
            self.model.uploads[version].state = state

    def choose(self):
        name = self.someone()
        team = self.model.team_of(name)
        passed = [
            key for key, upload in self.model.uploads.items() if key in team.priorities and upload.state == "passed"
        ]
        if (others := [key for key in passed if key != self.model.graded(name)]) and not self.is_closed:
            version, account = self.rng.choice(others), account_of(self.competition, name)
            choose_version(self.competition, account, account.team, version)
            team.priorities[version] = next(self.numbers)

    def change_a_date(self):
        day = self.rng.randrange(2, 8)
        when = f"{START + timedelta(days=day):%Y-%m-%d %H:%M}"
        if self.rng.random() < 0.5:
            set_deadline(self.competition, when, "UTC")
            self.model.deadline = day
        else:
            name = self.someone()
            set_extension(self.competition, entry_of(self.competition, name).members, when, "")
            self.model.extensions |= dict.fromkeys(self.model.team_of(name).members, day)

    def close_or_reopen(self):
        if self.is_closed:
            reopen(self.competition)
            self.is_closed = False
        elif self.model.uploads:
            request_close(self.competition)
            self.is_closed = True
            self.assert_final_agrees()

    def assert_preview_is_complete(self, change, before):
        def position(model, name):
            graded = name != model.dropped and model.graded(name)
            return model.readable_by(name), (graded and (graded, model.days_late(name))) or None

        affected = {name for name in STUDENTS if position(before, name) != position(self.model, name)}
        announced = {each.student.name for each in change.students if each.affects_uploads}
        assert announced == affected
        assert change.needs_confirmation == bool(affected)

    def assert_pages_agree(self):
        model = self.model
        for name in STUDENTS:
            headers = {"Authorization": f"Bearer {self.tokens[name]}"}
            listing = self.client.get("/api/versions", headers=headers)
            if model.uploads:
                version = self.rng.choice(list(model.uploads))
                source = self.client.get(f"/api/versions/{version}/source", headers=headers)
                assert (source.status_code == 200) == (version in model.readable_by(name))
            if name == model.dropped:
                assert listing.status_code == 403
                continue
            assert {row["version"] for row in listing.json} == model.readable_by(name), name
            status = self.client.get("/api/status", headers=headers).json
            assert status["graded"] == model.graded(name), name
            if status["graded"]:
                days = model.days_late(name)
                assert (f"which costs {days} point" if days else "came in time") in status["grading"], name

    def assert_final_agrees(self):
        with using_cache():
            entrants = final_entrants(self.competition)
        bots = {bot.name: bot for bot in entrants.bots}
        for match in match_roster(entrants.roster, [to_stored_bot(bot, None) for bot in entrants.bots]).matches:
            name = match.student.name
            expected = None if name == self.model.dropped else self.model.graded(name)
            if match.matched_by == BY_GROUP:
                # After an undo the roster's file has teams that the server does not. Grading asks about those.
                assert not self.roster_is_applied
                continue
            assert (bots[match.bot].version if match.bot else None) == expected, name
            if expected and self.roster_is_applied:
                receipt = bots[match.bot].receipt
                extensions = [Extension(receipt.extended_to)] if receipt.extended_to else []
                lateness = compute_lateness(entrants.league.grading.deadline, extensions, receipt.time, None)
                assert lateness.days == self.model.days_late(name), name


@pytest.mark.skipif(not HAS_SANDBOX, reason=NO_SANDBOX)
@pytest.mark.parametrize("seed", range(6))
def test_the_server_agrees_with_the_model(tmp_path, seed):
    league = class_league(tmp_path, "id,name,team\n", grading=GRADING, serve={"uploads_per_hour": 100})
    with (
        open_for_serving(league, tmp_path / "out", RunOptions(workers=1), ignore_progress) as competition,
        closing(competition.database),
    ):
        competition.database.execute("PRAGMA synchronous = OFF")
        term = Term(competition, seed)
        steps = {
            term.edit_roster: 8, term.upload: 6, term.undo: 2, term.finish_a_check: 1, term.choose: 2,
            term.change_a_date: 2, term.close_or_reopen: 2,
        }  # fmt: skip
        for _ in range(60):
            [step] = term.rng.choices(list(steps), list(steps.values()))
            step()
            term.assert_pages_agree()
        term.assert_final_agrees()
