"""Gets each bot the packages that its league allows: the one step that uses the network."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from arena.common.progress import Listener, Progress, note
from arena.common.text import printable
from arena.league.bots.cache import load_tree
from arena.league.bots.packages import Environment
from arena.league.bots.spec import BotSpec, Program, Unusable
from arena.league.bots.tree import subtree
from arena.submissions.needed_packages import requirement_folders

_NOT_FETCHED = "With no sandbox, bots' own packages are not fetched. They get the league's, and those of this host."


def provided(
    bots: Sequence[BotSpec], sandbox: bool, listener: Listener, earlier: Iterable[Program] = ()
) -> list[BotSpec]:
    """What a version was given before, it is given again; and a league's packages stay as `earlier` had them."""
    wanting = [bot for bot in bots if bot.program.dependencies and not bot.problem]
    if not wanting:
        return list(bots)
    if not sandbox and any(bot.program.dependencies.fetch and bot.program.environments is None for bot in wanting):
        listener(note(_NOT_FETCHED))
    supplier, supplied = _Supplier(earlier, sandbox), {}
    for done, bot in enumerate(wanting):
        listener(Progress("fetching", done, len(wanting)))
        supplied[id(bot)] = supplier.supply(bot)
    listener(Progress("fetching", len(wanting), len(wanting)))
    return [supplied.get(id(bot), bot) for bot in bots]


class _Supplier:
    def __init__(self, earlier: Iterable[Program], sandbox: bool) -> None:
        from arena.submissions.dependencies.resolving import Resolver  # Slow to load, and most leagues need none.

        self._resolver, self._sandbox = Resolver(), sandbox
        self._leagues = {
            frozenset(program.dependencies.python): environment
            for program in earlier
            for environment in program.environments or ()
            if not environment.own
        }
        self._fetched: set[Environment] = set()

    def supply(self, bot: BotSpec) -> BotSpec:
        from arena.submissions.dependencies.files import fetch_missing

        environments = bot.program.environments
        if environments is None:
            league = self._league_environment(bot.program.dependencies.python)
            try:
                environments = tuple(filter(None, [*self._own_environments(bot.program, league), league]))
            except Unusable as problem:
                return replace(bot, problem=printable(str(problem)), blame=problem.blame)
        for environment in set(environments) - self._fetched:
            fetch_missing(environment)
            self._fetched.add(environment)
        return replace(bot, program=replace(bot.program, environments=environments))

    def _league_environment(self, requirements: tuple[str, ...]) -> Environment | None:
        if requirements and frozenset(requirements) not in self._leagues:
            self._leagues[frozenset(requirements)] = self._resolver.league_environment(requirements)
        return self._leagues.get(frozenset(requirements))

    def _own_environments(self, program: Program, league: Environment | None) -> Iterator[Environment | None]:
        if program.dependencies.fetch and self._sandbox:
            tree = load_tree(program.source)
            for ecosystem, folder in requirement_folders(tree, program.recipe).items():
                yield self._resolver.own_environment(
                    ecosystem, subtree(tree, folder), league if ecosystem == "python" else None
                )
