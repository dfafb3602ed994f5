"""Test which requirements are read from a Python bot's files, and which are refused."""

import pytest
from packaging.tags import sys_tags

from arena.league.bots.spec import Recipe, UnusableBotError
from arena.league.requirements import find_requirement_problem
from arena.submissions.dependencies.python.project import _poetry_specifier
from arena.submissions.dependencies.requirement_files import read_submitted_text
from arena.submissions.dependencies.resolver import PackageResolver
from arena.submissions.needed_packages import requirement_folders
from tests.submissions.dependencies.helpers import refusal, resolve_python, versions

PROJECT = '[project]\nname = "mine"\ndependencies = [\n  "alpha",\n]\n'


@pytest.fixture(autouse=True)
def packages(index):
    for name in ("alpha", "beta"):
        index.add(name, "1.0")
        index.add(name, "2.0")


@pytest.mark.parametrize("text", ["numpy", "Foo_Bar[a,b] >=1, <2 ; os_name == 'posix'", "zope.interface==6.*"])
def test_a_plain_requirement_is_acceptable(text):
    assert find_requirement_problem(text) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "URL or a path") for text in ("./a", "a/b", "a.whl", "a.tar.gz", "A.ZIP[x]", "a @ file:///a", ".")),
        *((text, "option") for text in ("--pre", "-e .", "-r a.txt")),
        *((text, "not a requirement") for text in ("", "a=1", "a b", "a\nb", "a; os_name ~= 'x' and 'a' == 'b")),
        ("a" * 300, "too long"),
        *((text, "no package can have") for text in ("a==" + "9" * 5000, "a>1." + "9" * 20, "a===${HOME}")),
    ],
    ids=lambda text: text[:30],
)
def test_any_other_requirement_is_refused_with_its_cause(text, cause):
    assert cause in find_requirement_problem(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_requirements_are_read_as_people_save_them(encoding):
    text = "# Café\r\n\r\nAlpha \\\r\n  ==1.0  # old\r\nbeta\r\npywin32; sys_platform == 'win32'\r\n"
    assert versions(resolve_python({"Requirements.txt": text.encode(encoding)})) == {"alpha": "1.0", "beta": "2.0"}


def test_a_bot_that_needs_nothing_asks_nothing(index):
    assert resolve_python({"bot.py": ""}) is None
    assert resolve_python({"requirements.txt": "# None\n", "pyproject.toml": "[tool.ruff]"}) is None
    assert not index.requests


def test_files_include_each_other_and_constraints_install_nothing():
    files = {
        "requirements.txt": "-r more\\base.txt\n--constraint=pins.txt",
        "more/base.txt": "alpha\n-r ../requirements.txt",
        "pins.txt": "alpha<2\nbeta<2",
    }
    assert versions(resolve_python(files)) == {"alpha": "1.0"}


def test_no_file_outside_the_bot_is_read(tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("alpha")
    assert "not one of the bot's files" in refusal(resolve_python, f"-r {outside}")
    assert "link" in refusal(PackageResolver().own_environment, "python", {"requirements.txt": str(outside)}, "", None)


@pytest.mark.parametrize(
    "line",
    [
        "--index-url URL", "-iURL", "--extra-index-url=URL", "-f URL", "--no-binary :all:", "--pre", "-r URL/r.txt",
        "--trusted-host 127.0.0.1", "-e git+URL#egg=alpha", "-e ./alpha", "URL/alpha-1.0-py3-none-any.whl", "../alpha",
        "alpha @ URL/alpha.zip", "alpha.tar.gz", "alpha --config-settings=a=b", "C:\\wheels\\alpha.whl",
    ],
)  # fmt: skip
def test_options_urls_and_paths_are_refused_before_any_request(line, index, other_server):
    message = refusal(resolve_python, "beta\n" + line.replace("URL", f"http://me:s3cret@{other_server.host}"))
    assert message.startswith("requirements.txt, line 2: ")
    assert not other_server.requests + index.requests


@pytest.mark.parametrize(
    "lines",
    [
        "bouffon-arena==0.1",
        "Bouffon_Arena[rl]",
        "bouffon-arena @ file:///C:/My Files/arena",
        "bouffon-arena @ git+URL@abc",
        "-e git+URL@abc#egg=bouffon_arena&subdirectory=x",
        "# Editable install with no version control (bouffon-arena==1.0.0)\n-e c:\\users\\me\\arena",
        "# Editable Git install with no remote (bouffon_arena==1.0.0)\n# More.\n-e /home/me/arena",
    ],
)
def test_arena_itself_is_never_fetched(lines, other_server):
    assert versions(resolve_python(lines.replace("URL", other_server.url) + "\nalpha")) == {"alpha": "2.0"}
    assert "line" in refusal(resolve_python, lines.replace("URL", other_server.url) + "\n-e ./other")


def test_hashes_choose_the_file(index):
    digest = index.add("gamma", "1.0")
    index.add("gamma", "1.0", tag=str(next(sys_tags())))
    index.add("gamma", "2.0")
    text = f"gamma==1.0 \\\n  --hash=sha256:{'0' * 64} \\\n  --hash=sha256:{digest}\n  # via me"
    assert [package.sha256 for package in resolve_python(text).packages] == [digest]
    assert [package.sha256 for package in resolve_python("gamma==1.0").packages] != [digest]
    assert "--hash" in refusal(resolve_python, f"gamma==2.0 --hash=sha256:{digest}", blame="unclear")


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "alpha==HUGE"},
        {"requirements.txt": "alpha; python_version > 'HUGE' and python_version ~= 'HUGE'"},
        {"pyproject.toml": '[project]\ndependencies = ["alpha>=1.HUGE"]'},
        {"pyproject.toml": '[tool.poetry.dependencies]\nalpha = "^HUGE"'},
        {"pyproject.toml": '[tool.poetry.dependencies]\nalpha = {version = "1", python = ">HUGE"}'},
        {"pyproject.toml": "[tool.poetry.dependencies]\nalpha = HUGE"},
        {"pyproject.toml": PROJECT, "uv.lock": '[[package]]\nname = "alpha"\nversion = "HUGE"'},
    ],
)
def test_a_number_of_any_length_leaves_out_only_its_bot(files):
    with pytest.raises(UnusableBotError, match=list(files)[-1]):
        resolve_python({name: text.replace("HUGE", "9" * 5000) for name, text in files.items()})


