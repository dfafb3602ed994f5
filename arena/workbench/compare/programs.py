"""Compare two programs by playing a league of those versions, which has an ordinary results folder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from arena.common import seeds
from arena.common.errors import InputError
from arena.common.progress import Progress, ProgressListener, progress_note
from arena.common.system.programs import quote_for_shell
from arena.common.text import format_count
from arena.league.bots.spec import BotSpec
from arena.league.model import COMPARISON
from arena.league.setup import Setup
from arena.results.store.reader import StoreReader
from arena.results.store.records import LeagueSettings
from arena.tournament.admission import admit_all
from arena.tournament.deadline import RunDeadline
from arena.tournament.loop import play_and_store
from arena.tournament.luck import LuckSetup, measure_stored_luck, prepare_luck
from arena.tournament.matchmakers.duel import Duel, DuelOptions, RecordedTable
from arena.tournament.previous_run import START_AGAIN_ADVICE, PreviousRun, format_changes, read_previous_run
from arena.tournament.reuse_policy import make_reuse_options
from arena.tournament.storage import ensure_store, open_writer, settings_for, to_stored_bot
from arena.tournament.workers.jobs import Conditions
from arena.tournament.workers.pool import OutOfTimeError, Pool
from arena.workbench.compare.result import Comparison, ComparisonInterrupted, summarise_duel

_TITLE = "Comparison"
"""The title leaves out the bots' names, because even an anonymous report shows it."""


class PreparedRun(NamedTuple):
    """A prepared run comes from a caller that has already built and admitted the bots.

    The bots are not admitted again, so a bot that then fails to start forfeits its games.
    """

    conditions: Conditions
    luck: LuckSetup


def compare_programs(
    pool: Pool,
    found_bots: Sequence[BotSpec],
    setup: Setup,
    duel_options: DuelOptions,
    seed: int | None,
    folder: Path,
    fresh: bool,
    listener: ProgressListener,
    deadline: RunDeadline,
    prepared: PreparedRun | None = None,
) -> Comparison:
    """Play a comparison into `folder`, or continue the one that is stored there.

    `found_bots` holds the new bot, the old one, and then the field, if there is one. On Ctrl-C, raise
    ComparisonInterrupted with the result so far.
    """
    previous_run = read_previous_run(folder, fresh, seeds.new_short_seed() if seed is None else seed)
    bots, _ = previous_run.match_bots(found_bots)
    names = {bot.version: bot.name for bot in bots}
    secret = previous_run.secret
    settings = settings_for(_TITLE, COMPARISON, setup, secret if seed is None else seed, duel_options.sizes)
    settings = replace(settings, sides=(bots[0].version, bots[1].version))
    previous_run.require_same_settings(folder, settings)
    _require_same_comparison(folder, previous_run, settings, bots)
    luck = prepared.luck if prepared else prepare_luck(setup, duel_options.sizes, previous_run.luck_weights, listener)
    settings = replace(settings, luck_left_in=luck.left_in)
    if previous_run.played:
        with open_writer(folder, []) as writer:
            measure_stored_luck(writer, luck, setup.game, pool, listener)
    duel = Duel(list(names), duel_options, luck.left_in, _read_tables(folder) if previous_run.played else ())
    if previous_run.played:
        listener(progress_note(f"{format_count(duel.evidence.games, 'game')} kept."))
    announcer = _ForfeitAnnouncer(duel, bots, folder, setup, listener)
    try:
        if prepared:
            conditions = replace(prepared.conditions, secret=secret)
        else:
            reuse = make_reuse_options(setup, ranked=False)
            bots_to_admit = [] if duel.finished else bots
            admitted, conditions = admit_all(pool, bots_to_admit, setup, secret, listener, reuse, deadline.with_grace)
            bots = admitted or bots
        ensure_store(folder, settings, fresh, listener)
        with open_writer(folder, bots) as writer:
            stored_bots = [to_stored_bot(bot, previous_run.versions.get(bot.version)) for bot in bots]
            writer.set_league(settings, stored_bots, previous_run.played, [])
            announcer.announce()
            bots_by_version = {bot.version: bot for bot in bots}
            play_and_store(writer, duel, pool, bots_by_version, conditions, luck, announcer.on_progress, deadline)
    except OutOfTimeError:
        listener(progress_note("The time was up before the bots were built. Run again with a longer --for."))
    except KeyboardInterrupt:
        raise ComparisonInterrupted(summarise_duel(duel, names, secret, interrupted=True)) from None
    return summarise_duel(duel, names, secret)


def _read_tables(folder: Path) -> Iterator[RecordedTable]:
    store = StoreReader(folder).snapshot()
    for table, games in groupby(store.games(), key=lambda game: game.table):
        yield RecordedTable(list(games), store.recording(table), store.has_paired_deals(table))


def _require_same_comparison(
    folder: Path, previous_run: PreviousRun, settings: LeagueSettings, bots: Sequence[BotSpec]
) -> None:
    """Raise InputError if the folder holds a comparison of other versions, opponents or table sizes."""
    old_settings = previous_run.settings
    if old_settings is None or old_settings.sides is None:
        return
    changes = []
    for side, bot, old_version in zip(("NEW", "OLD"), bots[:2], old_settings.sides, strict=True):
        if bot.version != old_version:
            old_name = previous_run.versions[old_version].name
            changes.append(f"{side} is {bot.name}, which is not the version of {old_name} that played there")
    old_field = {bot.version: bot.name for bot in previous_run.bots if bot.version not in old_settings.sides}
    if old_field.keys() != {bot.version for bot in bots[2:]}:
        opponents = f"other opponents, or other versions of them: {', '.join(old_field.values())}"
        changes.append(f"NEW and OLD played {opponents if old_field else 'each other, without --against'}")
    if old_settings.seats != settings.seats:
        changes.append(f"its tables were of {', '.join(map(str, old_settings.seats))} seats")
    if changes:
        raise InputError(f"{folder} holds another comparison:\n{format_changes(changes)}\n{START_AGAIN_ADVICE}")


class _ForfeitAnnouncer:
    """The announcer reports each bot's first forfeit once its game is stored, with a command that reproduces it."""

    def __init__(
        self, duel: Duel, bots: Sequence[BotSpec], folder: Path, setup: Setup, listener: ProgressListener
    ) -> None:
        self._duel = duel
        self._folder = folder
        self._listener = listener
        self._unannounced = {bot.version: bot.name for bot in bots}
        self._replay_options = "" if setup.sandbox else " --no-sandbox"

    def on_progress(self, progress: Progress) -> None:
        self.announce()
        self._listener(progress)

    def announce(self) -> None:
        for version, (game_id, fault) in self._duel.evidence.first_forfeits.items():
            if name := self._unannounced.pop(version, None):
                arguments = ["arena", "replay", str(self._folder), str(game_id), "--as", name, "--into", version]
                command = quote_for_shell(*arguments) + self._replay_options
                self._listener(
                    progress_note(f"{name} forfeited a game ({fault.kind}). {fault.detail}\nTo reproduce it: {command}")
                )
