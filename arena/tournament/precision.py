"""Gives a run its matchmaker, and says where grades fell short of the precision that the league asks for."""

from arena.common.text import count
from arena.results.store.reader import StoreReader
from arena.results.store.writer import StoreWriter
from arena.submissions.twins import programs_of
from arena.tournament.matchmakers.fixed_plan import FixedPlan
from arena.tournament.matchmakers.until_precise import Precision, UntilPrecise
from arena.tournament.resume import Plan


def matchmaker_for(plan: Plan, writer: StoreWriter) -> FixedPlan | UntilPrecise:
    """Once the bots and the plan are entered."""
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


def note_on_precision(matchmaker: UntilPrecise, time_is_up: bool) -> str | None:
    if not (unsure := matchmaker.unsure()):
        return None
    why = "" if time_is_up else " They have played their `max_games`: raise that to go on."
    return f"Not yet as precise as `within` asks: {count(len(unsure), 'grade')}, which `arena grades` flags.{why}"
