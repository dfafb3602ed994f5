"""Resolve the requirements of a league or a bot to exact files, and download those into the cache."""

from collections.abc import Sequence
from functools import cached_property

from arena.common.errors import HostError, InputError
from arena.league.bots.packages import Ecosystem, Environment, Package
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import Tree
from arena.submissions.dependencies.files import fetch_missing
from arena.submissions.dependencies.node import project as node_project
from arena.submissions.dependencies.node.layout import resolve_node_packages
from arena.submissions.dependencies.node.registry import NpmRegistry
from arena.submissions.dependencies.python import project as python_project
from arena.submissions.dependencies.python.index import PythonIndex
from arena.submissions.dependencies.python.requirements import Requirements
from arena.submissions.dependencies.python.solver import resolve_python_packages
from arena.submissions.dependencies.quota import QuotaMeter


class PackageResolver:
    """A resolver remembers the index's answers, so each run makes its own. It is not thread-safe."""

    def league_environment(self, lines: Sequence[str]) -> Environment:
        """Resolve the league's `packages`. Raise InputError or HostError if that fails."""
        requirements = Requirements()
        try:
            for line in lines:
                requirements.add(line, "The league's `packages`")
            return Environment("python", self._python_packages(requirements, None, own=False))
        except UnusableBotError as error:
            error_type = InputError if error.blame == "bot" else HostError
            raise error_type(str(error)) from None

    def own_environment(self, ecosystem: Ecosystem, files: Tree, league: Environment | None) -> Environment | None:
        """Resolve what a bot needs in addition to the league's packages. Return None if it needs nothing.

        Raise UnusableBotError or HostError if that fails.
        """
        if ecosystem == "python":
            packages = self._python_packages(python_project.read(files), league, own=True)
        else:
            project = node_project.read(files)
            packages = (
                resolve_node_packages(project, self._registry, QuotaMeter(own=True)) if project.requirements else ()
            )
        return Environment(ecosystem, packages, own=True) if packages else None

    def _python_packages(
        self, requirements: Requirements, league: Environment | None, own: bool
    ) -> tuple[Package, ...]:
        if not requirements.required:
            return ()
        if league:
            fetch_missing(league)  # The league's wheels are read to find their own dependencies.
        return resolve_python_packages(requirements, league.packages if league else (), self._index, own)

    @cached_property
    def _index(self) -> PythonIndex:
        return PythonIndex()

    @cached_property
    def _registry(self) -> NpmRegistry:
        return NpmRegistry()
