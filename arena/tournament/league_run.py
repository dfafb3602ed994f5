"""Runs a league whose bots are fixed: a round robin or a gauntlet."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from arena.common.errors import ArenaError, HostError, InputError
from arena.common.progress import Listener, note
from arena.common.text import count
from arena.league.bots.spec import BotSpec
from arena.league.roster.accounting import problems_in
from arena.league.roster.matching import match_roster
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.results.store.writer import StoreWriter
from arena.submissions.names import refused_wishes
from arena.submissions.twins import programs_of
from arena.tournament.admission import admit, cautions, note_on_left_out, require_toolchain
from arena.tournament.matchmakers.fixed_plan import FixedPlan
from arena.tournament.matchmakers.interface import Matchmaker
from arena.tournament.matchmakers.until_precise import Precision, UntilPrecise
from arena.tournament.resume import Plan, Resumed, plan_league
from arena.tournament.run import Run
from arena.tournament.storage import ensure_store, stored_bot, writing_to
from arena.tournament.workers.jobs import Conditions, Refusal
from arena.tournament.workers.pool import OutOfTime

_BEFORE_ANY_GAME = (
    "The time was up before the bots were all built and greeted and the game was ready, so nothing was played, and no "
    "new or changed bot was taken in. Run again, for longer."
)

_WORKED_BEFORE = "The same files worked in an earlier run, but no longer do."


def run_league(run: Run) -> None:
    entrants, past, listener = run.resumed.entrants, run.resumed.past, run.listener
    try:
        conditions = run.prepare_conditions(trusted=entrants.all_arenas_own)
        field = _settle_field(run, conditions)
        luck = run.prepare_luck(field.plan.sizes, past.luck_weights)
    except OutOfTime:
        ensure_store(run.folder, entrants.settings(past.secret, ()), run.options.fresh, listener)
        listener(note(_BEFORE_ANY_GAME))
        return
    bots, plan = field.stored, field.plan
    _announce(run.resumed, plan, bots, listener)
    settings = replace(entrants.settings(past.secret, plan.sizes), luck_left_in=luck.left_in)
    ensure_store(run.folder, settings, run.options.fresh, listener)
    with writing_to(run.folder, field.bots) as writer:
        writer.enter(settings, bots, plan.kept, plan.to_play)
        run.measure_missing_luck(writer, luck)
        matchmaker = _matchmaker_for(plan, writer)
        run.play(writer, matchmaker, {bot.version: bot for bot in field.bots}, conditions, luck)
        time_is_up = not matchmaker.finished
    if not plan.sizes:
        raise _too_few(bots)
    if time_is_up:
        listener(note(_time_is_up(plan, matchmaker, run.advice_to_go_on())))
    if isinstance(matchmaker, UntilPrecise) and (shortfall := _note_on_precision(matchmaker, time_is_up)):
        listener(note(shortfall))


def _announce(resumed: Resumed, plan: Plan, bots: list[StoredBot], listener: Listener) -> None:
    entrants, past = resumed.entrants, resumed.past
    notes = [*refused_wishes(entrants.bots), *cautions(bot for bot in bots if not bot.excluded)]
    names_before = {old.version: old.name for old in past.bots}
    for bot in bots:
        if names_before.get(bot.version, bot.name) != bot.name:
            notes.append(f"{names_before[bot.version]} is now called {bot.name}.")
    if left_out := note_on_left_out(bots):
        notes.append(left_out)
    if entrants.roster is not None:
        notes += problems_in(match_roster(entrants.roster, bots), bots)
    if plan.sizes and entrants.league.setup.seats not in ((), plan.sizes):
        notes.append(f"Too few bots are left for every table size. Playing at {', '.join(map(str, plan.sizes))} seats.")
    kept, played = (sum(table.games for table in tables) for tables in (plan.kept, past.played))
    if played:
        dropped = f", {played - kept:,} set aside" if played > kept else ""
        notes.append(f"{count(kept, 'game')} kept{dropped}, {sum(table.games for table in plan.to_play):,} to play.")
    for message in notes:
        listener(note(message))


def _time_is_up(plan: Plan, matchmaker: Matchmaker, advice: str) -> str:
    progress = matchmaker.progress()
    if progress.done == sum(table.games for table in plan.kept):
        advice += " No table was finished in that time, so allow more."
    return f"The time is up, with {count(progress.total - progress.done, 'game')} still to play. {advice}"


def _too_few(bots: list[StoredBot]) -> ArenaError:
    reasons = "\n".join(f"{bot.name} ({bot.excluded_kind}): {bot.excluded}" for bot in bots if bot.excluded)
    failure = HostError if any(bot.blame == "host" for bot in bots) else InputError
    return failure(f"Too few bots can play to fill a table. Fix these, or add others:\n{reasons}")


@dataclass(frozen=True)
class _Field:
    bots: list[BotSpec]
    """With the recipes that they were admitted by."""
    stored: list[StoredBot]
    plan: Plan


def _settle_field(run: Run, conditions: Conditions) -> _Field:
    """Admit the newcomers, and then each earlier bot that has games to play: the host may have changed since."""
    entrants, past, verdicts = run.resumed.entrants, run.resumed.past, dict(run.resumed.verdicts)
    bots = {bot.version: bot for bot in entrants.bots}

    def failures_among(versions: Collection[str]) -> Iterator[tuple[BotSpec, Refusal]]:
        chosen = [bot for version, bot in bots.items() if version in versions]
        for _, admission in admit(run.pool, chosen, conditions, run.listener, run.until, past.programs):
            bots[admission.bot.version] = admission.bot
            if admission.refusal:
                yield admission.bot, admission.refusal

    tried = bots.keys() - verdicts.keys()
    for bot, refusal in failures_among(tried):
        if bot.worked_before or _failed_after_working(past.versions.get(bot.version)):
            verdicts[bot.version] = _no_longer_works(refusal)
        else:
            require_toolchain(bot, refusal)
            verdicts[bot.version] = refusal
    while True:
        plan = plan_league(entrants, past, {version for version, refusal in verdicts.items() if refusal})
        untried = {version for table in plan.to_play for version in table.bots} - tried
        tried |= untried
        if not (failures := list(failures_among(untried))):
            break
        if not run.options.update:
            raise HostError(_cannot_go_on(failures))
        verdicts |= {bot.version: _no_longer_works(refusal) for bot, refusal in failures}
    stored = [stored_bot(bot, past.versions.get(version), verdicts.get(version)) for version, bot in bots.items()]
    return _Field(list(bots.values()), stored, plan)


def _failed_after_working(earlier: StoredBot | None) -> bool:
    return earlier is not None and (earlier.excluded or "").startswith(_WORKED_BEFORE)


def _no_longer_works(refusal: Refusal) -> Refusal:
    """Its files have not changed, so something else has."""
    return Refusal(refusal.kind, f"{_WORKED_BEFORE} {refusal.detail}", "unclear")


def _cannot_go_on(failures: list[tuple[BotSpec, Refusal]]) -> str:
    reasons = [f"{bot.name} worked in an earlier run, but now fails ({no.kind}). {no.detail}" for bot, no in failures]
    advice = (
        "Mend what has changed on this host, and run again. Or run with --update to go on without "
        f"{'it' if len(failures) == 1 else 'them'}, which sets those games aside and gives no grade."
    )
    return "\n".join([*reasons, advice])


def _matchmaker_for(plan: Plan, writer: StoreWriter) -> FixedPlan | UntilPrecise:
    """Return the run's matchmaker. The bots and the plan must already be in the store."""
    store = StoreReader(writer.folder).snapshot()
    fixed, grading = FixedPlan(plan.to_play, sum(table.games for table in plan.kept)), store.settings.grading
    playing = {bot.name: bot for bot in store.playing()}
    if not (grading and grading.within and plan.sizes == (2,) and playing.keys() >= grading.beat.keys()):
        return fixed
    goal = Precision(
        within=grading.within,
        max_games=grading.max_games,
        benchmarks={playing[name].version: benchmark for name, benchmark in grading.beat.items()},
        programs=programs_of(store, [bot for bot in playing.values() if bot.is_graded_under(grading)]),
        with_luck=not store.settings.luck_left_in,
    )
    matchmaker = UntilPrecise(fixed, goal, store.next_game(), writer.plan)
    matchmaker.hear(store.games())
    return matchmaker


def _note_on_precision(matchmaker: UntilPrecise, time_is_up: bool) -> str | None:
    """Return a note if some grades are less precise than the league asks."""
    if not (unsure := matchmaker.unsure()):
        return None
    why = "" if time_is_up else " They have played their `max_games`: raise that to go on."
    return f"Not yet as precise as `within` asks: {count(len(unsure), 'grade')}, which `arena grades` flags.{why}"
