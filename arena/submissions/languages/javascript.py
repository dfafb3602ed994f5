"""JavaScript and TypeScript, on Node.js."""

import posixpath
import re

from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree
from arena.submissions.languages.language import Language, Tools, as_path
from arena.submissions.languages.npm import SHELL, TYPESCRIPT, Npm, Tsc, is_built
from arena.submissions.languages.survey import Code, Role, Survey, Uses, inside, leading_to, suffix_of
from arena.submissions.languages.tool import HomeQuestion, ToolSpec

NODE = ToolSpec(
    "node",
    install="Install Node.js: `apt install nodejs npm` or `brew install node`.",
    on_windows="Install Node.js: `winget install OpenJS.NodeJS.LTS`.",
    folders=("%ProgramFiles%/nodejs", "%NVM_SYMLINK%"),
    other_names=("nodejs",),
    comes_with=("npm",),
    home_question=HomeQuestion(("-p", "path.dirname(path.dirname(process.execPath))")),
)

_RELATIVE_PATH = re.compile(rb"""["'`](\.\.?(?:/[^"'`\n]{0,200})?)["'`]""")
_COMPILED = re.compile(r"(^|/)(dist|build|out)/")


class JavaScript(Language):
    title = "JavaScript"
    suffixes = (".js", ".mjs", ".cjs", *TYPESCRIPT)
    not_its_own = re.compile(r"\.d\.[cm]?ts$|\.config\.[cm]?[jt]s$")
    # A statement in the first column that does something, or the opening of its input.
    starts = re.compile(
        rb"^(?:(?:await |void |new )?[\w$.]{1,200}+\s*[(`]|[(;!]\s*(?:\(|async|function)|(?:for|while|if|try)\b"
        rb"|(?:const|let|var) .{0,200}stdin|(?:readline|process|rl)\s*$)",
        re.MULTILINE,
    )
    interpreted = True
    projects = (Npm(), Tsc())
    packages_from = "node"
    tools = (NODE,)

    def own_files(self, paths: list[str], tree: Tree) -> list[str]:
        """Without what TypeScript made of them on the author's machine."""
        own = super().own_files(paths, tree)
        if not is_built(tree):
            return own
        typed = {posixpath.splitext(path)[0] for path in own if suffix_of(path) in TYPESCRIPT}
        names = set(map(posixpath.basename, typed))

        def is_compiled(path: str) -> bool:
            stem = posixpath.splitext(path)[0]
            elsewhere = _COMPILED.search(path) or (path.startswith("lib/") and posixpath.basename(stem) in names)
            return suffix_of(path) not in TYPESCRIPT and bool(stem in typed or elsewhere)

        return [path for path in own if not (typed and is_compiled(path))]

    def uses(self, code: Code, survey: Survey) -> Uses:
        uses = {}
        for path, data in code.items():
            names = {name.decode(errors="replace") for name in _RELATIVE_PATH.findall(data)}
            named = {inside(posixpath.dirname(path), name) for name in names}
            stems = {stem for name in named for stem in (name, posixpath.splitext(name)[0], inside(name, "index"))}
            # Of `cards.js` and `cards.ts`, a file means the one in its own language.
            suffixes = sorted(
                self.suffixes, key=lambda suffix: (suffix in TYPESCRIPT) != (suffix_of(path) in TYPESCRIPT)
            )
            uses[path] = {next((stem + end for end in suffixes if stem + end in code), path) for stem in stems}
        return uses

    def roles(self, code: Code, uses: Uses, survey: Survey) -> dict[str, Role]:
        """A program that never opens its input is no bot, whatever it says."""
        read = leading_to((path for path, data in code.items() if re.search(rb"stdin|Sync\(\s*0\b", data)), uses)
        roles = super().roles(code, uses, survey)
        for path in read:
            is_a_script = not re.search(rb"\bexports?\b", code[path])
            if roles[path] == Role.PROGRAM or (roles[path] == Role.LIBRARY and is_a_script):
                roles[path] = Role.PERHAPS_BOT
        return {path: role if path in read else min(role, Role.PROGRAM) for path, role in roles.items()}

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        if recipe.start[:1] == (SHELL,):
            return list(recipe.start)
        return [tools["node"].path, f"--max-old-space-size={memory_mb}", *(recipe.start or [as_path(recipe.entry)])]

    def search_paths(self, recipe: Recipe) -> dict[str, list[str]]:
        return {"PATH": ["node_modules/.bin"]} if recipe.project else {}


LANGUAGE = JavaScript()
