"""Run a league whose bots are fixed: a round robin or a gauntlet."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from arena.common.errors import ArenaError, HostError, InputError
from arena.common.progress import ProgressListener, progress_note
from arena.common.text import format_count
from arena.league.bots.spec import BotSpec
from arena.league.roster.matching import match_roster
from arena.league.roster.matching_report import describe_matching_problems
from arena.results.ratings.repeats import RepeatFinder
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.results.store.writer import StoreWriter
from arena.submissions.bot_names import refused_name_warnings
from arena.submissions.duplicates import program_keys
from arena.tournament.admission import admit, note_on_left_out, recipe_warnings, require_toolchain
from arena.tournament.matchmakers.fixed_plan import FixedPlan, PlanUntilRepeats
from arena.tournament.matchmakers.interface import Matchmaker
from arena.tournament.matchmakers.until_precise import PrecisionGoal, UntilPrecise
from arena.tournament.resume import Plan, ResumedLeague, plan_league
from arena.tournament.run import Run
from arena.tournament.storage import ensure_store, open_writer, to_stored_bot
from arena.tournament.workers.jobs import Conditions, Refusal
from arena.tournament.workers.pool import OutOfTimeError

_TIME_UP_BEFORE_ANY_GAME = (
    "The time was up before all the bots were ready, so nothing was played or changed. Run again with a longer --for."
)

_WORKED_BEFORE = "The same files worked in an earlier run, but no longer do."
"""Stores are searched for this text, so it must not change."""


def run_league(run: Run) -> None:
    entrants = run.resumed.entrants
    previous_run = run.resumed.previous_run
    listener = run.listener
    try:
        conditions = run.prepare_conditions(trusted=entrants.only_bundled_bots)
        field = _admit_field(run, conditions)
        luck = run.prepare_luck(field.plan.sizes, previous_run.luck_weights)
    except OutOfTimeError:
        ensure_store(run.folder, entrants.settings(previous_run.secret, ()), run.options.fresh, listener)
        listener(progress_note(_TIME_UP_BEFORE_ANY_GAME))
        return
    bots, plan = field.stored, field.plan
    _announce(run.resumed, plan, bots, listener)
    settings = replace(entrants.settings(previous_run.secret, plan.sizes), luck_left_in=luck.left_in)
    ensure_store(run.folder, settings, run.options.fresh, listener)
    with open_writer(run.folder, field.bots) as writer:
        writer.set_league(settings, bots, plan.kept, plan.to_play)
        run.measure_missing_luck(writer, luck)
        matchmaker = _matchmaker_for(plan, writer)
        run.play(writer, matchmaker, {bot.version: bot for bot in field.bots}, conditions, luck)
        time_is_up = not matchmaker.finished
    if not plan.sizes and not entrants.league.served:  # A live competition must still close, and ask about its bots.
        raise _too_few_bots_error(bots)
    if not run.options.is_kept:
        return
    if time_is_up:
        listener(progress_note(_time_up_message(plan, matchmaker, run.advice_to_continue())))
    if isinstance(matchmaker, UntilPrecise):
        precision_note = _note_on_precision(matchmaker, time_is_up)
        if precision_note:
            listener(progress_note(precision_note))


def _announce(resumed: ResumedLeague, plan: Plan, bots: list[StoredBot], listener: ProgressListener) -> None:
    """Send the notes that come before play: on names, on bots that are left out, on the roster and on the plan."""
    entrants, previous_run = resumed.entrants, resumed.previous_run
    notes = [*refused_name_warnings(entrants.bots), *recipe_warnings(bot for bot in bots if not bot.excluded)]
    previous_names = {old.version: old.name for old in previous_run.bots}
    for bot in bots:
        if previous_names.get(bot.version, bot.name) != bot.name:
            notes.append(f"{previous_names[bot.version]} is now called {bot.name}.")
    if left_out := note_on_left_out(bots):
        notes.append(left_out)
    if entrants.roster is not None:
        notes += describe_matching_problems(match_roster(entrants.roster, bots), bots)
    if plan.sizes and entrants.league.setup.seats not in ((), plan.sizes):
        notes.append(f"Too few bots are left for every table size. Playing at {', '.join(map(str, plan.sizes))} seats.")
    kept = sum(table.games for table in plan.kept)
    played = sum(table.games for table in previous_run.played)
    if played:
        dropped = f", {played - kept:,} set aside" if played > kept else ""
        notes.append(
            f"{format_count(kept, 'game')} kept{dropped}, {sum(table.games for table in plan.to_play):,} to play."
        )
    for message in notes:
        listener(progress_note(message))


def _time_up_message(plan: Plan, matchmaker: Matchmaker, advice: str) -> str:
    progress = matchmaker.progress()
    if progress.done == sum(table.games for table in plan.kept):
        advice += " No table was finished in that time, so allow more."
    return f"The time is up, with {format_count(progress.total - progress.done, 'game')} still to play. {advice}"


def _too_few_bots_error(bots: list[StoredBot]) -> ArenaError:
    reasons = "\n".join(f"{bot.name} ({bot.excluded_kind}): {bot.excluded}" for bot in bots if bot.excluded)
    error_class = HostError if any(bot.blame == "host" for bot in bots) else InputError
    return error_class(f"Too few bots can play to fill a table. Fix these, or add others:\n{reasons}")


@dataclass(frozen=True)
class _AdmittedField:
    """An admitted field holds a league's bots after admission, their records for the store, and the tables to play."""

    bots: list[BotSpec]
    """Each bot has the recipe that it was admitted with."""
    stored: list[StoredBot]
    plan: Plan


