"""Track which of a cluster's workers can play which bots, and send the bots' files to them."""

import sysconfig
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from arena.league.bots import cache
from arena.league.bots.packages import Package
from arena.league.bots.spec import BotSpec, Program
from arena.league.setup import Setup
from arena.submissions.dependencies import download_cache
from arena.tournament.cluster import remote
from arena.tournament.cluster.client import RemoteFailure
from arena.tournament.cluster.scheduler import Call, Scheduler


class Fleet:
    """A fleet is the set of Dask workers that are connected to the scheduler. A worker is known by its address."""

    def __init__(self, scheduler: Scheduler, setup: Setup, warn: Callable[[str], object]) -> None:
        self._scheduler, self._setup, self._warn = scheduler, setup, warn
        self.threads: dict[str, int] = {}
        """This maps each connected worker that can take part to its number of threads."""
        self.refused: dict[str, str] = {}
        """This maps each connected worker that cannot take part to the reason."""
        self.has_lost_workers = False
        self._display_names: dict[str, str] = {}
        self._can_play: dict[tuple[str, Program], bool] = {}
        self._needed_imports: dict[str, set[str]] = defaultdict(set)
        """This maps the hash of a bot's source to the Python packages that it imports from any worker."""
        self._has_package: set[tuple[str, str]] = set()

    def refresh(self) -> None:
        """Forget the workers that have left, and check those that have joined."""
        connected = self._scheduler.threads()
        for address in self.threads.keys() - connected.keys():
            self.has_lost_workers = True
            self._warn(f"{self._display_names[address]} was lost. Its tables are played again.")
        self.threads = {address: connected[address] for address in self.threads if address in connected}
        self.refused = {address: reason for address, reason in self.refused.items() if address in connected}
        joined = [address for address in connected if address not in self.threads and address not in self.refused]
        if joined:
            self.threads |= {address: connected[address] for address in self._check_new_workers(joined)}

    def workers_able_to_play(self, bots: Sequence[BotSpec]) -> list[str]:
        """Return the workers that can play all of these bots, after sending them any files that they lack."""
        for bot in bots:
            if unchecked := [address for address in self.threads if (address, bot.program) not in self._can_play]:
                self._prepare_workers_for(bot, unchecked)
        return [address for address in self.threads if all(self._can_play.get((address, bot.program)) for bot in bots)]

    def _check_new_workers(self, addresses: list[str]) -> list[str]:
        """Return the workers that can take part. Each check is safe only on workers that passed the one before it."""
        names = self._scheduler.names()
        for address in addresses:
            name = names.get(address, address)
            self._display_names[address] = f"Worker {address}" if name == address else f"Worker {name} ({address})"
        compatible = self._filter_same_arena(self._filter_same_python(addresses))
        setup = self._setup
        obstacles = self._call_on_workers(compatible, remote.find_obstacle, setup.game, setup.sandbox, setup.allow_read)
        for address, obstacle in obstacles.items():
            if obstacle:
                self._refuse(address, obstacle)
        return [address for address, obstacle in obstacles.items() if not obstacle]

    def _filter_same_python(self, addresses: list[str]) -> list[str]:
        local_version = sysconfig.get_python_version()
        versions = self._call_on_workers(addresses, sysconfig.get_python_version)
        for address, worker_version in versions.items():
            if worker_version != local_version:
                self._refuse(
                    address,
                    f"It has Python {worker_version}, not {local_version}. Start it with Python {local_version}.",
                )
        return [address for address, worker_version in versions.items() if worker_version == local_version]

    def _filter_same_arena(self, addresses: list[str]) -> list[str]:
        local_version = remote.fingerprint()
        answers = self._scheduler.ask(addresses, Call(remote.fingerprint))
        for address, answer in answers.items():
            if isinstance(answer, RemoteFailure) and answer.is_import_error:
                self._refuse(address, f"It has no arena ({answer.text}). Install arena {local_version}.")
            elif isinstance(answer, RemoteFailure):
                self._refuse_unless_temporary(address, answer)
            elif answer != local_version:
                self._refuse(address, f"It has arena {answer}, not {local_version}. Install the same.")
        return [address for address, answer in answers.items() if answer == local_version]

    def _prepare_workers_for(self, bot: BotSpec, addresses: list[str]) -> None:
        """Find out which of these workers have the bot's toolchain, and send them its source and its packages."""
        missing = self._call_on_workers(
            addresses, remote.missing_toolchain, bot, self._setup.allow_read, self._setup.sandbox
        )
        equipped = [address for address, problem in missing.items() if not problem]
        for address in missing.keys() - equipped:
            self._can_play[address, bot.program] = False
            # If there is a fallback, the worker is checked again later, for the recipe that admission chooses.
            if bot.program.recipe.fallback is None:
                self._warn(f"{self._display_names[address]} gets no table with {bot.name}. {missing[address]}")
        if bot.program.recipe.language != "builtin" and not bot.problem:
            equipped = self._send_source(bot.program.source, equipped)
            for environment in bot.program.environments or ():
                for package in environment.packages:
                    equipped = self._send_package(package, equipped)
            equipped = self._filter_same_imports(bot, equipped)
        self._can_play |= {(address, bot.program): True for address in equipped}

    def _filter_same_imports(self, bot: BotSpec, addresses: list[str]) -> list[str]:
        """Return the workers that have every Python package which the bot can import on another worker."""
        installed = self._call_on_workers(addresses, remote.installed_imports, bot.program)
        needed = self._needed_imports[bot.program.source]
        if not needed.issuperset(chain.from_iterable(installed.values())):
            needed.update(*installed.values())
            # A new worker may have more than those that passed before, so they are checked again.
            self._can_play = {key: can for key, can in self._can_play.items() if key[1] != bot.program or not can}
        for address, packages in installed.items():
            if missing := needed - packages:
                self._can_play[address, bot.program] = False
                self._warn(
                    f"{self._display_names[address]} gets no table with {bot.name}. It lacks {min(missing)}, a Python "
                    "package that the bot imports and that another worker has. Install it there."
                )
        return [address for address, packages in installed.items() if packages == needed]

    def _send_source(self, source: str, addresses: list[str]) -> list[str]:
        """Send a bot's source to the workers that lack it, and return the workers that have it now."""
        has_source = self._call_on_workers(addresses, cache.has_pack, source)
        lacking = [address for address in has_source if not has_source[address]]
        sent = self._call_on_workers(lacking, cache.store_pack, cache.load_pack(source)) if lacking else {}
        return [address for address in has_source if has_source[address] or address in sent]

    def _send_package(self, package: Package, addresses: list[str]) -> list[str]:
        """Send a package to the workers that lack it, and return the workers that have it now.

        This way a worker needs no package index, and no password for one.
        """
        unchecked = [address for address in addresses if (address, package.sha256) not in self._has_package]
        has_download = self._call_on_workers(unchecked, download_cache.is_cached, package.sha256) if unchecked else {}
        if lacking := [address for address in has_download if not has_download[address]]:
            data = download_cache.path_of(package.sha256).read_bytes()
            has_download |= dict.fromkeys(
                self._call_on_workers(lacking, download_cache.store_shipped, package.sha256, data), True
            )
        self._has_package.update((address, package.sha256) for address in has_download if has_download[address])
        return [address for address in addresses if (address, package.sha256) in self._has_package]

    def _call_on_workers(
        self, addresses: list[str], function: Callable[..., object], *arguments: object
    ) -> dict[str, Any]:
        """Call a function on each worker, and return the answers of those where it succeeded.

        A worker whose failure may be temporary is asked again later, if it is still connected. Any other is refused.
        """
        answers = self._scheduler.ask(addresses, Call(function, *arguments))
        for address, answer in answers.items():
            if isinstance(answer, RemoteFailure):
                self._refuse_unless_temporary(address, answer)
        return {address: answer for address, answer in answers.items() if not isinstance(answer, RemoteFailure)}

    def _refuse_unless_temporary(self, address: str, failure: RemoteFailure) -> None:
        if not failure.may_be_temporary:
            self._refuse(address, f"It failed: {failure.text}")

    def _refuse(self, address: str, reason: str) -> None:
        self.threads.pop(address, None)
        self.refused[address] = reason
        self._warn(f"{self._display_names[address]} gets no work. {reason}")
