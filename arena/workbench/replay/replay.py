"""Describe a stored game, either as it was played or with the choices that a bot would make in it now."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from arena.common.errors import InputError
from arena.common.progress import ProgressListener, progress_note
from arena.common.text import did_you_mean, format_count, one_line
from arena.games.registry import blaming_game
from arena.league.bots.spec import BotSpec, Entry, Program
from arena.league.setup import Setup
from arena.referee.logs import GameLogs
from arena.referee.process_seat import ProcessSeat
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot, StoredGame
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.discovery import is_builtin, literal_path
from arena.submissions.named_bots import find_named_bots
from arena.tournament.admission import admit_all
from arena.tournament.stored_versions import require_sandbox_for_stored, restore_bot, stored_setup
from arena.tournament.workers.jobs import command_for
from arena.tournament.workers.pool import InlinePool
from arena.workbench.narration import forfeit_remarks, log_remarks, narrate_game, narrate_result
from arena.workbench.replay.players import find_player, format_players, most_likely_player, refuse_abandoned
from arena.workbench.replay.process_history import find_process_games
from arena.workbench.replay.rerun import RerunResult, rerun_games

_USE_PATH_HINT = "Give --into the bot's path instead."


def narrate_stored(store: StoreReader, stored: StoredGame, viewer: str | None) -> list[str]:
    """Return the lines that describe a stored game, as the player `viewer` saw it or with nothing hidden."""
    player = None if viewer is None else find_player(stored, viewer)
    try:
        game = store.game_spec().load()
    except InputError:
        if player is not None:
            raise
        game = None
    names = stored.player_names
    remarks = log_remarks(stored_logs(store, stored, viewer), names) + forfeit_remarks(stored.faults, names)
    narration = narrate_game(game, store.events(stored), names, player, remarks)
    return [_heading(stored, player), *narration, *narrate_result(stored.places, stored.faults, names)]


def stored_logs(store: StoreReader, stored: StoredGame, viewer: str | None) -> GameLogs:
    """Return what the player `viewer` printed in a stored game, or else what every player printed."""
    if viewer is None:
        return store.game_logs(stored, stored.versions)
    player = find_player(stored, viewer)
    logs = store.game_logs(stored, [stored.versions[player]])
    return {player: logs[player]} if player in logs else {}


@using_cache()
def narrate_rerun(
    store: StoreReader,
    stored: StoredGame,
    viewer: str | None,
    reference: str,
    sandbox: bool,
    time_limit: bool,
    listener: ProgressListener,
) -> list[str]:
    """Send one player's stored messages to the bot that `reference` names, and return the lines to print.

    The lines describe the stored game, and mark each turn where the bot chooses differently or faults. `viewer` names
    the player. If it is None, the player is guessed from the bot.
    """
    store = store.snapshot()
    setup = stored_setup(store).relaxed(keep_sandbox=sandbox, keep_time_limits=time_limit)
    game = setup.game.load()
    bot, player, cautions = _find_substitute(store, stored, reference, viewer, setup)
    refuse_abandoned(stored, player)
    [bot], conditions = admit_all(InlinePool(), [bot], setup, 0, listener)
    new_seat = partial(ProcessSeat.for_command, command_for(bot, conditions), game, setup.limits)
    history = find_process_games(store, stored, player)
    result = rerun_games(store, history.at_this_table, game, new_seat())
    is_same_version = bot.fingerprint == store.bot(stored.versions[player]).fingerprint
    if history.at_earlier_tables and _earlier_tables_may_matter(result, is_same_version, stored, player):
        earlier_games = format_count(len(history.at_earlier_tables), "game")
        listener(
            progress_note(f"Its process had played {earlier_games} at earlier tables, which {bot.name} now gets first.")
        )
        result = rerun_games(store, history.games, game, new_seat())
        cautions = cautions + history.cautions
    shown_game = store.game(result.game_id)
    names = shown_game.player_names
    remarks = log_remarks({result.player: result.log}, [bot.name] * len(names))
    for change in result.changed_choices:
        with blaming_game(game.name):
            new_text = game.show_action(change.new_action, names)
            stored_text = game.show_action(change.stored_action, names)
        remarks.append((change.event, f">> {bot.name} now chooses: {new_text} (it was: {stored_text})"))
    events = store.events(shown_game)
    if result.fault:
        remarks.append((result.fault_event, f">> {bot.name} faults here ({result.fault.kind})"))
        events = events[: result.fault_event]
    narration = narrate_game(game, events, names, result.player, remarks + forfeit_remarks(shown_game.faults, names))
    summary = _summarise_rerun(result, bot.name, stored, player)
    return [_heading(shown_game, result.player), *narration, "", *summary, *cautions]


def _earlier_tables_may_matter(result: RerunResult, is_same_version: bool, stored: StoredGame, player: int) -> bool:
    """Return whether the rerun failed to reproduce what was stored, which the earlier tables may explain.

    The earlier tables are not always sent, because they can take a long time. A bot that keeps its promise to be
    reusable does not depend on them.
    """
    if stored_fault := stored.fault_of(player):
        kind = result.fault.kind if result.fault else None
        return (result.game_id, result.fault_event, kind) != (stored.id, stored_fault.event, stored_fault.kind)
    return is_same_version and bool(result.changed_choices or result.fault)


def _summarise_rerun(result: RerunResult, name: str, requested: StoredGame, player: int) -> list[str]:
    lines = []
    if result.game_id != requested.id:
        lines.append(f"It failed in game {result.game_id}, which the same process played before game {requested.id}.")
    marked = ", marked >> above" if result.changed_choices else ""
    lines.append(
        f"{name} chose differently on {len(result.changed_choices)} of {format_count(result.turns, 'turn')}{marked}."
    )
    if result.fault:
        lines.append(f"It faults ({result.fault.kind}). {result.fault.detail}")
    elif stored_fault := requested.fault_of(player):
        lines.append(f"The stored fault ({stored_fault.kind}) did not happen again.")
    return lines


def _heading(stored: StoredGame, player: int | None) -> str:
    viewpoint = "with nothing hidden" if player is None else f"as {stored.player_names[player]} saw it"
    return f"Game {stored.id}, {viewpoint}: {format_players(stored)}"


class Substitute(NamedTuple):
    """A substitute is the bot that is sent a stored player's messages, with the number of that player."""

    bot: BotSpec
    player: int
    cautions: list[str]
    """The cautions say where the bot is not run in the same way as the stored player was."""