def _admit_field(run: Run, conditions: Conditions) -> _AdmittedField:
    """Admit the new bots, and then each earlier bot that still has games to play, because the host may have changed."""
    entrants = run.resumed.entrants
    previous_run = run.resumed.previous_run
    refusals = dict(run.resumed.known_refusals)
    bots = {bot.version: bot for bot in entrants.bots}

    def admit_and_yield_failures(versions: Collection[str]) -> Iterator[tuple[BotSpec, Refusal]]:
        chosen = [bot for version, bot in bots.items() if version in versions]
        for _, admission in admit(run.pool, chosen, conditions, run.listener, run.until, previous_run.programs):
            bots[admission.bot.version] = admission.bot
            if admission.refusal:
                yield admission.bot, admission.refusal

    tried = bots.keys() - refusals.keys()
    for bot, refusal in admit_and_yield_failures(tried):
        if bot.worked_before or _failed_after_working(previous_run.versions.get(bot.version)):
            refusals[bot.version] = _as_stopped_working(refusal)
        else:
            require_toolchain(bot, refusal)
            refusals[bot.version] = refusal
    while True:
        plan = plan_league(entrants, previous_run, {version for version, refusal in refusals.items() if refusal})
        untried = {version for table in plan.to_play for version in table.bots} - tried
        tried |= untried
        failures = list(admit_and_yield_failures(untried))
        if not failures:
            break
        if not run.options.update:
            raise HostError(_stopped_working_message(failures))
        refusals |= {bot.version: _as_stopped_working(refusal) for bot, refusal in failures}
    stored = [
        to_stored_bot(bot, previous_run.versions.get(version), refusals.get(version)) for version, bot in bots.items()
    ]
    return _AdmittedField(list(bots.values()), stored, plan)


def _failed_after_working(earlier: StoredBot | None) -> bool:
    """Return whether an earlier run excluded this version because it had stopped working."""
    return earlier is not None and (earlier.excluded or "").startswith(_WORKED_BEFORE)


def _as_stopped_working(refusal: Refusal) -> Refusal:
    """Reword the refusal of a bot that worked before. Its files have not changed, so the blame is unclear."""
    return Refusal(refusal.kind, f"{_WORKED_BEFORE} {refusal.detail}", "unclear")


def _stopped_working_message(failures: list[tuple[BotSpec, Refusal]]) -> str:
    reasons = [
        f"{bot.name} worked in an earlier run, but now fails ({refusal.kind}). {refusal.detail}"
        for bot, refusal in failures
    ]
    advice = (
        "Fix what has changed on this host, and run again. Or run with --update to continue without "
        f"{'it' if len(failures) == 1 else 'them'}, which sets those games aside and gives no grade."
    )
    return "\n".join([*reasons, advice])


def _matchmaker_for(plan: Plan, writer: StoreWriter) -> FixedPlan | UntilPrecise:
    """Return the run's matchmaker. The bots and the plan must already be in the store."""
    store = StoreReader(writer.folder).snapshot()
    repeats = RepeatFinder().add_stored_games(store) if store.settings.only_bots_vary else None
    if repeats:
        fixed_plan: FixedPlan = PlanUntilRepeats(plan.to_play, plan.kept, repeats, writer.set_planned_tables)
    else:
        fixed_plan = FixedPlan(plan.to_play, sum(table.games for table in plan.kept))
    grading = store.settings.grading
    playing = {bot.name: bot for bot in store.playing()}
    if not (grading and grading.within and plan.sizes == (2,) and playing.keys() >= grading.beat.keys()):
        return fixed_plan
    goal = PrecisionGoal(
        within=grading.within,
        max_games=grading.max_games,
        benchmarks={playing[name].version: benchmark for name, benchmark in grading.beat.items()},
        programs=program_keys(store, [bot for bot in playing.values() if bot.is_graded_under(grading)]),
        with_luck=not store.settings.luck_left_in,
    )
    matchmaker = UntilPrecise(fixed_plan, goal, store.next_game(), writer.set_planned_tables, repeats)
    matchmaker.record_games(store.games())
    return matchmaker


def _note_on_precision(matchmaker: UntilPrecise, time_is_up: bool) -> str | None:
    """Return a note if some grades are less precise than the league asks."""
    imprecise = matchmaker.imprecise_versions()
    if not imprecise:
        return None
    advice = "" if time_is_up else " They have played their `max_games`: raise that to continue."
    grades = format_count(len(imprecise), "grade")
    return (
        f"These grades are not yet as precise as `within` asks: {grades}. `arena grades` will ask about them.{advice}"
    )
