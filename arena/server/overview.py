"""List what needs the staff's attention in the class, while the competition runs and before it is closed."""

import time

from arena.common.errors import InputError
from arena.common.text import MAX_NAMES_SHOWN, format_list, letters_and_digits
from arena.league.roster.index import RosterIndex
from arena.results.store.reader import StoreReader
from arena.server.competition import Competition
from arena.server.deadlines import Calendar
from arena.server.entries import TeamEntry
from arena.server.roster_matching import accounts_that_left, class_roster, rows_by_account, team_labels
from arena.server.uploads import REJECTED


def class_warnings(competition: Competition, entries: list[TeamEntry]) -> list[str]:
    """Return a warning for each way in which the accounts, the roster, the league file and the ladder disagree."""
    roster = class_roster(competition)
    grading = competition.league.grading
    students = [member for entry in entries for member in entry.members]
    rows = rows_by_account(students, roster.students)
    matched_rows = set(rows.values())
    without_account = [student.full_label for row, student in enumerate(roster.students) if row not in matched_rows]
    left = accounts_that_left(students, roster.students, rows)
    not_on_roster = [student.full_label for student in students if student.id not in rows and student.id not in left]
    labels = team_labels(roster.students)
    moved = [
        member.full_label
        for entry in entries
        for member in entry.members
        if member.id in rows and letters_and_digits(labels[rows[member.id]]) != letters_and_digits(entry.team.on_roster)
    ]
    warnings = _format_groups(
        ("These students on the roster have no open account", without_account),
        (
            "These accounts match no row of the roster, so check their grades or use `arena accounts DIR tie NAME ID`",
            not_on_roster,
        ),
        (
            "These students have left the roster, but can sign in until you update the accounts",
            [student.full_label for student in students if student.id in left],
        ),
        ("The roster puts these students in another team, which counts only after you update the accounts", moved),
        (
            "The last upload was rejected, perhaps through this host's fault",
            [entry.label for entry in entries if entry.unfairly_rejected],
        ),
    )
    ladder = StoreReader(competition.folder).settings
    setup = competition.league.setup
    if (ladder.limits, ladder.rules) != (setup.limits, dict(setup.game.rules)):
        warnings.append(
            "The league's `limits` or `rules` are no longer those that the uploads were checked under, and the final "
            "uses the new ones. Change them back, or start the server again with --fresh."
        )
    people_by_key = {"`extensions`": grading.extensions, "`overrides`": grading.overrides} if grading else {}
    index = RosterIndex(roster.students if any(people_by_key.values()) else ())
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
        lateness = calendar.lateness(entry.members, now)
        if lateness and not lateness.days:
            with_time_left.append(entry.label)
    if len(entries) > 1 and len(with_time_left) == len(entries):
        warnings = ["The deadline has not passed yet."]
    else:
        warnings = _format_groups(("These teams may still upload", with_time_left))
    failed = [entry for entry in entries if entry.graded and entry.uploads[-1].state == REJECTED]
    without_uploads = [entry.label for entry in entries if not entry.uploads]
    never_passed = [entry.label for entry in failed if not (entry.chosen or entry.is_retired)]
    passed_earlier = [entry.label for entry in failed if entry.chosen]
    warnings += _format_groups(
        ("Sent nothing", without_uploads),
        (
            "This host could not check an upload yet, so you will be asked about it if it fails again",
            [entry.label for entry in entries if any(upload.is_delayed for upload in entry.pending)],
        ),
        ("No upload passed its check, so the last is tried again", never_passed),
        ("The last upload was rejected, so an earlier one counts", passed_earlier),
    )
    retired = [entry.label for entry in entries if entry.is_retired]
    return warnings + _format_groups(
        ("These teams' bots are retired, so they have no grade until you give one under `overrides`", retired)
    )


def _format_groups(*groups: tuple[str, list[str]]) -> list[str]:
    """Return a sentence for each title and its names. A group without names is left out."""
    return [f"{title}: {format_list(names, MAX_NAMES_SHOWN)}." for title, names in groups if names]
