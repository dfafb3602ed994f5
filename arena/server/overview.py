"""Summarize each team for the staff: what would be graded if the competition closed now, and what needs attention."""

import time
from collections import defaultdict
from dataclasses import dataclass

from arena.common.errors import InputError
from arena.common.text import format_list, letters_and_digits
from arena.league.roster.index import RosterIndex
from arena.results.store.lineup import Lineup
from arena.results.store.reader import StoreReader
from arena.server.accounts import Account, Team, list_accounts, teams_by_id
from arena.server.competition import Competition
from arena.server.deadlines import Calendar
from arena.server.roster_matching import class_roster, rows_by_account
from arena.server.uploads import PASSED, REJECTED, Upload, list_uploads

_MAX_NAMES_SHOWN = 20


@dataclass(frozen=True)
class TeamEntry:
    """A team's entry joins its members, its uploads and the ladder's current bots."""

    team: Team
    members: list[Account]
    uploads: list[Upload]
    """The oldest upload comes first."""
    lineup: Lineup

    @property
    def chosen(self) -> Upload | None:
        """Return the upload that is on the ladder, even if the ladder has benched it."""
        return next((upload for upload in self.uploads if upload.version in self.lineup.entered), None)

    @property
    def final_upload(self) -> Upload | None:
        """Return the upload that goes into the final, which is normally the chosen one.

        If none is chosen, return the last that passed its check, or else the last of all. The reason why it cannot play
        is then shown with the grade. A team without members enters only a chosen upload.
        """
        if not self.members:
            return self.chosen
        passed = [upload for upload in self.uploads if upload.state == PASSED]
        return self.chosen or next(reversed(passed or self.uploads), None)

    @property
    def is_retired(self) -> bool:
        return bool(self.members) and self.chosen is None and any(upload.state == PASSED for upload in self.uploads)

    @property
    def unfairly_rejected(self) -> Upload | None:
        """Return the last upload if it was rejected and the host may be the cause."""
        last = self.uploads[-1] if self.uploads else None
        return last if last and last.state == REJECTED and last.blame != "bot" else None


def list_team_entries(competition: Competition) -> list[TeamEntry]:
    """Return every team's entry, sorted by the team's name."""
    database = competition.database
    members = defaultdict(list)
    for account in list_accounts(database):
        members[account.team].append(account)
    uploads = defaultdict(list)
    for upload in list_uploads(database):
        uploads[upload.team].append(upload)
    lineup = competition.lineup.read()
    teams = sorted(teams_by_id(database).values(), key=lambda team: letters_and_digits(team.name))
    return [TeamEntry(team, members[team.id], uploads[team.id], lineup) for team in teams]


def class_warnings(competition: Competition, entries: list[TeamEntry]) -> list[str]:
    """Return a warning for each way in which the accounts, the roster, the league file and the ladder disagree."""
    roster = class_roster(competition)
    grading = competition.league.grading
    students = [member for entry in entries for member in entry.members]
    rows = rows_by_account(students, roster.students)
    matched_rows = set(rows.values())
    without_account = [student.label for row, student in enumerate(roster.students) if row not in matched_rows]
    not_on_roster = [student.full_label for student in students if student.id not in rows]
    moved = []
    for entry in entries:
        for member in entry.members:
            if member.id in rows and letters_and_digits(roster.students[rows[member.id]].team) != letters_and_digits(
                entry.team.on_roster
            ):
                moved.append(member.label)
    without_members = [entry.team.name for entry in entries if entry.chosen and not entry.members]
    maybe_unfair = [entry.team.name for entry in entries if entry.unfairly_rejected]
    warnings = _format_groups(
        ("On the roster, with no account", without_account),
        (
            "Not on the roster as they are, so check their grades, or use `arena accounts DIR tie NAME ID`",
            not_on_roster,
        ),
        ("In another team on the roster, until you update the accounts from it", moved),
        ("No members are left, so retire the bot unless it should count", without_members),
        ("The last upload was rejected, perhaps through this host's fault", maybe_unfair),
    )
    ladder = StoreReader(competition.folder).settings
    setup = competition.league.setup
    if (ladder.limits, ladder.rules) != (setup.limits, dict(setup.game.rules)):
        warnings.append(
            "The league's `limits` or `rules` are no longer those that the uploads were checked under, and the final "
            "uses the new ones. Change them back, or start the server again with --fresh."
        )
    index = RosterIndex(roster.students)
    people_by_key = {"`extensions`": grading.extensions, "`overrides`": grading.overrides} if grading else {}
    for key, people in people_by_key.items():
        for name_or_id in people:
            try:
                index.resolve_reference(name_or_id, key)
            except InputError as error:
                warnings.append(str(error))
    return warnings


def closing_warnings(competition: Competition, entries: list[TeamEntry]) -> list[str]:
    """Return the warnings that the staff should read before they close the competition."""
    calendar = Calendar(competition)
    now = time.time()
    with_time_left = []
    for entry in entries:
        lateness = calendar.lateness(entry.team, now)
        if lateness and not lateness.days:
            with_time_left.append(entry.team.name)
    if len(entries) > 1 and len(with_time_left) == len(entries):
        warnings = ["The deadline has not passed yet."]
    else:
        warnings = _format_groups(("Their time is not up yet", with_time_left))
    failed = [entry for entry in entries if entry.final_upload and entry.uploads[-1].state == REJECTED]
    without_uploads = [entry.team.name for entry in entries if not entry.uploads]
    never_passed = [entry.team.name for entry in failed if not (entry.chosen or entry.is_retired)]
    passed_earlier = [entry.team.name for entry in failed if entry.chosen]
    warnings += _format_groups(
        ("Sent nothing", without_uploads),
        ("No upload passed its check, so the last is tried again", never_passed),
        ("The last upload was rejected, so an earlier one counts", passed_earlier),
    )
    retired = [entry.team.name for entry in entries if entry.is_retired]
    return warnings + _format_groups(("Retired, and so without a grade until you give one under `overrides`", retired))


def _format_groups(*groups: tuple[str, list[str]]) -> list[str]:
    """Return a sentence for each title and its names. A group without names is left out."""
    return [f"{title}: {format_list(names, _MAX_NAMES_SHOWN)}." for title, names in groups if names]
