"""Detect C# bots, and build them with `dotnet build` or with the compiler alone."""

import json
import os
import posixpath
import re
from dataclasses import replace
from pathlib import Path

from arena.common.limits import MB
from arena.common.system import by_system
from arena.common.system.programs import version_numbers
from arena.league.bots.spec import Recipe, UnusableBotError
from arena.league.bots.tree import Tree
from arena.sandbox.command import SCRATCH_PLACEHOLDER
from arena.submissions.languages.language import (
    BUILD_FOLDER,
    BuildSystem,
    Language,
    Tools,
    as_path_argument,
    find_definitions,
    heap_mb,
    uses_by_name,
    with_build_system,
)
from arena.submissions.languages.native import list_files
from arena.submissions.languages.survey import Code, Survey, Uses
from arena.submissions.languages.tool import ToolSpec
from arena.submissions.paths import join_path, parent_folders, relative_to, stem_of, suffix_of

DOTNET = ToolSpec(
    "dotnet",
    install="Install .NET: `conda install -c conda-forge dotnet-sdk` or `brew install dotnet`.",
    install_on_windows="Install .NET: `winget install Microsoft.DotNet.SDK.10`.",
    folders=("%ProgramFiles%/dotnet", "%LOCALAPPDATA%/Microsoft/dotnet"),
    files_beside=("dotnet", "host", "shared", "sdk", "sdk-manifests", "packs", "metadata"),
)

# In a new home folder, NuGet cleans up after its old versions. It takes a lock in /tmp, which the sandbox refuses.
_NUGET_MIGRATIONS_FOLDER = '"$HOME/.local/share/NuGet/Migrations"'
SKIP_NUGET_MIGRATION = by_system(
    f'if [ "$HOME" = "{SCRATCH_PLACEHOLDER}" ]; then mkdir -p {_NUGET_MIGRATIONS_FOLDER}; '
    f": >{_NUGET_MIGRATIONS_FOLDER}/1; fi; ",
    windows="",
)

_ENV = {
    "DOTNET_EnableDiagnostics": "0",  # Diagnostics would listen on a socket.
    "DOTNET_EnableWriteXorExecute": "0",  # This would put code in shared memory, which the sandbox refuses.
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",  # Bots then behave the same on a host without ICU.
    "UseSharedCompilation": "false",  # These three keep a build from starting servers.
    "MSBUILDDISABLENODEREUSE": "1",
    "DOTNET_CLI_USE_MSBUILD_SERVER": "0",
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_NOLOGO": "1",
}
_ASSEMBLY = "arena-bot"
_RUNTIME_CONFIG_SUFFIX = ".runtimeconfig.json"
_USINGS_FILE = "arena-usings.cs"
_IMPLICIT_USINGS = ("", ".Collections.Generic", ".IO", ".Linq", ".Threading", ".Threading.Tasks")
_MACHINE_SPECIFIC_PATH = re.compile(r"(^|/)(obj/|global\.json$)")
_FRAMEWORKS = re.compile(rb"<TargetFrameworks?>[^<]{0,200}</TargetFrameworks?>")
_TYPE = re.compile(rb"\b(?:class|struct|interface|enum|record)\s+(?!class\b|struct\b)(\w+)")
_PARTIAL_TYPE = re.compile(rb"\bpartial\s+\w+\s+(\w+)")
_EXTENSION = re.compile(rb"\b(\w{1,100}+)\s*(?:<[\w, ]{1,50}>)?\(\s*this\s")
# This matches `Main`, or a top-level statement: one that comes after the usings and before any type.
_MAIN_PATTERN = re.compile(
    rb"\bstatic\s[\w\s<>.]{0,60}\bMain\s*\("
    rb"|\A(?:\s++|#[^\n]*+|(?:global\s+)?using\s++(?!var\b)[^;(\n]*+;)*+"
    rb"(?!\[|(?:namespace|public|internal|static|sealed|abstract|partial|readonly|ref|file|unsafe|class|struct|record"
    rb"|interface|enum|delegate|extern)\b)\S"
)


class DotnetProject(BuildSystem):
    key = "dotnet"
    needs_namespaces = True  # Without namespaces, only the first process can read its own /proc, and the build hangs.

    def make_recipe(self, default: Recipe, survey: Survey) -> Recipe | None:
        projects = [path for path in sorted(survey.tree) if suffix_of(path) == ".csproj"]
        for folder in parent_folders(default.file):
            if project_files := [path for path in projects if posixpath.dirname(path) == folder]:
                recipe = with_build_system(
                    default, self, folder, f"`dotnet build -c Release` on its {project_files[0]}"
                )
                return replace(recipe, entry=relative_to(folder, project_files[0]))
        return None

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        offline = ["-p:UseAppHost=false", "-p:NuGetAudit=false", "-p:SelfContained=false", "-p:PublishAot=false"]
        options = ["-c", "Release", "-o", BUILD_FOLDER, "-v", "quiet", "-m:1", "--source", ".", *offline]
        command = [tools["dotnet"].path, "build", as_path_argument(recipe.entry), *options]
        return ["/bin/sh", "-ec", SKIP_NUGET_MIGRATION + 'exec "$@"', "sh", *command]

    def after_build(self, recipe: Recipe, language: Language, folder: Path) -> Recipe:
        output = join_path(recipe.folder, BUILD_FOLDER)
        config_files = [
            path
            for path in list_files(folder)
            if posixpath.dirname(path) == output and path.endswith(_RUNTIME_CONFIG_SUFFIX)
        ]
        if not config_files:
            raise UnusableBotError("Its build made no program. Put <OutputType>Exe</OutputType> in the .csproj.")
        # The project may refer to another project that is also a program, so prefer the one with its own name.
        program = min(
            config_files, key=lambda path: posixpath.basename(path) != stem_of(recipe.entry) + _RUNTIME_CONFIG_SUFFIX
        )
        return replace(
            recipe, start=(relative_to(recipe.folder, program.removesuffix(_RUNTIME_CONFIG_SUFFIX) + ".dll"),)
        )


