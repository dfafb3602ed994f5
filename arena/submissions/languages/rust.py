"""Detect Rust bots, and build them with Cargo or with rustc alone."""

import posixpath
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from arena.common.system import by_system
from arena.league.bots.spec import Recipe
from arena.submissions.languages.c import CC
from arena.submissions.languages.language import (
    BINARY,
    BUILD_FOLDER,
    BuildSystem,
    Tools,
    as_path_argument,
    with_build_system,
)
from arena.submissions.languages.make import GENERIC_BUILD_SYSTEMS
from arena.submissions.languages.native import NativeLanguage
from arena.submissions.languages.survey import Code, Survey, Uses
from arena.submissions.languages.tool import HomeQuery, ToolSpec
from arena.submissions.paths import join_path, parent_folders, relative_to, stem_of

RUSTC = ToolSpec(
    "rustc",
    install="Install Rust: `apt install rustc cargo` or `brew install rust`.",
    install_on_windows="Install Rust: `winget install Rustlang.Rustup`.",
    folders=("%USERPROFILE%/.cargo/bin", "%ProgramFiles%/Rust*/bin"),
    comes_with=("cargo",),
    home_query=HomeQuery(("--print", "sysroot")),
)

_MANIFEST = "Cargo.toml"
_CONFIG_FILES = (".cargo/config.toml", ".cargo/config")
_MAX_CRATES = 50
# Cargo reads settings from every folder above its working folder, and fails on the host's, which the sandbox hides. So
# it is started in the root folder, and is given the bot's own settings file.
_BUILD_SCRIPT = f"""here=$PWD; [ -z "$2" ] || set -- "$1" --config "$here/$2"; cd /
exec cargo build --quiet --release --offline --manifest-path "$here/{_MANIFEST}" --target-dir "$here/{BUILD_FOLDER}" \
--bin "$@"
"""


class Cargo(BuildSystem):
    key = "cargo"
    calls = ("cargo",)
    build_env: ClassVar[Mapping[str, str]] = {"CARGO_PROFILE_RELEASE_DEBUG": "true"}

    def declared_entry_points(self, candidates: Collection[str], survey: Survey) -> Collection[str]:
        """Return the candidates that `cargo run` could start."""
        binaries = {path: _binary_target(path, survey) for path in list(candidates)[:_MAX_CRATES]}
        built = {path: binary for path, binary in binaries.items() if binary}
        default_run = [
            path for path, (folder, name) in built.items() if _package_table(folder, survey).get("default-run") == name
        ]
        return default_run or list(built)

    def make_recipe(self, default: Recipe, survey: Survey) -> Recipe | None:
        if (binary := _binary_target(default.file, survey)) is None:
            return None
        folder, name = binary
        settings = [
            join_path(parent, file) for parent in parent_folders(join_path(folder, _MANIFEST)) for file in _CONFIG_FILES
        ]
        config_files = [relative_to(folder, path) for path in settings if path in survey.tree]
        recipe = with_build_system(default, self, folder, "`cargo build --release --offline`")
        return replace(recipe, entry=name, sources=tuple(config_files[:1]), start=(f"./{BUILD_FOLDER}/release/{name}",))

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        command = ["cargo", "build", "--quiet", "--release", "--offline", "--target-dir", BUILD_FOLDER]
        from_the_root = ["/bin/sh", "-ec", _BUILD_SCRIPT, "cargo", recipe.entry, *recipe.sources]
        return by_system(from_the_root, windows=[*command, "--bin", recipe.entry])


class Rust(NativeLanguage):
    title = "Rust"
    suffixes = (".rs",)
    excluded_paths = re.compile(r"(^|/)(vendor/|build\.rs$)")
    main_pattern = re.compile(rb"\bfn\s+main\s*\(")
    build_systems = (*GENERIC_BUILD_SYSTEMS, Cargo())
    built_with = "`rustc -O -g`"
    tools = by_system((RUSTC, CC), windows=(RUSTC,))  # On Windows, rustc finds a linker by itself.
    build_env: ClassVar[Mapping[str, str]] = {"CARGO_NET_OFFLINE": "true"}

    def find_uses(self, code: Code, survey: Survey) -> Uses:
        libraries = _library_crates(survey)
        uses = {}
        for path, data in code.items():
            text = data.decode(errors="replace")
            folder = posixpath.dirname(path)
            files = {join_path(folder, name) for name in re.findall(r'"([^"\n]{1,200}\.rs)"', text)}
            for module in set(re.findall(r"\bmod\s+(\w{1,100})\s*;", text)):
                parents = (folder, join_path(folder, stem_of(path)))
                files |= {join_path(parent, module + ending) for parent in parents for ending in (".rs", "/mod.rs")}
            files |= {libraries[name] for name in libraries.keys() & re.findall(r"\w+", text)}
            uses[path] = files & code.keys()
        return uses

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        options = ["-O", "-g", "--edition=2021", "--crate-name=bot"]
        if "cc" in tools:
            options += ["-C", f"linker={tools['cc'].path}"]
        return [tools["rustc"].path, *options, "-o", BINARY, as_path_argument(recipe.entry)]


LANGUAGE = Rust()


def _read_manifest(folder: str, survey: Survey) -> dict[str, Any]:
    try:
        return tomllib.loads(survey.read_text(join_path(folder, _MANIFEST))[:50_000])
    except (ValueError, RecursionError):
        return {"package": {"name": "bot"}}  # Cargo will say what is wrong with it.


def _package_table(folder: str, survey: Survey) -> dict[str, Any]:
    package = _read_manifest(folder, survey).get("package")
    return package if isinstance(package, dict) else {}


def _binary_target(file: str, survey: Survey) -> tuple[str, str] | None:
    """Return the folder of the crate that builds this file as a program, and the program's name, or None."""
    folders = survey.folders_with([_MANIFEST], file)
    if not folders:
        return None
    folder = folders[0]
    path = relative_to(folder, file)
    targets = _read_manifest(folder, survey).get("bin")
    if isinstance(targets, list):
        for target in targets:
            if isinstance(target, dict) and posixpath.normpath(str(target.get("path"))) == path:
                return folder, str(target.get("name"))
    if match := re.fullmatch(r"src/bin/([^/]+?)(\.rs|/main\.rs)", path):
        return folder, match[1]
    if path == "src/main.rs":
        return folder, str(_package_table(folder, survey).get("name"))
    return None


def _library_crates(survey: Survey) -> dict[str, str]:
    """Map the name by which other files import each library crate to that crate's root file."""
    libraries = {}
    manifests = [path for path in survey.tree if posixpath.basename(path) == _MANIFEST and "vendor/" not in path]
    for folder in map(posixpath.dirname, manifests[:_MAX_CRATES]):
        settings = _read_manifest(folder, survey).get("lib")
        settings = settings if isinstance(settings, dict) else {}
        name = str(settings.get("name") or _package_table(folder, survey).get("name"))
        libraries[name.replace("-", "_")] = join_path(folder, str(settings.get("path", "src/lib.rs")))
    return libraries
