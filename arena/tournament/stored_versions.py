"""Make a stored version ready to run again, using only the results folder."""

from dataclasses import replace

from arena.common.errors import HostError, InputError
from arena.league.bots import cache
from arena.league.bots.spec import BotSpec, Entry, Program
from arena.league.setup import Setup
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.results.versions import explain_missing_source
from arena.sandbox.host import sandbox_support
from arena.sdk.builtin import PREFIX, builtin_bots
from arena.submissions.named_bots import find_named_bots


def stored_setup(store: StoreReader) -> Setup:
    """Return the setup that the stored games were played under, but always with the sandbox on."""
    settings = store.settings
    return Setup(store.game_spec(), settings.limits, allow_read=settings.allow_read, seats=settings.seats)


def require_sandbox_for_stored(bot: StoredBot, store: StoreReader, setup: Setup) -> None:
    """Raise HostError if a version that played in the sandbox would now run without one, unless the user asked for it.

    Results may be copied to a laptop, and the person who opens them there may not have written the bot.
    """
    if bot.language != "builtin" and setup.sandbox and any(store.protections()):
        support = sandbox_support()
        if support.isolation is None:
            raise HostError(
                f"{bot.name} played in the sandbox, but {support.obstacle}. If you trust this bot, add --no-sandbox."
            )


def restore_bot(store: StoreReader, stored: StoredBot, setup: Setup, advice: str = "") -> BotSpec:
    """Rebuild a runnable bot from a stored version.

    Raise InputError if its program is not available. `advice` is added to the end of that message.
    """
    if stored.language == "builtin":
        program = _builtin_program(stored, setup, advice)
    elif stored.program and stored.source_kept:
        program = stored.program
        cache.store_pack(store.source(stored))
    else:
        raise InputError(f"{explain_missing_source(stored)} {advice}")
    # If the files were refused before, `problem` keeps them from being written to the disk this time too.
    problem = stored.excluded if stored.excluded_kind == "build" and not stored.may_be_blameless else None
    return BotSpec(stored.name, program, stored.author, stored.version, origin=stored.origin, problem=problem)


def _builtin_program(stored: StoredBot, setup: Setup, advice: str) -> Program:
    """Return this release's built-in program, if it is still the one that played. Otherwise raise InputError."""
    args, env = (stored.program.args, stored.program.env) if stored.program else ((), {})
    for name in builtin_bots(setup.game.load()):
        [bot] = find_named_bots([Entry(PREFIX + name, args=args, env=env)], setup)
        if bot.fingerprint == stored.fingerprint:
            return replace(bot.program, weights=stored.program.weights if stored.program else None)
    raise InputError(
        f"{stored.name} was a built-in bot that this release no longer has in that version. "
        f"Use the release that played it. {advice}"
    )