class CSharp(Language):
    title = "C#"
    suffixes = (".cs",)
    excluded_paths = _MACHINE_SPECIFIC_PATH
    main_pattern = _MAIN_PATTERN
    build_systems = (DotnetProject(),)
    built_with = "`csc -optimize`"
    tools = (DOTNET,)

    def find_uses(self, code: Code, survey: Survey) -> Uses:
        uses = uses_by_name(code, find_definitions(code, _TYPE) | find_definitions(code, _EXTENSION))
        for first, *others in find_definitions(code, _PARTIAL_TYPE).values():
            uses[first].update(others)
            for other in others:
                uses[other].add(first)
        return uses

    def make_recipe(self, base: Recipe, code: Code, survey: Survey) -> Recipe:
        return replace(base, sources=tuple(path for path in code if path == base.file or not survey.roles.get(path)))

    def files_to_build(self, recipe: Recipe, tree: Tree, tools: Tools) -> Tree:
        if recipe.project:
            return _retarget_projects(tree, _reference_folder(tools).name)
        framework = {
            "name": "Microsoft.NETCore.App",
            "version": _reference_folder(tools).name.removeprefix("net") + ".0",
        }
        settings = {"framework": framework, "configProperties": {"System.GC.Concurrent": False}}
        return tree | {
            _ASSEMBLY + _RUNTIME_CONFIG_SUFFIX: json.dumps({"runtimeOptions": settings}).encode(),
            _USINGS_FILE: "".join(f"global using global::System{name};\n" for name in _IMPLICIT_USINGS).encode(),
        }

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        compiler = _newest_sdk_path(tools, "sdk/*/Roslyn/bincore/csc.dll")
        options = ["-nologo", "-optimize", "-debug:portable", "-unsafe", "-warn:0", f"-out:{_ASSEMBLY}.dll"]
        references = [f"-r:{path}" for path in sorted(_reference_folder(tools).glob("*.dll"))]
        sources = [_USINGS_FILE, *map(as_path_argument, recipe.sources)]
        return [tools["dotnet"].path, str(compiler), *options, *references, *sources]

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        return [tools["dotnet"].path, *(recipe.start or [f"{_ASSEMBLY}.dll"])]

    def runtime_env(self, tools: Tools) -> dict[str, str]:
        home = {"DOTNET_ROOT": os.path.dirname(tools["dotnet"].sibling("dotnet"))} if "dotnet" in tools else {}
        return _ENV | home

    def memory_env(self, memory_mb: int) -> dict[str, str]:
        # By default, .NET sizes its garbage by the processor's cache, and its heap by the host's memory.
        return {"DOTNET_GCHeapHardLimit": hex(heap_mb(memory_mb) * MB), "DOTNET_GCgen0size": hex(4 * MB)}


LANGUAGE = CSharp()


def _retarget_projects(tree: Tree, framework: str) -> Tree:
    """Set the projects to the host's framework, and remove `global.json` and `obj/`.

    Any other SDK or framework would have to be downloaded, and the restored files in `obj/` contain the author's paths.
    """
    kept = {path: content for path, content in tree.items() if not _MACHINE_SPECIFIC_PATH.search(path)}
    target = f"<TargetFramework>{framework}</TargetFramework>".encode()
    return kept | {
        path: _FRAMEWORKS.sub(target, content)
        for path, content in kept.items()
        if suffix_of(path) in (".csproj", ".props") and isinstance(content, bytes)
    }


def _reference_folder(tools: Tools) -> Path:
    """Return the folder of the host's class library. The folder is named after its framework."""
    return _newest_sdk_path(tools, "packs/Microsoft.NETCore.App.Ref/*/ref/net*")


def _newest_sdk_path(tools: Tools, pattern: str) -> Path:
    matches = list(Path(tools["dotnet"].sibling("")).glob(pattern))
    if not matches:
        raise UnusableBotError(
            f"This host's `dotnet` can run programs, but has no SDK to build them. {DOTNET.advice}", "host"
        )
    return max(matches, key=lambda path: version_numbers(str(path)))
