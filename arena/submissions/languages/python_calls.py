"""Find the Python files that read the referee's messages when they are started. Calls are followed by name only."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from arena.common.limits import MB
from arena.submissions.languages.names import entry_rank
from arena.submissions.languages.survey import Code, FileRole, Uses, nodes_leading_to, reachable_from

_CallNode = tuple[str, str]
"""A node of the call graph is a file and a name in that file."""

_MAX_PARSED_BYTES = 1 * MB
_MAX_PARSED_FILES = 300
_MAX_DEFINITIONS_PER_NAME = 12
_WHEN_STARTED = "<started>"
"""This name stands for the code that runs when a file is started as a program."""
_WHEN_IMPORTED = "<imported>"
"""This name stands for the code that runs when a file is imported."""
_READS_INPUT: _CallNode = ("", "reads its input")
_RUNS_UNKNOWN_CODE: _CallNode = ("", "cannot be followed")
_INPUT_NAMES = {"stdin", "__stdin__", "input", "fileinput"}
_DYNAMIC_CALL_NAMES = {
    "exec",
    "eval",
    "__import__",
    "import_module",
    "run_path",
    "run_module",
    "exec_module",
    "subprocess",
}
_DYNAMIC_CALL_NAMES |= {"system", "execv", "execvp", "execl", "execlp", "Popen", "ctypes", "CDLL"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_ACTION_STATEMENTS = (ast.For, ast.While, ast.With, ast.Raise)


def roles_by_calls(code: Code, uses: Uses, script_functions: Mapping[str, str]) -> dict[str, FileRole]:
    """Return the role of each file that can be parsed.

    `script_functions` maps a file to the function that is called to start it, if it has one.
    """
    modules = dict(_parse_files(code))
    mentions = {path: _collect_mentions(module) for path, module in modules.items()}
    definitions = defaultdict(list)
    for path, file_mentions in mentions.items():
        for name in file_mentions:
            definitions[name].append(path)
    calls: dict[_CallNode, set[_CallNode]] = {}
    for path, file_mentions in mentions.items():
        if path in script_functions:
            file_mentions[_WHEN_STARTED].add(script_functions[path])
        imported = reachable_from([path], uses) - {path}
        for name, mentioned in file_mentions.items():
            targets = calls[path, name] = set()
            for mention in mentioned:
                targets.update(_resolve_mention(mention, path, file_mentions, definitions, imported))
        calls[path, _WHEN_STARTED] |= {(other, _WHEN_IMPORTED) for other in (path, *imported)}
        if imported - mentions.keys():
            calls[path, _WHEN_STARTED].add(_RUNS_UNKNOWN_CODE)
    reading_input = nodes_leading_to([_READS_INPUT], calls)
    running_unknown_code = nodes_leading_to([_RUNS_UNKNOWN_CODE], calls)
    roles = {}
    for path, module in modules.items():
        is_program = path in script_functions or any(map(_does_something, module.body))
        # A file also starts a bot if it only imports a module that plays while it loads, as `import loop` may.
        if (path, _WHEN_STARTED) in reading_input and (is_program or entry_rank(path) is not None):
            roles[path] = FileRole.BOT
        elif not is_program:
            roles[path] = FileRole.LIBRARY
        elif (path, _WHEN_STARTED) in running_unknown_code:
            roles[path] = FileRole.PERHAPS_BOT
        else:
            roles[path] = FileRole.PROGRAM
    return roles


def _parse_files(code: Code) -> Iterator[tuple[str, ast.Module]]:
    bytes_left = _MAX_PARSED_BYTES
    for path in sorted(code, key=lambda path: path.count("/"))[:_MAX_PARSED_FILES]:
        if len(code[path]) <= bytes_left:
            bytes_left -= len(code[path])
            try:
                with warnings.catch_warnings(action="ignore"):
                    module = ast.parse(code[path])
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                # The parser raises MemoryError for code that is nested too deeply.
                continue
            yield path, module


def _collect_mentions(module: ast.Module) -> dict[str, set[str]]:
    """Map the name of each function, method, class and variable to the names that its body mentions."""
    mentions: dict[str, set[str]] = defaultdict(set, {_WHEN_STARTED: set(), _WHEN_IMPORTED: set()})
    for statement in module.body:
        if isinstance(statement, _FUNCTIONS):
            mentions[statement.name] |= _names_in(statement.body)
        elif isinstance(statement, ast.ClassDef):
            mentions[statement.name] |= _names_in(statement.bases)
            for method in (part for part in statement.body if isinstance(part, _FUNCTIONS)):
                mentions[statement.name if method.name.startswith("__") else method.name] |= _names_in([method])
        elif isinstance(statement, ast.Assign) and not _calls_anything(statement):
            for name in _names_in(statement.targets):
                mentions[name] |= _names_in([statement.value])
        else:
            is_guard = isinstance(statement, ast.If) and "__name__" in _names_in([statement.test])
            mentions[_WHEN_STARTED if is_guard else _WHEN_IMPORTED] |= _names_in([statement])
    for node in ast.walk(module):
        if isinstance(node, ast.ImportFrom | ast.Import):
            for alias in node.names:
                _note_import(mentions, getattr(node, "module", None) or "", alias)
    return mentions


def _note_import(mentions: dict[str, set[str]], module: str, alias: ast.alias) -> None:
    if module.startswith("arena.sdk") and alias.name in ("run", "*"):
        mentions[alias.asname or "run"].add("stdin")
    elif f"{module}.{alias.name}".strip(".") in ("arena.sdk", "arena"):  # The bot may call `sdk.run`.
        mentions["run"].add("stdin")
    elif alias.asname:
        mentions[alias.asname].add(f".{alias.name}")


def _names_in(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the names in these nodes. An attribute's name is prefixed with a dot."""
    names = set()
    for node in chain.from_iterable(map(ast.walk, nodes)):
        if isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.Attribute):
            names.add(f".{node.attr}")
        elif isinstance(node, ast.Call) and _opens_stdin(node):
            names.add("stdin")
    return names


def _resolve_mention(
    mention: str, path: str, local_names: Mapping[str, object], definitions: Mapping[str, list[str]], imported: set[str]
) -> list[_CallNode]:
    """Return the nodes of the call graph that a name in this file may refer to."""
    name = mention.removeprefix(".")
    if name in _INPUT_NAMES and mention != ".input":
        return [_READS_INPUT]
    targets = [_RUNS_UNKNOWN_CODE] if name in _DYNAMIC_CALL_NAMES and mention != ".eval" else []
    if name in local_names:
        targets.append((path, name))
    if name not in local_names or mention.startswith("."):
        targets += [(file, name) for file in definitions.get(name, ())[:_MAX_DEFINITIONS_PER_NAME] if file in imported]
    return targets


def _opens_stdin(call: ast.Call) -> bool:
    function = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
    first = call.args[0] if call.args else None
    is_input = isinstance(first, ast.Constant) and first.value in (0, "/dev/stdin")
    return is_input and function in ("open", "read", "fdopen", "FileIO")


def _calls_anything(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Call) for part in ast.walk(node))


def _does_something(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr | ast.If | ast.Try):
        return _calls_anything(statement)
    return isinstance(statement, _ACTION_STATEMENTS)
