"""Test how a Node bot's files are read, where each package is placed, and who is blamed for a failure."""

import hashlib
import json
import os
import shutil
import sys
import threading
from dataclasses import replace

import pytest

from arena.common.system.programs import version_numbers
from arena.submissions.dependencies.node import npm
from arena.submissions.dependencies.node import project as node_project
from arena.submissions.dependencies.platforms import node_traits
from arena.submissions.dependencies.requirement_files import BotFiles
from arena.submissions.languages.toolchains import version_of
from tests.submissions.dependencies.helpers import files_in_cache, host_failure, refusal, resolve_node, tree, versions
from tests.submissions.dependencies.indexes import USER, FakeNpmRegistry, integrity
from tests.support import write

pytestmark = pytest.mark.needs_programs("node", "npm")

SOURCES = ["git+URL/b.git", "URL/b.tgz", "file:../b", "../b", "b.tgz", "link:b", "workspace:*", "npm:b@URL/b.tgz"]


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


def test_versions_that_clash_are_nested(registry):
    registry.add("a", dependencies={"b": "^1", "c": "*"})
    registry.add("c", dependencies={"b": "^2", "a": "*"})
    assert versions(resolve_node({"a": "*", "b": "^2"})) == {"a": "1.0.0", "b": "2.0.0", "a/b": "1.1.0", "c": "1.0.0"}


def test_a_peer_shares_the_bot_s_copy_and_a_bundle_is_not_fetched(registry):
    registry.add("a", peerDependencies={"b": "^1"}, dependencies={"inside": "1"}, bundleDependencies=["inside"])
    assert versions(resolve_node({"a": "*", "b": "^2"})) == {"a": "1.0.0", "b": "2.0.0"}


def test_peers_share_one_version_that_suits_them_all(registry):
    registry.add("any", peerDependencies={"b": "*"})
    registry.add("old", peerDependencies={"b": "^1"})
    installed = versions(resolve_node({"any": "*", "old": "*"}))
    assert installed == {"any": "1.0.0", "b": "1.1.0", "old": "1.0.0"}


def test_an_optional_package_is_left_out_if_it_needs_one_for_another_platform(registry):
    registry.add("watcher", dependencies={"mac-only": "*"})
    registry.add("mac-only", os=[f"!{sys.platform}"])
    assert versions(resolve_node({"b": "2"}, optionalDependencies={"watcher": "*"})) == {"b": "2.0.0"}


def test_an_override_is_applied_and_keeps_its_locked_version(registry):
    registry.add("a", dependencies={"b": "^2"})
    lock = {"node_modules/a": {"version": "1.0.0"}, "node_modules/b": {"version": "1.0.0"}}
    assert versions(resolve_node({"a": "*"}, lock, overrides={"b": "^1"})) == {"a": "1.0.0", "b": "1.0.0"}
    assert versions(resolve_node({"a": "*"}, overrides={"a": {"b": "^1"}})) == {"a": "1.0.0", "b": "1.1.0"}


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
    assert "Unsupported platform for theirs" in refusal(resolve_node, {"theirs": "*"}, blame="unclear")


def test_a_registry_that_lacks_this_host_s_binary_does_not_fail_the_bot_later(registry):
    binary = "tool-{os}-{cpu}".format(**node_traits())
    registry.add("tool", optionalDependencies={binary: "1.0.0"})
    assert binary in refusal(resolve_node, {"tool": "*"}, blame="unclear")
    registry.add(binary)
    lock_from_another_system = {"node_modules/tool": {"version": "1.0.0"}}
    assert versions(resolve_node({"tool": "*"}, lock_from_another_system)) == {"tool": "1.0.0", binary: "1.0.0"}


@pytest.mark.parametrize("source", SOURCES)
def test_urls_and_paths_are_refused_at_any_depth(source, registry, other_server):
    spec = source.replace("URL", f"http://me:s3cret@{other_server.host}")
    registry.add("a", dependencies={"middle": "*"})
    registry.add("middle", dependencies={"b": spec})
    direct = refusal(resolve_node, {"b": spec})
    assert direct.startswith("package.json, line 3: ") and "`b`" in direct and "URL or a path" in direct
    assert not registry.requests
    indirect = refusal(resolve_node, {"a": "*"})
    assert "URL or a path" in indirect and "`a`" in indirect
    assert not other_server.requests


