"""Python, on the interpreter that arena itself runs on."""

import re
import sys

from arena.bots.spec import Recipe
from arena.languages.language import Language, Tools, as_path


class Python(Language):
    title = "Python"
    suffixes = (".py",)
    starts = re.compile(rb"__main__|stdin|input\(|^run\(", re.MULTILINE)
    interpreted = True

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        return [sys.executable, as_path(recipe.entry)]


LANGUAGE = Python()
