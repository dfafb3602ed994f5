"""Write an environment's packages into a folder. None of their scripts is run."""

import json
import os
import shutil
from pathlib import Path

from arena.common.text import quote
from arena.league.bots.packages import Environment, Package
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies import archives, bytecode
from arena.submissions.dependencies.quota import QuotaMeter


def unpack(environment: Environment, folder: Path) -> None:
    meter = QuotaMeter(environment.own)
    for package in environment.packages:
        _write_files(package, folder, meter)
    if environment.ecosystem == "python":
        bytecode.compile_all(str(folder), meter.quota.unpacked_bytes - meter.unpacked_bytes, meter.quota.seconds)
    else:
        # Links come last, so that nothing is ever written through one.
        for package in environment.packages:
            _link_commands(package, folder, meter)
    for parent, _, _ in os.walk(folder):
        os.chmod(parent, 0o755)  # Ignore the umask, because a bot may run as another user.


def _write_files(package: Package, folder: Path, meter: QuotaMeter) -> None:
    with archives.reporting_damage(package.file):
        for member in archives.members(package, meter):
            path = folder / member.path
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    if source := member.open():
                        shutil.copyfileobj(source, file)
            except (FileExistsError, NotADirectoryError, IsADirectoryError):
                raise UnusableBotError(
                    f"{quote(package.file)} holds {quote(member.path)}, which clashes with another file or folder. "
                    "Leave that package out."
                ) from None
            path.chmod(0o755 if member.executable else 0o644)


def _link_commands(package: Package, folder: Path, meter: QuotaMeter) -> None:
    package_folder = folder / package.place
    bin_folder = folder / package.place.rpartition("node_modules/")[0] / "node_modules/.bin"
    for name, target in _bin_commands(package_folder, package).items():
        link = bin_folder / name.rpartition("/")[2]
        script = os.path.normpath(os.path.join(package_folder, target))
        is_own_file = script.startswith(f"{package_folder}/") and os.path.isfile(script)
        if is_own_file and _is_plain_name(link.name) and link.parent == bin_folder and not os.path.lexists(link):
            meter.count_file(0, quote(package.file))
            if not bin_folder.is_file():
                bin_folder.mkdir(exist_ok=True)
                link.symlink_to(os.path.relpath(script, bin_folder))
                _make_runnable(Path(script))


def _is_plain_name(name: str) -> bool:
    return name.isascii() and name.isprintable() and len(name) < 200 and name != ".."


def _make_runnable(script: Path) -> None:
    script.chmod(0o755)
    if script.stat().st_size <= archives.MAX_READ_BYTES:
        first, newline, rest = script.read_bytes().partition(b"\n")
        # The script was published from Windows. npm also fixes this line end.
        if first.startswith(b"#!") and first.endswith(b"\r"):
            script.write_bytes(first[:-1] + newline + rest)


def _bin_commands(package_folder: Path, package: Package) -> dict[str, str]:
    try:
        with (package_folder / "package.json").open("rb") as file:
            manifest = json.loads(file.read(archives.MAX_READ_BYTES))
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, ValueError, RecursionError):
        return {}
    match manifest:
        case {"bin": str(target)}:
            return {package.name: target}
        case {"bin": dict(commands)}:
            return {name: target for name, target in commands.items() if isinstance(target, str)}
        case {"directories": {"bin": str(scripts)}} if os.path.isdir(package_folder / scripts):
            is_inside = os.path.normpath(package_folder / scripts).startswith(str(package_folder))
            return (
                {name: f"{scripts}/{name}" for name in sorted(os.listdir(package_folder / scripts))}
                if is_inside
                else {}
            )
    return {}
