import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from arena.sandbox.host import support
from tests.support import HAS_SANDBOX, NO_SANDBOX, cli

HOSTS = Path(__file__).parents[1] / "other_hosts/simulated"
NOBODY = 65534


@dataclass
class Host:
    """One kind of user on one kind of kernel, with a folder of their own."""

    folder: Path
    user: str
    kernel: str

    @property
    def switches_user(self):
        return self.user == "ordinary" and os.geteuid() == 0

    @property
    def as_user(self):
        return [sys.executable, str(HOSTS / "as_nobody.py"), str(self.folder)] * self.switches_user

    @property
    def prefix(self):
        inside = self.folder / "without.py"
        inside.write_bytes((HOSTS / "without.py").read_bytes())
        return self.as_user + [sys.executable, str(inside), "namespaces"] * (self.kernel != "current")

    @property
    def env(self):
        env = {"ARENA_CACHE": str(self.folder / "cache"), "HOME": str(self.folder / "home"), "TEACHER_TOKEN": "secret"}
        (self.folder / "tmp").mkdir(exist_ok=True)
        env["TMPDIR"] = str(self.folder / "tmp")
        if self.kernel == "oldest":
            (self.folder / "site").mkdir(exist_ok=True)
            (self.folder / "site/sitecustomize.py").write_bytes(
                (HOSTS / "first_landlock/sitecustomize.py").read_bytes()
            )
            env["PYTHONPATH"] = str(self.folder / "site")
        self.hand_over()
        return env

    def hand_over(self):
        for path in [self.folder, *self.folder.rglob("*")] if self.switches_user else ():
            os.chown(path, NOBODY, NOBODY, follow_symlinks=False)

    def cli(self, *arguments, **options):
        return cli(*arguments, prefix=self.prefix, env=self.env, cwd=self.folder, **options)


KINDS = [(user, kernel) for user in ("root", "ordinary") for kernel in ("current", "no namespaces", "oldest")]


@pytest.fixture(params=KINDS, ids=[" on ".join(kind) for kind in KINDS])
def host(request, tmp_path):
    if not HAS_SANDBOX:
        pytest.skip(NO_SANDBOX)
    if request.param[0] == "root" and os.geteuid() != 0:
        pytest.skip("this tries the sandbox as root, and the tests are not run as root")
    host = Host(tmp_path, *request.param)
    if host.switches_user and not support().isolation.namespaces:
        pytest.skip("becoming an ordinary user takes a mount namespace, which this host refuses")
    return host
