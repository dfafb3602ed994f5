"""Before any game: settles the sandbox, then builds and greets each bot."""

from collections.abc import Iterable, Iterator, Sequence

from arena.common.errors import HostError, InputError
from arena.common.limits import NO_TIME_LIMIT_MS
from arena.common.progress import Listener, Progress, note
from arena.league.bots.spec import BotSpec, Program
from arena.league.setup import Setup
from arena.results.store.records import StoredBot
from arena.tournament.packages import provided
from arena.tournament.workers.admission_job import Admission, Admit
from arena.tournament.workers.jobs import Conditions, ProbeHost, Refusal
from arena.tournament.workers.pool import Pool, run_all
from arena.tournament.workers.reuse import Reuse


def prepare_conditions(
    pool: Pool,
    setup: Setup,
    secret: int,
    listener: Listener,
    *,
    trusted: bool,
    reuse: Reuse | None = None,
    until: float | None = None,
) -> Conditions:
    """Find out whether the workers have a sandbox, and return the conditions that the bots will play under."""
    return conditions_for(setup, secret, _has_sandbox(pool, setup.sandbox, trusted, listener, until), reuse)


def conditions_for(setup: Setup, secret: int, sandbox: bool, reuse: Reuse | None = None) -> Conditions:
    return Conditions(setup.game, setup.limits, secret, sandbox, setup.allow_read, reuse)


def _has_sandbox(pool: Pool, wanted: bool, trusted: bool, listener: Listener, until: float | None) -> bool:
    """Without a sandbox on this host, only trusted bots run: arena's own, or those named on the command line."""
    if not wanted:
        listener(note("The sandbox is off: bots are not isolated, and can do whatever you can."))
        return False
    # Asked twice, so that a second worker starts up beside the first.
    [(_, support), _] = run_all(pool, [ProbeHost()] * 2, until)
    if support.isolation is None:
        if not trusted:
            raise HostError(
                f"Bots cannot be isolated here: {support.obstacle}.\n"
                f"If you trust every bot, add `sandbox: off` to the league file.\n{support.way_to_a_sandbox}"
            )
        listener(note(f"Bots are not isolated on this host: {support.obstacle}."))
    for shortfall in support.shortfalls:
        listener(note(shortfall))
    return support.isolation is not None


def admit(
    pool: Pool,
    bots: Sequence[BotSpec],
    conditions: Conditions,
    listener: Listener,
    until: float | None = None,
    earlier: Iterable[Program] = (),
) -> Iterator[tuple[int, Admission]]:
    """Each bot's position and admission, as they are found out. `earlier` has the results' other programs."""
    greet = conditions.limits.move_ms != NO_TIME_LIMIT_MS  # A debugger should meet one process, not a trial run first.
    bots = provided(bots, conditions.sandbox, listener, earlier)
    if bots:
        listener(Progress("building", 0, len(bots)))
    for done, result in enumerate(run_all(pool, (Admit(bot, conditions, greet) for bot in bots), until), 1):
        yield result
        listener(Progress("building", done, len(bots)))


def admit_all(
    pool: Pool,
    bots: Sequence[BotSpec],
    setup: Setup,
    secret: int,
    listener: Listener,
    reuse: Reuse | None = None,
    until: float | None = None,
) -> tuple[list[BotSpec], Conditions]:
    """For bots that were named outright: they are trusted, and one that cannot play is an error."""
    conditions = prepare_conditions(pool, setup, secret, listener, trusted=True, reuse=reuse, until=until)
    admitted, reasons = list(bots), []
    for position, admission in admit(pool, bots, conditions, listener, until):
        admitted[position] = bot = admission.bot
        if refusal := admission.refusal:
            require_toolchain(bot, refusal)
            reasons.append(f"{bot.name} cannot play ({refusal.kind}). {refusal.detail}")
    if reasons:
        raise InputError("\n".join(reasons))
    for caution in cautions(admitted):
        listener(note(caution))
    return admitted, conditions


def cautions(bots: Iterable[BotSpec | StoredBot]) -> list[str]:
    """Where what plays may not be what its author meant."""
    return [f"{bot.name}: {text}" for bot in bots if bot.program for text in bot.program.recipe.notes]


def note_on_left_out(bots: Iterable[StoredBot]) -> str | None:
    names = ", ".join(bot.name for bot in bots if bot.excluded)
    return f"Left out, for reasons given with the standings: {names}." if names else None


def require_toolchain(bot: BotSpec, refusal: Refusal | None) -> None:
    """A bot that was asked for by name is not quietly left out for something that the host lacks."""
    if refusal and refusal.blame == "host" and not bot.by_glob:
        raise HostError(f"{bot.name} cannot be {'built' if refusal.kind == 'build' else 'started'}. {refusal.detail}")
