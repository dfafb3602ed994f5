"""Settles which of a league's bots play, and with that the plan."""

from arena.bots.spec import BotSpec
from arena.errors import HostError
from arena.progress import Listener
from arena.runner.admission import admit, require_toolchain
from arena.runner.resumption import Plan, Resumed, plan_league
from arena.runner.storing import stored_bot
from arena.store.records import StoredBot
from arena.workers.jobs import Conditions, Refusal
from arena.workers.pool import Pool

_WORKED_BEFORE = "The same files worked in an earlier run, but no longer do."


def settle_field(
    pool: Pool, resumed: Resumed, conditions: Conditions, update: bool, listener: Listener, until: float | None
) -> tuple[list[StoredBot], Plan]:
    """Admit the newcomers, and then each earlier bot that has games to play: the host may have changed since."""
    entrants, past, verdicts = resumed.entrants, resumed.past, dict(resumed.verdicts)
    newcomers = [bot for bot in entrants.bots if bot.version not in verdicts]
    for bot, refusal in admit(pool, newcomers, conditions, listener, until):
        if _failed_after_working(past.versions.get(bot.version)):
            verdicts[bot.version] = _no_longer_works(refusal)
        else:
            require_toolchain(bot, refusal)
            verdicts[bot.version] = refusal
    tried = {bot.version for bot in newcomers}
    while True:
        plan = plan_league(entrants, past, {version for version, refusal in verdicts.items() if refusal})
        untried = {version for table in plan.to_play for version in table.bots} - tried
        tried |= untried
        again = [bot for bot in entrants.bots if bot.version in untried]
        if not (failures := list(admit(pool, again, conditions, listener, until))):
            break
        if not update:
            raise HostError(_cannot_go_on(failures))
        verdicts |= {bot.version: _no_longer_works(refusal) for bot, refusal in failures}
    return [stored_bot(bot, past.versions.get(bot.version), verdicts.get(bot.version)) for bot in entrants.bots], plan


def _failed_after_working(earlier: StoredBot | None) -> bool:
    return earlier is not None and (earlier.excluded or "").startswith(_WORKED_BEFORE)


def _no_longer_works(refusal: Refusal) -> Refusal:
    """Its files have not changed, so something else has."""
    return Refusal(refusal.kind, f"{_WORKED_BEFORE} {refusal.detail}", "unclear")


def _cannot_go_on(failures: list[tuple[BotSpec, Refusal]]) -> str:
    reasons = [f"{bot.name} worked in an earlier run, but now fails ({no.kind}). {no.detail}" for bot, no in failures]
    advice = (
        "Mend what has changed on this host, and run again. Or run with --update to go on without "
        f"{'it' if len(failures) == 1 else 'them'}, which sets those games aside and gives no grade."
    )
    return "\n".join([*reasons, advice])
