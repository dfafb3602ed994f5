"""Print the results of `arena doctor`."""

import platform
import sys
from importlib import metadata
from pathlib import Path
from textwrap import indent

import arena
from arena.cli.terminal import print_lines, show_table
from arena.common.system.capacity import available_cores
from arena.common.system.user import is_root
from arena.common.text import format_count
from arena.league.bots.cache import cache_folder
from arena.league.bots.spec import UnusableBotError
from arena.results.store.journal import shared_disk_note
from arena.sandbox.support import SandboxSupport
from arena.submissions.dependencies.node import npm
from arena.submissions.languages.registry import LANGUAGES
from arena.submissions.languages.samples import ALL_SAMPLES, LANGUAGE_SAMPLES, PROJECT_SAMPLES, Sample
from arena.submissions.languages.toolchains import find_tool, version_of
from arena.tournament.workers.sample_check import sample_bot
from arena.workbench.doctor import HostReport, SampleReport

_NAMESPACES_FIX = """\
Without namespaces bots are still confined, but the caps on scratch space and threads are less exact,
Python's multiprocessing has no locks, and .NET cannot build a .csproj. To get them:
  Ubuntu 24.04: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
  Debian:       sudo sysctl kernel.unprivileged_userns_clone=1"""


def show_host(report: HostReport) -> None:
    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    user = ", as root" if is_root() else ""
    print_lines(f"arena {arena.__version__} on {system}, {format_count(available_cores(), 'core')}{user}")
    print_lines(f"Bots are built in {cache_folder()}", "")
    support = report.support
    if report.failure:
        print_lines(
            "No league can be played on this host. A league of two built-in bots failed:", indent(report.failure, "  ")
        )
        return
    headers = ("protection", "here", "how")
    show_table(headers, _protection_rows(support), text_columns=headers)
    if support.isolation is None:
        print_lines("", f"There is no sandbox: {support.obstacle}.")
        print_lines("A league with outside bots runs only if it says `sandbox: off`.", support.setup_advice)
    elif not support.isolation.namespaces:
        print_lines("", f"There are no namespaces: {support.obstacle}.", _NAMESPACES_FIX)
    for warning in filter(None, [*support.shortfalls, shared_disk_note(Path("results").absolute())]):
        print_lines("", warning)
    where = "in the sandbox" if support.isolation else "with no sandbox"
    print_lines("", f"A yes below means that a sample bot was just built and played a game, {where}.")
    for heading, samples in (("language", LANGUAGE_SAMPLES), ("project", PROJECT_SAMPLES)):
        headers = (heading, "here", "toolchain")
        print_lines("")
        show_table(
            headers, (_sample_row(each, report.samples[each]) for each in samples.values()), text_columns=headers
        )
    if support.isolation:
        headers = ("packages", "here", "`dependencies: fetch` uses")
        print_lines("")
        show_table(headers, _package_rows(), text_columns=headers)
    for sample in ALL_SAMPLES:
        if report.samples[sample].installed and (failure := report.samples[sample].failure):
            print_lines("", f"The {sample.description} fails on this host:", indent(failure, "  "))


def _protection_rows(support: SandboxSupport) -> list[tuple[str, str, str]]:
    isolation = support.isolation
    memory = ("memory", "yes", "resident size, checked often")
    timing = ("no CPU out of turn", "yes", "paused between turns")
    if isolation is None:
        missing = [(name, "NO", "needs the sandbox") for name in ("files", "network", "other processes")]
        return [*missing, memory, timing]
    namespaces = isolation.namespaces
    landlock = f"Landlock ABI {isolation.landlock_abi}"
    return [
        ("files", "yes", f"{landlock}, read-only mounts" if namespaces else landlock),
        ("network", "yes", "seccomp"),
        ("other processes", "yes", "namespaces" if namespaces else "Landlock and seccomp"),
        ("scratch space", "yes", "namespaces" if namespaces else "checked often"),
        ("threads and children", "yes", "checked often, and limited by the kernel" if namespaces else "checked often"),
        memory,
        timing,
        ("stated limits", "NO", "see below") if support.shortfalls else ("stated limits", "yes", "none inherited"),
    ]


def _sample_row(sample: Sample, report: SampleReport) -> tuple[str, str, str]:
    if not report.installed:
        return sample.title, "NO", report.failure
    if programs := [*sample_bot(sample)[0].program.recipe.calls, *LANGUAGES[sample.language].tool_names]:
        version = (find_tool(programs[0]) and version_of(programs[0])) or programs[0]
    else:
        version = f"{platform.python_version()} ({sys.executable})"
    return sample.title, "NO" if report.failure else "yes", version


def _package_rows() -> list[tuple[str, str, str]]:
    python_row = ("Python", "yes", f"uv {metadata.version('uv')}")
    try:
        is_too_old = npm.needs_pinned_npm()
    except UnusableBotError as error:
        return [python_row, ("Node", "NO", str(error))]
    if is_too_old:
        return [python_row, ("Node", "yes", f"npm {npm.PINNED_NPM.version}, fetched because this host's is too old")]
    return [python_row, ("Node", "yes", f"npm {version_of('npm')}")]
