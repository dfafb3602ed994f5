"""C#, built by `dotnet build` or by its compiler alone."""

import json
import os
import posixpath
import re
from dataclasses import replace
from pathlib import Path

from arena.common.limits import MB
from arena.common.system import by_system
from arena.league.bots.spec import Recipe, Unusable
from arena.league.bots.tree import Tree
from arena.sandbox.command import SCRATCH
from arena.submissions.languages.language import (
    BUILD_FOLDER,
    Language,
    Project,
    Tools,
    as_path,
    as_project,
    heap_mb,
    homes_of,
    uses_by_name,
)
from arena.submissions.languages.native import files_in
from arena.submissions.languages.survey import (
    Code,
    Survey,
    Uses,
    folders_above,
    inside,
    relative_to,
    stem_of,
    suffix_of,
)
from arena.submissions.languages.tool import ToolSpec

DOTNET = ToolSpec(
    "dotnet",
    install="Install .NET: `conda install -c conda-forge dotnet-sdk` or `brew install dotnet`.",
    on_windows="Install .NET: `winget install Microsoft.DotNet.SDK.10`.",
    folders=("%ProgramFiles%/dotnet", "%LOCALAPPDATA%/Microsoft/dotnet"),
    files_beside=("dotnet", "host", "shared", "sdk", "sdk-manifests", "packs", "metadata"),
)

# In a new home, NuGet tidies up after its old versions, under a lock in /tmp that a sandbox cannot take.
_NUGET_DONE = '"$HOME/.local/share/NuGet/Migrations"'
SKIP_NUGET_MIGRATION = by_system(
    f'if [ "$HOME" = "{SCRATCH}" ]; then mkdir -p {_NUGET_DONE}; : >{_NUGET_DONE}/1; fi; ', windows=""
)

_ENV = {
    "DOTNET_EnableDiagnostics": "0",  # It would listen on a socket.
    "DOTNET_EnableWriteXorExecute": "0",  # It would keep its code in shared memory, which the sandbox refuses.
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",  # The same on a host without ICU.
    "UseSharedCompilation": "false",  # These three keep a build from starting servers.
    "MSBUILDDISABLENODEREUSE": "1",
    "DOTNET_CLI_USE_MSBUILD_SERVER": "0",
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_NOLOGO": "1",
}
_ASSEMBLY = "arena-bot"
_SETTINGS = ".runtimeconfig.json"
_USINGS_FILE = "arena-usings.cs"
_USUAL_USINGS = ("", ".Collections.Generic", ".IO", ".Linq", ".Threading", ".Threading.Tasks")
_OF_ANOTHER_MACHINE = re.compile(r"(^|/)(obj/|global\.json$)")
_FRAMEWORKS = re.compile(rb"<TargetFrameworks?>[^<]{0,200}</TargetFrameworks?>")
_TYPE = re.compile(rb"\b(?:class|struct|interface|enum|record)\s+(?!class\b|struct\b)(\w+)")
_PARTIAL_TYPE = re.compile(rb"\bpartial\s+\w+\s+(\w+)")
_EXTENSION = re.compile(rb"\b(\w{1,100}+)\s*(?:<[\w, ]{1,50}>)?\(\s*this\s")
# Either `Main`, or a statement where only declarations would be: after the usings, and before any type.
_STARTS = re.compile(
    rb"\bstatic\s[\w\s<>.]{0,60}\bMain\s*\("
    rb"|\A(?:\s++|#[^\n]*+|(?:global\s+)?using\s++(?!var\b)[^;(\n]*+;)*+"
    rb"(?!\[|(?:namespace|public|internal|static|sealed|abstract|partial|readonly|ref|file|unsafe|class|struct|record"
    rb"|interface|enum|delegate|extern)\b)\S"
)


