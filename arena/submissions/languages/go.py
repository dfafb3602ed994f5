"""Detect and build bots that are written in Go, with or without a module."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree
from arena.submissions.languages.language import BINARY, BuildSystem, Tools, as_path_argument, find_definitions
from arena.submissions.languages.make import GENERIC_BUILD_SYSTEMS
from arena.submissions.languages.names import is_named_after
from arena.submissions.languages.native import NativeLanguage
from arena.submissions.languages.survey import Code, Survey, Uses, group_by
from arena.submissions.languages.tool import HomeQuery, ToolSpec
from arena.submissions.paths import join_path, parent_folders, relative_to

GO = ToolSpec(
    "go",
    install="Install Go: `apt install golang-go` or `brew install go`.",
    install_on_windows="Install Go: `winget install GoLang.Go`.",
    folders=("%ProgramFiles%/Go/bin", "%SystemDrive%/Go/bin"),
    version_argument="version",
    home_query=HomeQuery(("env", "GOROOT")),
)


_GO_VERSION = re.compile(rb"^go[ \t]+(\d{1,4})\.(\d{1,4}).*", re.MULTILINE)
_BUILD_IGNORE_TAG = re.compile(rb"^// ?(go:|\+)build ignore", re.MULTILINE)
_FUNCTION = re.compile(rb"^func\s+(?!init\b)(\w+)", re.MULTILINE)


class GoModule(BuildSystem):
    """This build system builds a module with its go.mod unchanged.

    In the default recipe, which is the fallback, a go.mod that asks for a later Go is lowered to the host's version.
    """

    key = "go"

    def make_recipe(self, default: Recipe, survey: Survey) -> Recipe | None:
        return replace(default, project=self.key) if join_path(default.folder, "go.mod") in survey.tree else None

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        return LANGUAGE.build_command(recipe, tools)


class Go(NativeLanguage):
    title = "Go"
    suffixes = (".go",)
    excluded_paths = re.compile(r"(^|/)vendor/|_test\.go$")
    main_pattern = re.compile(rb"\bfunc\s+main\s*\(")
    build_systems = (*GENERIC_BUILD_SYSTEMS, GoModule())
    built_with = "`go build`"
    tools = (GO,)
    build_env: ClassVar[Mapping[str, str]] = {
        "CGO_ENABLED": "0",
        "GOPROXY": "off",
        "GOTOOLCHAIN": "local",
        "GOFLAGS": "-buildvcs=false",
    }

    def prepare_code(self, code: Code) -> Code:
        return super().prepare_code(
            {path: b"" if _BUILD_IGNORE_TAG.search(data[:2000]) else data for path, data in code.items()}
        )

    def find_uses(self, code: Code, survey: Survey) -> Uses:
        """Return for each file the libraries in its own folder, and in each folder whose name ends an import path."""
        libraries = {path: data for path, data in code.items() if data.strip() and not self.main_pattern.search(data)}
        for defining_files in find_definitions(libraries, _FUNCTION).values():
            for first, *others in group_by(sorted(defining_files, key=len), posixpath.dirname).values():
                # Two files that define the same function are two versions, or are for two systems.
                for other in others:
                    if is_named_after(other, first):
                        libraries.pop(other, None)
        packages = group_by(libraries, posixpath.dirname)
        by_last_name = group_by(packages, posixpath.basename)
        uses = {}
        for path, data in code.items():
            imported = {name.decode() for name in re.findall(rb'"[\w./-]{0,200}/([\w.-]{1,100})"', data)}
            folders = [posixpath.dirname(path)]
            for name in imported:
                folders += by_last_name.get(name, ())[:20]
            if self.main_pattern.search(data):  # A module's top folder is imported under the module's own name.
                folders += parent_folders(path)
            uses[path] = {packages[folder][0] for folder in folders if folder in packages}
        for first, *others in packages.values():
            uses[first].update(others)
        return uses

    def make_recipe(self, base: Recipe, code: Code, survey: Survey) -> Recipe:
        """Build a module by its package's folder.

        List the files instead if the folder also holds unused programs or versions.
        """
        modules = survey.folders_with(["go.mod"], base.file)
        folder = modules[0] if modules else ""
        package = [path for path in code if posixpath.dirname(path) == posixpath.dirname(base.file)]
        ignored = {path for path in survey.roles if _BUILD_IGNORE_TAG.search(survey.code[path][:2000])} - {base.file}
        files = [path for path in package if path == base.file or not (survey.roles[path] or path in ignored)]
        siblings = [path for path in survey.roles if posixpath.dirname(path) == posixpath.dirname(base.file)]
        is_whole_package = set(files) >= {path for path in siblings if path.endswith(".go")} - ignored
        sources = () if modules and is_whole_package else tuple(relative_to(folder, path) for path in files)
        return replace(base, folder=folder, entry=relative_to(folder, base.file), sources=sources)

    def files_to_build(self, recipe: Recipe, tree: Tree, tools: Tools) -> Tree:
        """In the default recipe, lower the Go version that go.mod asks for to the host's."""
        path = join_path(recipe.folder, "go.mod")
        host_version = _installed_go_version(tools)
        module = tree.get(path)
        if recipe.project or not isinstance(module, bytes):
            return tree
        required = _GO_VERSION.search(module)
        if not required or host_version is None or (int(required[1]), int(required[2])) < host_version:
            return tree
        lowered = _GO_VERSION.sub(b"go %d.%d" % host_version, module)
        return tree | {path: re.sub(rb"(?m)^toolchain .*", b"", lowered)}

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        targets = [as_path_argument(source) for source in recipe.sources] or ["./" + posixpath.dirname(recipe.entry)]
        return [tools["go"].path, "build", "-o", BINARY, *targets]


LANGUAGE = Go()


def _installed_go_version(tools: Tools) -> tuple[int, int] | None:
    try:
        version = re.match(r"go(\d+)\.(\d+)", Path(tools["go"].sibling("../VERSION")).read_text())
    except OSError:
        return None
    return (int(version[1]), int(version[2])) if version else None
