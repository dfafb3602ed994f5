"""The bot that `replay --into` feeds a game to: a stored version, or a path that is run as the stored player was."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from arena.common.errors import InputError
from arena.common.text import one_line, suggestion
from arena.league.bots.spec import BotSpec, Entry, Program
from arena.league.setup import Setup
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot, StoredGame
from arena.submissions.discovery import is_builtin, named_path
from arena.submissions.named_bots import find_named
from arena.tournament.stored_versions import revived
from arena.workbench.replay.players import likeliest, list_players, player_called

_GIVE_A_PATH = "Give --into the bot's path instead."


class Substitute(NamedTuple):
    bot: BotSpec
    player: int
    cautions: list[str]
    """Where it is not run as the stored player was."""


def find_substitute(
    store: StoreReader, game: StoredGame, reference: str, viewer: str | None, setup: Setup
) -> Substitute:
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
