"""Ask all the bots for their choices in the same positions, in the sandbox and within a time budget."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from arena.classroom.similarity.compared_bots import ComparedBot
from arena.classroom.similarity.play_likeness import MIN_POSITIONS, PlayComparison
from arena.classroom.similarity.position_job import NO_ANSWER, SHARE_ASKED_AGAIN, Answers, AskBot
from arena.classroom.similarity.positions import POSITION_COUNT, make_script
from arena.common.errors import HostError, InputError
from arena.common.progress import Progress, ProgressListener
from arena.common.text import format_list
from arena.games.registry import GameSpec
from arena.league.bots import cache
from arena.league.bots.spec import BotSpec, Entry, Program
from arena.league.setup import Setup
from arena.results.store.reader import StoreReader
from arena.submissions.building.runtime import require_hidden_from_bots
from arena.submissions.discovery import find_bots
from arena.submissions.languages.detection import detect_recipe
from arena.tournament.bot_weights import provide_weights
from arena.tournament.packages import provide_packages
from arena.tournament.stored_versions import restore_bot
from arena.tournament.workers.jobs import Conditions, ProbeHost
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_all, run_one

_SECONDS_PER_WORKER = 30.0
"""Each worker adds this much to the thinking time that is divided among the bots."""
_MAX_SECONDS_PER_BOT = 15.0
_MIN_SECONDS_PER_BOT = 3.0
"""Even a bot that is expected to need less gets this much time, so that a busy host does not cut it short."""
_SECONDS_PER_REFERENCE = 4.0
"""A kit, an example or a built-in bot gets this much time."""

_TOO_SLOW_REASON = "it is too slow to answer enough positions; add --workers to give each bot more time"


@dataclass
class PlayResult:
    """A play result holds the comparison of the bots' choices, and cautions about the bots that it leaves out."""

    play: PlayComparison | None = None
    """The comparison is None if no bot answered enough positions."""
    cautions: list[str] = field(default_factory=list)


def compare_play(
    store: StoreReader, game: GameSpec, bots: Sequence[ComparedBot], pool: LocalPool, listener: ProgressListener
) -> PlayResult:
    """Ask each bot that can run, and compare the answers. Raise HostError or InputError if no bot can be run."""
    settings = store.settings
    result = PlayResult()
    left_out_by_reason = defaultdict[str, list[ComparedBot]](list)
    sandbox = _has_sandbox(store, pool)
    if sandbox:
        require_hidden_from_bots({bot.store.folder for bot in bots if bot.store}, settings.allow_read)
    else:
        result.cautions.append("The bots ran without a sandbox, as they did in the league, because this host has none.")
    conditions = Conditions(game, settings.limits, int(settings.seed), sandbox, settings.allow_read)
    script = make_script(game.load(), settings.seats, conditions.secret)
    encoded_script = msgspec.json.encode(script)
    positions = [position for scripted_game in script for position in scripted_game.positions]

    seconds_per_move = _seconds_per_move(bots)
    seconds_per_bot = _seconds_per_bot(list(seconds_per_move.values()), pool.size)
    jobs = {}
    for bot in filter(_can_run, bots):
        if reason := _reason_to_skip(bot, seconds_per_move, seconds_per_bot, sandbox):
            left_out_by_reason[reason].append(bot)
            continue
        try:
            spec = _make_bot_spec(bot, conditions, listener)
        except (HostError, InputError) as error:
            left_out_by_reason[f"its packages or files are not available: {error}"].append(bot)
        else:
            seconds = max(seconds_per_bot, _MIN_SECONDS_PER_BOT) if bot.stored else _SECONDS_PER_REFERENCE
            jobs[bot] = AskBot(spec, conditions, encoded_script, seconds)

    answers = dict(_run_jobs(jobs, pool, listener))
    for bot in jobs:
        if sum(choice != NO_ANSWER for choice in answers[bot].first_choices) < MIN_POSITIONS:
            fault = answers.pop(bot).fault
            reason = f"it failed ({fault}); `arena check` shows why" if fault else _TOO_SLOW_REASON
            left_out_by_reason[reason].append(bot)
    if answers:
        # The answers are put in the order of the jobs, because they arrive in any order.
        play = PlayComparison(positions, {bot: answers[bot] for bot in jobs if bot in answers})
        result.play = play
        left_out_by_reason["it leaves too many choices to chance"] += play.too_random_bots()
        left_out_by_reason["it follows a rule so plain that anyone might write it"] += play.too_simple_bots()
    for reason, group in left_out_by_reason.items():
        # Kits and examples are not reported, because those that are for another game are expected to fail.
        names = [bot.name for bot in group if bot.role not in ("kit", "example")]
        if names:
            result.cautions.append(f"Not compared in play ({reason}): {format_list(names, len(names))}.")
    return result


