"""Have uv choose wheels, put them into the cache, and work out whose fault it is when that fails."""

import platform
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar

from packaging.utils import canonicalize_name
from packaging.version import Version

from arena.common.errors import HostError
from arena.common.text import quote
from arena.league.bots.packages import Package
from arena.league.bots.spec import UnusableBotError
from arena.league.requirements import THIS_PROJECT
from arena.submissions.dependencies.errors import (
    RUN_AGAIN_HINT,
    IndexDownError,
    describe_packages,
    prefix_errors,
    quote_tool,
)
from arena.submissions.dependencies.platforms import wheel_rank
from arena.submissions.dependencies.python import uv
from arena.submissions.dependencies.python.index import PythonIndex
from arena.submissions.dependencies.python.locks import is_in_lock_file
from arena.submissions.dependencies.python.requirements import PythonRequirement, Requirements
from arena.submissions.dependencies.python.settings import host_settings
from arena.submissions.dependencies.python.uv import ChosenRelease, ResolutionInput, UvFailure
from arena.submissions.dependencies.quota import QuotaMeter
from arena.submissions.dependencies.workspace import Workspace, open_workspace

T = TypeVar("T")

_MAX_LOCATIONS = 4
# The package exists, but not as a sound wheel for this system and this Python. It may install on its author's machine.
_PARTICULAR_TO_HOST = re.compile(r"no usable wheels|no wheels with|\bPython\b|invalid package format")
_URL_DEPENDENCY = re.compile(r"for package `(\S+)`.*Package `(\S+)` was included as a URL dependency", re.DOTALL)


