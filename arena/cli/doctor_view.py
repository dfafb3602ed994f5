"""What `arena doctor` prints."""

import os
import platform
import sys

import arena
from arena.bots.cache import cache_folder
from arena.bots.languages import LANGUAGES
from arena.bots.toolchains import TOOLS, MissingToolchain, version_of
from arena.cli.terminal import say, show_table
from arena.sandbox import host, usage
from arena.text import count
from arena.workers.cores import available_cores

_NAMESPACES_FIX = """\
Without namespaces bots are still confined, but the caps on scratch space and threads are polled, and
Python's multiprocessing has no locks. To get them:
  Ubuntu 24.04: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
  Debian:       sudo sysctl kernel.unprivileged_userns_clone=1"""


def show_diagnosis() -> None:
    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    user = "root" if os.geteuid() == 0 else "an ordinary user"
    say(f"arena {arena.__version__} on {system}, {count(available_cores(), 'core')}, as {user}")
    say(f"Bots are built in {cache_folder()}", "")
    support = host.support()
    headers = ("protection", "here", "how")
    show_table(headers, _protections(support), left=headers)
    if support.isolation is None:
        say("", f"There is no sandbox: {support.obstacle}.")
        say("A league with outside bots runs only if it says `sandbox: off`.", host.CONTAINER_RECIPE)
    elif not support.isolation.namespaces:
        say("", f"There are no namespaces: {support.obstacle}.", _NAMESPACES_FIX)
    say("")
    headers = ("language", "here", "toolchain")
    show_table(headers, map(_toolchain, LANGUAGES), left=headers)


def _protections(support: host.Support) -> list[tuple[str, str, str]]:
    isolation = support.isolation
    memory = ("memory", "yes", "peak resident size, polled") if usage.MEASURABLE else ("memory", "NO", "needs /proc")
    timing = ("no CPU out of turn", "yes", "paused between turns")
    if isolation is None:
        return [(name, "NO", "needs the sandbox") for name in ("files", "network", "other processes")] + [
            memory,
            timing,
        ]
    enforced = "namespaces" if isolation.namespaces else "polled"
    return [
        ("files", "yes", f"Landlock ABI {isolation.landlock_abi}{', read-only mounts' * isolation.namespaces}"),
        ("network", "yes", "seccomp"),
        ("other processes", "yes", "namespaces" if isolation.namespaces else "Landlock and seccomp"),
        ("scratch space", "yes", enforced),
        ("threads and children", "yes", "polled" + ", with a kernel backstop" * isolation.namespaces),
        memory,
        timing,
    ]


def _toolchain(language: str) -> tuple[str, str, str]:
    try:
        versions = [version_of(program) for program in TOOLS.get(language, ())]
    except MissingToolchain as missing:
        return LANGUAGES[language].title, "NO", str(missing)
    return (
        LANGUAGES[language].title,
        "yes",
        versions[0] if versions else f"{platform.python_version()} ({sys.executable})",
    )
