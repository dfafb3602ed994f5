"""Test which wheels are chosen, and the limits on them."""

import os
import re
import threading
from contextlib import suppress

import psutil
import pytest

from arena.common.errors import InputError
from arena.league.bots.cache import cache_folder
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies.download_cache import is_cached
from arena.submissions.dependencies.resolver import PackageResolver
from tests.submissions.dependencies.helpers import refusal, resolve_python, versions
from tests.submissions.dependencies.indexes import wheel
from tests.support import write


def test_dependencies_and_extras_are_followed(index):
    index.add("top", requires=["Mid_dle[Fast]", "bouffon-arena", "windows; os_name == 'nt'"])
    index.add("mid-dle", requires=["speed; extra == 'fast'", "docs; extra == 'docs'"])
    index.add("speed", requires=["top"])
    environment = resolve_python("top")
    assert versions(environment) == {"mid-dle": "1.0", "speed": "1.0", "top": "1.0"}
    assert environment.own and all(is_cached(package.sha256) for package in environment.packages)


def test_the_resolver_backtracks_without_downloading_rejected_versions(index):
    for version in ("1.0", "2.0"):
        index.add("top", version, [f"base=={version}"], metadata=True)
        index.add("base", version, metadata=True)
    assert versions(resolve_python("top[x]\nbase<2")) == {"base": "1.0", "top": "1.0"}
    assert not [file for file in index.downloads if "2.0" in file]


def test_the_newest_release_that_can_be_used_is_chosen(index):
    index.add("a", "1.0")
    index.add("a", "2.0", requires_python=">=4")
    index.add("a", "3.0", ["not a requirement"])
    index.add("a", "4.0", tag="cp311-cp311-win_amd64")
    index.add("a", "5.0", yanked=True)
    index.add("a", "6.0rc1")
    index.add_file("a", "a-5.5.tar.gz", b"source")
    assert [versions(resolve_python(text))["a"] for text in ("a", "a==5.0", "a>=6.0rc1")] == ["1.0", "5.0", "6.0rc1"]


def test_an_unavailable_package_is_named_with_its_line(index):
    index.add("a", "1.0", ["b==1.0"])
    index.add("b", "1.0")
    index.add("b", "2.0")
    index.add("c", "1.0", ["gone"])
    for text, lines, names in (
        ("a\nnothing", ["line 2"], ["nothing"]),
        ("b==3", ["line 1"], ["b==3"]),
        ("c", ["line 1"], ["gone"]),
        ("a\nb==2.0", ["line 1", "line 2"], ["b==1.0", "b==2.0"]),
    ):
        message = refusal(resolve_python, text)
        assert re.findall(r"line \d", message) == lines
        assert all(name in message for name in names)


def test_a_package_that_could_be_installed_on_another_host_is_not_blamed_on_the_bot(index):
    index.add_file("source", "source-1.0.tar.gz", b"source")
    index.add("windows", tag="py3-none-win_amd64")
    index.add("future", requires_python=">=4")
    for name in ("source", "windows", "future"):
        message = refusal(resolve_python, name, blame="unclear")
        assert message.startswith("requirements.txt, line 1: ") and name in message
    assert "source-1.0.tar.gz" not in index.downloads


@pytest.mark.parametrize(
    "needed",
    ["b @ URL/b-1.0.tar.gz", "b @ URL/WHEEL", "b @ git+URL", "b @ file://FOLDER/WHEEL", "b.tar.gz", "URL/b.zip"],
)
def test_an_indirect_url_is_refused_and_never_contacted(needed, index, other_server, tmp_path):
    file, data = wheel("b")
    write(tmp_path / file, data)
    needed = needed.replace("URL", f"http://me:s3cret@{other_server.host}").replace("WHEEL", file)
    index.add("a", requires=["middle"])
    index.add("middle", requires=[needed.replace("FOLDER", str(tmp_path))])
    index.add("b")
    assert "middle==1.0" in refusal(resolve_python, "a")
    assert not other_server.requests


def test_a_url_in_an_unused_extra_does_no_harm(index, other_server):
    index.add("a", requires=[f"b @ {other_server.url}/b.zip ; extra == 'dev'"])
    assert versions(resolve_python("a")) == {"a": "1.0"}


