"""Chooses the file that starts a bot: by what its files do, then by their names. Where two are plausible, it asks."""

import posixpath
from collections.abc import Callable, Collection, Sequence
from typing import Any

from arena.common.text import listing
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import followed
from arena.submissions.languages import names
from arena.submissions.languages.kits import is_from_a_kit
from arena.submissions.languages.notebooks import is_notebook
from arena.submissions.languages.registry import LANGUAGES, language_of
from arena.submissions.languages.survey import Role, Survey, grouped, stem_of

_MOST_WEIGHED = 50


class Ambiguous(Unusable):
    """Only a person can tell which bot is meant, so it counts against nobody."""

    def __init__(self, question: str, entry: str = "") -> None:
        """`entry` is an example of an answer, if naming a file is one."""
        naming = f", or name what is in a bot.yaml or the league file, as in `entry: {entry}`" if entry else ""
        super().__init__(f"{question} Remove what is not meant{naming}.", "unclear")


def choose_entry(survey: Survey) -> str:
    """Raises Ambiguous."""
    candidates = _most_like_a_bot(survey)
    if len(candidates) > _MOST_WEIGHED:
        candidates = sorted(candidates, key=_usualness)[:_MOST_WEIGHED]
    candidates = _prefer(candidates, lambda path: not is_unchanged_kit(path, survey))
    candidates = _least(candidates, names.signs_of_being_aside)
    if len(declared := _named_by_its_build(candidates, survey)) == 1:
        file = declared[0]
    else:
        candidates = _prefer(candidates, lambda path: not _is_started_by_another(path, candidates, survey))
        candidates = _prefer(candidates, lambda path: not is_notebook(path))
        file = _by_name(_distinct(candidates, survey), survey)
    _require_no_later_version(file, survey, is_declared=declared == [file])
    return file


def doubts_about(file: str, survey: Survey) -> list[str]:
    """What was passed over that its author may have meant."""
    used, rivals = survey.used_by(file), rivals_of(file, survey)[:_MOST_WEIGHED]
    others = [
        path
        for path in survey.roles
        if path not in used and not names.is_discarded(path, file) and survey.code[path].strip()
    ]
    bots = [path for path in others if path in rivals and not is_unchanged_kit(path, survey)]
    programs = [path for path in others if survey.roles[path] == Role.PROGRAM and names.entry_rank(path) is not None]
    usual = [path for path in programs if _usualness(path) < _usualness(file)]
    later = [
        f"It uses {own}, and not {path}."
        for path in others[:_MOST_WEIGHED]
        for own in sorted(used)[:_MOST_WEIGHED]
        if path not in (*rivals, *usual) and (_is_a_translation(path, own) or _may_replace(path, own, is_a_bot=False))
    ]
    fix = f"To run another than {file}, set `entry` in a bot.yaml."
    doubts = [f"{listing(bots, 3)} could also start a bot. {fix}"] if bots else []
    doubts += [f"{listing(usual, 3)} does not seem to speak the protocol. {fix}"] if usual else []
    return [*doubts, *later[:3]]


def is_unchanged_kit(file: str, survey: Survey) -> bool:
    return all(is_from_a_kit(path, survey.code[path]) for path in survey.used_by(file))


def defines_choose(file: str, survey: Survey) -> bool:
    """As a kit's strategy does."""
    return language_of(file) is not None and b"choose" in survey.code[file].lower()


def rivals_of(file: str, survey: Survey) -> list[str]:
    """The other files that start a bot."""
    used = survey.used_by(file)
    used |= {end for path in used if (end := followed(survey.tree, path))}
    return [path for path, role in survey.roles.items() if role == Role.BOT and path not in used]


def _most_like_a_bot(survey: Survey) -> list[str]:
    """A file with a usual name that starts something which cannot be followed is taken at its word."""
    roles = survey.roles
    usual = [path for path in roles if names.entry_rank(path) is not None]
    if first := min(usual, key=lambda path: (names.signs_of_being_aside(path), _usualness(path)), default=None):
        # Even if that one is broken, `old/main.py` does not play in its place.
        hidden = {path for path in usual if path.count("/") >= first.count("/") and names.is_aside_from(path, first)}
        roles = {path: role for path, role in roles.items() if path not in hidden}
    best = max(roles.values())
    candidates = [path for path, role in roles.items() if role == best]
    if first and roles[first] == Role.PERHAPS_BOT and best == Role.BOT:
        is_as_usual = any(path in usual and path.count("/") <= first.count("/") for path in candidates)
        candidates += [] if is_as_usual else [first]
    return candidates


def _named_by_its_build(candidates: Sequence[str], survey: Survey) -> list[str]:
    for key, own in grouped(candidates, lambda path: language_of(path) or "").items():
        for project in LANGUAGES[key].projects if key else ():
            named = list(project.named_programs(own, survey))
            # A Makefile may name a helper of a bot in another language.
            if named and len(own) == len(candidates):
                return named
    return []


