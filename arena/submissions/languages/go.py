"""Go, with or without a module."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree
from arena.submissions.languages.language import BINARY, Project, Tools, as_path, homes_of
from arena.submissions.languages.make import OWN_BUILDS
from arena.submissions.languages.names import is_named_after
from arena.submissions.languages.native import Native
from arena.submissions.languages.survey import Code, Survey, Uses, folders_above, grouped, inside, relative_to
from arena.submissions.languages.tool import HomeQuestion, ToolSpec

GO = ToolSpec(
    "go",
    install="Install Go: `apt install golang-go` or `brew install go`.",
    on_windows="Install Go: `winget install GoLang.Go`.",
    folders=("%ProgramFiles%/Go/bin", "%SystemDrive%/Go/bin"),
    version_argument="version",
    home_question=HomeQuestion(("env", "GOROOT")),
)


_GO_VERSION = re.compile(rb"^go[ \t]+(\d{1,4})\.(\d{1,4}).*", re.MULTILINE)
_IGNORED = re.compile(rb"^// ?(go:|\+)build ignore", re.MULTILINE)
_FUNCTION = re.compile(rb"^func\s+(?!init\b)(\w+)", re.MULTILINE)


class GoModule(Project):
    """As its go.mod has it. Without this project, a module that asks for a later Go is given the host's."""

    key = "go"

    def recipe(self, plain: Recipe, survey: Survey) -> Recipe | None:
        return replace(plain, project=self.key) if inside(plain.folder, "go.mod") in survey.tree else None

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        return LANGUAGE.build_command(recipe, tools)


class Go(Native):
    title = "Go"
    suffixes = (".go",)
    not_its_own = re.compile(r"(^|/)vendor/|_test\.go$")
    starts = re.compile(rb"\bfunc\s+main\s*\(")
    projects = (*OWN_BUILDS, GoModule())
    built_with = "`go build`"
    tools = (GO,)
    build_env: ClassVar[Mapping[str, str]] = {
        "CGO_ENABLED": "0",
        "GOPROXY": "off",
        "GOTOOLCHAIN": "local",
        "GOFLAGS": "-buildvcs=false",
    }

    def readable(self, code: Code) -> Code:
        return super().readable({path: b"" if _IGNORED.search(data[:2000]) else data for path, data in code.items()})

    def uses(self, code: Code, survey: Survey) -> Uses:
        """The libraries in a file's own folder, and in the folders whose paths end one of its imports."""
        libraries = {path: data for path, data in code.items() if data.strip() and not self.starts.search(data)}
        for homes in homes_of(libraries, _FUNCTION).values():
            for first, *others in grouped(sorted(homes, key=len), posixpath.dirname).values():
                for other in others:  # Two files that define one function are two versions, or for two systems.
                    if is_named_after(other, first):
                        libraries.pop(other, None)
        packages = grouped(libraries, posixpath.dirname)
        by_last_name = grouped(packages, posixpath.basename)
        uses = {}
        for path, data in code.items():
            imported = {name.decode() for name in re.findall(rb'"[\w./-]{0,200}/([\w.-]{1,100})"', data)}
            folders = [
                posixpath.dirname(path),
                *(folder for name in imported for folder in by_last_name.get(name, ())[:20]),
            ]
            if self.starts.search(data):  # A module's top folder is imported under the module's own name.
                folders += folders_above(path)
            uses[path] = {packages[folder][0] for folder in folders if folder in packages}
        for first, *others in packages.values():
            uses[first].update(others)
        return uses

    def recipe(self, bare: Recipe, own: Code, survey: Survey) -> Recipe:
        """A module is built by its package's folder, unless that holds a second program."""
        modules = survey.folders_with(["go.mod"], bare.file)
        folder = modules[0] if modules else ""
        package = [path for path in own if posixpath.dirname(path) == posixpath.dirname(bare.file)]
        ignored = {path for path in survey.roles if _IGNORED.search(survey.code[path][:2000])} - {bare.file}
        files = [path for path in package if path == bare.file or not (survey.roles[path] or path in ignored)]
        beside = [path for path in survey.roles if posixpath.dirname(path) == posixpath.dirname(bare.file)]
        is_whole = set(files) >= {path for path in beside if path.endswith(".go")} - ignored
        sources = () if modules and is_whole else tuple(relative_to(folder, path) for path in files)
        return replace(bare, folder=folder, entry=relative_to(folder, bare.file), sources=sources)

    def files_to_build(self, recipe: Recipe, tree: Tree, tools: Tools) -> Tree:
        path, host = inside(recipe.folder, "go.mod"), _hosts_version(tools)
        if (
            recipe.project
            or not isinstance(module := tree.get(path), bytes)
            or not (asked := _GO_VERSION.search(module))
        ):
            return tree
        if host is None or (int(asked[1]), int(asked[2])) < host:
            return tree
        lowered = _GO_VERSION.sub(b"go %d.%d" % host, module)
        return tree | {path: re.sub(rb"(?m)^toolchain .*", b"", lowered)}

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        targets = [as_path(source) for source in recipe.sources] or ["./" + posixpath.dirname(recipe.entry)]
        return [tools["go"].path, "build", "-o", BINARY, *targets]


LANGUAGE = Go()


def _hosts_version(tools: Tools) -> tuple[int, int] | None:
    try:
        version = re.match(r"go(\d+)\.(\d+)", Path(tools["go"].sibling("../VERSION")).read_text())
    except OSError:
        return None
    return version and (int(version[1]), int(version[2]))
