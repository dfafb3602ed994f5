"""Fetch the packages that each bot's league allows it. This is the only step of a run that uses the network."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from arena.common.errors import HostError
from arena.common.progress import Progress, ProgressListener, progress_note
from arena.common.text import printable
from arena.league.bots.cache import load_tree
from arena.league.bots.packages import Environment
from arena.league.bots.spec import BotSpec, Program, UnusableBotError
from arena.submissions.needed_packages import requirement_folders

_NOT_FETCHED_NOTE = (
    "With no sandbox, bots' own packages are not fetched. They get the league's, and those of this host."
)


def provide_packages(
    bots: Sequence[BotSpec], sandbox: bool, listener: ProgressListener, earlier: Iterable[Program] = ()
) -> list[BotSpec]:
    """Return the bots with their packages resolved and downloaded.

    A version that was given packages before gets the same ones again. The league's packages keep the versions that they
    have in the programs of `earlier`. If fetching a bot's own packages fails, that becomes its `problem`.
    """
    bots_with_packages = [bot for bot in bots if bot.program.dependencies and not bot.problem]
    if not bots_with_packages:
        return list(bots)
    programs = [bot.program for bot in bots_with_packages]
    if not sandbox and any(program.dependencies.fetch and program.environments is None for program in programs):
        listener(progress_note(_NOT_FETCHED_NOTE))
    supplier = _PackageSupplier(earlier, sandbox)
    supplied = {}
    for done, bot in enumerate(bots_with_packages):
        listener(Progress("fetching", done, len(bots_with_packages)))
        supplied[id(bot)] = supplier.supply(bot)
    listener(Progress("fetching", len(bots_with_packages), len(bots_with_packages)))
    return [supplied.get(id(bot), bot) for bot in bots]


class _PackageSupplier:
    def __init__(self, earlier: Iterable[Program], sandbox: bool) -> None:
        # The resolver is slow to import, and most leagues do not need it.
        from arena.submissions.dependencies.resolver import PackageResolver

        self._resolver = PackageResolver()
        self._sandbox = sandbox
        self._league_environments: dict[frozenset[str], Environment] = {}
        """This maps a league's requirements to the packages that they were resolved to."""
        for program in earlier:
            for environment in program.environments or ():
                if not environment.own:
                    self._league_environments[frozenset(program.dependencies.python)] = environment
        self._fetched: set[Environment] = set()

    def supply(self, bot: BotSpec) -> BotSpec:
        try:
            environments = bot.program.environments
            if environments is None:
                environments = self._resolve(bot.program)
            for environment in environments:
                self._fetch(environment)
        except UnusableBotError as error:
            return replace(bot, problem=printable(str(error)), blame=error.blame)
        except HostError as error:
            error.args = (f"While fetching the packages of {bot.name}: {error}",)
            raise
        return replace(bot, program=replace(bot.program, environments=environments))

    def _resolve(self, program: Program) -> tuple[Environment, ...]:
        league_environment = self._league_environment(program.dependencies.python)
        if league_environment:
            self._fetch(league_environment)  # uv reads the league's wheels, to see which requirements they meet.
        return tuple(filter(None, [*self._own_environments(program, league_environment), league_environment]))

    def _fetch(self, environment: Environment) -> None:
        if environment not in self._fetched:
            self._resolver.fetch_missing(environment)
            self._fetched.add(environment)

    def _league_environment(self, requirements: tuple[str, ...]) -> Environment | None:
        if requirements and frozenset(requirements) not in self._league_environments:
            self._league_environments[frozenset(requirements)] = self._resolver.league_environment(requirements)
        return self._league_environments.get(frozenset(requirements))

    def _own_environments(
        self, program: Program, league_environment: Environment | None
    ) -> Iterator[Environment | None]:
        if program.dependencies.fetch and self._sandbox:
            tree = load_tree(program.source)
            for ecosystem, folder in requirement_folders(tree, program.recipe).items():
                yield self._resolver.own_environment(ecosystem, tree, folder, league_environment)
