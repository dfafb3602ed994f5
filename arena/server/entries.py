"""Decide which version each team is graded on, and whether it came in time.

The student's page, the staff's pages, a roster's preview, the ladder and the final all take their answer from here.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from http import HTTPStatus

from arena.classroom.lateness import Lateness
from arena.common.text import letters_and_digits
from arena.results.store.ladder_versions import LadderVersions
from arena.server.accounts import Account, Team
from arena.server.class_state import ClassState, load_class
from arena.server.competition import Competition
from arena.server.deadlines import Calendar
from arena.server.errors import RequestRefusedError
from arena.server.uploads import CHECKING, PASSED, PLAYING, REJECTED, RETIRED, Upload


@dataclass(frozen=True)
class TeamEntry:
    """A team's entry holds its members and its uploads, and says which upload counts."""

    team: Team
    members: list[Account]
    uploads: list[Upload]
    """The oldest upload comes first."""
    by_priority: list[Upload]
    """These are the same uploads. The one that was sent or chosen last comes first."""
    lateness: Lateness | None = None
    """This is the lateness of the graded upload. It is None if there is no such upload, or no deadline."""

    @cached_property
    def graded(self) -> Upload | None:
        """Return the upload that goes into the final.

        If none has passed its check, one is still returned, so that the grade comes with the reason why it cannot play.
        """
        if not self.members:
            return None
        return self._first(PASSED) or self._first(CHECKING) or self._first(REJECTED)

    @property
    def chosen(self) -> Upload | None:
        """Return the upload that plays on the ladder, even if the ladder has benched it."""
        upload = self.graded
        return upload if upload and upload.state == PASSED and not upload.barred else None

    @property
    def is_retired(self) -> bool:
        upload = self.graded
        return upload is not None and upload.state == PASSED and upload.barred

    @property
    def pending(self) -> list[Upload]:
        """Return the uploads that are still being checked, and that would be graded if they passed."""
        return [upload for upload in self._above_those_that_passed() if upload.state == CHECKING]

    @property
    def unchecked(self) -> Upload | None:
        """Return an upload that might be graded in place of `graded`, if the host had been able to check it."""
        for upload in self._above_those_that_passed():
            if upload != self.graded and (upload.state == CHECKING or upload.blame == "host"):
                return upload
        return None

    @property
    def unfairly_rejected(self) -> Upload | None:
        """Return the last upload if it was rejected and the host may be the cause."""
        last = self.uploads[-1] if self.uploads else None
        return last if last and last.state == REJECTED and last.blame != "bot" else None

    @property
    def label(self) -> str:
        """Return the team's name for the staff. A student who works alone is given with their id."""
        return self.team.name if self.team.on_roster or not self.members else self.members[0].full_label

    def holds(self, upload: Upload) -> bool:
        return any(own.version == upload.version for own in self.uploads)

    def number_of(self, upload: Upload) -> int:
        """Return the number under which the team sees one of its uploads."""
        return sum(own.number <= upload.number for own in self.uploads)

    def lateness_of(self, upload: Upload, calendar: Calendar) -> Lateness | None:
        """Return the lateness that an upload has, or would have if it were graded."""
        is_graded = self.graded is not None and self.graded.version == upload.version
        return self.lateness if is_graded else calendar.lateness(self.members, upload.arrived)

    def status_of(self, upload: Upload, ladder: LadderVersions) -> str:
        """Return the status that people see: CHECKING, PLAYING, REJECTED or RETIRED."""
        if upload.state != PASSED:
            return upload.state
        if not self._is_chosen(upload):
            return RETIRED
        return REJECTED if self.reason_for(upload, ladder) else PLAYING

    def reason_for(self, upload: Upload, ladder: LadderVersions) -> str | None:
        """Return why an upload was rejected, benched or delayed, or None if it was none of these."""
        if upload.state != PASSED:
            return upload.reason
        entered = ladder.entered.get(upload.version)
        return entered.excluded if entered and self._is_chosen(upload) else None

    def _is_chosen(self, upload: Upload) -> bool:
        return self.chosen is not None and self.chosen.version == upload.version

    def _first(self, state: str) -> Upload | None:
        return next((upload for upload in self.by_priority if upload.state == state), None)

    def _above_those_that_passed(self) -> list[Upload]:
        passed = self._first(PASSED)
        return self.by_priority[: self.by_priority.index(passed)] if passed else self.by_priority


def compute_entries(state: ClassState, calendar: Calendar) -> dict[int, TeamEntry]:
    """Return the entry of each team that has members or uploads, by the team's id."""
    entries = entries_without_lateness(state)
    result = {entry.team.id: entry for entry in entries}
    for upload, sharing in entries_by_graded_upload(entries).items():
        # As in every grading, all who share a bot have the latest of their extensions.
        people = [member for entry in sharing for member in entry.members]
        lateness = calendar.graded_lateness(people, upload.arrived)
        result |= {entry.team.id: replace(entry, lateness=lateness) for entry in sharing}
    return result


def entries_without_lateness(state: ClassState) -> list[TeamEntry]:
    return [_entry_without_lateness(state, team) for team in sorted(state.members.keys() | state.holdings.keys())]


def entries_by_graded_upload(entries: Sequence[TeamEntry]) -> dict[Upload, list[TeamEntry]]:
    """Return the teams that are graded on each upload. After a split there can be several.

    The team that the upload was sent for comes first, and the bot has that team's name.
    """
    sharing = defaultdict(list)
    for entry in entries:
        if upload := entry.graded:
            sharing[upload].append(entry)
    for upload, teams in sharing.items():
        teams.sort(key=lambda entry: (entry.team.id != upload.sent_for, entry.team.id))
    return dict(sharing)


def list_team_entries(competition: Competition) -> list[TeamEntry]:
    """Return the entry of every team that has members, sorted by the team's name."""
    entries = compute_entries(load_class(competition.database), Calendar(competition)).values()
    with_members = [entry for entry in entries if entry.members]
    return sorted(with_members, key=lambda entry: (letters_and_digits(entry.team.name), entry.team.id))


def get_team_entry(competition: Competition, team: int, calendar: Calendar | None = None) -> TeamEntry:
    state = load_class(competition.database, team)
    if team not in state.teams:
        raise RequestRefusedError("There is no such team.", HTTPStatus.NOT_FOUND)
    related = {team, *state.holdings}
    students = {account: student for account, student in state.students.items() if student.team in related}
    entries = compute_entries(replace(state, students=students), calendar or Calendar(competition))
    return entries.get(team) or _entry_without_lateness(state, team)


def _entry_without_lateness(state: ClassState, team: int) -> TeamEntry:
    priorities = state.holdings.get(team, {})
    uploads = sorted((state.uploads[version] for version in priorities), key=lambda upload: upload.number)
    by_priority = sorted(uploads, key=lambda upload: priorities[upload.version])[::-1]
    return TeamEntry(state.teams[team], state.members.get(team, []), uploads, by_priority)
