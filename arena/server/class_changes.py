"""Describe a change of accounts and teams before it is made, save it, and take it back."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from http import HTTPStatus

import msgspec

from arena.common.text import format_count, format_list
from arena.server import jobs
from arena.server.accounts import Account, Team
from arena.server.class_state import ClassState, load_class, save_class
from arena.server.competition import Competition
from arena.server.deadlines import Calendar
from arena.server.entries import TeamEntry, compute_entries
from arena.server.errors import RequestRefusedError
from arena.server.grading_summary import describe_lateness
from arena.server.regrouping import NO_TEAM, new_team, with_team_names
from arena.server.staff_log import record_action

_UNDO_FACT = "undo"


@dataclass(frozen=True)
class StudentChange:
    """This says in sentences what a change means for one student."""

    student: Account
    sentences: list[str]
    affects_uploads: bool
    """This is true if they would read other uploads, or would be graded on another one or with another penalty."""


@dataclass(frozen=True)
class ClassChange:
    """A class change holds the class before and after, and describes the difference."""

    before: ClassState
    after: ClassState
    renamed_teams: list[str]
    students: list[StudentChange]
    """A new student is listed only if they get somebody's uploads."""
    notes: list[str]

    @property
    def added(self) -> list[Account]:
        return [student for student in self.after.students.values() if student.id not in self.before.students]

    @property
    def needs_confirmation(self) -> bool:
        return any(change.affects_uploads for change in self.students)

    @property
    def lines_about_existing(self) -> list[str]:
        """Describe all that the change does to the accounts, teams and uploads that exist already."""
        lines = [f"{change.student.full_label}: {' '.join(change.sentences)}" for change in self.students]
        return self.renamed_teams + lines

    @property
    def lines(self) -> list[str]:
        names = format_list([student.full_label for student in self.added], 20)
        new_accounts = [f"{format_count(len(self.added), 'new account')}: {names}."] if self.added else []
        return self.lines_about_existing + new_accounts

    @property
    def rows(self) -> list[dict[str, object]]:
        """Return a row for each new or changed account. The keys are public: see docs/reference/commands.md."""
        changes = {change.student.id: change for change in self.students}
        rows: list[dict[str, object]] = []
        for student in self.after.students.values():
            earlier = self.before.students.get(student.id)
            change = changes.get(student.id, StudentChange(student, [], affects_uploads=False))
            old_team, team = self.before.team_on_roster(earlier), self.after.team_on_roster(student)
            if change.sentences or earlier is None or old_team != team:
                rows.append(
                    {
                        "name": student.label,
                        "id": student.student_id,
                        "new": earlier is None,
                        "old_team": old_team,
                        "team": team,
                        "affects_uploads": change.affects_uploads,
                        "change": " ".join(change.sentences),
                    }
                )
        return rows


@dataclass(frozen=True)
class _UndoRecord:
    """This holds what a change replaced. It is stored as JSON with these field names."""

    students: list[Account]
    teams: list[Team]
    holdings: dict[int, dict[str, int]]
    """This has a key for each team that the change touched, even if the team had no uploads or did not exist."""
    added: list[int]
    last_priority: int
    last_upload: int


def describe_change(
    competition: Competition, before: ClassState, after: ClassState, notes: Collection[str] = ()
) -> ClassChange:
    comparison = _Comparison(competition, before, after)
    renamed = [
        f"The team {before.teams[team].name} gets the name {after.teams[team].name}."
        for team in after.members.keys() & before.members.keys()
        if before.teams[team].on_roster and after.teams[team].on_roster
        if before.teams[team].name != after.teams[team].name
    ]
    changes = [change for student in after.students.values() if (change := comparison.of(student)).sentences]
    changes.sort(key=lambda change: (not change.affects_uploads, change.student.label.casefold(), change.student.id))
    return ClassChange(before, after, sorted(renamed), changes, [*notes])


