"""Which of a cluster's workers can play which bots, and getting the bots' files to them."""

import sysconfig
from collections.abc import Callable, Sequence
from typing import Any

from arena.league.bots import cache
from arena.league.bots.packages import Package
from arena.league.bots.spec import BotSpec, Program
from arena.league.setup import Setup
from arena.submissions.dependencies import files
from arena.tournament.cluster import remote
from arena.tournament.cluster.client import Failure
from arena.tournament.cluster.scheduler import Call, Scheduler


class Fleet:
    def __init__(self, scheduler: Scheduler, setup: Setup, warn: Callable[[str], object]) -> None:
        self._scheduler, self._setup, self._warn = scheduler, setup, warn
        self.threads: dict[str, int] = {}
        """By address: the connected workers that can take part."""
        self.refused: dict[str, str] = {}
        """The connected workers that cannot, and why."""
        self.has_lost_workers = False
        self._titles: dict[str, str] = {}
        self._can_play: dict[tuple[str, Program], bool] = {}
        self._has_package: set[tuple[str, str]] = set()

    def refresh(self) -> None:
        connected = self._scheduler.threads()
        for address in self.threads.keys() - connected.keys():
            self.has_lost_workers = True
            self._warn(f"{self._titles[address]} was lost. Its tables are played again.")
        self.threads = {address: connected[address] for address in self.threads if address in connected}
        self.refused = {address: why for address, why in self.refused.items() if address in connected}
        if new := [address for address in connected if address not in self.threads and address not in self.refused]:
            self.threads |= {address: connected[address] for address in self._survey(new)}

    def able_to_play(self, bots: Sequence[BotSpec]) -> list[str]:
        for bot in bots:
            if strangers := [address for address in self.threads if (address, bot.program) not in self._can_play]:
                self._introduce(bot, strangers)
        return [a for a in self.threads if all(self._can_play.get((a, bot.program)) for bot in bots)]

    def _survey(self, addresses: list[str]) -> list[str]:
        """Those that can take part. Each question is safe to put only to workers that passed the one before."""
        names = self._scheduler.names()
        for address in addresses:
            name = names.get(address, address)
            self._titles[address] = f"Worker {address}" if name == address else f"Worker {name} ({address})"
        alike = self._with_our_arena(self._with_our_python(addresses))
        obstacles = self._ask(alike, remote.obstacle, self._setup.game, self._setup.sandbox)
        for address, obstacle in obstacles.items():
            if obstacle:
                self._refuse(address, obstacle)
        return [address for address, obstacle in obstacles.items() if not obstacle]

    def _with_our_python(self, addresses: list[str]) -> list[str]:
        ours = sysconfig.get_python_version()
        versions = self._ask(addresses, sysconfig.get_python_version)
        for address, theirs in versions.items():
            if theirs != ours:
                self._refuse(address, f"It has Python {theirs}, not {ours}. Start it with Python {ours}.")
        return [address for address, theirs in versions.items() if theirs == ours]

    def _with_our_arena(self, addresses: list[str]) -> list[str]:
        ours = remote.fingerprint()
        answers = self._scheduler.ask(addresses, Call(remote.fingerprint))
        for address, theirs in answers.items():
            if isinstance(theirs, Failure) and theirs.lacks_module:
                self._refuse(address, f"It has no arena ({theirs.text}). Install arena {ours}.")
            elif isinstance(theirs, Failure):
                self._note_failure(address, theirs)
            elif theirs != ours:
                self._refuse(address, f"It has arena {theirs}, not {ours}. Install the same.")
        return [address for address, theirs in answers.items() if theirs == ours]

    def _introduce(self, bot: BotSpec, addresses: list[str]) -> None:
        missing = self._ask(addresses, remote.missing_toolchain, bot, self._setup.allow_read, self._setup.sandbox)
        equipped = [address for address, lack in missing.items() if not lack]
        for address in missing.keys() - equipped:
            self._can_play[address, bot.program] = False
            if bot.program.recipe.fallback is None:  # Or else it is asked again, about the recipe that is admitted.
                self._warn(f"{self._titles[address]} gets no table with {bot.name}. {missing[address]}")
        if bot.program.recipe.language != "builtin" and not bot.problem:
            equipped = self._send_source(bot.program.source, equipped)
            for environment in bot.program.environments or ():
                for package in environment.packages:
                    equipped = self._send_package(package, equipped)
        self._can_play |= {(address, bot.program): True for address in equipped}

    def _send_source(self, source: str, addresses: list[str]) -> list[str]:
        """Those that have it now."""
        has = self._ask(addresses, cache.has_pack, source)
        lacking = [address for address in has if not has[address]]
        sent = self._ask(lacking, cache.store_pack, cache.load_pack(source)) if lacking else {}
        return [address for address in has if has[address] or address in sent]

    def _send_package(self, package: Package, addresses: list[str]) -> list[str]:
        """So that a worker needs no index, and no password for one."""
        unknown = [address for address in addresses if (address, package.sha256) not in self._has_package]
        has = self._ask(unknown, files.has_download, package) if unknown else {}
        if lacking := [address for address in has if not has[address]]:
            data = files.download_path(package).read_bytes()
            has |= dict.fromkeys(self._ask(lacking, files.store_download, package, data), True)
        self._has_package.update((address, package.sha256) for address in has if has[address])
        return [address for address in addresses if (address, package.sha256) in self._has_package]

    def _ask(self, addresses: list[str], function: Callable[..., object], *arguments: object) -> dict[str, Any]:
        """The answers of the workers that gave one. The others are asked again if they are still there."""
        answers = self._scheduler.ask(addresses, Call(function, *arguments))
        for address, answer in answers.items():
            if isinstance(answer, Failure):
                self._note_failure(address, answer)
        return {address: answer for address, answer in answers.items() if not isinstance(answer, Failure)}

    def _note_failure(self, address: str, failure: Failure) -> None:
        if not failure.may_pass:
            self._refuse(address, f"It failed: {failure.text}")

    def _refuse(self, address: str, why: str) -> None:
        self.threads.pop(address, None)
        self.refused[address] = why
        self._warn(f"{self._titles[address]} gets no work. {why}")
