"""Turn the teams' graded versions into a league's bots, each with a receipt that says who sent it and when."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from arena.common.errors import as_arena_error
from arena.common.progress import ignore_progress
from arena.common.text import letters_and_digits
from arena.league.bots.author import Author
from arena.league.bots.receipt import Receipt, Sender
from arena.league.bots.spec import BotSpec
from arena.league.model import BY_SCORE, LADDER, ROUND_ROBIN, League
from arena.league.roster.student import Roster
from arena.results.store.reader import StoreReader
from arena.results.store.records import RETIRED_BY_STAFF
from arena.server.accounts import Account
from arena.server.class_state import ClassState, load_class
from arena.server.competition import Competition
from arena.server.deadlines import Calendar, settings_from_server, to_datetime
from arena.server.entries import TeamEntry, entries_by_graded_upload, list_team_entries
from arena.server.ladder import listed_bots
from arena.server.roster_matching import accounts_that_left, class_roster, rows_by_account
from arena.server.upload_check import ladder_programs, placeholder_bot, read_upload
from arena.server.uploads import PASSED, Upload
from arena.submissions.bot_names import unique_name
from arena.tournament.entrants import Entrants
from arena.tournament.packages import provide_packages
from arena.tournament.stored_versions import restore_bot

PLATFORM = "arena"


def final_entrants(competition: Competition) -> Entrants:
    state = load_class(competition.database)
    listed = listed_bots(_final_league(competition, state), competition.folder)
    ladder = StoreReader(competition.folder).snapshot()
    receipts = _ReceiptWriter(competition, state)
    bots = list(listed.bots)
    for upload, sharing in entries_by_graded_upload(list_team_entries(competition)).items():
        if receipts.counts_for_somebody(sharing):
            bot = receipts.with_receipt(_finalist(competition, sharing[0], upload, ladder), upload, sharing)
            name = unique_name(bot.name, {other.name for other in bots})
            bots.append(replace(bot, name=name, wanted_name=name))
    return Entrants(listed.league, bots, receipts.confirmed_roster)


def _final_league(competition: Competition, state: ClassState) -> League:
    league = competition.league
    authors = {author for upload in state.uploads.values() for author in upload.authors}
    uploaders = [student for student in state.students.values() if student.id in authors or student.lost_a_bot]
    server_settings = replace(
        settings_from_server(competition),
        uploaders=tuple(Sender(student.name, student.student_id) for student in uploaders),
    )
    if "rank_by" not in league.places:
        league = replace(league, rank_by=BY_SCORE)  # The class has seen a ranking by score on the ladder.
    if league.format == LADDER:
        league = replace(league, format=ROUND_ROBIN, margin=None, games_per_bot=League.games_per_bot)
    return replace(league, served=server_settings, grading=server_settings.apply_to(league.grading))


def _finalist(competition: Competition, entry: TeamEntry, upload: Upload, ladder: StoreReader) -> BotSpec:
    """Return an upload as a bot with its packages.

    If that fails, the bot cannot play and grading asks about it. So no upload can keep the competition from closing.
    """
    setup = competition.league.setup
    if upload.is_delayed:  # Its check has just failed again, and may fail in a way that would stop the whole final.
        return replace(placeholder_bot(upload, entry.team), problem=upload.reason, blame="host")
    try:
        bot = read_upload(competition, upload, entry.team, setup)
        if entry.is_retired:
            return replace(bot, problem=RETIRED_BY_STAFF, blame="unclear")
        if upload.state == PASSED and (stored := ladder.find_bot(upload.version)):
            # The final uses the program as it was built for the ladder, with the same packages.
            program = restore_bot(ladder, stored, setup).program
            bot = replace(bot, program=program, problem=None, has_files=True, worked_before=True)
        return provide_packages([bot], True, ignore_progress, ladder_programs(competition))[0]
    except Exception as error:
        return replace(placeholder_bot(upload, entry.team), problem=str(as_arena_error(error)), blame="host")


class _ReceiptWriter:
    """A receipt writer names the students behind each bot, so that grading finds the teams that the server has."""

    def __init__(self, competition: Competition, state: ClassState) -> None:
        self._calendar = Calendar(competition)
        self._roster = class_roster(competition)
        students = [student for student in state.students.values() if not student.is_dropped]
        self._rows = rows_by_account(students, self._roster.students)
        self._left = accounts_that_left(students, self._roster.students, self._rows)
        self.confirmed_roster = _without_unconfirmed_teams(self._roster, state, self._rows)

    def counts_for_somebody(self, sharing: Sequence[TeamEntry]) -> bool:
        """Return false for the bot of students who have left the class, which must not affect anybody's grade."""
        return any(map(self._members_of, sharing))

    def with_receipt(self, bot: BotSpec, upload: Upload, sharing: Sequence[TeamEntry]) -> BotSpec:
        entry = sharing[0]
        # An id that the roster now has under another name must not give the grade to that student.
        senders = tuple(
            Sender(person.name, person.student_id if person.id in self._rows else "")
            for team in sharing
            for person in self._senders_in(team, upload)
        )
        people = [member for team in sharing for member in team.members]
        extension = self._calendar.server_extension(people)
        if len(senders) < len(people) and entry.lateness:
            # Grading would not find the extension of a member who is no sender, although the team's page counted it.
            extension = entry.lateness.extension or extension
        receipt = Receipt(
            PLATFORM,
            senders,
            to_datetime(upload.arrived),
            notes=_receipt_notes(entry, upload),
            extended_to=extension.until if extension else None,
            extension_reason=extension.reason if extension else "",
            unchecked=" ".join(filter(None, map(_describe_unchecked_upload, sharing))),
        )
        label = self._confirmed_team_name(entry) or senders[0].name or entry.team.name
        return replace(bot, receipt=receipt, author=Author(entry.team.name, label))

    def _members_of(self, entry: TeamEntry) -> list[Account]:
        return [member for member in entry.members if member.id not in self._left]

    def _senders_in(self, entry: TeamEntry, upload: Upload) -> list[Account]:
        """Return a team's members. Of a group that may only be a lab group, return one, so that grading asks."""
        members = self._members_of(entry)
        listed = [self._roster.students[self._rows[member.id]] for member in members if member.id in self._rows]
        if all(student.team_is_stated for student in listed):
            return members
        return [member for member in members if member.id == upload.sender] or members[:1]

    def _confirmed_team_name(self, entry: TeamEntry) -> str:
        rows = [self._rows[member.id] for member in entry.members if member.id in self._rows]
        student = self.confirmed_roster.students[rows[0]] if rows else None
        return student.team if student and student.team_is_stated else ""


