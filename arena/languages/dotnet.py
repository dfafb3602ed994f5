""".NET, which only an explicit `build` or `run` calls."""

import os

from arena.languages.tool import Tool, ToolSpec
from arena.sandbox.command import SCRATCH

DOTNET = ToolSpec(
    "dotnet",
    install="Install .NET: `conda install -c conda-forge dotnet` or `brew install dotnet`.",
    files_beside=("dotnet", "host", "shared", "sdk", "sdk-manifests", "packs", "metadata"),
)

# In a new home, NuGet tidies up after its old versions, under a lock in /tmp that a sandbox cannot take.
_NUGET_DONE = '"$HOME/.local/share/NuGet/Migrations"'
SKIP_NUGET_MIGRATION = f'if [ "$HOME" = "{SCRATCH}" ]; then mkdir -p {_NUGET_DONE}; : >{_NUGET_DONE}/1; fi; '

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


def dotnet_env(dotnet: Tool | None) -> dict[str, str]:
    env = dict(_ENV)
    if dotnet:
        env["DOTNET_ROOT"] = os.path.dirname(dotnet.sibling("dotnet"))
    return env
