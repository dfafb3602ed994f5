"""Settles which of a league's bots play, and with that the plan."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from arena.common.errors import HostError
from arena.common.progress import Listener
from arena.league.bots.spec import BotSpec
from arena.results.store.records import StoredBot
from arena.tournament.admission import admit, require_toolchain
from arena.tournament.resume import Plan, Resumed, plan_league
from arena.tournament.storage import stored_bot
from arena.tournament.workers.jobs import Conditions, Refusal
from arena.tournament.workers.pool import Pool

_WORKED_BEFORE = "The same files worked in an earlier run, but no longer do."


@dataclass(frozen=True)
class Field:
    bots: list[BotSpec]
    """With the recipes that they were admitted by."""
    stored: list[StoredBot]
    plan: Plan


def settle_field(
    pool: Pool, resumed: Resumed, conditions: Conditions, update: bool, listener: Listener, until: float | None
) -> Field:
    """Admit the newcomers, and then each earlier bot that has games to play: the host may have changed since."""
    entrants, past, verdicts = resumed.entrants, resumed.past, dict(resumed.verdicts)
    bots = {bot.version: bot for bot in entrants.bots}

    def failures_among(versions: Collection[str]) -> Iterator[tuple[BotSpec, Refusal]]:
        chosen = [bot for version, bot in bots.items() if version in versions]
        for _, admission in admit(pool, chosen, conditions, listener, until, past.programs):
            bots[admission.bot.version] = admission.bot
            if admission.refusal:
                yield admission.bot, admission.refusal

    tried = bots.keys() - verdicts.keys()
    for bot, refusal in failures_among(tried):
        if bot.worked_before or _failed_after_working(past.versions.get(bot.version)):
            verdicts[bot.version] = _no_longer_works(refusal)
        else:
            require_toolchain(bot, refusal)
            verdicts[bot.version] = refusal
    while True:
        plan = plan_league(entrants, past, {version for version, refusal in verdicts.items() if refusal})
        untried = {version for table in plan.to_play for version in table.bots} - tried
        tried |= untried
        if not (failures := list(failures_among(untried))):
            break
        if not update:
            raise HostError(_cannot_go_on(failures))
        verdicts |= {bot.version: _no_longer_works(refusal) for bot, refusal in failures}
    stored = [stored_bot(bot, past.versions.get(version), verdicts.get(version)) for version, bot in bots.items()]
    return Field(list(bots.values()), stored, plan)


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