def test_the_package_that_needs_a_url_is_named_and_an_optional_one_is_left_out(registry, other_server):
    registry.add("a", dependencies={"b": f"{other_server.url}/b.tgz"})
    registry.add("c", optionalDependencies={"b": f"{other_server.url}/b.tgz"})
    assert "a@1.0.0 needs b from" in refusal(resolve_node, {"a": "*"})
    assert versions(resolve_node({"c": "*"})) == {"c": "1.0.0"}
    assert not other_server.requests


@pytest.mark.parametrize("address", ["URL/elsewhere.tgz", "git+URL/b.git", "file:FOLDER/b.tgz"])
def test_a_package_s_own_lock_file_cannot_name_another_source(address, registry, other_server, tmp_path):
    registry.pages["/elsewhere.tgz"] = data = registry.pages["/b/-/b-1.0.0.tgz"]
    write(tmp_path / "b.tgz", data)
    entry = {"version": "1.0.0", "resolved": address.replace("URL", other_server.url).replace("FOLDER", str(tmp_path))}
    lock = {"lockfileVersion": 3, "packages": {"": {"dependencies": {"b": "1"}}, "node_modules/b": entry}}
    registry.add("a", dependencies={"b": "1"}, files={"npm-shrinkwrap.json": json.dumps(lock)}, _hasShrinkwrap=True)
    if version_numbers(version_of("npm")) >= [12]:  # From this version on, npm ignores a package's lock file.
        assert versions(resolve_node({"a": "*"})) == {"a": "1.0.0", "b": "1.1.0"}
    else:
        assert "from a URL" in refusal(resolve_node, {"a": "*"})
    assert not other_server.requests


@pytest.mark.parametrize(
    "manifest",
    [
        *({"dependencies": {"lib": spec}} for spec in ("file:packages/lib", "./packages/lib/", "link:packages/lib")),
        {"dependencies": {"lib": "*"}, "workspaces": ["packages/*"]},
        {"dependencies": {"lib": "workspace:^"}, "workspaces": {"packages": ["./packages/lib"]}},
    ],
)
def test_a_package_inside_the_bot_is_not_fetched_but_its_dependencies_are(manifest):
    lock = {
        "packages/lib": {"version": "1.0.0"},
        "node_modules/lib": {"resolved": "packages/lib", "link": True},
        "node_modules/b": {"version": "1.0.0"},
    }
    documents = {
        "package.json": manifest,
        "package-lock.json": {"packages": lock},
        "packages/lib/package.json": {"name": "lib", "dependencies": {"b": "^1"}},
    }
    project = node_project.read(BotFiles(tree({path: json.dumps(data) for path, data in documents.items()})), "")
    assert project.dependencies == {"dependencies": {"b": "^1"}}
    assert list(project.lock.pins) == ["node_modules/b"]


def test_the_bot_and_a_package_inside_it_get_a_version_that_suits_both():
    files = {"lib/package.json": json.dumps({"dependencies": {"b": "^1 || ^3"}})}
    assert versions(resolve_node({"b": ">=1", "lib": "file:lib"}, files=files)) == {"b": "1.1.0"}
    assert "b@" in refusal(resolve_node, {"b": "2", "lib": "file:lib"}, files=files, blame="unclear")


@pytest.mark.parametrize("name", ["../b", "@a/../b", ".bin", "node_modules", "a/b", "b?x", "-", "", "b\n"])
def test_a_name_cannot_be_a_path(name, registry):
    assert "not a package's name" in refusal(resolve_node, {name: "npm:b@1"})
    assert not registry.requests


def test_the_author_s_mistakes_are_named():
    message = refusal(resolve_node, {"b": "1", "nothing": "1"})
    assert message.startswith("package.json, line 4: ") and "nothing@1" in message
    assert "b@^9" in refusal(resolve_node, {"b": "^9"})
    assert "too long" in refusal(resolve_node, {"b": "9" * 5000})
    assert "line 2: it is not valid JSON" in refusal(resolve_node, {}, files={"package.json": "{\n,}"})
    assert "must be an object" in refusal(resolve_node, ["b"])


def test_the_submission_s_settings_are_not_obeyed(other_server):
    npmrc = {".npmrc": f"registry={other_server.url}"}
    settings = {"publishConfig": {"registry": other_server.url}, "os": ["other"], "packageManager": "yarn@4.0.0"}
    assert versions(resolve_node({"b": "*"}, files=npmrc, **settings)) == {"b": "2.0.0"}
    assert "comes from a URL" in refusal(resolve_node, {"b": "*"}, overrides={"a": {"b": other_server.url}})
    assert "not in the bot" in refusal(resolve_node, {"b": "*"}, workspaces=["../packages/*"])
    assert not other_server.requests


