"""Test how a Node bot's files are read, where each package is placed, and who is blamed for a failure."""

import sys

import pytest

from arena.submissions.dependencies.node.requirements import satisfies
from arena.submissions.dependencies.platforms import node_traits
from tests.submissions.dependencies.helpers import host_failure, refusal, resolve_node, versions
from tests.submissions.dependencies.indexes import FakeNpmRegistry, integrity
from tests.support import write

SOURCES = [
    "git+URL/b.git", "URL/b.tgz", "file:../b", "../b", "b.tgz", ".", "link:b", "workspace:*", "npm:b@URL/b.tgz",
    "127.0.0.1/b",
]  # fmt: skip


@pytest.fixture(autouse=True)
def packages(registry):
    for version in ("1.0.0", "1.1.0", "2.0.0"):
        registry.add("b", version)


def test_a_bot_that_needs_nothing_asks_nothing(registry):
    assert resolve_node({}, scripts={"build": "tsc"}) is None
    assert not registry.requests


def test_all_kinds_of_dependency_are_fetched(registry):
    registry.add("@scope/tool", peerDependencies={"peer": "^1", "absent": "*"},
                 peerDependenciesMeta={"absent": {"optional": True}}, devDependencies={"absent": "*"})  # fmt: skip
    registry.add("peer")
    environment = resolve_node({"b": "^1.0.0", "old": "npm:b@1.0.0"}, devDependencies={"@scope/tool": "latest"})
    assert versions(environment) == {"@scope/tool": "1.0.0", "b": "1.1.0", "old": "1.0.0", "peer": "1.0.0"}


def test_versions_are_chosen_as_npm_does(registry):
    registry.add("b", "1.2.0", deprecated="Broken.", tag="old")
    registry.add("b", "3.0.0", tag="next")
    registry.add("b", "4.0.0-rc.1", tag="rc")
    chosen = {"": "2.0.0", ">=1": "2.0.0", "1.x": "1.1.0", "~1.2": "1.2.0", "next": "3.0.0", ">2": "3.0.0"}
    assert {wanted: versions(resolve_node({"b": wanted}))["b"] for wanted in chosen} == chosen


def test_ranges():
    assert all(
        satisfies("1.2.3", version_range)
        for version_range in (">= 1.2 < 2", "0.x || ^1", "1.0 - 1.2", "v1.2.3", "=1.2.3", "x")
    )
    assert not any(satisfies("1.2.3", version_range) for version_range in ("^0.1", "~1.1", "latest", "1.2.3-0", "<1.2"))


def test_versions_that_clash_are_nested(registry):
    registry.add("a", dependencies={"b": "^1", "c": "*"})
    registry.add("c", dependencies={"b": "^2", "a": "*"})
    assert versions(resolve_node({"a": "*", "b": "^2"})) == {"a": "1.0.0", "b": "2.0.0", "a/b": "1.1.0", "c": "1.0.0"}


def test_a_peer_shares_the_bot_s_copy_and_a_bundle_is_not_fetched(registry):
    registry.add("a", peerDependencies={"b": "^1"}, dependencies={"inside": "1"}, bundleDependencies=["inside"])
    assert versions(resolve_node({"a": "*", "b": "^2"})) == {"a": "1.0.0", "b": "2.0.0"}


def test_endless_nesting_is_refused(registry):
    for version, other in (("1", "2"), ("2", "1")):
        registry.add("x", f"{version}.0.0", dependencies={"y": version})
        registry.add("y", f"{version}.0.0", dependencies={"x": other})
    assert "without end" in refusal(resolve_node, {"x": "1"}, blame="unclear")


def test_optional_dependencies_are_for_this_platform_only(registry):
    registry.add("ours", os=[sys.platform])
    registry.add("theirs", os=[f"!{sys.platform}"])
    registry.add("other-cpu", cpu=["mips"])
    optional = dict.fromkeys(["ours", "theirs", "other-cpu", "unpublished"], "*")
    assert versions(resolve_node({}, optionalDependencies=optional)) == {"ours": "1.0.0"}
    assert "Make it optional" in refusal(resolve_node, {"theirs": "*"})


def test_a_registry_that_lacks_this_host_s_binary_does_not_fail_the_bot_later(registry):
    registry.add("tool", optionalDependencies={"tool-{os}-{cpu}".format(**node_traits()): "1.0.0"})
    assert "which tool 1.0.0 needs" in refusal(resolve_node, {"tool": "*"}, blame="unclear")


@pytest.mark.parametrize("source", SOURCES)
def test_urls_and_paths_are_refused_at_any_depth(source, registry, other_server):
    spec = source.replace("URL", f"http://me:s3cret@{other_server.host}")
    registry.add("a", optionalDependencies={"b": spec})
    direct = refusal(resolve_node, {"b": spec})
    indirect = refusal(resolve_node, {"a": "*"})
    for message in (direct, indirect):
        assert message.startswith("package.json, line 3: ")
        assert "`b`" in message and "URL or a path" in message
    assert "a 1.0.0" in indirect and "a 1.0.0" not in direct
    assert not other_server.requests


@pytest.mark.parametrize("name", ["../b", "@a/../b", ".bin", "node_modules", "a/b", "b?x", "-", "", "b\n"])
def test_a_name_cannot_be_a_path(name, registry):
    assert "not a package's name" in refusal(resolve_node, {name: "npm:b@1"})
    assert not registry.requests


