"""JavaScript, on Node.js."""

import re

from arena.bots.spec import Recipe
from arena.languages.language import Language, Tools, as_path
from arena.languages.tool import HomeQuestion, ToolSpec

NODE = ToolSpec(
    "node",
    install="Install Node.js: `apt install nodejs` or `brew install node`.",
    other_names=("nodejs",),
    comes_with=("npm",),
    home_question=HomeQuestion(("-p", "path.dirname(path.dirname(process.execPath))")),
)


class JavaScript(Language):
    title = "JavaScript"
    suffixes = (".js", ".mjs", ".cjs")
    starts = re.compile(rb"stdin")
    interpreted = True
    tools = (NODE,)

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        return [tools["node"].path, f"--max-old-space-size={memory_mb}", as_path(recipe.entry)]


LANGUAGE = JavaScript()
