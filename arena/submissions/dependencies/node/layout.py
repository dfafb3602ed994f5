"""Decide which version of each package goes where in `node_modules`, and download it.

A place is the path of a package's folder, such as `node_modules/a/node_modules/b`.
"""

import hashlib
from collections import deque
from dataclasses import dataclass

from arena.league.bots.packages import Package
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies import archives, download_cache
from arena.submissions.dependencies.errors import empty_index_error, prefix_errors
from arena.submissions.dependencies.node import releases
from arena.submissions.dependencies.node.project import NodeProject, Pin
from arena.submissions.dependencies.node.registry import NpmRegistry
from arena.submissions.dependencies.node.releases import NodeRelease
from arena.submissions.dependencies.node.requirements import (
    NodeRequirement,
    listed_dependencies,
    parse_range,
    parse_requirement,
    satisfies,
)
from arena.submissions.dependencies.platforms import node_platform, node_traits
from arena.submissions.dependencies.quota import QuotaMeter

MAX_NESTING_DEPTH = 16


@dataclass(frozen=True)
class _PlacedPackage:
    release: NodeRelease
    requirement: NodeRequirement
    pin: Pin | None


def resolve_node_packages(project: NodeProject, registry: NpmRegistry, meter: QuotaMeter) -> tuple[Package, ...]:
    """Choose and download a project's packages, its direct dependencies first.

    Raise UnusableBotError or HostError on failure.
    """
    layout = _NodeModulesLayout(project, registry, meter).fill()
    return tuple(_fetch(place, placed, registry, meter) for place, placed in layout.items())


class _NodeModulesLayout:
    """A layout assigns a place to each package.

    It is filled breadth first, so a package's own `node_modules` is complete before anything in it looks for a name.
    """

    def __init__(self, project: NodeProject, registry: NpmRegistry, meter: QuotaMeter) -> None:
        self._registry = registry
        self._meter = meter
        self._pins = project.pins
        self._placed: dict[str, _PlacedPackage] = {}
        self._pending = deque(("", requirement) for requirement in project.requirements)

    def fill(self) -> dict[str, _PlacedPackage]:
        while self._pending:
            self._meter.check_time()
            self._satisfy(*self._pending.popleft())
        return self._placed

    def _satisfy(self, parent: str, requirement: NodeRequirement) -> None:
        places = _lookup_places(parent, requirement.folder)
        nearest_place = next((place for place in places if place in self._placed or place in self._pins), None)
        if nearest_place is None:
            self._add(places[-1], requirement, None)
        elif nearest_place in self._placed:
            if not self._is_satisfied_by(self._placed[nearest_place], parent, requirement):
                self._add(places[0], requirement, None)
        elif _pin_satisfies(self._pins[nearest_place], requirement):
            self._add(nearest_place, requirement, self._pins[nearest_place])
        else:  # The lock file is out of date here, and `npm install` would choose again too.
            self._add(places[0], requirement, None)

    def _is_satisfied_by(self, placed: _PlacedPackage, parent: str, requirement: NodeRequirement) -> bool:
        """Return whether a package that is already placed satisfies a requirement of the package at `parent`."""
        # A peer must be the same shared copy. As with --legacy-peer-deps, the author's choice is accepted.
        if requirement.peer and (placed.pin or (not placed.requirement.needed_by and "/node_modules/" not in parent)):
            return True
        if placed.release.name != requirement.name and requirement.name != requirement.folder:
            return False
        if parse_range(requirement.wanted) is None:
            chosen = self._choose(requirement, None)
            return placed.pin is not None or (chosen is not None and chosen.version == placed.release.version)
        return requirement.wanted == "*" or satisfies(placed.release.version, requirement.wanted)

    def _add(self, place: str, requirement: NodeRequirement, pin: Pin | None) -> None:
        release = self._choose(requirement, pin)
        if release is None:
            return
        if not release.runs_here():
            if requirement.optional:
                return
            raise UnusableBotError(
                f"{requirement.where}: {requirement} is not for {node_platform()}. Make it optional, or remove it."
            )
        if place.count("node_modules/") > MAX_NESTING_DEPTH:
            raise UnusableBotError(
                f"{requirement.where}: the versions that {requirement} needs nest without end. Use another.", "unclear"
            )
        self._placed[place] = _PlacedPackage(release, requirement, pin)
        with prefix_errors(requirement.where):
            self._meter.check_count(len(self._placed))
        for folder, (spec, kind) in listed_dependencies(release.manifest).items():
            if not release.bundles(folder):
                self._pending.append((place, parse_requirement(folder, spec, kind, requirement.where, str(release))))

    def _choose(self, requirement: NodeRequirement, pin: Pin | None) -> NodeRelease | None:
        """Return the release for a requirement, or None if it is optional and the registry lacks it."""
        name = pin.name if pin else requirement.name
        packument = self._registry.packument(name, self._meter)
        if packument is not None:
            if pin:
                release = releases.exact_release(name, packument, pin.version)
            else:
                release = releases.best_release(name, packument, requirement.wanted)
            if release:
                return release
        if packument is None and not self._registry.is_working(name, self._meter):
            raise empty_index_error(requirement.where, name, "npm")
        if requirement.optional and not _is_named_for_this_host(name):
            return None
        if pin or requirement.optional:  # The version very likely exists, and this host's registry may be out of date.
            subject = f"{pin.file} pins {name} {pin.version}, which" if pin else f"{requirement.where}: {requirement}"
            raise UnusableBotError(f"{subject} is not in this host's registry. Use another version.", "unclear")
        if packument is None:
            raise UnusableBotError(
                f"{requirement.where}: {requirement} is not in this host's registry. Correct the name, or remove it."
            )
        raise UnusableBotError(
            f"{requirement.where}: {requirement} matches no version in this host's registry. Use another version."
        )


