import re

from tests.support import ROOT

# The last four describe the host to a package's metadata, or set the limits of their own helper process.
MAY_ASK = (
    "common/system/",
    "sandbox/",
    "tournament/workers/lifetime/",
    "submissions/dependencies/platforms.py",
    "submissions/dependencies/python/project.py",
    "submissions/dependencies/bytecode.py",
    "submissions/archives/decoder_process.py",
)


def test_only_the_backends_ask_which_system_this_is():
    files = {path.relative_to(ROOT / "arena").as_posix(): path.read_text() for path in (ROOT / "arena").rglob("*.py")}
    asking = [
        name for name, text in files.items() if re.search(r"sys\.platform|os\.name|import (fcntl|resource)", text)
    ]
    assert "common/system/locks.py" in asking
    assert [name for name in asking if not name.startswith(MAY_ASK)] == []
