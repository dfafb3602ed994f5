"""Tells a stored game, as it was or as a bot would play it now."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from textwrap import indent
from typing import NamedTuple

from arena.common.errors import InputError
from arena.common.progress import Listener, note
from arena.common.text import count, one_line, suggestion
from arena.games.registry import blaming_game
from arena.league.bots.spec import BotSpec, Entry, Program
from arena.league.setup import Setup
from arena.referee.process_seat import ProcessSeat
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot, StoredGame
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.discovery import is_builtin, named_path
from arena.submissions.named_bots import find_named
from arena.tournament.admission import admit_all
from arena.tournament.stored_versions import revived, stored_setup
from arena.tournament.workers.jobs import command_for
from arena.tournament.workers.pool import InlinePool
from arena.workbench.narration import forfeit_remarks, narrate_game, narrate_result
from arena.workbench.replay.players import likeliest, list_players, player_called, refuse_abandoned
from arena.workbench.replay.process_history import life_up_to
from arena.workbench.replay.rerun import Rerun, rerun

_GIVE_A_PATH = "Give --into the bot's path instead."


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
    bot, player, cautions = _find_substitute(store, stored, reference, viewer, setup)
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


class Substitute(NamedTuple):
    bot: BotSpec
    player: int
    cautions: list[str]
    """Where it is not run as the stored player was."""


def _find_substitute(
    store: StoreReader, game: StoredGame, reference: str, viewer: str | None, setup: Setup
) -> Substitute:
    """Return the bot that `--into` names: a stored version, or a path that is run as the stored player was."""
    entry, players = Entry(reference), [store.bot(version) for version in game.versions]
    stored = None
    if not (is_builtin(entry) or named_path(entry)):
        stored = next((bot for bot in players if bot.name == reference), None) or store.find_bot(reference)
        if stored is None and (hint := suggestion(reference, game.bots)):
            raise InputError(f"There is no bot at '{one_line(reference)}', and no stored one of that name.{hint}")
    bot = revived(store, stored, setup, _GIVE_A_PATH) if stored else find_named([entry], setup)[0]
    player = _likely_player(game, players, bot) if viewer is None else player_called(game, viewer)
    if stored:
        return Substitute(bot, player, [])
    bot, cautions = _run_as(players[player], bot, entry, setup)
    return Substitute(bot, player, cautions)


def _likely_player(game: StoredGame, players: Sequence[StoredBot], bot: BotSpec) -> int:
    same_version = [number for number, player in enumerate(players) if player.version == bot.version]
    same_files = [number for number, player in enumerate(players) if bot.origin and player.origin == bot.origin]
    same_name = [number for number, player in enumerate(players) if player.name == bot.name]
    forfeiters = [fault.player for fault in game.faults]
    variants_that_forfeited = [number for number in same_files if number in forfeiters]
    for candidates in (same_version, variants_that_forfeited, same_name, same_files, forfeiters):
        if len({game.versions[number] for number in candidates}) == 1:
            return likeliest(game, candidates)
    raise InputError(f"Whose messages should {bot.name} get? Add --as with one of: {list_players(game)}.")


def _run_as(player: StoredBot, bot: BotSpec, entry: Entry, setup: Setup) -> tuple[BotSpec, list[str]]:
    """Any bot can take the player's variables, but only the same program knows its arguments and commands."""
    if (stored := player.program) is None:
        if bot.fingerprint == player.fingerprint:
            return bot, []
        return bot, [f"These results do not say which `args` and `env` {player.name} had, so {bot.name} got none."]
    if _is_the_same_program(player, stored, bot):
        if player.commands_from_league:
            entry = replace(entry, build=stored.recipe.build, run=stored.recipe.run)
        entry = replace(entry, args=stored.args, env=stored.env, entry=stored.recipe.chosen or None)
        [bot] = find_named([entry], replace(setup, dependencies=stored.dependencies))
        return (replace(bot, program=stored) if bot.fingerprint == stored.fingerprint and not bot.problem else bot), []
    bot = replace(bot, program=replace(bot.program, env=stored.env, dependencies=stored.dependencies))
    if not stored.args:
        return bot, []
    return bot, [
        f"{bot.name} is another program, so it did not get {player.name}'s arguments: {shlex.join(stored.args)}"
    ]


def _is_the_same_program(player: StoredBot, stored: Program, bot: BotSpec) -> bool:
    """Mended or not."""
    same_file_name = bool(bot.origin) and os.path.basename(bot.origin) == os.path.basename(player.origin)
    return same_file_name or bot.program.source == stored.source
