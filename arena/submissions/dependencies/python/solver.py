"""Choose compatible wheels and download them, or explain why there are none."""

import platform
from collections.abc import Sequence

import resolvelib
from packaging.specifiers import SpecifierSet

from arena.common.text import quote_redacted
from arena.league.bots.packages import Package
from arena.league.bots.spec import Blame, UnusableBotError
from arena.submissions.dependencies import archives
from arena.submissions.dependencies.errors import empty_index_error, prefix_errors
from arena.submissions.dependencies.python.index import PythonIndex
from arena.submissions.dependencies.python.locks import LOCK_FILES
from arena.submissions.dependencies.python.pages import FileLink
from arena.submissions.dependencies.python.provider import ANOTHER_PYTHON, READABLE_METADATA, WheelProvider
from arena.submissions.dependencies.python.releases import PythonRelease, usable_releases
from arena.submissions.dependencies.python.requirements import PythonRequirement, Requirements
from arena.submissions.dependencies.quota import QuotaMeter

_MAX_ROUNDS = 200_000


def resolve_python_packages(
    requirements: Requirements, league_packages: Sequence[Package], index: PythonIndex, own: bool
) -> tuple[Package, ...]:
    """Return the packages that meet the requirements, except those that the league already has.

    `own` selects a bot's quota instead of the league's. Raise UnusableBotError or HostError if there is no solution.
    """
    meter = QuotaMeter(own)
    provider = WheelProvider(requirements, league_packages, index, meter)
    try:
        releases = _choose_releases(requirements, provider, index, meter)
        wheels = [(release, release.source) for release in releases if isinstance(release.source, FileLink)]
        meter.check_count(len(wheels))
        meter.downloaded_bytes = 0  # Each chosen wheel is counted below, whether or not choosing it took a download.
        return tuple(_fetch(release, link, provider, index, meter) for release, link in wheels)
    except UnusableBotError:
        if provider.index_failure:  # The index that failed might have had a solution, so the bot is not to blame.
            index.forget_failures()
            raise provider.index_failure from None
        raise


def _choose_releases(
    requirements: Requirements, provider: WheelProvider, index: PythonIndex, meter: QuotaMeter
) -> list[PythonRelease]:
    try:
        result = resolvelib.Resolver(provider, resolvelib.BaseReporter()).resolve(requirements.required, _MAX_ROUNDS)
    except resolvelib.ResolutionImpossible as error:
        unmet = list(dict.fromkeys(cause.requirement for cause in error.causes))
        raise _unsatisfiable_error(unmet, provider, index, meter) from None
    except resolvelib.ResolutionTooDeep:
        raise UnusableBotError(
            "No versions of its packages were found that go together. Pin them.", "unclear"
        ) from None
    return sorted({candidate.release for candidate in result.mapping.values()}, key=lambda release: release.name)


def _fetch(
    release: PythonRelease, link: FileLink, provider: WheelProvider, index: PythonIndex, meter: QuotaMeter
) -> Package:
    with prefix_errors(provider.locations[release.name]):
        package = Package(
            release.name, str(release.version), link.file.name, index.downloader.download(link.file, meter)
        )
        hashes = provider.hashes(release.name)
        if hashes and package.sha256 not in hashes:
            raise UnusableBotError(_wrong_hashes_message(str(release)), "unclear")
        archives.validate_package(package, meter)
    return package


def _unsatisfiable_error(
    unmet: list[PythonRequirement], provider: WheelProvider, index: PythonIndex, meter: QuotaMeter
) -> UnusableBotError:
    names = dict.fromkeys(requirement.name for requirement in unmet)
    unmet = unmet + [constraint for name in names for constraint in provider.constraints(name)]
    for requirement in unmet:
        if requirement.name == READABLE_METADATA:
            return UnusableBotError(
                f"{requirement.where}: the metadata of {requirement.needed_by} cannot be read. Use a newer version."
            )
        if requirement.name == ANOTHER_PYTHON:
            return UnusableBotError(
                f"{requirement.where}: {requirement.needed_by} is not for {_describe_python()}. "
                "Use another version of it."
            )
        if not any(provider.releases(requirement.name, [requirement])):
            if not provider.index_failure and not index.is_working(meter):
                return empty_index_error(requirement.where, requirement.name, "pip")
            return _missing_release_error(requirement, provider)
    conflicts = "; ".join(f"{_describe_requirement(requirement)} ({requirement.where})" for requirement in unmet[:6])
    return UnusableBotError(
        f"These requirements conflict: {conflicts}. Loosen one of them, or make the lock file again."
    )


def _missing_release_error(requirement: PythonRequirement, provider: WheelProvider) -> UnusableBotError:
    listing = provider.listing(requirement.name)
    prefix = f"{requirement.where}: {_describe_requirement(requirement)}"
    if not listing.versions:
        return UnusableBotError(f"{prefix} is not in this host's index. Correct the name, or remove it.")
    if usable_releases(requirement.name, listing, requirement.specifier, frozenset()):
        # The author may have hashed only another system's wheels, or the index may have other files.
        return UnusableBotError(f"{requirement.where}: {_wrong_hashes_message(str(requirement))}", "unclear")
    usable = usable_releases(requirement.name, listing, SpecifierSet(), frozenset())
    fix = f"Use another version, such as {usable[0].version}." if usable else "Use another package, or remove it."
    if not any(requirement.specifier.contains(version, prereleases=True) for version in listing.versions):
        # A tool once found the version in a lock file, so this host's index may be out of date.
        blame: Blame = "unclear" if requirement.where.startswith(LOCK_FILES) else "bot"
        return UnusableBotError(f"{prefix} matches no version in this host's index. {fix}", blame)
    return UnusableBotError(f"{prefix} has no wheel for {_describe_python()}, and nothing is built from source. {fix}")


def _wrong_hashes_message(package: str) -> str:
    return (
        f"no wheel of {quote_redacted(package)} for {_describe_python()} has one of the hashes given. "
        "Remove the `--hash` options."
    )


def _describe_requirement(requirement: PythonRequirement) -> str:
    return quote_redacted(str(requirement)) + (
        f", which {requirement.needed_by} needs," if requirement.needed_by else ""
    )


def _describe_python() -> str:
    return f"Python {'.'.join(platform.python_version_tuple()[:2])} on {platform.system()} {platform.machine()}"
