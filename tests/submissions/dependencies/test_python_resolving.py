"""Test which wheels are chosen, and the limits on them."""

import os

import pytest

from arena.common.errors import InputError
from arena.league.bots.cache import cache_folder
from arena.submissions.dependencies.files import has_download
from arena.submissions.dependencies.resolver import PackageResolver
from tests.submissions.dependencies.helpers import refusal, resolve_python, versions
from tests.submissions.dependencies.indexes import wheel


def test_dependencies_and_extras_are_followed(index):
    index.add("top", requires=["Mid_dle[Fast]", "bouffon-arena", "windows; os_name == 'nt'"])
    index.add("mid-dle", requires=["speed; extra == 'fast'", "docs; extra == 'docs'"])
    index.add("speed", requires=["top"])
    environment = resolve_python("top")
    assert versions(environment) == {"mid-dle": "1.0", "speed": "1.0", "top": "1.0"}
    assert environment.own and all(map(has_download, environment.packages))


def test_the_resolver_backtracks_without_downloading_rejected_versions(index):
    for version in ("1.0", "2.0"):
        index.add("top", version, [f"base=={version}"], metadata=True)
        index.add("base", version, metadata=True)
    assert versions(resolve_python("top[x]\nbase<2")) == {"base": "1.0", "top": "1.0"}
    assert not [file for file in index.downloads if "2.0" in file]


def test_the_newest_release_that_can_be_used_is_chosen(index):
    index.add("a", "1.0")
    index.add("a", "2.0", requires_python="<3")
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
    index.add_file("source", "source-1.0.tar.gz", b"source")
    assert "line 2: `nothing` is not in this host's index" in refusal(resolve_python, "a\nnothing")
    no_version = refusal(resolve_python, "b==3")
    assert "no version" in no_version and "2.0" in no_version
    assert "line 1: `source` has no wheel for Python 3." in refusal(resolve_python, "source")
    assert "line 1: `gone`, which c 1.0 needs, is not in" in refusal(resolve_python, "c")
    conflict = refusal(resolve_python, "a\nb==2.0")
    assert all(part in conflict for part in ("conflict", "line 1", "line 2", "a 1.0"))
    assert "source-1.0.tar.gz" not in index.downloads


@pytest.mark.parametrize("metadata", [False, True])
@pytest.mark.parametrize("needed", ["b @ URL/b-1.0.tar.gz", "b @ git+URL", "b.tar.gz", "URL/b.zip"])
def test_an_indirect_url_is_refused_and_never_contacted(needed, metadata, index, other_server):
    index.add("a", requires=["middle"])
    index.add("middle", requires=[needed.replace("URL", other_server.url)], metadata=metadata)
    index.add("b")
    assert "line 1: middle 1.0 needs" in refusal(resolve_python, "a")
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
    assert versions(resolve_python("big==2.0", league)) == {"big": "2.0"}


def test_the_league_s_mistakes_are_input_errors(index):
    index.add_file("source", "source-1.0.tar.gz", b"source")
    for requirement in ("nothing", "pip==7", "source", "./folder"):
        with pytest.raises(InputError, match="The league's `packages`"):
            PackageResolver().league_environment([requirement])


def test_one_resolver_asks_the_index_once_for_several_bots(index):
    index.add("a")
    resolver = PackageResolver()
    assert resolve_python("a", resolver=resolver) == resolve_python("a>=1", resolver=resolver)
    assert index.requests == ["/simple/a/", "/files/a-1.0-py3-none-any.whl"]


def test_the_download_limit_is_for_all_files_and_holds_for_cached_ones(index, set_quota):
    for name in "ab":
        index.add(name, files={"data": os.urandom(6000)})
    set_quota(download_bytes=10_000)
    assert resolve_python("a") and resolve_python("b")
    assert "to download" in refusal(resolve_python, "a\nb")


def test_a_download_with_no_end_is_cut_off(index, set_quota):
    def endless(handler):
        handler.send_response(200)
        handler.end_headers()
        while True:
            handler.wfile.write(bytes(10_000))

    index.add("a")
    index.pages["/files/a-1.0-py3-none-any.whl"] = endless
    set_quota(download_bytes=100_000)
    assert "line 1: With `a-1.0-py3-none-any.whl`" in refusal(resolve_python, "a")
    assert not list(cache_folder("downloads").iterdir())
    set_quota(download_bytes=10**12, seconds=0.05)
    assert "not fetched within" in refusal(resolve_python, "a", blame="unclear")


def test_downloads_spent_on_a_search_are_not_held_against_the_bot(index, set_quota):
    for version in ("1.0", "2.0", "3.0"):
        index.add("a", version, [] if version == "1.0" else ["gone"], files={"data": os.urandom(6000)})
    set_quota(download_bytes=15_000)
    assert "Pin the versions" in refusal(resolve_python, "a", blame="unclear")


@pytest.mark.parametrize(
    ("limits", "cause"),
    [({"unpacked_bytes": 50_000}, "when unpacked"), ({"files": 5}, "5 files"), ({"packages": 1}, "1 packages")],
)
def test_the_other_limits_hold_for_a_bot_but_not_for_the_league(limits, cause, index, set_quota):
    index.add("a", requires=["b"], files={"zeros": bytes(100_000)})
    index.add("b")
    set_quota(**limits)
    assert cause in refusal(resolve_python, "a")
    assert len(PackageResolver().league_environment(["a"]).packages) == 2


@pytest.mark.parametrize("path", ["../out.py", "/out.py", "a-1.0.data/purelib/../../../out.py", "a/" * 100 + "b"])
def test_a_wheel_with_a_bad_path_is_refused_when_it_is_resolved(path, index):
    index.add("a", files={path: ""})
    assert "line 1: `a-1.0-py3-none-any.whl` holds" in refusal(resolve_python, "a")


def test_the_blame_for_a_damaged_wheel_is_unclear(index):
    file, data = wheel("a")
    index.add_file("a", file, data[:50])
    assert "damaged" in refusal(resolve_python, "a", blame="unclear")


def test_folders_count_as_files_do(index, set_quota):
    index.add("a", files={"deep/" * 20 + "file": ""})
    set_quota(files=10)
    assert "files and folders" in refusal(resolve_python, "a")
