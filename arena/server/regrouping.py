"""Work out what happens to teams and uploads when the students are put into new groups.

A team follows its members, whatever it is called. When it splits, at most one part is its *heir*, which goes on as the
team and keeps the uploads of which one of its members is an author. Everybody else keeps what they sent.
"""

import re
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

from arena.common.text import letters_and_digits
from arena.report.aliases import unused_alias
from arena.server.accounts import Account, Team
from arena.server.class_state import ClassState
from arena.server.uploads import Upload
from arena.submissions.bot_names import MAX_BOT_NAME_LENGTH, normalize_name

NO_TEAM = 0
"""A new account has this team until it is regrouped."""

_LOWEST_PRIORITY = 0


@dataclass(frozen=True)
class Group:
    """A group is a set of students who are to be one team."""

    label: str
    """This is the team's name on the roster. It is empty for a student who works alone."""
    members: frozenset[int]


Parts = dict[Group, set[int]]
"""This maps each group that members of one team go to, to the ids of those members."""


def regroup(before: ClassState, students: Mapping[int, Account], labels: Mapping[int, str]) -> ClassState:
    """Return the class with its students in the teams that `labels` gives them.

    `students` holds every student as they are to be, but still in their old team. Those who are not dropped and are
    missing from `labels` stay with their teammates.
    """
    groups = _make_groups(before, students, labels)
    parts_by_team = _find_parts(before, students, groups)
    heirs = {team: _find_heir(before.teams[team], parts, students) for team, parts in parts_by_team.items()}
    holdings = _hand_over_uploads(before, groups, parts_by_team, heirs)
    teams = dict(before.teams)
    holdings_by_team = {team: held for team, held in before.holdings.items() if team not in parts_by_team}
    team_ids = _continued_teams(before, groups, heirs, holdings, unavailable=holdings_by_team)
    moved = dict(students)
    uploads = dict(before.uploads)
    for group in groups:
        team = teams[team_ids[group]] if group in team_ids else new_team(teams)
        teams[team.id] = replace(team, on_roster=group.label)
        if holdings[group]:
            holdings_by_team[team.id] = holdings[group]
        for member in group.members:
            student = students[member]
            had_a_bot = student.lost_a_bot or bool(before.holdings.get(student.team or NO_TEAM))
            moved[member] = replace(student, team=team.id, lost_a_bot=had_a_bot and not holdings[group])
        if newcomers := group.members - before.students.keys():
            uploads |= with_more_authors([uploads[version] for version in holdings[group]], newcomers)
    return with_team_names(ClassState(moved, teams, uploads, holdings_by_team))


def with_more_authors(uploads: Iterable[Upload], newcomers: Iterable[int]) -> dict[str, Upload]:
    """Return a team's uploads by version, with its new accounts added to their authors."""
    added = frozenset(newcomers)
    return {upload.version: replace(upload, authors=upload.authors | added) for upload in uploads}


def new_team(others: Mapping[int, Team]) -> Team:
    """Return a team with an unused id and alias. It gets its name from `with_team_names`."""
    taken = [name for team in others.values() for name in (team.alias, team.name)]
    return Team(max(others, default=0) + 1, "", unused_alias(taken, lambda _: secrets.token_bytes(8)), "")


def with_team_names(state: ClassState) -> ClassState:
    """Name each team after its label on the roster, or after its only member.

    Teams that would have the same name get a number, because the students' ids must not be published.
    """
    teams = dict(state.teams)
    wanted = {
        team: normalize_name(teams[team].on_roster or members[0].label) for team, members in state.members.items()
    }
    fitting = {team for team, name in wanted.items() if _is_numbered_form(teams[team].name, name)}
    taken = set()
    for team in sorted(wanted, key=lambda team: (team not in fitting, team)):
        names = chain(
            [teams[team].name] if team in fitting else [],
            [wanted[team]],
            (f"{_shortened(wanted[team])} ({number})" for number in count(2)),
        )
        name = next(name for name in names if (letters_and_digits(name) or name) not in taken)
        taken.add(letters_and_digits(name) or name)
        teams[team] = replace(teams[team], name=name)
    return replace(state, teams=teams)


def _is_numbered_form(name: str, wanted: str) -> bool:
    return name == wanted or bool(re.fullmatch(rf"{re.escape(_shortened(wanted))} \(\d+\)", name))


def _shortened(name: str) -> str:
    """Return the name with enough room for a number after it."""
    return name[: MAX_BOT_NAME_LENGTH - 8]


