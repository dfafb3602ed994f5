"""Disguise a copied bot as a student might. Each function takes a file's name and text, and returns the new text."""

import ast
import re
from random import Random

_STATEMENTS = ("spare{n} = {n}", "spare{n} = [{n}, 0]", "assert {n} >= 0", "spare{n} = 'step' + str({n})")
_EXPRESSIONS = ("{} + {}", "{} * {}", "[{}, {}]", "min({}, {})", "({} if {} else 0)", "rows[{}:{}]", "({} < {})")
_DECLARED = re.compile(r"\b(?:const|let|function|fn|int|double|auto|var|for) (\w+)\b(?! ?:=)|\b(\w+) :=")
_NAME_FIELDS = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name", ast.ClassDef: "name"}
_NEVER_RENAMED = {
    "choose",
    "self",
    "int",
    "double",
    "auto",
    "mut",
    "std",
    "View",
    "Action",
    "JOKER",
    "_",
    "view",
    "legal",
}


def verbatim(name: str, text: str, random: Random) -> str:
    return text + ("\n# My own work.\n" if name.endswith(".py") else "\n// My own work.\n")


def renamed(name: str, text: str, random: Random) -> str:
    """Rename the variables and functions, and change the layout and the comments."""
    if not name.endswith(".py"):
        declared = {one or other for one, other in _DECLARED.findall(text)}
        for word in sorted(declared - _NEVER_RENAMED - set(re.findall(r"\.(\w+)", text))):
            text = re.sub(rf"(?<![.\"\w])(?<!->){word}\b", f"v{random.randrange(10**6)}", text)
        return re.sub(r"\) \{\n", ")\n{ /* Next. */\n", text) if not name.endswith(".go") else text
    module = ast.parse(text)
    defined = {node.id for node in ast.walk(module) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    defined |= {node.arg for node in ast.walk(module) if isinstance(node, ast.arg)}
    defined |= {node.name for node in module.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    names = {word: f"v{random.randrange(10**6)}" for word in sorted(defined - {"choose", "self"})}
    for node in ast.walk(module):
        if field := _NAME_FIELDS.get(type(node)):
            setattr(node, field, names.get(getattr(node, field), getattr(node, field)))
    return ast.unparse(module)


def reordered(name: str, text: str, random: Random) -> str:
    module = ast.parse(renamed(name, text, random))
    for block in (module, *(node for node in module.body if isinstance(node, ast.ClassDef))):
        functions = [node for node in block.body if isinstance(node, ast.FunctionDef)]
        block.body = [functions.pop() if isinstance(node, ast.FunctionDef) else node for node in block.body]
    return ast.unparse(module)


def padded(name: str, text: str, random: Random) -> str:
    """Add functions that nothing calls, and a useless statement before about every third statement."""
    module = ast.parse(renamed(name, text, random))
    for function in [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)]:
        for place in reversed(range(len(function.body))):
            if random.random() < 1 / 3:
                useless = random.choice(_STATEMENTS).format(n=random.randrange(99))
                function.body[place:place] = ast.parse(useless).body
    dead = (f"def helper{number}(rows, limit):\n    return {_expression(random, 4)}\n" for number in range(3))
    return "".join(dead) + ast.unparse(module)


def _expression(random: Random, depth: int) -> str:
    if not depth:
        return random.choice(("limit", "len(rows)", "7"))
    return random.choice(_EXPRESSIONS).format(_expression(random, depth - 1), _expression(random, depth - 1))


def tweaked(name: str, text: str, random: Random) -> str:
    """Change every weight by up to a third. Small whole numbers stay, because most of them are indices."""

    def moved(number: re.Match[str]) -> str:
        value = float(number[0]) * random.uniform(2 / 3, 4 / 3)
        if "." in number[0]:
            return f"{value:.2f}"
        return number[0] if int(number[0]) < 15 else str(round(value))

    return re.sub(r"(?<![\w.])\d+(\.\d+)?\b", moved, renamed(name, text, random))


def partial(name: str, text: str, random: Random) -> str:
    """Keep the longer half of the functions, and add a different `choose` beside them."""
    module = ast.parse(renamed(name, text, random))
    functions = [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)]
    taken = sorted(map(ast.unparse, functions), key=len)[len(functions) // 2 :]
    new_choose = (
        f"def choose(view, legal):\n    return legal[sum(view.hand) * {random.randrange(10**6)} % 1009 % len(legal)]"
    )
    imports = [ast.unparse(node) for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)]
    return "\n\n".join([*imports, *taken, new_choose])


FOR_ANY_LANGUAGE = (verbatim, renamed, tweaked)
FOR_PYTHON = (reordered, padded, partial)
