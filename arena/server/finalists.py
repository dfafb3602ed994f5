"""The chosen versions as a league's bots, each with the receipt that says who sent it, and when."""

from dataclasses import replace

from arena.league.bots.author import Author
from arena.league.bots.receipt import Receipt, Sender
from arena.league.bots.spec import BotSpec
from arena.league.model import BY_SCORE, LADDER, ROUND_ROBIN, League
from arena.league.setup import Setup
from arena.results.store.reader import StoreReader
from arena.results.store.records import RETIRED_BY_STAFF
from arena.server.accounts import account_numbered, accounts_in
from arena.server.competition import Competition
from arena.server.deadlines import moment, set_on_server
from arena.server.ladder import listed_bots
from arena.server.membership import class_of, rows_by_account
from arena.server.overview import TeamEntry, entries_in
from arena.server.upload_check import read_upload
from arena.server.uploads import PASSED, Upload
from arena.submissions.names import name_beside
from arena.tournament.entrants import Entrants
from arena.tournament.stored_versions import revived

PLATFORM = "arena"


def final_entrants(competition: Competition) -> Entrants:
    league, additions = competition.league, set_on_server(competition)
    if "rank_by" not in league.places:
        league = replace(league, rank_by=BY_SCORE)  # As the class has seen it on the ladder.
    if league.format == LADDER:
        league = replace(league, format=ROUND_ROBIN, margin=None, games_per_bot=League.games_per_bot)
    league = replace(league, served=additions, grading=additions.applied_to(league.grading))
    listed, ladder = listed_bots(league, competition.folder), StoreReader(competition.folder).snapshot()
    bots, roster = list(listed.bots), class_of(competition)
    on_roster = rows_by_account(accounts_in(competition.database), roster.students)
    for entry in entries_in(competition):
        if upload := entry.for_the_final:
            bot = _finalist(competition, entry, upload, ladder, league.setup)
            # If its whole team has moved on, the roster's matching asks whose it is.
            people = entry.members or [account_numbered(competition.database, upload.account)]
            # An id that the roster now has under another name must not give the grade to that student.
            senders = tuple(Sender(each.name, each.student_id if each.id in on_roster else "") for each in people)
            bot = _with_receipt(bot, entry, upload, senders)
            name = name_beside(bot.name, {other.name for other in bots})
            bots.append(replace(bot, name=name, wanted_name=name))
    return Entrants(listed.league, bots, roster)


def _finalist(competition: Competition, entry: TeamEntry, upload: Upload, ladder: StoreReader, setup: Setup) -> BotSpec:
    bot = read_upload(competition, upload, setup)
    if entry.is_retired:
        bot = replace(bot, problem=RETIRED_BY_STAFF, blame="unclear")
    elif upload.state == PASSED and (stored := ladder.find_bot(upload.version)):
        # As it was built for the ladder, with the same packages.
        program = revived(ladder, stored, setup).program
        bot = replace(bot, program=program, problem=None, has_files=True, worked_before=True)
    return bot


def _with_receipt(bot: BotSpec, entry: TeamEntry, upload: Upload, senders: tuple[Sender, ...]) -> BotSpec:
    receipt = Receipt(
        PLATFORM,
        senders,
        moment(upload.arrived),
        notes=_notes(entry, upload),
        extended_to=entry.team.extended_to,
        extension_reason=entry.team.extension_reason,
    )
    label = entry.team.on_roster if entry.members and entry.team.on_roster else senders[0].name or entry.team.name
    return replace(bot, receipt=receipt, author=Author(entry.team.name, label))


def _notes(entry: TeamEntry, upload: Upload) -> tuple[str, ...]:
    if upload == entry.uploads[-1]:
        return ()
    which = f"Upload {entry.uploads.index(upload) + 1} of {len(entry.uploads)} counts."
    if entry.unfairly_rejected:
        return (f"{which} The last was rejected, perhaps through the server's fault.",)
    return (which,)
