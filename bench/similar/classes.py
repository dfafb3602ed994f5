"""Make a model-labelled class from a file of bots, by adding disguised copies of some of them."""

import re
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from random import Random

from arena.league.bots.tree_writer import write_tree
from arena.submissions.languages.kits import is_strategy, kit_tree
from arena.submissions.languages.registry import LANGUAGES
from bench.measuring import ROOT
from bench.similar import disguises

_COPIES_OF_EACH = 3
_MIN_CHARACTERS_TO_COPY = 600
"""Shorter bots get no copies, because nobody needs to copy a five-line bot."""


@dataclass(frozen=True)
class ClassBot:
    name: str
    file: str
    text: str
    source: str
    """This is the name of the independent bot or the reference whose work the bot is."""
    kind: str = "independent"


def written_bots(part: str) -> list[ClassBot]:
    return read_bots(Path(__file__).with_name(f"{part}.txt"))


def read_bots(path: Path) -> list[ClassBot]:
    _, *parts = re.split(r"(?m)^==> (\S+)/(\S+) <==\n", path.read_text())
    class_bots = []
    for name, file, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        source, _, kind = name.partition("-")
        class_bots.append(ClassBot(name, file, text, source, kind or "independent"))
    return class_bots


def labelled_class(part: str) -> list[ClassBot]:
    class_bots, random = written_bots(part), Random(part)
    for_python = cycle([*disguises.FOR_PYTHON, *disguises.FOR_ANY_LANGUAGE])
    originals = [bot for bot in class_bots if bot.kind == "independent" and len(bot.text) >= _MIN_CHARACTERS_TO_COPY]
    for bot in originals:
        is_python = bot.file.endswith(".py")
        chosen_disguises = (
            [next(for_python) for _ in range(_COPIES_OF_EACH)] if is_python else disguises.FOR_ANY_LANGUAGE
        )
        for disguise in chosen_disguises:
            kind, text = disguise.__name__, disguise(bot.file, bot.text, random)
            file = "strategy.py" if disguise is disguises.partial else bot.file
            class_bots.append(ClassBot(f"{bot.name}-{kind}", file, text, bot.name, kind))
    return class_bots + _copies_of_references(random)


def large_class(size: int) -> list[ClassBot]:
    """Repeat the bots of both parts with other weights, up to `size` bots. One bot in forty takes 50 ms for a move."""
    random, class_bots = Random(size), []
    bots = [bot for part in ("tuning", "held_out") for bot in written_bots(part)]
    for number, bot in zip(range(size), cycle(bots)):
        if number % 40:
            file, text = bot.file, disguises.tweaked(bot.file, bot.text, random)
        else:
            slowly = "def choose(view, legal):\n    time.sleep(0.05)\n    return quickly(view, legal)\n"
            file, text = "strategy.py", f"import time\n{bots[0].text.replace('def choose', 'def quickly')}\n{slowly}"
        class_bots.append(ClassBot(f"bot{number:03}", file, text, bot.source))
    return class_bots


def write_class(class_bots: list[ClassBot], folder: Path) -> None:
    for bot in class_bots:
        language = next((key for key in LANGUAGES if is_strategy(bot.file, key)), None)
        files = (kit_tree(language) if language else {}) | {bot.file: bot.text.encode()}
        write_tree(files, folder / bot.name)


def _copies_of_references(random: Random) -> list[ClassBot]:
    def read(path: str) -> str:
        return (ROOT / path).read_text()

    tutorial = re.findall(r"```python\n(.*?)```", read("docs/tutorials/tutorial.md"), re.DOTALL)[0]
    copies = [
        ("kit:python", "strategy.py", read("arena/kits/bouffon/python/strategy.py"), disguises.verbatim),
        ("kit:python", "strategy.py", read("arena/kits/bouffon/python/strategy.py"), disguises.renamed),
        ("kit:c", "strategy.c", read("arena/kits/bouffon/c/strategy.c"), disguises.renamed),
        ("tutorial", "strategy.py", tutorial, disguises.reordered),
        ("tutorial", "strategy.py", tutorial, disguises.padded),
        ("example:watcher", "main.py", read("bots/watcher.py"), disguises.renamed),
        ("builtin:greedy", "strategy.py", read("arena/games/bouffon/bots/greedy.py"), disguises.renamed),
        ("builtin:search", "strategy.py", "from arena.games.bouffon.bots.search import choose\n", disguises.verbatim),
    ]
    return [
        ClassBot(f"borrower{number}", file, disguise(file, text, random), source, "from a reference")
        for number, (source, file, text, disguise) in enumerate(copies)
    ]