class WheelFetcher:
    def __init__(self) -> None:
        self._solutions: dict[ResolutionInput, list[ChosenRelease]] = {}
        """Many bots of a class ask for the same packages, so each request is resolved only once."""

    def fetch(self, requirements: Requirements, provided: tuple[Package, ...], own: bool) -> tuple[Package, ...]:
        """Return the packages that meet the requirements, except those that are provided.

        `own` selects a bot's quota instead of the league's. Raise UnusableBotError or HostError if that fails.
        """
        if not requirements.required:
            return ()
        requirements.refuse_external_sources([requirement.name for requirement in requirements.required])
        return self._run(requirements, own, partial(self._fetch, requirements, provided))

    def fetch_recorded(self, package: Package) -> None:
        """Download exactly this wheel again. Raise UnusableBotError or HostError if that fails."""
        requirements = Requirements()
        requirements.add(f"{package.name}=={package.version}", "The results folder")
        self._run(requirements, False, partial(self._download_again, package, requirements))

    @cached_property
    def _index(self) -> PythonIndex:
        settings = host_settings()
        if not settings.sources:
            raise HostError("This host's pip has `no-index` and no `find-links`, so it has no packages. Give it some.")
        return PythonIndex(settings)

    def _fetch(
        self, requirements: Requirements, provided: tuple[Package, ...], workspace: Workspace
    ) -> tuple[Package, ...]:
        request = ResolutionInput(
            required=tuple(sorted(map(str, requirements.required))),
            constraints=tuple(sorted(map(str, requirements.constraints))),
            excluded=(THIS_PROJECT, *sorted(requirements.local_sources)),
            provided=provided,
        )
        if request not in self._solutions:
            self._solutions[request] = self._solve(request, workspace)
        requirements.refuse_external_sources([release.name for release in self._solutions[request]])
        provided_releases = {(package.name, Version(package.version)) for package in provided}
        releases = [
            each for each in self._solutions[request] if (each.name, Version(each.version)) not in provided_releases
        ]
        workspace.meter.check_count(len(releases))
        return tuple(self._download(release, requirements, workspace.meter) for release in releases)

    def _download_again(self, package: Package, requirements: Requirements, workspace: Workspace) -> None:
        request = ResolutionInput(tuple(map(str, requirements.required)), with_dependencies=False)
        try:
            releases = uv.resolve(request, self._index, workspace)
        except UvFailure as failure:
            if not failure.has_no_solution:
                raise
            releases = []
        for wheel in (wheel for release in releases for wheel in release.wheels):
            if wheel.file == package.file and wheel.digests.get("sha256", package.sha256) == package.sha256:
                self._index.download(replace(wheel, digests={"sha256": package.sha256}), workspace.meter)
                return
        raise UnusableBotError(
            f"This host's index no longer has {quote(package.file)} as it was recorded, for {_describe_python()}. "
            "Use an index that has it, or start again with --fresh.",
            "unclear",
        )

    def _solve(self, request: ResolutionInput, workspace: Workspace) -> list[ChosenRelease]:
        """Resolve with the provided wheels alone, or else with their versions, and only then with other versions."""
        if request.provided:
            with suppress(UvFailure):
                return uv.resolve(request, None, workspace)
            pins = tuple(f"{package.name}=={package.version}" for package in request.provided)
            try:
                return uv.resolve(replace(request, constraints=request.constraints + pins), self._index, workspace)
            except UvFailure as failure:
                if not failure.has_no_solution:
                    raise
        return uv.resolve(request, self._index, workspace)

    def _download(self, release: ChosenRelease, requirements: Requirements, meter: QuotaMeter) -> Package:
        """Download the wheel that fits this host best, of those with a hash that the author allows."""
        hashed = [requirement for requirement in requirements.for_package(release.name) if requirement.hashes]
        allowed = {digest for requirement in hashed for digest in requirement.hashes}
        ranked = [(rank, wheel) for wheel in release.wheels if (rank := wheel_rank(wheel.file)) is not None]
        for _, wheel in sorted(ranked, key=lambda pair: pair[0]):
            if allowed and "sha256" in wheel.digests and wheel.digests["sha256"] not in allowed:
                continue
            sha256 = self._index.download(wheel, meter)
            if not allowed or sha256 in allowed:
                return Package(release.name, release.version, wheel.file, sha256)
        subject = f"wheel of `{release.name}=={release.version}` for {_describe_python()}"
        if hashed:  # The author may have hashed only another system's wheels, or the index may have other files.
            raise UnusableBotError(
                f"{hashed[0].where}: no {subject} has one of the hashes given. Remove the `--hash` options.", "unclear"
            )
        raise UnusableBotError(f"This host's index has no {subject}. Use another version.", "unclear")

    def _run(self, requirements: Requirements, own: bool, action: Callable[[Workspace], T]) -> T:
        """Run an action that uses the index, and turn its failure into UnusableBotError or IndexDownError."""
        subject = describe_packages(requirement.name for requirement in requirements.required)
        try:
            with open_workspace(QuotaMeter(own)) as workspace, prefix_errors(f"Fetching {subject}"):
                return self._retry_without_broken_sources(action, workspace)
        except UvFailure as failure:
            where = _locate(str(failure), requirements) or f"Fetching {subject}"
            if match := _URL_DEPENDENCY.search(str(failure)):
                raise UnusableBotError(
                    f"{where}: {quote(match[1])} needs {quote(match[2])} from a URL or a path, and packages come only "
                    "from this host's index. Use another version of it, or another package."
                ) from None
            error = self._explain(failure, where, requirements, own)
            # uv then fails for every bot, even where pip would not.
            if "invalid peer certificate" in str(failure) and not failure.has_no_solution:
                problem = "uv does not accept an index's TLS certificate, which an authority must have signed."
                raise IndexDownError(subject, f"{problem} {error}\n", "pip") from None
        except UnusableBotError as unusable:
            if unusable.blame == "bot":
                raise
            error = unusable
        self._index.check_sources()
        if main_problem := self._index.main_problem:
            self._index.problems.clear()
            raise IndexDownError(subject, main_problem, "pip")
        # A source that does not work might have had what is needed, so the bot may not be to blame.
        if notes := [problem.description for problem in self._index.problems.values()]:
            raise UnusableBotError("\n".join([str(error), *notes, RUN_AGAIN_HINT]), "unclear")
        raise error

    def _retry_without_broken_sources(self, action: Callable[[Workspace], T], workspace: Workspace) -> T:
        """uv gives up when any source fails. pip would go on with the others, and so does arena."""
        try:
            return action(workspace)
        except UvFailure as failure:
            if failure.has_no_solution or _URL_DEPENDENCY.search(str(failure)):
                raise
        self._index.check_sources()
        return action(workspace)

    def _explain(self, failure: UvFailure, where: str, requirements: Requirements, own: bool) -> UnusableBotError:
        settings = self._index.settings
        explanation = quote_tool("uv", str(failure), settings.sources)
        if not failure.has_no_solution:
            return UnusableBotError(
                f"{where}: a package could not be fetched. {RUN_AGAIN_HINT} {explanation}", "unclear"
            )
        # A tool once found the versions of a lock file, so this host's index may be out of date.
        is_locked = any(is_in_lock_file(each.where) for each in _mentioned(str(failure), requirements))
        may_work_elsewhere = own and (is_locked or _PARTICULAR_TO_HOST.search(str(failure)))
        return UnusableBotError(
            f"{where}: this host's index has no wheels that meet the requirements, for {_describe_python()}. Nothing "
            f"is built from source. Correct the name or the version. {explanation}",
            "unclear" if may_work_elsewhere else "bot",
        )


def _mentioned(explanation: str, requirements: Requirements) -> list[PythonRequirement]:
    """Return the requirements and constraints whose packages uv's explanation names."""
    words = {canonicalize_name(word.rstrip(".")) for word in re.findall(r"[\w.-]+", explanation)}
    return [each for each in (*requirements.required, *requirements.constraints) if each.name in words]


def _locate(explanation: str, requirements: Requirements) -> str:
    locations = dict.fromkeys(requirement.where for requirement in _mentioned(explanation, requirements))
    return "; ".join(list(locations)[:_MAX_LOCATIONS])


def _describe_python() -> str:
    return f"Python {'.'.join(platform.python_version_tuple()[:2])} on {platform.system()} {platform.machine()}"