def _lookup_places(parent: str, folder: str) -> list[str]:
    """Return the places where Node looks for a package that `parent` imports, the nearest first."""
    ancestors = [parent] if parent else []
    while "/node_modules/" in parent:
        parent = parent.rpartition("/node_modules/")[0]
        ancestors.append(parent)
    return [*(f"{ancestor}/node_modules/{folder}" for ancestor in ancestors), f"node_modules/{folder}"]


def _is_named_for_this_host(name: str) -> bool:
    """Return whether the name contains this platform, as in `tool-linux-x64`.

    Such a package holds a tool's binary. It is declared as optional, but it is really required.
    """
    traits = node_traits()
    return f"{traits['os']}-{traits['cpu']}" in name


def _pin_satisfies(pin: Pin, requirement: NodeRequirement) -> bool:
    accepts_any_version = requirement.peer or requirement.wanted == "*" or parse_range(requirement.wanted) is None
    return pin.name == requirement.name and (accepts_any_version or satisfies(pin.version, requirement.wanted))


def _fetch(place: str, placed: _PlacedPackage, registry: NpmRegistry, meter: QuotaMeter) -> Package:
    release = placed.release
    with prefix_errors(placed.requirement.where):
        platform = node_platform() if release.is_platform_specific else ""
        package = Package(
            release.name, release.version, release.file, registry.download(release, meter), place, platform
        )
        if placed.pin:
            _check_integrity(package, placed.pin)
        archives.validate_package(package, meter)
    return package


def _check_integrity(package: Package, pin: Pin) -> None:
    if digests := releases.digests_in(pin.integrity):
        algorithm = digests[0][0]
        with download_cache.path_of(package.sha256).open("rb") as file:
            if (algorithm, hashlib.file_digest(file, algorithm).hexdigest()) not in digests:
                raise UnusableBotError(
                    f"{pin.file} has another hash for {pin.name} {pin.version} than this host's registry. Either may "
                    "be wrong. Make the lock file again.",
                    "unclear",
                )
