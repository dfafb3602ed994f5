"""Tells a stored game, as it was or as a bot would play it now."""

from functools import partial
from textwrap import indent

from arena.common.errors import InputError
from arena.common.progress import Listener, note
from arena.common.text import count
from arena.games.registry import blaming_game
from arena.referee.process_seat import ProcessSeat
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.submissions.building.cache_cleanup import using_cache
from arena.tournament.admission import admit_all
from arena.tournament.stored_versions import stored_setup
from arena.tournament.workers.jobs import command_for
from arena.tournament.workers.pool import InlinePool
from arena.workbench.narration import forfeit_remarks, narrate_game, narrate_result
from arena.workbench.replay.players import list_players, player_called, refuse_abandoned
from arena.workbench.replay.process_history import life_up_to
from arena.workbench.replay.rerun import Rerun, rerun
from arena.workbench.replay.substitute import find_substitute


def narrate_stored(store: StoreReader, stored: StoredGame, viewer: str | None) -> list[str]:
    player = None if viewer is None else player_called(stored, viewer)
    try:
        game = store.game_spec().load()
    except InputError:
        if player is not None:
            raise
        game = None
    names = stored.players
    story = narrate_game(game, store.events(stored), names, player, forfeit_remarks(stored.faults, names))
    return [_heading(stored, player), *story, *narrate_result(stored.places, stored.faults, names)]


@using_cache()
def narrate_rerun(
    store: StoreReader,
    stored: StoredGame,
    viewer: str | None,
    reference: str,
    sandbox: bool,
    time_limit: bool,
    listener: Listener,
) -> list[str]:
    store = store.snapshot()
    setup = stored_setup(store)
    setup, game = setup.relaxed(sandbox, time_limit), setup.game.load()
    bot, player, cautions = find_substitute(store, stored, reference, viewer, setup)
    refuse_abandoned(stored, player)
    [bot], conditions = admit_all(InlinePool(), [bot], setup, 0, listener)
    new_seat = partial(ProcessSeat.running, command_for(bot, conditions), game, setup.limits)
    life = life_up_to(store, stored, player)
    outcome = rerun(store, life.at_this_table, game, new_seat())
    is_the_same = bot.fingerprint == store.bot(stored.versions[player]).fingerprint
    if life.at_earlier_tables and _earlier_tables_may_matter(outcome, is_the_same, stored, player):
        earlier = count(len(life.at_earlier_tables), "game")
        listener(note(f"Its process had played {earlier} at earlier tables, which {bot.name} is now fed first."))
        outcome, cautions = rerun(store, life.games, game, new_seat()), cautions + life.cautions
    shown = store.game(outcome.game_id)
    names, remarks = shown.players, []
    for change in outcome.differences:
        with blaming_game(game.name):
            now, then = game.show_action(change.now, names), game.show_action(change.then, names)
        remarks.append((change.event, f">> {bot.name} now chooses: {now} (it was: {then})"))
    if outcome.fault:
        remarks.append((outcome.fault_event, f">> {bot.name} faults here ({outcome.fault.kind})"))
    events = store.events(shown)[: outcome.fault_event if outcome.fault else None]
    story = narrate_game(game, events, names, outcome.player, remarks + forfeit_remarks(shown.faults, names))
    return [_heading(shown, outcome.player), *story, "", *_summary(outcome, bot.name, stored, player), *cautions]


def _earlier_tables_may_matter(outcome: Rerun, is_the_same: bool, stored: StoredGame, player: int) -> bool:
    """They can take long to feed, and a bot that keeps its promise has no need of them."""
    if then := stored.fault_of(player):
        kind = outcome.fault.kind if outcome.fault else None
        return (outcome.game_id, outcome.fault_event, kind) != (stored.id, then.event, then.kind)
    return is_the_same and bool(outcome.differences or outcome.fault)


def _summary(outcome: Rerun, name: str, asked_for: StoredGame, player: int) -> list[str]:
    lines = [f"{name} printed:", indent(outcome.output, "  | "), ""] if outcome.output else []
    if outcome.game_id != asked_for.id:
        lines.append(f"It failed in game {outcome.game_id}, which the same process played before game {asked_for.id}.")
    marked = ", marked >> above" if outcome.differences else ""
    lines.append(f"{name} chose otherwise on {len(outcome.differences)} of {count(outcome.turns, 'turn')}{marked}.")
    if outcome.fault:
        lines.append(f"It faults ({outcome.fault.kind}). {outcome.fault.detail}")
    elif then := asked_for.fault_of(player):
        lines.append(f"The stored fault ({then.kind}) did not happen again.")
    return lines


def _heading(stored: StoredGame, player: int | None) -> str:
    sides = "from all sides" if player is None else f"as {stored.players[player]} saw it"
    return f"Game {stored.id}, {sides}: {list_players(stored)}"