class DotnetProject(Project):
    key = "dotnet"
    needs_namespaces = True  # Without them only a first process can read its own /proc, and the build hangs.

    def recipe(self, plain: Recipe, survey: Survey) -> Recipe | None:
        projects = [path for path in sorted(survey.tree) if suffix_of(path) == ".csproj"]
        for folder in folders_above(plain.file):
            if found := [path for path in projects if posixpath.dirname(path) == folder]:
                recipe = as_project(plain, self, folder, f"`dotnet build -c Release` on its {found[0]}")
                return replace(recipe, entry=relative_to(folder, found[0]))
        return None

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        offline = ["-p:UseAppHost=false", "-p:NuGetAudit=false", "-p:SelfContained=false", "-p:PublishAot=false"]
        options = ["-c", "Release", "-o", BUILD_FOLDER, "-v", "quiet", "-m:1", "--source", ".", *offline]
        command = [tools["dotnet"].path, "build", as_path(recipe.entry), *options]
        return ["/bin/sh", "-ec", SKIP_NUGET_MIGRATION + 'exec "$@"', "sh", *command]

    def after_build(self, recipe: Recipe, language: Language, folder: Path) -> Recipe:
        output = inside(recipe.folder, BUILD_FOLDER)
        made = [path for path in files_in(folder) if posixpath.dirname(path) == output and path.endswith(_SETTINGS)]
        if not made:
            raise Unusable("Its build made no program. Put <OutputType>Exe</OutputType> in the .csproj.")
        # It may refer to another project that is a program too.
        program = min(made, key=lambda path: posixpath.basename(path) != stem_of(recipe.entry) + _SETTINGS)
        return replace(recipe, start=(relative_to(recipe.folder, program.removesuffix(_SETTINGS) + ".dll"),))


class CSharp(Language):
    title = "C#"
    suffixes = (".cs",)
    not_its_own = _OF_ANOTHER_MACHINE
    starts = _STARTS
    projects = (DotnetProject(),)
    built_with = "`csc -optimize`"
    tools = (DOTNET,)

    def uses(self, code: Code, survey: Survey) -> Uses:
        uses = uses_by_name(code, homes_of(code, _TYPE) | homes_of(code, _EXTENSION))
        for first, *others in homes_of(code, _PARTIAL_TYPE).values():
            uses[first].update(others)
            for other in others:
                uses[other].add(first)
        return uses

    def recipe(self, bare: Recipe, own: Code, survey: Survey) -> Recipe:
        return replace(bare, sources=tuple(path for path in own if path == bare.file or not survey.roles.get(path)))

    def files_to_build(self, recipe: Recipe, tree: Tree, tools: Tools) -> Tree:
        if recipe.project:
            return _for_this_host(tree, _references(tools).name)
        framework = {"name": "Microsoft.NETCore.App", "version": _references(tools).name.removeprefix("net") + ".0"}
        settings = {"framework": framework, "configProperties": {"System.GC.Concurrent": False}}
        return tree | {
            _ASSEMBLY + _SETTINGS: json.dumps({"runtimeOptions": settings}).encode(),
            _USINGS_FILE: "".join(f"global using global::System{name};\n" for name in _USUAL_USINGS).encode(),
        }

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        compiler = _newest(tools, "sdk/*/Roslyn/bincore/csc.dll")
        options = ["-nologo", "-optimize", "-debug:portable", "-unsafe", "-warn:0", f"-out:{_ASSEMBLY}.dll"]
        references = [f"-r:{path}" for path in sorted(_references(tools).glob("*.dll"))]
        sources = [_USINGS_FILE, *map(as_path, recipe.sources)]
        return [tools["dotnet"].path, str(compiler), *options, *references, *sources]

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        return [tools["dotnet"].path, *(recipe.start or [f"{_ASSEMBLY}.dll"])]

    def runtime_env(self, tools: Tools) -> dict[str, str]:
        home = {"DOTNET_ROOT": os.path.dirname(tools["dotnet"].sibling("dotnet"))} if "dotnet" in tools else {}
        return _ENV | home

    def memory_env(self, memory_mb: int) -> dict[str, str]:
        # Left alone, .NET lets garbage grow by the size of the processor's cache, and its heap by the host's memory.
        return {"DOTNET_GCHeapHardLimit": hex(heap_mb(memory_mb) * MB), "DOTNET_GCgen0size": hex(4 * MB)}


LANGUAGE = CSharp()


def _for_this_host(tree: Tree, framework: str) -> Tree:
    """Any other SDK or framework would have to be downloaded, and what was restored names the author's paths."""
    kept = {path: content for path, content in tree.items() if not _OF_ANOTHER_MACHINE.search(path)}
    target = f"<TargetFramework>{framework}</TargetFramework>".encode()
    return kept | {
        path: _FRAMEWORKS.sub(target, content)
        for path, content in kept.items()
        if suffix_of(path) in (".csproj", ".props") and isinstance(content, bytes)
    }


def _references(tools: Tools) -> Path:
    """The folder of the host's class library, which is named after its framework."""
    return _newest(tools, "packs/Microsoft.NETCore.App.Ref/*/ref/net*")


def _newest(tools: Tools, pattern: str) -> Path:
    if not (found := list(Path(tools["dotnet"].sibling("")).glob(pattern))):
        raise Unusable(f"This host's `dotnet` can run programs, but has no SDK to build them. {DOTNET.advice}", "host")
    return max(found, key=lambda path: [int(number) for number in re.findall(r"\d+", str(path))])
