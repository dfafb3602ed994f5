"""From what a league or a bot asks for to exact files, which are then in the cache."""

from collections.abc import Sequence
from functools import cached_property

from arena.common.errors import HostError, InputError
from arena.league.bots.packages import Ecosystem, Environment, Package
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import Tree
from arena.submissions.dependencies.files import fetch_missing
from arena.submissions.dependencies.node import project as node_project
from arena.submissions.dependencies.node.layout import lay_out
from arena.submissions.dependencies.node.registry import Registry
from arena.submissions.dependencies.python import project as python_project
from arena.submissions.dependencies.python.index import Index
from arena.submissions.dependencies.python.solving import solve
from arena.submissions.dependencies.python.wishes import Wishes
from arena.submissions.dependencies.quota import Meter


class Resolver:
    """One for each run, since it remembers the index's answers. It is for one thread at a time."""

    def league_environment(self, requirements: Sequence[str]) -> Environment:
        """Raises InputError or HostError."""
        wishes = Wishes()
        try:
            for requirement in requirements:
                wishes.ask(requirement, "The league's `packages`")
            return Environment("python", self._python_packages(wishes, None, own=False))
        except Unusable as problem:
            raise (InputError if problem.blame == "bot" else HostError)(str(problem)) from None

    def own_environment(self, ecosystem: Ecosystem, files: Tree, league: Environment | None) -> Environment | None:
        """What a bot needs beyond the league's packages, if anything. Raises Unusable or HostError."""
        if ecosystem == "python":
            packages = self._python_packages(python_project.read(files), league, own=True)
        else:
            project = node_project.read(files)
            packages = lay_out(project, self._registry, Meter(own=True)) if project.needs else ()
        return Environment(ecosystem, packages, own=True) if packages else None

    def _python_packages(self, wishes: Wishes, league: Environment | None, own: bool) -> tuple[Package, ...]:
        if not wishes.needs:
            return ()
        if league:
            fetch_missing(league)  # Its wheels say what they need in turn.
        return solve(wishes, league.packages if league else (), self._index, own)

    @cached_property
    def _index(self) -> Index:
        return Index()

    @cached_property
    def _registry(self) -> Registry:
        return Registry()