def test_the_author_s_mistakes_are_named():
    assert "line 4: `nothing@1` is not in this host's registry" in refusal(resolve_node, {"b": "1", "nothing": "1"})
    assert "matches no version" in refusal(resolve_node, {"b": "^9"})
    assert "matches no version" in refusal(resolve_node, {"b": "newest"})
    assert "line 2: it is not valid JSON" in refusal(resolve_node, {}, files={"package.json": "{\n,}"})
    assert "must be an object" in refusal(resolve_node, ["b"])


def test_the_submission_s_settings_are_not_obeyed(other_server):
    npmrc = {".npmrc": f"registry={other_server.url}"}
    assert versions(resolve_node({"b": "*"}, files=npmrc, overrides={"b": "1.0.0"})) == {"b": "2.0.0"}
    assert "comes from a URL" in refusal(resolve_node, {"b": "*"}, overrides={"a": {"b": other_server.url}})
    assert "workspaces" in refusal(resolve_node, {"b": "*"}, workspaces=["packages/*"])
    assert not other_server.requests


def test_a_lock_file_gives_versions_and_places_but_no_addresses(registry, other_server):
    digest = registry.add("a", dependencies={"b": "^1"})
    registry.add("a", "1.5.0")
    entry = {"version": "1.0.0", "integrity": digest, "resolved": f"{other_server.url}/a/-/a-1.0.0.tgz"}
    b, unused = {"version": "1.0.0"}, {"version": "9.0.0"}
    new = {"": {}, "node_modules/a": entry, "node_modules/a/node_modules/b": b, "node_modules/unused": unused}
    old = {"lockfileVersion": 1, "dependencies": {"a": entry | {"dependencies": {"b": b}}}}
    for lock in (new, old):
        assert versions(resolve_node({"a": "^1"}, lock)) == {"a": "1.0.0", "a/b": "1.0.0"}
    assert versions(resolve_node({"a": "^1.5"}, new)) == {"a": "1.5.0"}
    assert not other_server.requests


@pytest.mark.parametrize(
    "entry",
    [{"resolved": "git+URL/b.git#abc"}, {"resolved": "URL/b.tgz"}, {"resolved": "file:b.tgz"}, {"link": True}],
)
def test_a_lock_file_s_other_sources_are_refused(entry, registry, other_server):
    entry = {key: value if value is True else value.replace("URL", other_server.url) for key, value in entry.items()}
    message = refusal(resolve_node, {"b": "*"}, {"node_modules/b": {"version": "1.0.0", **entry}})
    assert message.startswith("package-lock.json, line 3: ")
    assert "`b`" in message and "a URL" in message
    assert not other_server.requests + registry.requests


def test_the_blame_is_unclear_if_a_lock_file_disagrees_with_the_registry():
    for entry in ({"version": "1.0.0", "integrity": integrity(b"other")}, {"version": "1.9.0"}):
        assert "package-lock.json" in refusal(resolve_node, {"b": "*"}, {"node_modules/b": entry}, blame="unclear")


def test_a_tarball_on_another_host_is_taken_from_the_registry(registry, other_server):
    registry.add("a", address=f"{other_server.url}/a/-/a-1.0.0.tgz")
    assert resolve_node({"a": "*"})
    assert registry.downloads == ["a-1.0.0.tgz"] and not other_server.requests


def test_each_scope_has_its_registry_and_its_token(registry, configure, tmp_path):
    with FakeNpmRegistry("other-s3cret") as scoped:
        scoped.add("@school/kit", dependencies={"b": "1"})
        npmrc = f"""; The school's.
            @school:registry = "{scoped.url}/"
            //{scoped.host}/:_authToken=${{SCHOOL_TOKEN}}
            //{registry.host}/:_authToken={registry.password} # Ours."""
        configure({"npm_config_userconfig": write(tmp_path / "npmrc", npmrc), "SCHOOL_TOKEN": scoped.password})
        assert versions(resolve_node({"@school/kit": "*"})) == {"@school/kit": "1.0.0", "b": "1.1.0"}
    assert set(scoped.authorizations) == {"Bearer other-s3cret"}
    assert set(registry.authorizations) == {f"Bearer {registry.password}"}
    assert "cannot be reached" in host_failure(resolve_node, {}, optionalDependencies={"@school/kit": "*"})


@pytest.mark.parametrize("status", [401, 403, 429, 500])
def test_a_failing_registry_is_the_host_s_failure(status, registry):
    registry.status = status
    assert f"HTTP {status}" in host_failure(resolve_node, {"b": "*"})


def test_what_is_not_a_registry_blames_no_bot(registry):
    registry.pages["/b/-/b-2.0.0.tgz"] = b"other"
    assert "wrong hash" in host_failure(resolve_node, {"b": "*"})
    registry.pages = {"/b": b"<p>Log in to the network.</p>"}
    assert "does not answer as an npm registry" in host_failure(resolve_node, {"b": "*"})
    assert "address in npm's configuration" in refusal(resolve_node, {"c": "*"}, blame="unclear")


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        ({"download_bytes": 300}, "to download"),
        ({"unpacked_bytes": 50_000}, "when unpacked"),
        ({"files": 3}, "3 files"),
        ({"packages": 1}, "1 packages"),
    ],
)
def test_limits(limits, cause, registry, set_quota):
    registry.add("a", dependencies={"b": "*"}, files={"zeros": bytes(100_000)})
    set_quota(**limits)
    assert cause in refusal(resolve_node, {"a": "*"})


def test_a_tarball_with_a_bad_path_is_refused_when_it_is_resolved(registry):
    registry.add("a", files={"../../out.js": ""})
    assert "leaves its folder" in refusal(resolve_node, {"a": "*"})
    registry.add("c", files={"x" * 20_000_000: ""})
    assert "damaged" in refusal(resolve_node, {"c": "*"}, blame="unclear")
