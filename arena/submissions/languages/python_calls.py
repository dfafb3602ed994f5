"""Tells which Python files, when started, come to read the referee's messages. It follows calls by their names."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from arena.common.limits import MB
from arena.submissions.languages.names import entry_rank
from arena.submissions.languages.survey import Code, Role, Uses, leading_to, reachable

_Place = tuple[str, str]
"""A file, and a name in it."""

_MOST_PARSED = 1 * MB
_MOST_FILES = 300
_MOST_NAMESAKES = 12
_WHEN_STARTED, _WHEN_IMPORTED = "<started>", "<imported>"
_READS: _Place = ("", "reads its input")
_HIDES: _Place = ("", "cannot be followed")
_READERS = {"stdin", "__stdin__", "input", "fileinput"}
_HIDERS = {"exec", "eval", "__import__", "import_module", "run_path", "run_module", "exec_module", "subprocess"}
_HIDERS |= {"system", "execv", "execvp", "execl", "execlp", "Popen", "ctypes", "CDLL"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_STEPS = (ast.For, ast.While, ast.With, ast.Raise)


def roles_by_calls(code: Code, uses: Uses, commands: Mapping[str, str]) -> dict[str, Role]:
    """Of the files that can be parsed. `commands` has, by file, a function that is called to start it."""
    modules = dict(_parsed(code))
    mentions = {path: _mentions(module) for path, module in modules.items()}
    homes = defaultdict(list)
    for path, own in mentions.items():
        for name in own:
            homes[name].append(path)
    calls: dict[_Place, set[_Place]] = {}
    for path, own in mentions.items():
        if path in commands:
            own[_WHEN_STARTED].add(commands[path])
        others = reachable([path], uses) - {path}
        for name, mentioned in own.items():
            calls[path, name] = {place for each in mentioned for place in _meanings(each, path, own, homes, others)}
        calls[path, _WHEN_STARTED] |= {(other, _WHEN_IMPORTED) for other in (path, *others)}
        if others - mentions.keys():
            calls[path, _WHEN_STARTED].add(_HIDES)
    reading, hiding = leading_to([_READS], calls), leading_to([_HIDES], calls)
    roles = {}
    for path, module in modules.items():
        is_program = path in commands or any(map(_does_something, module.body))
        # A file that only imports a module which plays as it loads, as `import loop` may, starts a bot too.
        if (path, _WHEN_STARTED) in reading and (is_program or entry_rank(path) is not None):
            roles[path] = Role.BOT
        elif not is_program:
            roles[path] = Role.LIBRARY
        else:
            roles[path] = Role.PERHAPS_BOT if (path, _WHEN_STARTED) in hiding else Role.PROGRAM
    return roles


def _parsed(code: Code) -> Iterator[tuple[str, ast.Module]]:
    room = _MOST_PARSED
    for path in sorted(code, key=lambda path: path.count("/"))[:_MOST_FILES]:
        if len(code[path]) <= room:
            room -= len(code[path])
            try:
                with warnings.catch_warnings(action="ignore"):
                    module = ast.parse(code[path])
            except (
                SyntaxError,
                ValueError,
                RecursionError,
                MemoryError,
            ):  # The last is the parser's word for too deep.
                continue
            yield path, module


def _mentions(module: ast.Module) -> dict[str, set[str]]:
    """By the name of each function, method, class and variable: the names in its body."""
    mentions: dict[str, set[str]] = defaultdict(set, {_WHEN_STARTED: set(), _WHEN_IMPORTED: set()})
    for statement in module.body:
        if isinstance(statement, _FUNCTIONS):
            mentions[statement.name] |= _names(statement.body)
        elif isinstance(statement, ast.ClassDef):
            mentions[statement.name] |= _names(statement.bases)
            for method in (part for part in statement.body if isinstance(part, _FUNCTIONS)):
                mentions[statement.name if method.name.startswith("__") else method.name] |= _names([method])
        elif isinstance(statement, ast.Assign) and not _calls_anything(statement):
            for name in _names(statement.targets):
                mentions[name] |= _names([statement.value])
        else:
            is_guard = isinstance(statement, ast.If) and "__name__" in _names([statement.test])
            mentions[_WHEN_STARTED if is_guard else _WHEN_IMPORTED] |= _names([statement])
    for node in ast.walk(module):
        if isinstance(node, ast.ImportFrom | ast.Import):
            for alias in node.names:
                _note_import(mentions, getattr(node, "module", None) or "", alias)
    return mentions


def _note_import(mentions: dict[str, set[str]], module: str, alias: ast.alias) -> None:
    if module.startswith("arena.sdk") and alias.name in ("run", "*"):
        mentions[alias.asname or "run"].add("stdin")
    elif f"{module}.{alias.name}".strip(".") in ("arena.sdk", "arena"):  # It may call `sdk.run`.
        mentions["run"].add("stdin")
    elif alias.asname:
        mentions[alias.asname].add(f".{alias.name}")


def _names(nodes: Iterable[ast.AST]) -> set[str]:
    """An attribute's has a dot before it."""
    names = set()
    for node in (part for whole in nodes for part in ast.walk(whole)):
        if isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.Attribute):
            names.add(f".{node.attr}")
        elif isinstance(node, ast.Call) and _opens_its_input(node):
            names.add("stdin")
    return names


def _meanings(
    mention: str, path: str, own: Mapping[str, object], homes: Mapping[str, list[str]], imported: set[str]
) -> list[_Place]:
    name = mention.removeprefix(".")
    if name in _READERS and mention != ".input":
        return [_READS]
    places = [_HIDES] if name in _HIDERS and mention != ".eval" else []
    if name in own:
        places.append((path, name))
    if name not in own or mention.startswith("."):
        places += [(home, name) for home in homes.get(name, ())[:_MOST_NAMESAKES] if home in imported]
    return places


def _opens_its_input(call: ast.Call) -> bool:
    function = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
    first = call.args[0] if call.args else None
    is_input = isinstance(first, ast.Constant) and first.value in (0, "/dev/stdin")
    return is_input and function in ("open", "read", "fdopen", "FileIO")


def _calls_anything(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Call) for part in ast.walk(node))


def _does_something(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr | ast.If | ast.Try):
        return _calls_anything(statement)
    return isinstance(statement, _STEPS)
