import glob

import pytest

from arena.submissions.discovery import expand_glob
from tests.support import row_of, run, write, write_bot


@pytest.mark.parametrize(
    "pattern", ["*", "**", "**/", "**/*.py", "a/**", "a/**/", "a/**/c/*", "*/**/x.py", "**/b/**/*.py", "a**", "no/**/*"]
)
def test_a_glob_matches_what_the_standard_one_does(tmp_path, pattern):
    for name in ("x.py", "a/x.py", "a/b/x.py", "a/b/c/y.zip", "a/.hidden/x.py", "d[1]/b/x.py"):
        write(tmp_path / name, "")
    for spelling in (pattern, f"{tmp_path}/{pattern}"):
        expected = {tmp_path / match for match in glob.glob(spelling, root_dir=tmp_path, recursive=True)}
        assert set(expand_glob(spelling, tmp_path)) == expected


def test_the_leagues_own_links_are_followed_but_not_a_students(tmp_path):
    write(tmp_path / "class/looped/bot.py", "")
    for name in "abc":
        (tmp_path / "class/looped" / name).symlink_to(".")
    write(tmp_path / "late/bot.py", "")
    (tmp_path / "class/late").symlink_to(tmp_path / "late")
    matches = sorted(str(path.relative_to(tmp_path)) for path in expand_glob("class/**/*.py", tmp_path))
    assert matches == ["class/late/bot.py", "class/looped/bot.py"]


def test_a_submission_that_is_a_link_to_a_system_file_is_left_out(tmp_path):
    write_bot(tmp_path / "class/good.py")
    (tmp_path / "class/odd").symlink_to("/bin/sh")
    results = run(tmp_path, tmp_path / "class/*", "builtin:random")
    assert row_of(results, "odd")["excluded"]
    assert row_of(results, "good")["games"] == 2
