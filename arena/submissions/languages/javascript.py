"""Detect and run bots that are written in JavaScript or TypeScript, on Node.js."""

import posixpath
import re

from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree
from arena.submissions.languages.language import Language, Tools, as_path_argument
from arena.submissions.languages.npm import SHELL, TYPESCRIPT_SUFFIXES, Npm, Tsc, has_build_settings
from arena.submissions.languages.survey import Code, FileRole, Survey, Uses, nodes_leading_to
from arena.submissions.languages.tool import HomeQuery, ToolSpec
from arena.submissions.paths import join_path, suffix_of

NODE = ToolSpec(
    "node",
    install="Install Node.js: `apt install nodejs npm` or `brew install node`.",
    install_on_windows="Install Node.js: `winget install OpenJS.NodeJS.LTS`.",
    folders=("%ProgramFiles%/nodejs", "%NVM_SYMLINK%"),
    other_names=("nodejs",),
    comes_with=("npm",),
    home_query=HomeQuery(("-p", "path.dirname(path.dirname(process.execPath))")),
)

_RELATIVE_PATH = re.compile(rb"""["'`](\.\.?(?:/[^"'`\n]{0,200})?)["'`]""")
_OUTPUT_FOLDER = re.compile(r"(^|/)(dist|build|out)/")


class JavaScript(Language):
    title = "JavaScript"
    suffixes = (".js", ".mjs", ".cjs", *TYPESCRIPT_SUFFIXES)
    excluded_paths = re.compile(r"\.d\.[cm]?ts$|\.config\.[cm]?[jt]s$")
    # This matches a statement in the first column that does something, or that opens standard input.
    main_pattern = re.compile(
        rb"^(?:(?:await |void |new )?[\w$.]{1,200}+\s*[(`]|[(;!]\s*(?:\(|async|function)|(?:for|while|if|try)\b"
        rb"|(?:const|let|var) .{0,200}stdin|(?:readline|process|rl)\s*$)",
        re.MULTILINE,
    )
    interpreted = True
    build_systems = (Npm(), Tsc())
    packages_from = "node"
    tools = (NODE,)

    def filter_own_files(self, paths: list[str], tree: Tree) -> list[str]:
        """Also leave out the JavaScript files that TypeScript generated on the author's machine."""
        sources = super().filter_own_files(paths, tree)
        if not has_build_settings(tree):
            return sources
        typescript_stems = {posixpath.splitext(path)[0] for path in sources if suffix_of(path) in TYPESCRIPT_SUFFIXES}
        typescript_names = set(map(posixpath.basename, typescript_stems))

        def is_compiled(path: str) -> bool:
            stem = posixpath.splitext(path)[0]
            in_output_folder = _OUTPUT_FOLDER.search(path) or (
                path.startswith("lib/") and posixpath.basename(stem) in typescript_names
            )
            return suffix_of(path) not in TYPESCRIPT_SUFFIXES and bool(stem in typescript_stems or in_output_folder)

        return [path for path in sources if not (typescript_stems and is_compiled(path))]

    def find_uses(self, code: Code, survey: Survey) -> Uses:
        uses: dict[str, set[str]] = {}
        for path, data in code.items():
            names = {name.decode(errors="replace") for name in _RELATIVE_PATH.findall(data)}
            targets = {join_path(posixpath.dirname(path), name) for name in names}
            stems = {stem for name in targets for stem in (name, posixpath.splitext(name)[0], join_path(name, "index"))}
            # If both `cards.js` and `cards.ts` exist, a file means the one in its own language.
            suffixes = sorted(
                self.suffixes,
                key=lambda suffix: (suffix in TYPESCRIPT_SUFFIXES) != (suffix_of(path) in TYPESCRIPT_SUFFIXES),
            )
            uses[path] = set()
            for stem in stems:
                candidates = (stem + suffix for suffix in suffixes if stem + suffix in code)
                uses[path].add(next(candidates, path))
        return uses

    def find_roles(self, code: Code, uses: Uses, survey: Survey) -> dict[str, FileRole]:
        """Assign the roles. A program that never opens standard input is not a bot, even if it prints "ready"."""
        input_readers = nodes_leading_to(
            (path for path, data in code.items() if re.search(rb"stdin|Sync\(\s*0\b", data)), uses
        )
        roles = super().find_roles(code, uses, survey)
        for path in input_readers:
            is_a_script = not re.search(rb"\bexports?\b", code[path])
            if roles[path] == FileRole.PROGRAM or (roles[path] == FileRole.LIBRARY and is_a_script):
                roles[path] = FileRole.PERHAPS_BOT
        return {path: role if path in input_readers else min(role, FileRole.PROGRAM) for path, role in roles.items()}

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        if recipe.start[:1] == (SHELL,):
            return list(recipe.start)
        return [
            tools["node"].path,
            f"--max-old-space-size={memory_mb}",
            *(recipe.start or [as_path_argument(recipe.entry)]),
        ]

    def search_paths(self, recipe: Recipe) -> dict[str, list[str]]:
        return {"PATH": ["node_modules/.bin"]} if recipe.project else {}


LANGUAGE = JavaScript()