def test_the_host_s_settings_cannot_turn_off_a_check_or_leave_out_a_package(
    registry, other_server, configure, tmp_path
):
    settings = {
        "ignore_scripts": "false",
        "allow_remote": "all",
        "omit": "dev",
        "global": "true",
        "package_lock": "false",
    }
    configure({f"npm_config_{name}": value for name, value in settings.items()})
    configure({"NODE_ENV": "production", "npm_config_prefix": tmp_path / "global"})
    registry.add("a", scripts={"install": f"touch {tmp_path}/ran"}, optionalDependencies={"b": f"{other_server.url}/b"})
    assert versions(resolve_node({}, devDependencies={"a": "*"})) == {"a": "1.0.0"}
    assert not other_server.requests and not (tmp_path / "ran").exists()


def test_a_password_in_the_registry_s_address_is_neither_shown_nor_kept(registry, configure):
    address = f"http://{USER}:{registry.password}@{registry.host}/"
    configure({"npm_config_registry": address, "npm_config_userconfig": f"{os.devnull}/none"})
    assert resolve_node({"b": "*"})
    assert registry.host in refusal(resolve_node, {"nothing": "*"})
    assert b"s3cret" not in files_in_cache()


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
    assert scoped.host in refusal(resolve_node, {"@school/kit": "*"}, blame="unclear")


@pytest.mark.parametrize("status", [401, 403, 500])
def test_a_failing_registry_is_the_host_s_failure(status, registry):
    registry.status = status
    message = host_failure(resolve_node, {"b": "*"})
    assert "`b`" in message and "registry does not work" in message


def test_what_is_not_a_registry_blames_no_bot(registry):
    registry.pages["/b/-/b-2.0.0.tgz"] = b"other"
    assert "`b`" in refusal(resolve_node, {"b": "*"}, blame="unclear")
    registry.pages = {"/b": b"<p>Log in to the network.</p>"}
    for name in "bc":
        assert "no packages at all" in refusal(resolve_node, {name: "*"}, blame="unclear")


def test_npm_is_stopped_when_its_time_is_up(registry, set_quota):
    finished = threading.Event()
    registry.pages["/a"] = lambda handler: finished.wait(60)
    set_quota(seconds=5)
    try:
        assert "not fetched within" in refusal(resolve_node, {"a": "*"}, blame="unclear")
    finally:
        finished.set()


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        ({"download_bytes": 300}, "to download"),
        ({"unpacked_bytes": 500_000}, "when unpacked"),
        ({"files": 100}, "100 files"),
        ({"packages": 1}, "1 packages"),
    ],
)
def test_limits(limits, cause, registry, set_quota):
    registry.add("a", dependencies={"b": "*"}, files={"zeros": bytes(1_000_000), "d/" * 100 + "file": ""})
    set_quota(**limits)
    assert cause in refusal(resolve_node, {"a": "*"})


@pytest.fixture
def old_host(monkeypatch):
    """Return a function that makes the host's npm seem to be version 9, on this version of Node."""
    return lambda node: monkeypatch.setattr(npm, "version_of", {"npm": "9.2.0", "node": node}.get)


def test_an_old_npm_fetches_only_the_pinned_one_which_then_does_the_work(old_host, registry, monkeypatch, tmp_path):
    log = tmp_path / "calls"
    script = f"""require("fs").appendFileSync({json.dumps(str(log))}, process.argv.join(" "));
        require({json.dumps(os.path.realpath(shutil.which("npm")))});"""
    registry.add("npm", npm.PINNED_NPM.version, files={"bin/npm-cli.js": script})
    old_host("v22.9.0")
    assert "npm install -g" in refusal(resolve_node, {"b": "*"}, blame="host")
    assert "/b" not in registry.requests and not log.exists()
    sha256 = hashlib.sha256(registry.pages[f"/npm/-/{npm.PINNED_NPM.file}"]).hexdigest()
    monkeypatch.setattr(npm, "PINNED_NPM", replace(npm.PINNED_NPM, sha256=sha256))
    assert versions(resolve_node({"b": "*"})) == {"b": "2.0.0"}
    assert " install " in log.read_text()


@pytest.mark.parametrize("node", ["v18.19.0", "v20.16.0", "v22.8.0"])
def test_a_node_that_cannot_run_the_pinned_npm_is_the_host_s_failure(node, old_host, registry):
    old_host(node)
    assert "Install Node.js" in refusal(resolve_node, {"b": "*"}, blame="host")
    assert not registry.requests
