"""An archive that lies beside loose source files may hold the real bot."""

import posixpath

from arena.common.text import listing, one_line
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import Tree
from arena.submissions import wrappers
from arena.submissions.archives import unpack
from arena.submissions.languages import names
from arena.submissions.languages.detection import NO_RAR
from arena.submissions.languages.entry import Ambiguous
from arena.submissions.languages.kits import is_from_a_kit
from arena.submissions.languages.scanner import survey_of
from arena.submissions.languages.survey import Role, Survey, suffix_of

_MOST_OPENED = 3


def loose_or_packed(tree: Tree) -> tuple[Tree, tuple[str, ...]]:
    """The bot's files, and what to tell its author. Raises Unusable."""
    packed = [path for path, data in sorted(tree.items()) if isinstance(data, bytes) and _may_hold_a_bot(path)]
    if not packed or not (loose := survey_of(tree)).roles:
        return tree, ()
    own = _own_work(loose)
    packed = [path for path in packed[:20] if not _is_loaded_by(own, path, loose)]
    bots, unopened = {}, packed[_MOST_OPENED:]
    for path in packed[:_MOST_OPENED]:
        try:
            if suffix_of(path) == ".rar":
                raise Unusable(NO_RAR)
            files = wrappers.opened(path, tree)
        except Unusable as problem:
            if not own:
                raise Unusable(f"Its bot seems to be in {one_line(path)}. {problem}", problem.blame) from None
            unopened.append(path)
        else:
            if _holds_another_bot(survey_of(files), loose):
                bots[path] = files
    if not bots:
        return tree, (f"{listing(unopened)} was not opened.",) if unopened else ()
    if own or len(bots) > 1:
        beside = f", or the files beside it ({listing(own, 3)})" if own else ""
        raise Ambiguous(f"Which is the bot: {listing(list(bots))}{beside}? They differ.", max(bots))
    [(path, files)] = bots.items()
    return files, (f"It was taken from {one_line(path)}. Not used, from beside that: {listing(list(loose.roles))}.",)


def _may_hold_a_bot(path: str) -> bool:
    is_packed = unpack.is_archive(path) or suffix_of(path) == ".rar"
    return is_packed and path.count("/") <= 1 and "node_modules/" not in path and not names.signs_of_being_aside(path)


def _own_work(loose: Survey) -> list[str]:
    """The files that are part of a bot, or are named as one, and are not the kit's."""
    bots = [path for path, role in loose.roles.items() if role >= Role.PERHAPS_BOT]
    named = [path for path in loose.roles if names.entry_rank(path) is not None or names.is_a_strategy(path)]
    return sorted(path for path in loose.used_by(*bots, *named) if not is_from_a_kit(path, loose.code[path]))


def _is_loaded_by(files: list[str], archive: str, loose: Survey) -> bool:
    return any(posixpath.basename(archive).encode() in loose.readable.get(file, b"") for file in files)


def _holds_another_bot(packed: Survey, loose: Survey) -> bool:
    """Not just the same files, zipped where they lay, or the kit as it was handed out."""
    known = set(loose.code.values())
    is_a_bot = Role.BOT in packed.roles.values() or any(map(names.is_a_strategy, packed.roles))
    return is_a_bot and any(data not in known and not is_from_a_kit(path, data) for path, data in packed.code.items())