def _is_started_by_another(file: str, candidates: Sequence[str], survey: Survey) -> bool:
    language = LANGUAGES.get(language_of(file) or "")
    if language is None or not language.interpreted or survey.roles[file] < Role.PERHAPS_BOT:
        return False
    if stem_of(file) == "main" or (names.entry_rank(file) is not None and not language.follows_calls):
        return False
    others = set(candidates) - survey.used_by(file)
    return any(file in survey.used_by(other) for other in others)


def _distinct(candidates: Sequence[str], survey: Survey) -> list[str]:
    """Of copies of one program that are the same to the letter, the first. Data files count too."""
    programs: dict[object, str] = {}
    for path in sorted(candidates, key=lambda path: (_usualness(path), len(path))):
        programs.setdefault((posixpath.basename(names.original_of(path)), _contents(path, survey)), path)
    return list(programs.values())


def _contents(file: str, survey: Survey) -> object:
    folder = posixpath.join(posixpath.dirname(file), "")
    data = (content for path, content in survey.tree.items() if path.startswith(folder) and path not in survey.code)
    return frozenset(survey.code[path] for path in survey.used_by(file)), frozenset(data)


def _by_name(candidates: Sequence[str], survey: Survey) -> str:
    if len(candidates) == 1:
        return candidates[0]
    usual = _prefer(candidates, lambda path: names.entry_rank(path) is not None)
    shallowest = _least(usual, lambda path: path.count("/"))
    shallowest = _prefer(shallowest, lambda path: language_of(path) is not None)  # Before a script with a `#!` line.
    best = _least(shallowest, _usualness)
    if len({language_of(path) for path in shallowest}) > 1:
        raise Ambiguous(f"It holds bots in several languages ({listing(sorted(shallowest), 5)}).", best[0])
    # The name of the kit's own file is not its author's word.
    has_a_peer = sum(path.count("/") <= best[0].count("/") for path in candidates) > 1
    if len(best) > 1 or (has_a_peer and is_from_a_kit(best[0], survey.code[best[0]])):
        raise Ambiguous(f"Which file starts it: {listing(sorted(candidates), 5)}?", max(candidates))
    return best[0]


def _require_no_later_version(file: str, survey: Survey, is_declared: bool) -> None:
    """Whether or not that version works: old code must not be graded in its place."""
    used = survey.used_by(file)
    contents = {survey.code[path] for path in used}
    is_kit, originals = is_unchanged_kit(file, survey), {names.original_of(path): path for path in sorted(used)}
    rivals = set(rivals_of(file, survey))
    for other, data in survey.code.items():
        if other in used or names.is_aside_from(other, file) or is_from_a_kit(other, data) or not data.strip():
            continue
        if data in contents and (other not in rivals or len(rivals) > _MOST_WEIGHED or _is_twin(other, file, survey)):
            continue
        original = originals.get(names.original_of(other), "")
        is_a_copy = names.is_a_copy_of(other, original)
        if is_a_copy and original != file:
            raise Ambiguous(
                f"It would use {original}, but {other} differs from that. Which is meant?", _as_an_answer(other)
            )
        if is_a_copy or (not is_declared and _may_replace(other, file, other in rivals)):
            raise Ambiguous(f"Which file starts it: {listing(sorted([file, other]))}?", other)
        strategies = (path for path in sorted(used) if names.is_a_strategy(path) and defines_choose(other, survey))
        if own := next((path for path in strategies if _may_replace(other, path, is_a_bot=False)), None):
            raise Ambiguous(f"It would use {own}, and not {other}. Which is meant?", other)
        if is_kit and (language_of(other) or other in rivals):
            question = f"It would run the starter kit unchanged, which does not use {other}. Is that meant?"
            raise Ambiguous(question, other if defines_choose(other, survey) else file)


def _as_an_answer(path: str) -> str:
    """Of the files that start nothing, `entry` can name only a strategy."""
    return path if names.is_a_strategy(path) else ""


def _may_replace(other: str, file: str, is_a_bot: bool) -> bool:
    is_namesake = posixpath.basename(other) == posixpath.basename(file)
    if is_a_bot and not is_namesake and names.is_named_after(other, file):
        return not names.is_first_version(other, file)
    is_beside = posixpath.dirname(other) == posixpath.dirname(file)
    is_alike = is_a_bot or is_namesake or (is_beside and names.is_named_after(other, file))
    return is_alike and not is_notebook(other) and names.may_be_later_than(other, file)


def _is_a_translation(path: str, other: str) -> bool:
    return posixpath.splitext(path)[0] == posixpath.splitext(other)[0]


def _is_twin(other: str, file: str, survey: Survey) -> bool:
    return _contents(other, survey) == _contents(file, survey)


def _usualness(path: str) -> tuple[bool, int, int]:
    rank = names.entry_rank(path)
    return rank is None, path.count("/"), rank or 0


def _prefer(paths: Collection[str], is_better: Callable[[str], bool]) -> list[str]:
    return [path for path in paths if is_better(path)] or list(paths)


def _least(paths: Collection[str], key: Callable[[str], Any]) -> list[str]:
    least = key(min(paths, key=key))
    return [path for path in paths if key(path) == least]
