"""A comparison of two programs: a league of two versions, with a results folder like any other."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.common import seeds
from arena.common.errors import InputError
from arena.common.progress import Listener, Progress, note
from arena.common.system.programs import as_typed
from arena.common.text import count
from arena.league.bots.spec import BotSpec
from arena.league.model import COMPARISON
from arena.league.setup import Setup
from arena.results.store.reader import StoreReader
from arena.results.store.records import Settings
from arena.tournament.admission import admit_all
from arena.tournament.deadline import Deadline
from arena.tournament.luck import Luck, bring_luck_up_to_date, prepare_luck
from arena.tournament.matchmakers.duel import Duel, Terms
from arena.tournament.previous_run import START_AGAIN, Past, listed, read_past
from arena.tournament.reuse_policy import reuse_for
from arena.tournament.storage import ensure_store, play_into, settings_for, stored_bot, writing_to
from arena.tournament.workers.jobs import Conditions
from arena.tournament.workers.pool import Pool
from arena.workbench.compare.result import Comparison, ComparisonInterrupted, summarise

_TITLE = "Comparison"
"""Without the bots' names, because even an anonymous report shows it."""


class Prepared(NamedTuple):
    """From a caller that has admitted the bots itself. One that then does not start forfeits its games."""

    conditions: Conditions
    luck: Luck
    deadline: Deadline


def compare_programs(
    pool: Pool,
    found: Sequence[BotSpec],
    setup: Setup,
    terms: Terms,
    seed: int | None,
    folder: Path,
    fresh: bool,
    listener: Listener,
    prepared: Prepared | None = None,
) -> Comparison:
    past = read_past(folder, fresh, seeds.new_typable() if seed is None else seed)
    bots, _ = past.recognise(found)
    new, old = bots
    settings = settings_for(_TITLE, COMPARISON, setup, past.secret if seed is None else seed, terms.sizes)
    settings = replace(settings, sides=(new.version, old.version))
    past.require_same_settings(folder, settings)
    _require_same_comparison(folder, past, settings, bots)
    luck = prepared.luck if prepared else prepare_luck(setup, terms.sizes, past.luck_weights, listener)
    settings, earlier = replace(settings, luck_left_in=luck.left_in), []
    if past.played:
        with writing_to(folder, []) as writer:
            bring_luck_up_to_date(writer, luck, setup.game, pool, listener)
        earlier = list(StoreReader(folder).games())
    duel = Duel(new.version, old.version, terms, luck.left_in, earlier)
    if earlier:
        listener(note(f"{count(duel.evidence.games, 'game')} kept."))
    forfeits = _Forfeits(duel, bots, folder, setup, listener)
    try:
        if prepared:
            conditions, deadline = replace(prepared.conditions, secret=past.secret), prepared.deadline
        else:
            reuse = reuse_for(setup, ranked=False)
            admitted, conditions = admit_all(pool, [] if duel.finished else bots, setup, past.secret, listener, reuse)
            bots, deadline = admitted or bots, Deadline()
        ensure_store(folder, settings, fresh, listener)
        with writing_to(folder, bots) as writer:
            writer.enter(settings, [stored_bot(bot, past.versions.get(bot.version)) for bot in bots], past.played, [])
            forfeits.announce()
            by_version = {bot.version: bot for bot in bots}
            play_into(writer, duel, pool, by_version, conditions, luck, forfeits.pass_on, deadline)
    except KeyboardInterrupt:
        raise ComparisonInterrupted(summarise(duel, new.name, old.name, past.secret)) from None
    return summarise(duel, new.name, old.name, past.secret)


def _require_same_comparison(folder: Path, past: Past, settings: Settings, bots: Sequence[BotSpec]) -> None:
    if (before := past.settings) is None or before.sides is None:
        return
    changes = [
        f"{side} is {bot.name}, which is not the version of {past.versions[version].name} that played there"
        for side, bot, version in zip(("NEW", "OLD"), bots, before.sides, strict=True)
        if bot.version != version
    ]
    if before.seats != settings.seats:
        changes.append(f"its tables were of {', '.join(map(str, before.seats))} seats")
    if changes:
        raise InputError(f"{folder} holds another comparison:\n{listed(changes)}\n{START_AGAIN}")


class _Forfeits:
    """Tells of each bot's first forfeit, once the game is stored."""

    def __init__(self, duel: Duel, bots: Sequence[BotSpec], folder: Path, setup: Setup, listener: Listener) -> None:
        self._duel, self._folder, self._listener = duel, folder, listener
        self._unannounced = {bot.version: bot.name for bot in bots}
        self._options = "" if setup.sandbox else " --no-sandbox"

    def pass_on(self, progress: Progress) -> None:
        self.announce()
        self._listener(progress)

    def announce(self) -> None:
        for version, (game_id, fault) in self._duel.evidence.first_forfeits.items():
            if name := self._unannounced.pop(version, None):
                words = ["arena", "replay", str(self._folder), str(game_id), "--as", name, "--into", version]
                replay = as_typed(*words) + self._options
                self._listener(
                    note(f"{name} forfeited a game ({fault.kind}). {fault.detail}\nTo reproduce it: {replay}")
                )
