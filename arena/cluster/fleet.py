"""Which of a cluster's workers can play which bots, and getting the bots' files to them."""

from collections.abc import Callable, Sequence
from typing import Any

from arena.bots import cache
from arena.bots.spec import BotSpec
from arena.cluster import remote
from arena.league.model import League


class Fleet:
    def __init__(self, client: Any, league: League, warn: Callable[[str], object]) -> None:
        self._client, self._league, self._warn = client, league, warn
        self.threads: dict[str, int] = {}
        """By address: the connected workers that can take part."""
        self.refused: dict[str, str] = {}
        """The connected workers that cannot, and why."""
        self.has_lost_workers = False
        self._titles: dict[str, str] = {}
        self._can_play: dict[tuple[str, str], bool] = {}

    def refresh(self) -> None:
        connected = self._client.nthreads()
        for address in self.threads.keys() - connected.keys():
            self.has_lost_workers = True
            self._warn(f"{self._titles[address]} was lost. Its tables are played again.")
        self.threads = {address: connected[address] for address in self.threads if address in connected}
        self.refused = {address: why for address, why in self.refused.items() if address in connected}
        if new := [address for address in connected if address not in self.threads and address not in self.refused]:
            for address, why in self._survey(new).items():
                if why:
                    self.refused[address] = why
                    self._warn(f"{self._titles[address]} gets no work. {why}")
                else:
                    self.threads[address] = connected[address]

    def able_to_play(self, bots: Sequence[BotSpec]) -> list[str]:
        for bot in bots:
            if strangers := [address for address in self.threads if (address, bot.version) not in self._can_play]:
                self._introduce(bot, strangers)
        return [a for a in self.threads if all(self._can_play.get((a, bot.version)) for bot in bots)]

    def _survey(self, addresses: list[str]) -> dict[str, str]:
        def identify(
            dask_worker: Any,
        ) -> tuple[str, str]:  # Nested, so that it travels by value to a worker without arena.
            try:
                from arena.cluster.remote import fingerprint
            except Exception:
                return str(dask_worker.name), ""
            return str(dask_worker.name), fingerprint()

        verdicts, ours = {}, remote.fingerprint()
        identities = self._ask(addresses, identify)
        for address, (name, theirs) in identities.items():
            self._titles[address] = f"Worker {address}" if name == address else f"Worker {name} ({address})"
            if theirs != ours:
                verdicts[address] = (
                    f"It has {f'arena {theirs}' if theirs else 'no arena'}, not {ours}. Install the same."
                )
        alike = [address for address in identities if address not in verdicts]
        return verdicts | self._ask(alike, remote.obstacle, self._league.game, self._league.sandbox)

    def _introduce(self, bot: BotSpec, addresses: list[str]) -> None:
        missing = self._ask(addresses, remote.missing_toolchain, bot, self._league.allow_read, self._league.sandbox)
        equipped = [address for address, lack in missing.items() if not lack]
        for address in missing.keys() - equipped:
            self._can_play[address, bot.version] = False
            self._warn(f"{self._titles[address]} gets no table with {bot.name}. {missing[address]}")
        if bot.recipe.language != "builtin" and not bot.problem:
            has = self._ask(equipped, remote.has_source, bot.source)
            lacking = [address for address in has if not has[address]]
            sent = self._ask(lacking, cache.store_pack, cache.pack_path(bot.source).read_bytes()) if lacking else {}
            equipped = [address for address in has if has[address] or address in sent]
        self._can_play |= {(address, bot.version): True for address in equipped}

    def _ask(self, addresses: list[str], function: Callable[..., object], *arguments: object) -> dict[str, Any]:
        """The answers of the workers that gave one. The others are asked again if they are still there."""
        if not addresses:
            return {}
        answers = self._client.run(function, *arguments, workers=addresses, on_error="return")
        for address, answer in answers.items():
            if isinstance(answer, Exception) and not isinstance(answer, OSError):
                self.threads.pop(address, None)
                self.refused[address] = f"It failed: {answer}"
                self._warn(f"{self._titles.get(address, f'Worker {address}')} gets no work. It failed: {answer}")
        return {address: answer for address, answer in answers.items() if not isinstance(answer, Exception)}
