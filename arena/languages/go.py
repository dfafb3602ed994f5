"""Go, with or without a module."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from arena.bots.spec import Recipe
from arena.languages.language import BINARY, Tools, as_path
from arena.languages.make import OWN_BUILDS
from arena.languages.native import Native
from arena.languages.survey import Code, Survey, Uses, folders_above, grouped, relative_to
from arena.languages.tool import HomeQuestion, ToolSpec

GO = ToolSpec(
    "go",
    install="Install Go: `apt install golang-go` or `brew install go`.",
    version_argument="version",
    home_question=HomeQuestion(("env", "GOROOT")),
)


class Go(Native):
    title = "Go"
    suffixes = (".go",)
    not_its_own = re.compile(r"(^|/)vendor/|_test\.go$")
    starts = re.compile(rb"\bfunc\s+main\s*\(")
    projects = OWN_BUILDS
    built_with = "`go build`"
    tools = (GO,)
    build_env: ClassVar[Mapping[str, str]] = {
        "CGO_ENABLED": "0",
        "GOPROXY": "off",
        "GOTOOLCHAIN": "local",
        "GOFLAGS": "-buildvcs=false",
    }

    def uses(self, code: Code, survey: Survey) -> Uses:
        """The libraries in a file's own folder, and in the folders whose paths end one of its imports."""
        packages = grouped((path for path in code if not self.starts.search(code[path])), posixpath.dirname)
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
        files = [path for path in package if path == bare.file or not survey.roles.get(path)]
        is_whole = len(files) == sum(posixpath.dirname(path) == posixpath.dirname(bare.file) for path in survey.roles)
        sources = () if modules and is_whole else tuple(relative_to(folder, path) for path in files)
        return replace(bare, folder=folder, entry=relative_to(folder, bare.file), sources=sources)

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        targets = [as_path(source) for source in recipe.sources] or ["./" + posixpath.dirname(recipe.entry)]
        return [tools["go"].path, "build", "-o", BINARY, *targets]


LANGUAGE = Go()