def _find_substitute(
    store: StoreReader, game: StoredGame, reference: str, viewer: str | None, setup: Setup
) -> Substitute:
    """Return the bot that `--into` names: a stored version, or a path that is run as the stored player was."""
    entry = Entry(reference)
    players = [store.bot(version) for version in game.versions]
    stored = None
    if not (is_builtin(entry) or literal_path(entry)):
        stored = next((bot for bot in players if bot.name == reference), None) or store.find_bot(reference)
        if stored is None and (hint := did_you_mean(reference, game.bots)):
            raise InputError(f"There is no bot at '{one_line(reference)}', and no stored one of that name.{hint}")
    bot = restore_bot(store, stored, setup, _USE_PATH_HINT) if stored else find_named_bots([entry], setup)[0]
    player = _guess_player(game, players, bot) if viewer is None else find_player(game, viewer)
    if stored:
        require_sandbox_for_stored(stored, store, setup)
        return Substitute(bot, player, [])
    bot, cautions = _with_player_settings(players[player], bot, entry, setup)
    if reference == players[player].name and bot.fingerprint != players[player].fingerprint:
        cautions.append(
            f"'{reference}' is a path here, so its present files ran. To run the stored version, give --into "
            f"{players[player].version}."
        )
    return Substitute(bot, player, cautions)


def _guess_player(game: StoredGame, players: Sequence[StoredBot], bot: BotSpec) -> int:
    """Return the player that `bot` most likely replaces. Raise InputError if no clue points to a single version."""
    same_version = [number for number, player in enumerate(players) if player.version == bot.version]
    same_files = [number for number, player in enumerate(players) if bot.origin and player.origin == bot.origin]
    same_name = [number for number, player in enumerate(players) if player.name == bot.name]
    forfeited = [fault.player for fault in game.faults]
    variants_that_forfeited = [number for number in same_files if number in forfeited]
    for candidates in (same_version, variants_that_forfeited, same_name, same_files, forfeited):
        if len({game.versions[number] for number in candidates}) == 1:
            return most_likely_player(game, candidates)
    raise InputError(f"Whose messages should {bot.name} get? Add --as with one of: {format_players(game)}.")


def _with_player_settings(player: StoredBot, bot: BotSpec, entry: Entry, setup: Setup) -> tuple[BotSpec, list[str]]:
    """Return the bot with the stored player's settings, and cautions about the settings that it did not get.

    Any bot can take the player's environment variables. Only the same program understands its arguments and its build
    and run commands.
    """
    if (stored := player.program) is None:
        if bot.fingerprint == player.fingerprint:
            return bot, []
        return bot, [f"These results do not say which `args` and `env` {player.name} had, so {bot.name} got none."]
    if _is_same_program(player, stored, bot):
        if player.commands_from_league:
            entry = replace(entry, build=stored.recipe.build, run=stored.recipe.run)
        entry = replace(entry, args=stored.args, env=stored.env, entry=stored.recipe.chosen or None)
        [bot] = find_named_bots([entry], replace(setup, dependencies=stored.dependencies))
        if bot.fingerprint == stored.fingerprint and not bot.problem:
            bot = replace(bot, program=stored)
        return bot, []
    bot = replace(bot, program=replace(bot.program, env=stored.env, dependencies=stored.dependencies))
    if not stored.args:
        return bot, []
    return bot, [
        f"{bot.name} is another program, so it did not get {player.name}'s arguments: {shlex.join(stored.args)}"
    ]


def _is_same_program(player: StoredBot, stored: Program, bot: BotSpec) -> bool:
    """Return whether `bot` has the stored player's source, or has its file name and so may be an edited copy."""
    same_file_name = bool(bot.origin) and os.path.basename(bot.origin) == os.path.basename(player.origin)
    return same_file_name or bot.program.source == stored.source
