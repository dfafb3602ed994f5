"""Simulate the kinds of user and kernel under which the sandbox is tested."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support import SIMULATED_HOSTS, cli_process, start_cli

NOBODY = 65534
THIS_HOST = ("root" if os.geteuid() == 0 else "ordinary", "current")
ALL_HOSTS = [(user, kernel) for user in ("root", "ordinary") for kernel in ("current", "no namespaces", "oldest")]


def as_parameters(kinds):
    return [
        pytest.param(kind, id=" on ".join(kind), marks=[] if kind == THIS_HOST else pytest.mark.other_host)
        for kind in kinds
    ]


def on_hosts(*kinds):
    """Run a test on these pairs of a user and a kernel, instead of on all."""
    return pytest.mark.parametrize("host", as_parameters(kinds), indirect=True)


@dataclass
class Host:
    """A host is one kind of user on one kind of kernel, with a folder that belongs to that user."""

    folder: Path
    user: str
    kernel: str

    @property
    def switches_user(self):
        return self.user == "ordinary" and os.geteuid() == 0

    @property
    def as_user(self):
        """Return the prefix that makes a command run as this host's user."""
        if not self.switches_user:
            return []
        return [sys.executable, str(SIMULATED_HOSTS / "as_nobody.py"), str(self.folder)]

    @property
    def prefix(self):
        script = self.folder / "without.py"
        script.write_bytes((SIMULATED_HOSTS / "without.py").read_bytes())
        if self.kernel == "current":
            return self.as_user
        return [*self.as_user, sys.executable, str(script), "namespaces"]

    @property
    def env(self):
        env = {"ARENA_CACHE": str(self.folder / "cache"), "HOME": str(self.folder / "home"), "TEACHER_TOKEN": "secret"}
        (self.folder / "tmp").mkdir(exist_ok=True)
        env["TMPDIR"] = str(self.folder / "tmp")
        if self.kernel == "oldest":
            (self.folder / "site").mkdir(exist_ok=True)
            (self.folder / "site/sitecustomize.py").write_bytes(
                (SIMULATED_HOSTS / "first_landlock/sitecustomize.py").read_bytes()
            )
            env["PYTHONPATH"] = str(self.folder / "site")
        self.give_folder_to_user()
        return env

    def give_folder_to_user(self):
        if self.switches_user:
            for path in [self.folder, *self.folder.rglob("*")]:
                os.chown(path, NOBODY, NOBODY, follow_symlinks=False)

    def cli(self, *arguments, **options):
        return cli_process(*arguments, prefix=self.prefix, env=self.env, cwd=self.folder, **options)

    def start_cli(self, *arguments):
        return start_cli(*arguments, prefix=self.prefix, env=os.environ | self.env, cwd=self.folder)
