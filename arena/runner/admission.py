"""Before any game: settles the sandbox, then builds and greets each bot."""

from collections.abc import Iterator, Sequence

from arena.bots.spec import BotSpec
from arena.errors import HostError
from arena.progress import Listener, Progress, note
from arena.sandbox.command import Isolation
from arena.sandbox.host import CONTAINER_RECIPE
from arena.workers.jobs import Admit, Conditions, Pool, ProbeHost, Refusal


def settle_sandbox(pool: Pool, wanted: bool, trusted: bool, tell: Listener) -> Isolation | None:
    """Without a sandbox on this host, only trusted bots run: built-in ones, or those named on the command line."""
    if not wanted:
        tell(note("The sandbox is off: bots are not isolated, and can do whatever you can."))
        return None
    # Asked twice, so that a second worker starts up beside the first.
    [(_, support), _] = pool.map([ProbeHost()] * 2)
    if support.isolation is None:
        if not trusted:
            raise HostError(
                f"Bots cannot be isolated here: {support.obstacle}.\n"
                f"If you trust every bot, add `sandbox: off` to the league file.\n{CONTAINER_RECIPE}"
            )
        tell(note(f"Bots are not isolated on this host: {support.obstacle}."))
    for shortfall in support.shortfalls:
        tell(note(shortfall))
    return support.isolation


def admit(
    pool: Pool, bots: Sequence[BotSpec], conditions: Conditions, tell: Listener, greet: bool = True
) -> Iterator[tuple[BotSpec, Refusal]]:
    """The bots that cannot play, as they are found out."""
    if bots:
        tell(Progress("building", 0, len(bots)))
    for done, (position, refusal) in enumerate(pool.map(Admit(bot, conditions, greet) for bot in bots), 1):
        if refusal:
            yield bots[position], refusal
        tell(Progress("building", done, len(bots)))


def require_toolchain(bot: BotSpec, refusal: Refusal | None) -> None:
    """A bot that was asked for by name is not quietly left out for something that the host lacks."""
    if refusal and refusal.blame == "host" and not bot.by_glob:
        raise HostError(f"{bot.name} cannot be {'built' if refusal.kind == 'build' else 'started'}. {refusal.detail}")
