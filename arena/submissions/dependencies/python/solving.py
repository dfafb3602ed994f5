"""Chooses wheels that go together, downloads them, and says why when there are none."""

import platform
from collections.abc import Sequence

import resolvelib
from packaging.specifiers import SpecifierSet

from arena.common.text import redact
from arena.league.bots.packages import Package
from arena.league.bots.spec import Blame, Unusable
from arena.submissions.dependencies import archives
from arena.submissions.dependencies.python.index import Index
from arena.submissions.dependencies.python.locks import LOCK_FILES
from arena.submissions.dependencies.python.pages import Link
from arena.submissions.dependencies.python.provider import ANOTHER_PYTHON, READABLE_METADATA, Provider
from arena.submissions.dependencies.python.releases import Release, usable_releases
from arena.submissions.dependencies.python.wishes import Need, Wishes
from arena.submissions.dependencies.quota import Meter
from arena.submissions.dependencies.wording import asked_at, doubtful_index

_MOST_ROUNDS = 200_000


def solve(wishes: Wishes, league: Sequence[Package], index: Index, own: bool) -> tuple[Package, ...]:
    """Without those that the league has. Raises Unusable or HostError."""
    meter = Meter(own)
    provider = Provider(wishes, league, index, meter)
    try:
        releases = _choose(wishes, provider, index, meter)
        wheels = [(release, release.source) for release in releases if isinstance(release.source, Link)]
        meter.check_count(len(wheels))
        meter.downloaded = 0  # Each chosen wheel is counted below, whether or not choosing it took a download.
        return tuple(_fetch(release, link, provider, index, meter) for release, link in wheels)
    except Unusable:
        if provider.index_failure:  # With that index, all might have been well.
            index.forget_failures()
            raise provider.index_failure from None
        raise


def _choose(wishes: Wishes, provider: Provider, index: Index, meter: Meter) -> list[Release]:
    try:
        result = resolvelib.Resolver(provider, resolvelib.BaseReporter()).resolve(wishes.needs, _MOST_ROUNDS)
    except resolvelib.ResolutionImpossible as error:
        needs = list(dict.fromkeys(cause.requirement for cause in error.causes))
        raise _why_impossible(needs, provider, index, meter) from None
    except resolvelib.ResolutionTooDeep:
        raise Unusable("No versions of its packages were found that go together. Pin them.", "unclear") from None
    return sorted({candidate.release for candidate in result.mapping.values()}, key=lambda release: release.name)


def _fetch(release: Release, link: Link, provider: Provider, index: Index, meter: Meter) -> Package:
    with asked_at(provider.asked_at[release.name]):
        package = Package(
            release.name, str(release.version), link.file.name, index.downloader.download(link.file, meter)
        )
        hashes = provider.hashes(release.name)
        if hashes and package.sha256 not in hashes:
            raise Unusable(_wrong_hashes(str(release)), "unclear")
        archives.vet(package, meter)
    return package


def _why_impossible(needs: list[Need], provider: Provider, index: Index, meter: Meter) -> Unusable:
    names = dict.fromkeys(need.name for need in needs)
    needs = needs + [constraint for name in names for constraint in provider.constraints(name)]
    for need in needs:
        if need.name == READABLE_METADATA:
            return Unusable(f"{need.where}: the metadata of {need.needed_by} cannot be read. Use a newer version.")
        if need.name == ANOTHER_PYTHON:
            return Unusable(f"{need.where}: {need.needed_by} is not for {_this_python()}. Use another version of it.")
        if not any(provider.releases(need.name, [need])):
            if not provider.index_failure and not index.is_believable(meter):
                return doubtful_index(need.where, need.name, "pip")
            return _why_missing(need, provider)
    wanted = "; ".join(f"{_described(need)} ({need.where})" for need in needs[:6])
    return Unusable(f"These requirements conflict: {wanted}. Loosen one of them, or make the lock file again.")


def _why_missing(need: Need, provider: Provider) -> Unusable:
    listing = provider.listing(need.name)
    start = f"{need.where}: {_described(need)}"
    if not listing.versions:
        return Unusable(f"{start} is not in this host's index. Correct the name, or remove it.")
    if usable_releases(need.name, listing, need.specifier, frozenset()):
        # The author may have hashed only another system's wheels, or the index may have other files.
        return Unusable(f"{need.where}: {_wrong_hashes(str(need))}", "unclear")
    usable = usable_releases(need.name, listing, SpecifierSet(), frozenset())
    fix = f"Use another version, such as {usable[0].version}." if usable else "Use another package, or remove it."
    if not any(need.specifier.contains(version, prereleases=True) for version in listing.versions):
        # A tool found what is in a lock file, so this host's index may be out of date.
        blame: Blame = "unclear" if need.where.startswith(LOCK_FILES) else "bot"
        return Unusable(f"{start} matches no version in this host's index. {fix}", blame)
    return Unusable(f"{start} has no wheel for {_this_python()}, and nothing is built from source. {fix}")


def _wrong_hashes(what: str) -> str:
    return f"no wheel of {redact(what)} for {_this_python()} has one of the hashes given. Remove the `--hash` options."


def _described(need: Need) -> str:
    return redact(str(need)) + (f", which {need.needed_by} needs," if need.needed_by else "")


def _this_python() -> str:
    return f"Python {'.'.join(platform.python_version_tuple()[:2])} on {platform.system()} {platform.machine()}"
