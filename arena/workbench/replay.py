"""Tells a stored game, as it was or as a bot would play it now."""

from textwrap import indent

from arena.errors import InputError
from arena.games.registry import blaming_game
from arena.league.model import League
from arena.progress import Listener
from arena.referee.process_seat import ProcessSeat
from arena.store.reader import StoreReader
from arena.store.records import StoredGame
from arena.text import count, one_line
from arena.workbench.bench import InlinePool, name_bots, ready, relaxed
from arena.workbench.rerun import Rerun, rerun
from arena.workbench.story import forfeit_remarks, tell_game, tell_result
from arena.workers.jobs import command_for


def tell_stored(store: StoreReader, stored: StoredGame, viewer: str | None) -> list[str]:
    player = None if viewer is None else _player(stored, viewer)
    try:
        game = store.game_spec().load()
    except InputError:
        if player is not None:
            raise
        game = None
    names = stored.bots
    story = tell_game(game, store.events(stored), names, player, forfeit_remarks(stored.faults, names))
    return [_heading(stored, player), *story, *tell_result(stored.places, stored.faults, names)]


def tell_rerun(
    store: StoreReader,
    stored: StoredGame,
    viewer: str | None,
    reference: str,
    sandbox: bool,
    time_limit: bool,
    tell: Listener,
) -> list[str]:
    settings = store.settings
    league = League(settings.name, (), store.game_spec(), limits=settings.limits, allow_read=settings.allow_read)
    league, game = relaxed(league, sandbox, time_limit), league.game.load()
    [bot] = name_bots([reference], league)
    player = _likely_player(stored, bot.name) if viewer is None else _player(stored, viewer)
    if any(fault.player == player and fault.kind == "abandoned" for fault in stored.faults):
        raise InputError(f"{stored.bots[player]} had abandoned that table, and was sent nothing. Try an earlier game.")
    conditions = ready(InlinePool(), [bot], league, 0, tell)
    outcome = rerun(store, stored, player, game, ProcessSeat.running(command_for(bot, conditions), game, league.limits))
    shown = store.game(outcome.game_id)
    player, names = shown.bots.index(stored.bots[player]), shown.bots
    remarks = []
    for change in outcome.differences:
        with blaming_game(game.name):
            now, then = game.show_action(change.now, names), game.show_action(change.then, names)
        remarks.append((change.event, f">> {bot.name} now chooses: {now} (it was: {then})"))
    if outcome.fault:
        remarks.append((outcome.fault_event, f">> {bot.name} faults here ({outcome.fault.kind})"))
    events = store.events(shown)[: outcome.fault_event if outcome.fault else None]
    story = tell_game(game, events, names, player, remarks + forfeit_remarks(shown.faults, names))
    return [_heading(shown, player), *story, "", *_summary(outcome, bot.name, stored, player)]


def _summary(outcome: Rerun, name: str, asked_for: StoredGame, player: int) -> list[str]:
    lines = [f"{name} printed:", indent(outcome.output, "  | "), ""] if outcome.output else []
    if outcome.game_id != asked_for.id:
        lines.append(f"It failed in game {outcome.game_id}, which the same process played before game {asked_for.id}.")
    marked = ", marked >> above" if outcome.differences else ""
    lines.append(f"{name} chose otherwise on {len(outcome.differences)} of {count(outcome.turns, 'turn')}{marked}.")
    if outcome.fault:
        lines.append(f"It faults ({outcome.fault.kind}). {outcome.fault.detail}")
    elif then := next((fault for fault in asked_for.faults if fault.player == player), None):
        lines.append(f"The stored fault ({then.kind}) did not happen again.")
    return lines


def _heading(stored: StoredGame, player: int | None) -> str:
    sides = "from all sides" if player is None else f"as {stored.bots[player]} saw it"
    return f"Game {stored.id}, {sides}: {_players(stored)}"


def _players(stored: StoredGame) -> str:
    return ", ".join(f"{number} {name}" for number, name in enumerate(stored.bots))


def _player(stored: StoredGame, viewer: str) -> int:
    numbers = [str(number) for number in range(len(stored.bots))]
    for choices in (stored.bots, numbers):
        if viewer in choices:
            return choices.index(viewer)
    raise InputError(f"'{one_line(viewer)}' is not in game {stored.id}. Its players are: {_players(stored)}.")


def _likely_player(stored: StoredGame, name: str) -> int:
    if name in stored.bots:
        return stored.bots.index(name)
    if len(stored.faults) == 1:
        return stored.faults[0].player
    raise InputError(f"Whose messages should {name} get? Add --as with one of: {_players(stored)}.")