LIBRARY = {
    "lib/lib.py": "",
    "lib/pyproject.toml": '[project]\nname = "lib"\ndependencies = ["beta<2"]\noptional-dependencies.x = ["alpha"]',
}
NEEDS_LIBRARY = '[project]\nname = "mine"\ndependencies = ["lib"]\n'


@pytest.mark.parametrize(
    "files",
    [
        *(
            {"requirements.txt": line}
            for line in ("./lib", "lib/", "-e lib", "-e .\\lib", "file:lib", "lib @ file:./lib")
        ),
        {"requirements.txt": "-e ./lib#egg=lib\n./lib[x]; os_name == 'other'"},
        {"pyproject.toml": '[project]\ndependencies = ["lib @ file:///${PROJECT_ROOT}/lib"]'},
        {"pyproject.toml": NEEDS_LIBRARY + '[tool.uv.sources]\nlib = {path = "lib", editable = true}'},
        {
            "pyproject.toml": NEEDS_LIBRARY + "[tool.uv.sources]\nlib = {workspace = true}",
            "uv.lock": '[[package]]\nname = "lib"\nversion = "1"\nsource = {editable = "lib"}',
        },
        {
            "pyproject.toml": '[tool.poetry.dependencies]\nlib = {path = "lib"}',
            "poetry.lock": '[[package]]\nname = "lib"\nversion = "1"\nsource = {type = "directory", url = "lib"}',
        },
    ],
    ids=lambda files: repr(next(iter(files.values()))[-40:]),
)
def test_a_package_inside_the_bot_is_not_fetched_but_its_requirements_are(files, index):
    index.add("lib")
    assert versions(resolve_python(LIBRARY | files)) == {"beta": "1.0"}


def test_a_path_may_lead_anywhere_inside_the_bot_and_nowhere_else(index):
    index.add("needs-lib", requires=["lib"])
    files = LIBRARY | {"player/requirements.txt": "../lib[x]\nneeds-lib\n./own.whl", "player/own.whl": ""}
    assert versions(resolve_python(files, folder="player")) == {"alpha": "2.0", "beta": "1.0", "needs-lib": "1.0"}
    assert resolve_python({"requirements.txt": "-e .", "setup.py": ""}) is None
    for path in ("../../lib", "/lib", "file:///lib", "../missing"):
        message = refusal(resolve_python, LIBRARY | {"player/requirements.txt": path}, folder="player")
        assert message.startswith("player/requirements.txt, line 1: ")


def test_pyproject_is_used_unless_requirements_asks_for_something():
    assert versions(resolve_python({"pyproject.toml": PROJECT})) == {"alpha": "2.0"}
    assert versions(resolve_python({"pyproject.toml": PROJECT, "requirements.txt": "beta"})) == {"beta": "2.0"}


@pytest.mark.parametrize("line", [".[all]", "-e .[all]", "--editable ./[ALL]"])
def test_a_dot_is_the_bot_itself(line):
    extras = '[project.optional-dependencies]\nall = ["mine[fast]"]\nfast = ["beta<2"]\nunused = ["nothing"]'
    files = {"pyproject.toml": PROJECT + extras, "requirements.txt": line}
    assert versions(resolve_python(files)) == {"alpha": "2.0", "beta": "1.0"}


