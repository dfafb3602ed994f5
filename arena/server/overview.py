"""Where each team stands: what would be graded if the competition closed now, and what a person should look at."""

import time
from collections import defaultdict
from dataclasses import dataclass

from arena.common.errors import InputError
from arena.common.text import listing, squash
from arena.league.roster.index import RosterIndex
from arena.results.store.lineup import Lineup
from arena.results.store.reader import StoreReader
from arena.server.accounts import Account, Team, accounts_in, teams_in
from arena.server.competition import Competition
from arena.server.deadlines import Calendar
from arena.server.membership import class_of, rows_by_account
from arena.server.uploads import PASSED, REJECTED, Upload, uploads_in

_NAMES_SHOWN = 20


@dataclass(frozen=True)
class TeamEntry:
    team: Team
    members: list[Account]
    uploads: list[Upload]
    """Oldest first."""
    lineup: Lineup

    @property
    def chosen(self) -> Upload | None:
        """The one on the ladder, even if it is benched there."""
        return next((upload for upload in self.uploads if upload.version in self.lineup.entered), None)

    @property
    def for_the_final(self) -> Upload | None:
        """Without a chosen one, the last that worked or else the last of all: its reason then goes with the grade."""
        if not self.members:
            return self.chosen
        worked = [upload for upload in self.uploads if upload.state == PASSED]
        return self.chosen or next(reversed(worked or self.uploads), None)

    @property
    def is_retired(self) -> bool:
        return bool(self.members) and self.chosen is None and any(upload.state == PASSED for upload in self.uploads)

    @property
    def unfairly_rejected(self) -> Upload | None:
        """Its last upload, if the host may be why that was rejected."""
        last = self.uploads[-1] if self.uploads else None
        return last if last and last.state == REJECTED and last.blame != "bot" else None


def entries_in(competition: Competition) -> list[TeamEntry]:
    """By name."""
    database, members, uploads = competition.database, defaultdict(list), defaultdict(list)
    for account in accounts_in(database):
        members[account.team].append(account)
    for upload in uploads_in(database):
        uploads[upload.team].append(upload)
    lineup = competition.lineup.read()
    teams = sorted(teams_in(database).values(), key=lambda team: squash(team.name))
    return [TeamEntry(team, members[team.id], uploads[team.id], lineup) for team in teams]


def concerns_about_the_class(competition: Competition, entries: list[TeamEntry]) -> list[str]:
    """Where the accounts, the roster, the league file and the ladder disagree."""
    roster, grading = class_of(competition), competition.league.grading
    students = [member for entry in entries for member in entry.members]
    rows = rows_by_account(students, roster.students)
    taken = set(rows.values())
    moved = [
        member.label
        for entry in entries
        for member in entry.members
        if member.id in rows and squash(roster.students[rows[member.id]].team) != squash(entry.team.on_roster)
    ]
    found = _listed(
        (
            "On the roster, with no account",
            [each.label for row, each in enumerate(roster.students) if row not in taken],
        ),
        (
            "Not on the roster as they are, so check their grades, or use `arena accounts DIR tie NAME ID`",
            [each.full_label for each in students if each.id not in rows],
        ),
        ("In another team on the roster, until you update the accounts from it", moved),
        (
            "No members are left, so retire the bot unless it should count",
            [each.team.name for each in entries if each.chosen and not each.members],
        ),
        (
            "The last upload was rejected, perhaps through this host's fault",
            [e.team.name for e in entries if e.unfairly_rejected],
        ),
    )
    ladder, setup = StoreReader(competition.folder).settings, competition.league.setup
    if (ladder.limits, ladder.rules) != (setup.limits, dict(setup.game.rules)):
        found.append(
            "The league's `limits` or `rules` are no longer those that the uploads were checked under, and the final "
            "uses the new ones. Change them back, or start the server again with --fresh."
        )
    index = RosterIndex(roster.students)
    named = {"`extensions`": grading.extensions, "`overrides`": grading.overrides} if grading else {}
    for key, people in named.items():
        for who in people:
            try:
                index.rows_called(who, key)
            except InputError as error:
                found.append(str(error))
    return found


def concerns_about_closing(competition: Competition, entries: list[TeamEntry]) -> list[str]:
    calendar, now = Calendar(competition), time.time()
    with_time = [entry.team.name for entry in entries if (own := calendar.lateness(entry.team, now)) and not own.days]
    failed = [entry for entry in entries if entry.for_the_final and entry.uploads[-1].state == REJECTED]
    early = ["The deadline has not passed yet."] if len(entries) > 1 and len(with_time) == len(entries) else []
    return (
        early
        + _listed(
            ("Their time is not up yet", [] if early else with_time),
            ("Sent nothing", [entry.team.name for entry in entries if not entry.uploads]),
            (
                "No upload passed its check, so the last is tried again",
                [e.team.name for e in failed if not (e.chosen or e.is_retired)],
            ),
            (
                "The last upload was rejected, so an earlier one counts",
                [entry.team.name for entry in failed if entry.chosen],
            ),
        )
        + concerns_about_the_retired(entries)
    )


def concerns_about_the_retired(entries: list[TeamEntry]) -> list[str]:
    names = [entry.team.name for entry in entries if entry.is_retired]
    return _listed(("Retired, and so without a grade until you give one under `overrides`", names))


def _listed(*groups: tuple[str, list[str]]) -> list[str]:
    return [f"{title}: {listing(names, _NAMES_SHOWN)}." for title, names in groups if names]
