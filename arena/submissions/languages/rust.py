"""Rust, built by Cargo or by rustc alone."""

import posixpath
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from arena.common.system import by_system
from arena.league.bots.spec import Recipe
from arena.submissions.languages.c import CC
from arena.submissions.languages.language import BINARY, BUILD_FOLDER, Project, Tools, as_path, as_project
from arena.submissions.languages.make import OWN_BUILDS
from arena.submissions.languages.native import Native
from arena.submissions.languages.survey import Code, Survey, Uses, folders_above, inside, relative_to, stem_of
from arena.submissions.languages.tool import HomeQuestion, ToolSpec

RUSTC = ToolSpec(
    "rustc",
    install="Install Rust: `apt install rustc cargo` or `brew install rust`.",
    on_windows="Install Rust: `winget install Rustlang.Rustup`.",
    folders=("%USERPROFILE%/.cargo/bin", "%ProgramFiles%/Rust*/bin"),
    comes_with=("cargo",),
    home_question=HomeQuestion(("--print", "sysroot")),
)

_MANIFEST = "Cargo.toml"
_SETTINGS = (".cargo/config.toml", ".cargo/config")
_MOST_CRATES = 50
# Cargo reads its settings from every folder above the one that it is started in, and fails on the host's, which the
# sandbox hides. So it starts at the root, and is handed the bot's own.
_BUILD = f"""here=$PWD; [ -z "$2" ] || set -- "$1" --config "$here/$2"; cd /
exec cargo build --quiet --release --offline --manifest-path "$here/{_MANIFEST}" --target-dir "$here/{BUILD_FOLDER}" \
--bin "$@"
"""


class Cargo(Project):
    key = "cargo"
    calls = ("cargo",)
    build_env: ClassVar[Mapping[str, str]] = {"CARGO_PROFILE_RELEASE_DEBUG": "true"}

    def named_programs(self, candidates: Collection[str], survey: Survey) -> Collection[str]:
        """What `cargo run` would start."""
        binaries = {path: _binary(path, survey) for path in list(candidates)[:_MOST_CRATES]}
        built = {path: binary for path, binary in binaries.items() if binary}
        default = [
            path for path, (folder, name) in built.items() if _package(folder, survey).get("default-run") == name
        ]
        return default or list(built)

    def recipe(self, plain: Recipe, survey: Survey) -> Recipe | None:
        if (binary := _binary(plain.file, survey)) is None:
            return None
        folder, name = binary
        settings = [inside(above, file) for above in folders_above(inside(folder, _MANIFEST)) for file in _SETTINGS]
        own = [relative_to(folder, path) for path in settings if path in survey.tree]
        recipe = as_project(plain, self, folder, "`cargo build --release --offline`")
        return replace(recipe, entry=name, sources=tuple(own[:1]), start=(f"./{BUILD_FOLDER}/release/{name}",))

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        plain = ["cargo", "build", "--quiet", "--release", "--offline", "--target-dir", BUILD_FOLDER]
        from_the_root = ["/bin/sh", "-ec", _BUILD, "cargo", recipe.entry, *recipe.sources]
        return by_system(from_the_root, windows=[*plain, "--bin", recipe.entry])


class Rust(Native):
    title = "Rust"
    suffixes = (".rs",)
    not_its_own = re.compile(r"(^|/)(vendor/|build\.rs$)")
    starts = re.compile(rb"\bfn\s+main\s*\(")
    projects = (*OWN_BUILDS, Cargo())
    built_with = "`rustc -O -g`"
    tools = by_system((RUSTC, CC), windows=(RUSTC,))  # There it finds a linker for itself.
    build_env: ClassVar[Mapping[str, str]] = {"CARGO_NET_OFFLINE": "true"}

    def uses(self, code: Code, survey: Survey) -> Uses:
        libraries = _libraries(survey)
        uses = {}
        for path, data in code.items():
            text, folder = data.decode(errors="replace"), posixpath.dirname(path)
            files = {inside(folder, name) for name in re.findall(r'"([^"\n]{1,200}\.rs)"', text)}
            for module in set(re.findall(r"\bmod\s+(\w{1,100})\s*;", text)):
                homes = (folder, inside(folder, stem_of(path)))
                files |= {inside(home, module + end) for home in homes for end in (".rs", "/mod.rs")}
            files |= {libraries[name] for name in libraries.keys() & re.findall(r"\w+", text)}
            uses[path] = files & code.keys()
        return uses

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        options = ["-O", "-g", "--edition=2021", "--crate-name=bot"]
        if "cc" in tools:
            options += ["-C", f"linker={tools['cc'].path}"]
        return [tools["rustc"].path, *options, "-o", BINARY, as_path(recipe.entry)]


LANGUAGE = Rust()


def _manifest(folder: str, survey: Survey) -> dict[str, Any]:
    try:
        return tomllib.loads(survey.text(inside(folder, _MANIFEST))[:50_000])
    except (ValueError, RecursionError):
        return {"package": {"name": "bot"}}  # Cargo will say what is wrong with it.


def _package(folder: str, survey: Survey) -> dict[str, Any]:
    package = _manifest(folder, survey).get("package")
    return package if isinstance(package, dict) else {}


def _binary(file: str, survey: Survey) -> tuple[str, str] | None:
    """The folder of the crate that builds this file, and its name for the program."""
    if not (folders := survey.folders_with([_MANIFEST], file)):
        return None
    folder, path = folders[0], relative_to(folders[0], file)
    listed = _manifest(folder, survey).get("bin")
    for target in listed if isinstance(listed, list) else ():
        if isinstance(target, dict) and posixpath.normpath(str(target.get("path"))) == path:
            return folder, str(target.get("name"))
    if usual := re.fullmatch(r"src/bin/([^/]+?)(\.rs|/main\.rs)", path):
        return folder, usual[1]
    return (folder, str(_package(folder, survey).get("name"))) if path == "src/main.rs" else None


def _libraries(survey: Survey) -> dict[str, str]:
    """By the name that other files know it by: each library's first file."""
    libraries = {}
    manifests = [path for path in survey.tree if posixpath.basename(path) == _MANIFEST and "vendor/" not in path]
    for folder in map(posixpath.dirname, manifests[:_MOST_CRATES]):
        settings = _manifest(folder, survey).get("lib")
        settings = settings if isinstance(settings, dict) else {}
        name = str(settings.get("name") or _package(folder, survey).get("name"))
        libraries[name.replace("-", "_")] = inside(folder, str(settings.get("path", "src/lib.rs")))
    return libraries
