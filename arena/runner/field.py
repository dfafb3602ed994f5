"""Settles which of a league's bots play, and with that the plan."""

from arena.bots.spec import BotSpec
from arena.errors import HostError
from arena.progress import Listener
from arena.runner.admission import admit, require_toolchain
from arena.runner.entrants import Entrants, stored_bot
from arena.runner.resumption import Past, Plan, plan_league
from arena.store.records import StoredBot
from arena.workers.jobs import Conditions, Pool, Refusal

_WORKED_BEFORE = "The same files worked in an earlier run, but no longer do."


def settle_field(
    pool: Pool, entrants: Entrants, past: Past, conditions: Conditions, update: bool, tell: Listener
) -> tuple[list[StoredBot], Plan]:
    """Admit the newcomers, and then each earlier bot that has games to play: the host may have changed since."""
    verdicts = dict(past.verdicts)
    newcomers = [bot for bot in entrants.bots if bot.name not in verdicts]
    for bot, refusal in admit(pool, newcomers, conditions, tell):
        if _failed_after_working(bot, past):
            verdicts[bot.name] = _no_longer_works(refusal)
        else:
            require_toolchain(bot, refusal)
            verdicts[bot.name] = refusal
    tried = {bot.name for bot in newcomers}
    while True:
        plan = plan_league(entrants, past, {name for name, refusal in verdicts.items() if refusal})
        untried = {name for table in plan.to_play for name in table.bots} - tried
        tried |= untried
        failures = list(admit(pool, [bot for bot in entrants.bots if bot.name in untried], conditions, tell))
        if not failures:
            return [stored_bot(bot, verdicts.get(bot.name)) for bot in entrants.bots], plan
        if not update:
            raise HostError(_cannot_go_on(failures))
        verdicts |= {bot.name: _no_longer_works(refusal) for bot, refusal in failures}


def _failed_after_working(bot: BotSpec, past: Past) -> bool:
    return any(
        (old.name, old.version) == (bot.name, bot.version) and (old.excluded or "").startswith(_WORKED_BEFORE)
        for old in past.bots
    )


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
