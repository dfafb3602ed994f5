"""Decides which version goes where in `node_modules`, and downloads it."""

import hashlib
from collections import deque
from dataclasses import dataclass

from arena.league.bots.packages import Package
from arena.league.bots.spec import Unusable
from arena.submissions.dependencies import archives, downloads
from arena.submissions.dependencies.node import releases
from arena.submissions.dependencies.node.needs import Need, listed_in, need_of, range_of, satisfies
from arena.submissions.dependencies.node.project import Pin, Project
from arena.submissions.dependencies.node.registry import Registry
from arena.submissions.dependencies.node.releases import Release
from arena.submissions.dependencies.platforms import node_platform, node_traits
from arena.submissions.dependencies.quota import Meter
from arena.submissions.dependencies.wording import asked_at, doubtful_index

DEEPEST_NESTING = 16


@dataclass(frozen=True)
class _Placed:
    release: Release
    need: Need
    pin: Pin | None


def lay_out(project: Project, registry: Registry, meter: Meter) -> tuple[Package, ...]:
    """The bot's own dependencies come first. Raises Unusable or HostError."""
    placed = _Layout(project, registry, meter).fill()
    return tuple(_fetch(place, each, registry, meter) for place, each in placed.items())


class _Layout:
    """Breadth first, so that a package's own `node_modules` is settled before anything in it looks for a name."""

    def __init__(self, project: Project, registry: Registry, meter: Meter) -> None:
        self._registry = registry
        self._meter = meter
        self._pins = project.pins
        self._placed: dict[str, _Placed] = {}
        self._waiting = deque(("", need) for need in project.needs)

    def fill(self) -> dict[str, _Placed]:
        while self._waiting:
            self._meter.check_time()
            self._meet(*self._waiting.popleft())
        return self._placed

    def _meet(self, home: str, need: Need) -> None:
        places = _places_seen_from(home, need.folder)
        nearest = next((place for place in places if place in self._placed or place in self._pins), None)
        if nearest is None:
            self._add(places[-1], need, None)
        elif nearest in self._placed:
            if not self._will_do(self._placed[nearest], home, need):
                self._add(places[0], need, None)
        elif _pin_will_do(self._pins[nearest], need):
            self._add(nearest, need, self._pins[nearest])
        else:  # The lock file is out of date here, and `npm install` would choose again too.
            self._add(places[0], need, None)

    def _will_do(self, placed: _Placed, home: str, need: Need) -> bool:
        # A peer must be the very copy that is shared. As with --legacy-peer-deps, the author's choice stands.
        if need.peer and (placed.pin or (not placed.need.needed_by and "/node_modules/" not in home)):
            return True
        if placed.release.name != need.name and need.name != need.folder:
            return False
        if range_of(need.wanted) is None:
            chosen = self._choose(need, None)
            return placed.pin is not None or (chosen is not None and chosen.version == placed.release.version)
        return need.wanted == "*" or satisfies(placed.release.version, need.wanted)

    def _add(self, place: str, need: Need, pin: Pin | None) -> None:
        release = self._choose(need, pin)
        if release is None:
            return
        if not release.runs_here():
            if need.optional:
                return
            raise Unusable(f"{need.where}: {need} is not for {node_platform()}. Make it optional, or remove it.")
        if place.count("node_modules/") > DEEPEST_NESTING:
            raise Unusable(f"{need.where}: the versions that {need} needs nest without end. Use another.", "unclear")
        self._placed[place] = _Placed(release, need, pin)
        with asked_at(need.where):
            self._meter.check_count(len(self._placed))
        for folder, (spec, kind) in listed_in(release.manifest).items():
            if not release.bundles(folder):
                self._waiting.append((place, need_of(folder, spec, kind, need.where, str(release))))

    def _choose(self, need: Need, pin: Pin | None) -> Release | None:
        """None for an optional one that the registry lacks."""
        name = pin.name if pin else need.name
        packument = self._registry.packument(name, self._meter)
        if packument is not None:
            release = (
                releases.exactly(name, packument, pin.version) if pin else releases.best(name, packument, need.wanted)
            )
            if release:
                return release
        if packument is None and not self._registry.is_believable(name, self._meter):
            raise doubtful_index(need.where, name, "npm")
        if need.optional and not _is_named_for_this_host(name):
            return None
        if pin or need.optional:  # Then it very likely exists, and this host's registry may be out of date.
            what = f"{pin.file} pins {name} {pin.version}, which" if pin else f"{need.where}: {need}"
            raise Unusable(f"{what} is not in this host's registry. Use another version.", "unclear")
        if packument is None:
            raise Unusable(f"{need.where}: {need} is not in this host's registry. Correct the name, or remove it.")
        raise Unusable(f"{need.where}: {need} matches no version in this host's registry. Use another version.")


def _places_seen_from(home: str, folder: str) -> list[str]:
    """Where Node looks, the nearest first."""
    homes = [home] if home else []
    while "/node_modules/" in home:
        home = home.rpartition("/node_modules/")[0]
        homes.append(home)
    return [*(f"{each}/node_modules/{folder}" for each in homes), f"node_modules/{folder}"]


def _is_named_for_this_host(name: str) -> bool:
    """A compiler's own binary is optional only in name, as `tool-linux-x64` is."""
    traits = node_traits()
    return f"{traits['os']}-{traits['cpu']}" in name


def _pin_will_do(pin: Pin, need: Need) -> bool:
    is_any = need.peer or need.wanted == "*" or range_of(need.wanted) is None
    return pin.name == need.name and (is_any or satisfies(pin.version, need.wanted))


def _fetch(place: str, placed: _Placed, registry: Registry, meter: Meter) -> Package:
    release = placed.release
    with asked_at(placed.need.where):
        platform = node_platform() if release.is_for_some_platforms else ""
        package = Package(
            release.name, release.version, release.file, registry.download(release, meter), place, platform
        )
        if placed.pin:
            _check_integrity(package, placed.pin)
        archives.vet(package, meter)
    return package


def _check_integrity(package: Package, pin: Pin) -> None:
    if digests := releases.digests_in(pin.integrity):
        algorithm = digests[0][0]
        with downloads.path_of(package.sha256).open("rb") as file:
            if (algorithm, hashlib.file_digest(file, algorithm).hexdigest()) not in digests:
                raise Unusable(
                    f"{pin.file} has another hash for {pin.name} {pin.version} than this host's registry. Either may "
                    "be wrong. Make the lock file again.",
                    "unclear",
                )
