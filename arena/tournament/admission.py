"""Admit bots before any game: decide whether they run in the sandbox, then build each one and exchange `hello`."""

from collections.abc import Iterable, Iterator, Sequence

from arena.common.errors import HostError, InputError
from arena.common.limits import NO_TIME_LIMIT_MS
from arena.common.progress import Progress, ProgressListener, progress_note
from arena.league.bots.spec import BotSpec, Program
from arena.league.setup import Setup
from arena.results.store.records import StoredBot
from arena.tournament.bot_weights import provide_weights
from arena.tournament.packages import provide_packages
from arena.tournament.workers.admission_job import Admission, Admit
from arena.tournament.workers.jobs import Conditions, ProbeHost, Refusal
from arena.tournament.workers.pool import Pool, run_all
from arena.tournament.workers.reuse import ReuseOptions


def prepare_conditions(
    pool: Pool,
    setup: Setup,
    secret: int,
    listener: ProgressListener,
    *,
    trusted: bool,
    reuse: ReuseOptions | None = None,
    until: float | None = None,
) -> Conditions:
    """Find out whether the workers have a sandbox, and return the conditions that the bots will play under."""
    return conditions_for(setup, secret, _has_sandbox(pool, setup.sandbox, trusted, listener, until), reuse)


def conditions_for(setup: Setup, secret: int, sandbox: bool, reuse: ReuseOptions | None = None) -> Conditions:
    return Conditions(setup.game, setup.limits, secret, sandbox, setup.allow_read, reuse)


def _has_sandbox(
    pool: Pool, sandbox_wanted: bool, trusted: bool, listener: ProgressListener, until: float | None
) -> bool:
    """Return whether the bots will run in the sandbox.

    If it is wanted and this host has none, raise HostError unless the bots are trusted. Trusted bots are arena's own,
    or those that were named on the command line.
    """
    if not sandbox_wanted:
        listener(progress_note("The sandbox is off: bots are not isolated, and can do whatever you can."))
        return False
    # The job is sent twice, so that a second worker starts at the same time as the first.
    [(_, support), _] = run_all(pool, [ProbeHost()] * 2, until)
    if support.isolation is None:
        if not trusted:
            raise HostError(
                f"Bots cannot be isolated here: {support.obstacle}.\n"
                f"If you trust every bot, add `sandbox: off` to the league file.\n{support.setup_advice}"
            )
        listener(progress_note(f"Bots are not isolated on this host: {support.obstacle}."))
    for shortfall in support.shortfalls:
        listener(progress_note(shortfall))
    return support.isolation is not None


def admit(
    pool: Pool,
    bots: Sequence[BotSpec],
    conditions: Conditions,
    listener: ProgressListener,
    until: float | None = None,
    earlier: Iterable[Program] = (),
) -> Iterator[tuple[int, Admission]]:
    """Build and start each bot, and yield its index in `bots` with its admission, in the order in which they finish.

    `earlier` holds the other programs in the results, so that the league's packages keep their versions.
    """
    # With no time limit the bot is being debugged, and the debugger should not see a trial start before the real one.
    greet = conditions.limits.move_ms != NO_TIME_LIMIT_MS
    bots = provide_packages(bots, conditions.sandbox, listener, earlier)
    bots = provide_weights(bots, conditions.game, listener)
    if bots:
        listener(Progress("building", 0, len(bots)))
    jobs = (Admit(bot, conditions, greet) for bot in bots)
    for done, result in enumerate(run_all(pool, jobs, until), 1):
        yield result
        listener(Progress("building", done, len(bots)))


def admit_all(
    pool: Pool,
    bots: Sequence[BotSpec],
    setup: Setup,
    secret: int,
    listener: ProgressListener,
    reuse: ReuseOptions | None = None,
    until: float | None = None,
) -> tuple[list[BotSpec], Conditions]:
    """Admit bots that the user named directly, and return them with the conditions that they will play under.

    These bots are trusted, so they run even on a host with no sandbox. Raise InputError if any of them cannot play.
    """
    conditions = prepare_conditions(pool, setup, secret, listener, trusted=True, reuse=reuse, until=until)
    admitted = list(bots)
    reasons = []
    for position, admission in admit(pool, bots, conditions, listener, until):
        admitted[position] = bot = admission.bot
        if refusal := admission.refusal:
            require_toolchain(bot, refusal)
            reasons.append(f"{bot.name} cannot play ({refusal.kind}). {refusal.detail}")
    if reasons:
        raise InputError("\n".join(reasons))
    for warning in recipe_warnings(admitted):
        listener(progress_note(warning))
    return admitted, conditions


def recipe_warnings(bots: Iterable[BotSpec | StoredBot]) -> list[str]:
    """Return a warning for each way in which a bot's program may not be what its author meant."""
    warnings = []
    for bot in bots:
        if bot.program:
            warnings += [f"{bot.name}: {text}" for text in bot.program.recipe.notes]
    return warnings


def note_on_left_out(bots: Iterable[StoredBot]) -> str | None:
    names = ", ".join(bot.name for bot in bots if bot.excluded)
    return f"These bots were left out, and the standings say why: {names}." if names else None


def require_toolchain(bot: BotSpec, refusal: Refusal | None) -> None:
    """Raise HostError if the host is to blame for the refusal of a bot that was asked for by name.

    Only a bot that a glob matched may be left out because of something that the host lacks.
    """
    if refusal and refusal.blame == "host" and not bot.by_glob:
        raise HostError(f"{bot.name} cannot be {'built' if refusal.kind == 'build' else 'started'}. {refusal.detail}")