def test_the_league_s_packages_are_used_and_not_counted(index, set_quota):
    index.add("big", "1.0", ["small; extra == 'more'"], files={"big.bin": os.urandom(50_000)})
    index.add("small")
    league = PackageResolver().league_environment(["big", "bouffon-arena"])
    assert (versions(league), league.own) == ({"big": "1.0"}, False)
    index.add("big", "2.0")
    index.add("addon", "1.0", ["big"])
    index.add("addon", "2.0", ["big>=2"])
    set_quota(download_bytes=10_000)
    index.requests.clear()
    assert resolve_python("big>=1", league) is None
    assert not index.requests
    assert versions(resolve_python("big[more]\naddon", league)) == {"addon": "1.0", "small": "1.0"}
    set_quota(download_bytes=10**6)
    assert versions(resolve_python("big==2.0", league)) == {"big": "2.0"}


def test_a_bot_that_replaces_one_of_the_league_s_packages_keeps_the_others(index):
    for name in "ab":
        index.add(name, "1.0")
    league = PackageResolver().league_environment(["a", "b"])
    for name in "ab":
        index.add(name, "2.0")
    assert versions(resolve_python("a>1\nb", league)) == {"a": "2.0"}


def test_the_league_s_mistakes_are_input_errors(index):
    index.add_file("source", "source-1.0.tar.gz", b"source")
    for requirement in ("nothing", "pip==7", "source", "./folder"):
        with pytest.raises(InputError, match="The league's `packages`"):
            PackageResolver().league_environment([requirement])


def test_one_resolver_asks_the_index_once_for_several_bots(index):
    index.add("a")
    resolver = PackageResolver()
    first = resolve_python("a", resolver=resolver)
    index.requests.clear()
    assert resolve_python("# The same.\nA", resolver=resolver) == first
    assert not index.requests


def test_the_download_limit_is_for_all_files_and_holds_for_cached_ones(index, set_quota):
    for name in "ab":
        index.add(name, files={"data": os.urandom(6000)})
    set_quota(download_bytes=10_000)
    assert resolve_python("a") and resolve_python("b")
    assert "to download" in refusal(resolve_python, "a\nb")


def test_a_download_that_is_too_long_is_cut_off(index, set_quota):
    def far_too_long(handler):
        handler.send_response(200)
        handler.end_headers()
        for _ in range(10_000):
            handler.wfile.write(bytes(10_000))

    index.add("a", metadata=True)
    index.pages["/files/a-1.0-py3-none-any.whl"] = far_too_long
    set_quota(download_bytes=100_000)
    assert "With `a-1.0-py3-none-any.whl`" in refusal(resolve_python, "a")
    assert not list(cache_folder("downloads").iterdir())


def test_uv_is_stopped_when_its_time_is_up(index, set_quota):
    finished = threading.Event()
    index.pages["/simple/a/"] = lambda handler: finished.wait(60)
    set_quota(seconds=1)
    try:
        assert "not fetched within" in refusal(resolve_python, "a", blame="unclear")
    finally:
        finished.set()
    assert not [child for child in psutil.Process().children() if child.name() == "uv"]
    assert not list(cache_folder("environments").iterdir())


@pytest.mark.parametrize(
    ("limits", "cause"),
    [({"unpacked_bytes": 500_000}, "when unpacked"), ({"files": 100}, "100 files"), ({"packages": 1}, "1 packages")],
)
def test_the_other_limits_hold_for_a_bot_but_not_for_the_league(limits, cause, index, set_quota):
    index.add("a", requires=["b"], files={"zeros": bytes(1_000_000), "deep/" * 100 + "file": ""})
    index.add("b")
    set_quota(**limits)
    assert cause in refusal(resolve_python, "a")
    assert len(PackageResolver().league_environment(["a"]).packages) == 2


def test_a_wheel_cannot_write_outside_its_folder(index, tmp_path):
    target = tmp_path / "outside" / "out.py"
    target.parent.mkdir()
    up = "../" * 20 + str(target)[1:]
    attempts = [{path: ""} for path in (up, str(target), f"NAME-1.0.data/purelib/{up}", f"NAME-1.0.data/scripts/{up}")]
    attempts += [{"NAME-1.0.dist-info/entry_points.txt": f"[console_scripts]\n{path} = a:b\n"} for path in (up, target)]
    for number, files in enumerate(attempts):
        index.add(f"a{number}", files={path.replace("NAME", f"a{number}"): text for path, text in files.items()})
        with suppress(UnusableBotError):
            resolve_python(f"a{number}")
    assert len(set(index.downloads)) == len(attempts)
    assert not list(target.parent.iterdir())


def test_the_blame_for_a_damaged_wheel_is_unclear(index):
    file, data = wheel("a")
    index.add_file("a", file, data[:50])
    assert "invalid" in refusal(resolve_python, "a", blame="unclear")
