"""Notices a submission that is not its author's work in the plainest ways. `arena similar` looks further."""

import re

from arena.common.errors import InputError
from arena.league.bots.cache import tree_in
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.sdk import builtin
from arena.submissions.languages.kits import is_from_a_kit
from arena.submissions.languages.registry import language_of

UNCHANGED_KIT, BUILT_IN = "unchanged kit", "built-in"

_COMMENT = re.compile(rb"#.*")


class Borrowing:
    def __init__(self, store: StoreReader) -> None:
        self._store = store
        modules = {builtin.__name__, *(target.partition(":")[0] for target in _targets(store))}
        # A game's bots have a package of their own, or else share a module with its rules.
        places = {module.rpartition(".")[0] if module.split(".")[-2:-1] == ["bots"] else module for module in modules}
        patterns = [builtin.PREFIX + r"[a-z]+['\"]"]
        for parent, _, last in (place.rpartition(".") for place in places):
            patterns += [rf"{re.escape(parent)}\.{last}\b", rf"from {re.escape(parent)} import [\w ,(]*\b{last}\b"]
        self._mention = re.compile("|".join(patterns).encode())

    def flag_for(self, bot: StoredBot) -> str:
        if not bot.source_kept or bot.program is None:
            return ""
        unused = bot.program.recipe.unused
        code = {
            path: data
            for path, data in tree_in(self._store.source(bot)).items()
            if isinstance(data, bytes) and language_of(path) and path not in unused
        }
        if code and not bot.commands_from_league and all(is_from_a_kit(path, data) for path, data in code.items()):
            return UNCHANGED_KIT
        texts = [(bot.program.recipe.run or "").encode(), *(_COMMENT.sub(b"", data) for data in code.values())]
        return BUILT_IN if any(map(self._mention.search, texts)) else ""


def _targets(store: StoreReader) -> list[str]:
    try:
        return list(store.game_spec().load().bots.values())
    except InputError:  # Its file has gone.
        return []