def _without_unconfirmed_teams(roster: Roster, state: ClassState, rows: Mapping[int, int]) -> Roster:
    """Return the roster, in which a team that differs from the server's counts only as a group.

    An edit of the roster then gives nobody a classmate's grade, until the teacher has confirmed it.
    """
    accounts_by_label = defaultdict(set)
    for account, row in rows.items():
        accounts_by_label[letters_and_digits(roster.students[row].team)].add(account)
    server_teams = [{member.id for member in members} & rows.keys() for members in state.members.values()]
    unconfirmed = {label for label, accounts in accounts_by_label.items() if label and accounts not in server_teams}
    students = [
        replace(student, team_is_stated=False) if letters_and_digits(student.team) in unconfirmed else student
        for student in roster.students
    ]
    return replace(roster, students=tuple(students))


def _receipt_notes(entry: TeamEntry, upload: Upload) -> tuple[str, ...]:
    if upload == entry.uploads[-1]:
        return ()
    note = f"Upload {entry.number_of(upload)} of {len(entry.uploads)} counts."
    if entry.unfairly_rejected:
        return (f"{note} The last was rejected, perhaps through the server's fault.",)
    return (note,)


def _describe_unchecked_upload(entry: TeamEntry) -> str:
    if (upload := entry.unchecked) is None:
        return ""
    return f"Their upload {entry.number_of(upload)} ({upload.version}) could not be checked."
