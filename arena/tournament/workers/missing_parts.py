"""Recognise a bot's failure to build or start that comes from something that is missing, and say what is missing."""

import re

from arena.common.text import quote
from arena.league.bots.tree import Tree
from arena.submissions.building.build import BuildSettings
from arena.submissions.languages.toolchains import MissingToolchainError, find_on_host, is_known_tool
from arena.submissions.placeholders import describe_missing_contents

_PROGRAM = r"(?<![\w./+-])([\w+][\w+.-]{0,40})"
# These are the messages of sh, bash, env, make and Node for a program that is not on PATH.
_PROGRAM_NOT_FOUND = re.compile(
    rf"(?:: (?:line )?\d+|sh): (?:exec: )?{_PROGRAM}: (?:command )?not found$"
    rf"|\benv: .?{_PROGRAM}.?: No such file"
    rf"|\bmake(?:\[\d+\])?: {_PROGRAM}: (?:No such file|Command not found|Permission denied)"
    rf"|\bspawn(?:Sync)? {_PROGRAM} ENOENT",
    re.MULTILINE,
)
_ANYTHING_NOT_FOUND = re.compile(
    rf"{_PROGRAM}: (?:not found|command not found|No such file or directory)$", re.MULTILINE
)
"""Any program may print this about anything, so it counts only for a known tool that the host lacks."""
_SHARED_LIBRARY_NOT_FOUND = re.compile(r"\b(lib[\w.+-]{1,60}): cannot open shared object file")
_TOOLCHAIN_TOO_OLD = re.compile(
    r"requires go >=|invalid go version|module requires Go|lock file version|requires rustc"
    r"|feature `edition\d+` is required|CMake [\d.]+ or higher is required|preview feature and (is|are) disabled"
)
_REFUSED_RENAME = re.compile(r"cross-device link|\bEXDEV\b", re.IGNORECASE)
_NO_CORECLR = "Failed to create CoreCLR"


def find_missing_part(failure: str, files: Tree, settings: BuildSettings) -> str | None:
    """Return a message if the bot may have failed for something that this host or its copy of the bot lacks.

    This is only a hint, because the bot could have printed those words itself.
    """
    own_names = {path.rpartition("/")[2] for path in files}
    for match in _PROGRAM_NOT_FOUND.finditer(failure):
        program = match[match.lastindex or 0]
        if program in own_names:
            continue
        if is_known_tool(program) and find_on_host(program):
            return f"This host has `{program}`, but the bot could not see it at that step."
        return str(MissingToolchainError(program))
    for program in _ANYTHING_NOT_FOUND.findall(failure):
        if is_known_tool(program) and not find_on_host(program):
            return str(MissingToolchainError(program))
    if (library := _SHARED_LIBRARY_NOT_FOUND.search(failure)) and library[1] not in own_names:
        return f"Bots cannot load {quote(library[1])} on this host. Install it, or link it into the bot."
    if _TOOLCHAIN_TOO_OLD.search(failure):
        return "This host's toolchain seems older than the one that it was written for."
    isolation = settings.isolation
    if isolation and not isolation.allows_renames and _REFUSED_RENAME.search(failure):
        return "This host's sandbox cannot let a file move to another folder. That needs Linux 5.19 or later."
    if isolation and not isolation.namespaces and _NO_CORECLR in failure:
        return "This host has no namespaces, so .NET cannot build, or start from a script. `arena doctor` has the fix."
    if describe_missing_contents(files):  # The recipe's notes name those files.
        return "Some of its files lack their real contents, which may be the cause."
    return None
