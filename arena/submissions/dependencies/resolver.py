"""Resolve the requirements of a league or a bot to exact files, and download those into the cache."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from arena.common.errors import HostError, InputError
from arena.league.bots.packages import Ecosystem, Environment, Package
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import Tree
from arena.submissions.dependencies import download_cache
from arena.submissions.dependencies.installation import ensure_installed
from arena.submissions.dependencies.node import npm
from arena.submissions.dependencies.node import project as node_project
from arena.submissions.dependencies.node.fetcher import TarballFetcher
from arena.submissions.dependencies.python import project as python_project
from arena.submissions.dependencies.python.fetcher import WheelFetcher
from arena.submissions.dependencies.python.requirements import Requirements
from arena.submissions.dependencies.quota import QuotaMeter
from arena.submissions.dependencies.requirement_files import BotFiles
from arena.submissions.dependencies.workspace import open_workspace
from arena.submissions.languages.toolchains import require_tool


class PackageResolver:
    """A resolver remembers the index's answers, so each run makes its own. It is not thread-safe."""

    def __init__(self) -> None:
        self._wheels = WheelFetcher()

    def league_environment(self, lines: Sequence[str]) -> Environment:
        """Resolve the league's `packages`. Raise InputError or HostError if that fails."""
        requirements = Requirements()
        try:
            for line in lines:
                requirements.add(line, "The league's `packages`")
            return Environment("python", self._wheels.fetch(requirements, (), own=False))
        except UnusableBotError as error:
            error_type = InputError if error.blame == "bot" else HostError
            raise error_type(str(error)) from None

    def own_environment(
        self, ecosystem: Ecosystem, files: Tree, folder: str, league: Environment | None
    ) -> Environment | None:
        """Resolve what the project in this folder of a bot needs, in addition to the league's packages.

        Return None if it needs nothing. Raise UnusableBotError or HostError if that fails.
        """
        if ecosystem == "python":
            requirements = python_project.read(BotFiles(files), folder)
            packages = self._wheels.fetch(requirements, league.packages if league else (), own=True)
        else:
            project = node_project.read(BotFiles(files), folder)
            packages = self._tarballs.fetch(project) if project.locations else ()
        if not packages:
            return None
        environment = Environment(ecosystem, packages, own=True)
        ensure_installed(environment)  # A failure must show now, or each of the bot's recipes would meet it again.
        return environment

    def fetch_missing(self, environment: Environment) -> None:
        """Download exactly the recorded files that the cache lacks.

        Raise UnusableBotError if a bot's own file cannot be downloaded, and otherwise HostError.
        """
        missing = _missing_downloads(environment.packages)
        try:
            if environment.ecosystem == "python":
                for package in missing:
                    self._wheels.fetch_recorded(package)
            elif missing:  # This follows no dependency, so the host's npm will do even if it is old.
                TarballFetcher(npm.host_npm()).fetch_recorded(missing)
        except UnusableBotError as error:
            if environment.own:
                raise
            raise HostError(f"The league's `packages` cannot be fetched again. {error}") from None

    @cached_property
    def _tarballs(self) -> TarballFetcher:
        return TarballFetcher(self._install_pinned_npm() if npm.needs_pinned_npm() else npm.host_npm())

    def _install_pinned_npm(self) -> npm.Npm:
        environment = Environment("node", (npm.PINNED_NPM,), own=True)
        try:
            self.fetch_missing(environment)
            script = ensure_installed(environment) / npm.PINNED_NPM.place / "bin" / "npm-cli.js"
        except UnusableBotError as error:
            raise UnusableBotError(
                "This host's npm cannot refuse packages from URLs, and a newer one could not be fetched. Install it "
                f"with `npm install -g npm@{npm.PINNED_NPM.version}`. {error}",
                "host",
            ) from None
        with open_workspace(QuotaMeter(own=True)) as workspace:
            # A distribution's npm may keep the host's configuration in another file than npm's own releases do.
            global_file = npm.host_npm().read_configuration(["get", "globalconfig"], workspace).strip()
        return npm.Npm((require_tool("node").path, str(script)), (f"--globalconfig={global_file}",))


def _missing_downloads(packages: Sequence[Package]) -> list[Package]:
    """Return the packages that the cache lacks, and mark the others as used, so that pruning keeps them."""
    missing = []
    for package in packages:
        if download_cache.is_cached(package.sha256):
            with suppress(OSError):
                download_cache.path_of(package.sha256).touch()
        else:
            missing.append(package)
    return missing