def save_change(competition: Competition, change: ClassChange) -> None:
    """Save a change. Call this, and the other functions that save, in the transaction in which it was worked out."""
    save_class(competition.database, change.before, change.after)
    if change.lines:
        competition.mark_final_outdated("The accounts were changed")
    if change.lines_about_existing:
        jobs.request_ladder_update(competition.database)


def save_roster_change(competition: Competition, change: ClassChange, actor: str) -> None:
    """Save a change from the roster. It can be undone, unless it only adds accounts that get nobody's uploads."""
    save_change(competition, change)
    if change.lines:
        record_action(competition.database, actor, "\n".join(["Updated the accounts from the roster.", *change.lines]))
    if change.lines_about_existing:
        competition.database.set_fact(_UNDO_FACT, msgspec.to_builtins(_record_for_undo(change), str_keys=True))


def can_undo(competition: Competition) -> bool:
    return competition.database.fact(_UNDO_FACT) is not None


def plan_undo(competition: Competition) -> ClassChange:
    """Return the change that takes back the last one that came from the roster.

    No account is deleted, and an upload that came since then goes with its sender.
    """
    stored = competition.database.fact(_UNDO_FACT)
    if stored is None:
        raise RequestRefusedError(
            "There is no change from the roster to undo. Edit the roster, and update the accounts from it.",
            HTTPStatus.CONFLICT,
        )
    record = msgspec.convert(stored, _UndoRecord, str_keys=True)
    now = load_class(competition.database)
    teams = {**now.teams, **{team.id: team for team in record.teams}}
    students = dict(now.students)
    for earlier in record.students:
        if earlier.id in students:
            students[earlier.id] = replace(earlier, signed_in=students[earlier.id].signed_in)
    for account in record.added:
        if account in students and students[account].team in record.holdings:
            team = new_team(teams)
            teams[team.id] = team
            students[account] = replace(students[account], team=team.id)
    restored = with_team_names(ClassState(students, teams, now.uploads, _restored_holdings(record, now, students)))
    note = "The roster's file is not changed. Correct it before you update the accounts from it again."
    return describe_change(competition, now, restored, [note])


def save_undo(competition: Competition, change: ClassChange, actor: str) -> None:
    save_change(competition, change)
    record_action(competition.database, actor, "\n".join(["Undid the last change from the roster.", *change.lines]))
    competition.database.set_fact(_UNDO_FACT, None)


def _record_for_undo(change: ClassChange) -> _UndoRecord:
    before, after = change.before, change.after
    students = [student for student in before.students.values() if student != after.students[student.id]]
    touched = {state.students[student.id].team or NO_TEAM for student in students for state in (before, after)}
    touched |= {student.team or NO_TEAM for student in change.added if after.holdings.get(student.team or NO_TEAM)}
    touched |= {
        team
        for team in before.teams
        if (before.teams[team], before.holdings.get(team)) != (after.teams[team], after.holdings.get(team))
    }
    return _UndoRecord(
        students=students,
        teams=[before.teams[team] for team in touched if team in before.teams],
        holdings={team: dict(before.holdings.get(team, {})) for team in touched},
        added=[student.id for student in change.added],
        last_priority=max((max(held.values()) for held in before.holdings.values()), default=0),
        last_upload=max((upload.number for upload in before.uploads.values()), default=0),
    )


def _restored_holdings(record: _UndoRecord, now: ClassState, students: dict[int, Account]) -> dict[int, dict[str, int]]:
    """Return the uploads of each team as they were, with the uploads and the choices that were made since."""
    holdings = {team: dict(held) for team, held in (*now.holdings.items(), *record.holdings.items())}
    for team in record.holdings:
        for version, priority in now.holdings.get(team, {}).items():
            upload = now.uploads[version]
            if upload.number > record.last_upload:
                holdings.setdefault(students[upload.sender].team or NO_TEAM, {})[version] = priority
            elif priority > record.last_priority:
                for earlier_team in {students[member.id].team or NO_TEAM for member in now.members.get(team, [])}:
                    if version in holdings.get(earlier_team, ()):
                        holdings[earlier_team][version] = max(priority, holdings[earlier_team][version])
    return {team: held for team, held in holdings.items() if held}