def test_dynamic_dependencies_are_read_from_a_file_but_never_computed():
    dynamic = '[project]\ndynamic = ["dependencies"]\n'
    from_file = dynamic + '[tool.setuptools.dynamic]\ndependencies = {file = ["needs.in"]}'
    assert versions(resolve_python({"pyproject.toml": from_file, "needs.in": "beta"})) == {"beta": "2.0"}
    assert "no code is run" in refusal(resolve_python, {"pyproject.toml": dynamic, "setup.py": ""})


@pytest.mark.parametrize(
    "text",
    ["[project", "project = 3", '[project]\ndependencies = "alpha"', "[project]\ndependencies = [1]", "#" * 300_000],
    ids=range(5),
)
def test_a_malformed_pyproject_is_the_author_s_fault(text):
    assert "pyproject.toml" in refusal(resolve_python, {"pyproject.toml": text})


def test_poetry_s_table_is_read():
    text = """[tool.poetry.dependencies]
        python = "^3.8"
        alpha = "^1.0"
        beta = [{version = "1.0", python = "<3"}, {version = ">= 1.5 < 3", python = "^2.7 || ^3.6"}]
        unused = {version = "*", optional = true}
        windows = {version = "*", platform = "win32"}"""
    assert versions(resolve_python({"pyproject.toml": text})) == {"alpha": "1.0", "beta": "2.0"}


def test_poetry_s_ranges():
    ranges = {"^0.2.3": ">=0.2.3,<0.3", "^0.0": ">=0.0,<0.1", "~1.2.3": ">=1.2.3,<1.3", "~1": ">=1,<2", "1.*": "==1.*"}
    assert {text: _poetry_specifier(text) for text in ranges} == ranges


@pytest.mark.parametrize(
    ("file", "text", "line"),
    [
        ("pyproject.toml", PROJECT + '[tool.uv.sources]\nalpha = {git = "URL"}', 7),
        ("pyproject.toml", PROJECT + '[tool.uv.sources]\nAlpha = [{path = "../alpha"}]', 7),
        ("pyproject.toml", PROJECT + '[[tool.uv.index]]\nurl = "URL"', 6),
        ("pyproject.toml", PROJECT + '[tool.poetry.dependencies]\nalpha = {url = "URL"}', 7),
        ("pyproject.toml", '[tool.poetry.dependencies]\nalpha = {path = "a"}', 2),
        ("pyproject.toml", '[project]\ndependencies = [\n"alpha @ URL"]', 3),
        ("uv.lock", '[[package]]\nname = "alpha"\nversion = "1.0"\nsource = {git = "URL"}', 2),
        ("poetry.lock", '[[package]]\nname = "alpha"\nversion = "1.0"\n[package.source]\ntype = "url"\nurl = "URL"', 2),
    ],
)
def test_a_package_from_another_source_is_never_taken_from_the_index(file, text, line, index, other_server):
    message = refusal(resolve_python, {"pyproject.toml": PROJECT, file: text.replace("URL", other_server.url)})
    assert message.startswith(f"{file}, line {line}: ")
    assert not other_server.requests + index.requests


def test_a_lock_file_gives_versions_and_no_addresses(index, other_server):
    index.add("alpha", "1.5", ["beta"])
    lock = f"""
[[package]]
name = "mine"
source = {{virtual = "."}}
[[package]]
name = "alpha"
version = "1.5"
source = {{registry = "{other_server.url}"}}
wheels = [{{url = "{other_server.url}/alpha-1.5-py3-none-any.whl"}}]
[[package]]
name = "beta"
version = "1.0"
resolution-markers = ["python_full_version >= '3'"]
[[package]]
name = "beta"
version = "2.0"
resolution-markers = ["python_full_version < '3'"]
[[package]]
name = "only-for-tests"
version = "1.0"
"""
    assert versions(resolve_python({"pyproject.toml": PROJECT, "uv.lock": lock})) == {"alpha": "1.5", "beta": "1.0"}
    assert not other_server.requests
    too_new = {"pyproject.toml": PROJECT, "uv.lock": lock.replace('"1.5"', '"9"')}
    assert "uv.lock, line 6: " in refusal(resolve_python, too_new, blame="unclear")


def test_requirements_are_found_under_capitals_and_through_a_link():
    files = {"Requirements.txt": "lists/base.txt", "lists/base.txt": b"alpha"}
    assert requirement_folders(files, Recipe("python", file="main.py")) == {"python": ""}
    assert read_submitted_text(files, "requirements.txt") == "alpha"
