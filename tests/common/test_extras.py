import shlex
import subprocess

from arena.common.extras import extra_advice


def test_the_advised_command_uses_the_installed_arena_and_needs_no_copy_of_it_in_an_index():
    command = shlex.split(extra_advice("serve").partition("with: ")[2])
    done = subprocess.run([*command, "--dry-run", "--no-index"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "already satisfied: flask" in done.stdout.lower()