class _Comparison:
    """A comparison finds out what differs for each student between two states of the class."""

    def __init__(self, competition: Competition, before: ClassState, after: ClassState) -> None:
        self._before, self._after = before, after
        self._calendar = Calendar(competition, before.students.values())
        self._entries_before = compute_entries(before, self._calendar)
        self._entries_after = compute_entries(after, Calendar(competition, after.students.values()))

    def of(self, student: Account) -> StudentChange:
        earlier = self._before.students.get(student.id)
        could_read = self._before.readable_by(earlier) if earlier else set()
        can_read = self._after.readable_by(student)
        sentences = []
        if gained := can_read - could_read:
            sentences.append(f"Gains access to {self._describe_uploads(gained)}.")
        if lost := could_read - can_read:
            sentences.append(f"Loses access to {self._describe_uploads(lost)}.")
        old_entry = self._entries_before[earlier.team or NO_TEAM] if earlier and not earlier.is_dropped else None
        new_entry = None if student.is_dropped else self._entries_after[student.team or NO_TEAM]
        if new_entry and _graded_version_and_days_late(old_entry) != _graded_version_and_days_late(new_entry):
            sentences.append(f"Bot before: {self._describe_bot(old_entry)}.")
            sentences.append(f"Bot after: {self._describe_bot(new_entry)}.")
        affects_uploads = bool(sentences)
        if earlier or affects_uploads:
            sentences = _describe_account_change(earlier, student, old_entry, new_entry) + sentences
        return StudentChange(student, sentences, affects_uploads)

    def _describe_uploads(self, versions: Collection[str]) -> str:
        senders = Counter(self._after.students[self._after.uploads[version].sender].full_label for version in versions)
        return " and ".join(f"{format_count(number, 'upload')} by {name}" for name, number in sorted(senders.items()))

    def _describe_bot(self, entry: TeamEntry | None) -> str:
        if entry is None or entry.graded is None:
            return "none"
        upload = entry.graded
        details = []
        if entry.is_retired:
            details.append("the staff retired it")
        elif entry.chosen is None:
            details.append("it has not passed its check")
        if entry.lateness:
            details.append(f"it {describe_lateness(entry.lateness)}")
        sender = self._after.students[upload.sender].label
        description = f"the {upload.file_name} that {sender} sent on {self._calendar.format_time(upload.arrived)}"
        return f"{description} ({'; '.join(details)})" if details else description


def _graded_version_and_days_late(entry: TeamEntry | None) -> tuple[str, int] | None:
    if entry is None or entry.graded is None:
        return None
    return entry.graded.version, entry.lateness.days if entry.lateness else 0


def _describe_account_change(
    earlier: Account | None, student: Account, old_entry: TeamEntry | None, new_entry: TeamEntry | None
) -> list[str]:
    if new_entry is None:
        return ["Is no longer on the roster, so their account is closed."] if old_entry else []
    sentences = []
    if earlier and earlier.full_label != student.full_label:
        sentences.append(f"Was called {earlier.full_label}.")
    if earlier and earlier.is_dropped:
        sentences.append("Their account is opened again.")
    teammates = [member for member in new_entry.members if member.id != student.id]
    old_members = {member.id for member in old_entry.members} if old_entry else set()
    gains_or_loses_label = old_entry is not None and bool(old_entry.team.on_roster) != bool(new_entry.team.on_roster)
    if gains_or_loses_label or old_members != {member.id for member in new_entry.members}:
        names = format_list([member.label for member in teammates])
        sentences.append(f"Is in {new_entry.team.name}, with {names}." if teammates else "Works alone.")
    return sentences
