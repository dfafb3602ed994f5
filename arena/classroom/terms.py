"""Choose the grading and the roster that stored results are graded with."""

import hashlib
import os
from collections import Counter
from dataclasses import dataclass

import msgspec

from arena.common.errors import InputError
from arena.common.text import format_count
from arena.common.times import format_time
from arena.league.grading import Grading, staff_without_points
from arena.league.loader import load_league
from arena.league.model import COMPARISON, GAUNTLET, LADDER, League, RosterRules
from arena.league.roster.reader import read_optional_roster, read_roster
from arena.league.roster.student import Roster
from arena.results.store.database import PLAYED
from arena.results.store.folder import FINAL_FOLDER, OUTDATED_FILE, is_competition_folder
from arena.results.store.reader import StoreReader
from arena.results.store.records import LeagueSettings


@dataclass(frozen=True)
class GradingTerms:
    """The terms are all that grades depend on, apart from the games and the grading history."""

    grading: Grading | None
    roster: Roster | None
    roster_rules: RosterRules
    rank_by: str
    notes: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        students = (self.roster.students, self.roster.ignored) if self.roster else None
        return hashlib.sha256(msgspec.json.encode([self.grading, students, self.rank_by], order="sorted")).hexdigest()


def terms_of_last_run(settings: LeagueSettings) -> GradingTerms:
    return GradingTerms(settings.grading, settings.full_roster, settings.roster_rules, settings.rank_by)


def terms_of_league(league: League, settings: LeagueSettings) -> GradingTerms:
    """Return the terms that this league file gives to the stored results.

    A live competition keeps the deadline that was set on its server. If the league file has no roster, the server's
    accounts are the class.
    """
    if settings.served is None:
        roster = read_roster(league.roster, league.roster_rules) if league.roster else None
        return GradingTerms(league.grading, roster, league.roster_rules, league.rank_by)
    grading = settings.served.apply_to(league.grading)
    file_deadline = league.grading.deadline if league.grading else None
    notes: tuple[str, ...] = ()
    if file_deadline and grading and grading.deadline and grading.deadline != file_deadline:
        time = format_time(grading.deadline.time)
        notes = (f"The deadline is {time}, as set on the server, and not the league file's.",)
    roster = read_optional_roster(league) or settings.full_roster
    return GradingTerms(grading, roster, league.roster_rules, league.rank_by, notes)


def changed_terms(settings: LeagueSettings) -> GradingTerms | None:
    """Return the terms in the last run's league file, if it still exists and they have changed since."""
    if settings.league_file is None or not os.path.isfile(settings.league_file):
        return None
    terms = terms_of_league(load_league(settings.league_file), settings)
    return None if terms.digest == terms_of_last_run(settings).digest else terms


def require_league_results(store: StoreReader) -> None:
    """Raise InputError unless grades can come from these results."""
    if is_competition_folder(store.folder):
        raise InputError(f"This is a live competition's ladder. Close it, and grade {store.folder / FINAL_FOLDER}.")
    outdated_marker = store.folder / OUTDATED_FILE
    if outdated_marker.is_file():
        reason = outdated_marker.read_text().strip()
        raise InputError(f"{reason} Close the competition or grade again there, under Final.")
    if store.settings.format in (COMPARISON, LADDER):
        raise InputError(
            f"{store.folder} holds a {store.settings.format}. Grades come from a balanced league's results."
        )


def require_gradable(store: StoreReader, grading: Grading | None) -> Grading:
    """Return the grading, or raise InputError if it is missing or these results cannot be graded with it."""
    bots = {bot.name: bot for bot in store.bots()}
    if grading is None:
        raise InputError(
            "The league has no `grading`. Add, for example, `grading: {base: 8, beat: {random: 4}}` to its file, "
            "and pass that with --league."
        )
    # With `within`, an unfinished league can be graded, because each grade says how precise it is.
    games_left = store.games_to_play()
    if games_left and grading.within is None:
        raise InputError(
            f"The league still has {format_count(games_left, 'game')} to play. Finish it with `arena run`, then grade."
        )
    if not bots:
        raise InputError("The league was stopped before its bots were entered. Finish it with `arena run`, then grade.")
    for staff_bot in grading.beat:
        if staff_bot not in bots or bots[staff_bot].excluded:
            raise InputError(
                f"Points are given for beating '{staff_bot}', but no such bot played. Fix it or the grading."
            )
    _require_enough_games_against_staff(store, grading)
    return grading


def _require_enough_games_against_staff(store: StoreReader, grading: Grading) -> None:
    """Raise InputError if this grading needs games that the league left out, because they earned no points then."""
    settings = store.settings
    staff = {bot.name: bot.version for bot in store.playing() if bot.staff and settings.format == GAUNTLET}
    newly_graded = staff_without_points(settings.grading, staff.keys()) - staff_without_points(grading, staff.keys())
    if not (newly_graded and (grading.beat or grading.rank_bonus)):
        return
    even_share = settings.games_per_bot * sum(seats - 1 for seats in settings.seats) / len(staff)
    students = [bot.version for bot in store.playing() if not bot.staff]
    tables = store.tables(PLAYED)
    for name in sorted(newly_graded):
        games = Counter[str]()
        for table in tables:
            if staff[name] in table.bots:
                games.update(dict.fromkeys(table.bots, table.games))
        if any(games[student] < even_share / 2 for student in students):
            raise InputError(
                f"Some bots have only a few games against {name}, because it gave no points when the league ran. "
                "Run the league again with this grading, which plays the missing games. Then grade."
            )