def _has_sandbox(store: StoreReader, pool: LocalPool) -> bool:
    """Return whether this host has a sandbox. If it has, the bots use it even if the league ran without one.

    Without a sandbox, raise HostError unless the league is known to have run without any protection too.
    """
    support = run_one(pool, ProbeHost())
    protections = store.protections()
    if not support.isolation and (not protections or any(protections)):
        raise HostError(f"Bots cannot be isolated here: {support.obstacle}. Use a host where `arena doctor` passes.")
    return support.isolation is not None


def _seconds_per_move(bots: Sequence[ComparedBot]) -> dict[ComparedBot, float]:
    """Return the mean time for a move of each bot that has played in its league."""
    times_by_store = {store: store.move_times() for store in {bot.store for bot in bots if bot.store}}
    return {
        bot: times.seconds / max(1, times.moves)
        for bot in bots
        if bot.store and bot.stored and (times := times_by_store[bot.store].get(bot.stored.version))
    }


def _seconds_per_bot(seconds_per_move: list[float], workers: int) -> float:
    """Return the time limit for each bot, given each bot's mean time for a move in the league.

    The time that the fast bots do not need is divided among the slow ones.
    """
    seconds_left = _SECONDS_PER_WORKER * workers
    for number, move_seconds in enumerate(sorted(seconds_per_move)):
        needed = move_seconds * POSITION_COUNT * (1 + SHARE_ASKED_AGAIN)
        equal_share = seconds_left / (len(seconds_per_move) - number)
        if needed > equal_share:
            return min(equal_share, _MAX_SECONDS_PER_BOT)
        seconds_left -= needed
    return _MAX_SECONDS_PER_BOT


def _can_run(bot: ComparedBot) -> bool:
    return bot.stored.source_kept if bot.stored else bool(bot.tree) or bot.role == "builtin"


def _reason_to_skip(
    bot: ComparedBot, seconds_per_move: Mapping[ComparedBot, float], seconds: float, sandbox: bool
) -> str | None:
    if (stored := bot.stored) is None:
        return None
    if stored.excluded:
        return "it was left out of the league"
    assert bot.store is not None
    if not sandbox and any(bot.store.protections()):
        return "its league ran in a sandbox, and this host has none"
    if not sandbox and bot not in seconds_per_move:
        return "it has played no game yet, and there is no sandbox"
    if seconds_per_move.get(bot, 0) * MIN_POSITIONS > seconds * (1 - SHARE_ASKED_AGAIN):
        return _TOO_SLOW_REASON
    return None


def _make_bot_spec(bot: ComparedBot, conditions: Conditions, listener: ProgressListener) -> BotSpec:
    if bot.tree:
        return BotSpec(bot.name, Program(detect_recipe(bot.tree), cache.store_tree(bot.tree)))
    store, stored = bot.store, bot.stored
    if store is None or stored is None:
        return provide_weights(find_bots([Entry(bot.name)], conditions.game.load()), conditions.game, listener)[0]
    return provide_packages([restore_bot(store, stored, Setup(conditions.game))], conditions.sandbox, listener)[0]


def _run_jobs(
    jobs: Mapping[ComparedBot, AskBot], pool: LocalPool, listener: ProgressListener
) -> Iterator[tuple[ComparedBot, Answers]]:
    bots = list(jobs)
    listener(Progress("asking", 0, len(jobs)))
    for done, (number, answers) in enumerate(run_all(pool, jobs.values()), 1):
        yield bots[number], answers
        listener(Progress("asking", done, len(jobs)))