def _make_groups(before: ClassState, students: Mapping[int, Account], labels: Mapping[int, str]) -> list[Group]:
    members_by_key: dict[str | int, list[int]] = defaultdict(list)
    for member, label in labels.items():
        members_by_key[letters_and_digits(label) or member].append(member)
    groups = [Group(labels[members[0]], frozenset(members)) for members in members_by_key.values()]
    for team, members in before.members.items():
        ids = {member.id for member in members if not students[member.id].is_dropped}
        if not (staying := ids - labels.keys()):
            continue
        label = before.teams[team].on_roster
        homes = [
            group
            for group in groups
            if group.label
            and group.members & ids
            and (_has_label(group, label) or group.members & before.students.keys() <= ids)
        ]
        home = max(homes, key=lambda group: (_has_label(group, label), len(group.members & ids)), default=None)
        if home:
            groups[groups.index(home)] = Group(home.label, home.members | staying)
        else:
            groups.append(Group(label, frozenset(staying)))
    return sorted(groups, key=lambda group: min(group.members))


def _has_label(group: Group, label: str) -> bool:
    return bool(label) and letters_and_digits(group.label) == letters_and_digits(label)


def _find_parts(before: ClassState, students: Mapping[int, Account], groups: Sequence[Group]) -> dict[int, Parts]:
    """Return the parts of each team. A dropped student who returns counts for their team only if it is empty."""
    parts_by_team: dict[int, Parts] = defaultdict(lambda: defaultdict(set))
    for group in groups:
        for member in group.members & before.students.keys():
            team = students[member].team or NO_TEAM
            if not (before.students[member].is_dropped and team in before.members):
                parts_by_team[team][group].add(member)
    return dict(parts_by_team)


def _find_heir(team: Team, parts: Parts, students: Mapping[int, Account]) -> Group | None:
    """Return the group that goes on as this team, or None if no group has a better claim than all the others."""
    team_size = sum(map(len, parts.values()))

    def claim(group: Group) -> tuple[int, ...]:
        """Return the signs that this group is the same team, with the strongest sign first."""
        size = len(parts[group])
        is_most_of_group = 2 * size > sum(students[member].team != NO_TEAM for member in group.members)
        has_the_same_members = is_most_of_group and 2 * size > team_size
        return has_the_same_members, _has_label(group, team.on_roster), is_most_of_group, size, bool(group.label)

    best_claim = max(map(claim, parts))
    best_groups = [group for group in parts if claim(group) == best_claim]
    return best_groups[0] if len(best_groups) == 1 else None


def _hand_over_uploads(
    before: ClassState, groups: Sequence[Group], parts_by_team: Mapping[int, Parts], heirs: Mapping[int, Group | None]
) -> dict[Group, dict[str, int]]:
    """Return the versions that each group holds, with their priorities."""
    holdings: dict[Group, dict[str, int]] = {group: {} for group in groups}
    for team, parts in parts_by_team.items():
        for version, priority in before.holdings.get(team, {}).items():
            for group in _new_holders(before.uploads[version], parts, heirs[team]):
                holdings[group][version] = max(priority, holdings[group].get(version, priority))
    # An upload that stayed behind in an earlier change returns to its sender once no stranger would get it too.
    in_use = {version for priorities in holdings.values() for version in priorities}
    group_by_member = {member: group for group in groups for member in group.members}
    for version, upload in before.uploads.items():
        senders_group = group_by_member.get(upload.sender)
        if senders_group and (version not in in_use or senders_group.members <= upload.authors):
            holdings[senders_group].setdefault(version, _LOWEST_PRIORITY)
    return holdings


def _new_holders(upload: Upload, parts: Parts, heir: Group | None) -> list[Group]:
    """Return the groups that get one of a team's uploads."""
    senders_groups = [group for group, members in parts.items() if upload.sender in members]
    if heir and (len(parts) == 1 or parts[heir] & upload.authors):
        # The sender can go on with it too, unless that would show the team's work to somebody from outside.
        return [heir, *(group for group in senders_groups if group.members == parts[group])]
    authors_groups = [group for group, members in parts.items() if members & upload.authors]
    return senders_groups or authors_groups or [heir or next(iter(parts))]


def _continued_teams(
    before: ClassState,
    groups: Sequence[Group],
    heirs: Mapping[int, Group | None],
    holdings: Mapping[Group, Mapping[str, int]],
    unavailable: Collection[int],
) -> dict[Group, int]:
    """Return the id of the stored team that each group continues, if any. The group then keeps that team's alias."""

    def best_of(group: Group, teams: Iterable[int]) -> int:
        return max(
            teams,
            key=lambda team: (
                bool(before.holdings.get(team)),
                _has_label(group, before.teams[team].on_roster),
                max(before.holdings.get(team, {}).values(), default=0),
            ),
        )

    inherited = defaultdict(list)
    for team, heir in heirs.items():
        if heir:
            inherited[heir].append(team)
    team_ids = {group: best_of(group, teams) for group, teams in inherited.items()}
    for group in groups:
        if group not in team_ids:  # Students who are parted again get back the team that they sent their uploads for.
            taken = {*team_ids.values(), *unavailable}
            earlier = [upload.sent_for for version, upload in before.uploads.items() if version in holdings[group]]
            if free := [team for team in earlier if team not in taken]:
                team_ids[group] = free[0]
    return team_ids
