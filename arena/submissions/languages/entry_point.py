"""Choose a bot's entry point, which is the file that starts it.

Files are judged first by what they do, and then by their names. If two are plausible, the submission is refused with a
question.
"""

import posixpath
from collections.abc import Callable, Collection, Sequence
from typing import Any

from arena.common.text import format_list
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import follow_links
from arena.submissions.languages import KIT_LANGUAGES, names
from arena.submissions.languages.kits import is_unchanged_kit_file
from arena.submissions.languages.notebooks import is_notebook
from arena.submissions.languages.registry import LANGUAGES, language_of
from arena.submissions.languages.survey import FileRole, Survey, group_by
from arena.submissions.paths import stem_of

_MAX_CANDIDATES = 50


class AmbiguousBotError(UnusableBotError):
    """Only a person can decide which bot is meant, so this error is not counted against the author."""

    def __init__(self, question: str, entry: str = "") -> None:
        """Build the message. `entry` is a file to suggest as the answer, if naming a file can answer the question."""
        entry_hint = f", or name what is in a bot.yaml or the league file, as in `entry: {entry}`" if entry else ""
        super().__init__(f"{question} Remove what is not meant{entry_hint}.", "unclear")


def choose_entry_point(survey: Survey) -> str:
    """Return the file that starts the bot. Raise AmbiguousBotError if several are plausible."""
    candidates = _initial_candidates(survey)
    if len(candidates) > _MAX_CANDIDATES:
        candidates = sorted(candidates, key=_name_sort_key)[:_MAX_CANDIDATES]
    candidates = _prefer(candidates, lambda path: not uses_only_kit_files(path, survey))
    candidates = _keep_lowest(candidates, names.count_secondary_words)
    declared = _declared_by_build_files(candidates, survey)
    if len(declared) == 1:
        file = declared[0]
    else:
        candidates = _prefer(candidates, lambda path: not _is_started_by_another(path, candidates, survey))
        candidates = _prefer(candidates, lambda path: not is_notebook(path))
        file = _choose_by_name(_drop_duplicates(candidates, survey), survey)
    _require_no_later_version(file, survey, is_declared=declared == [file])
    return file


def entry_point_warnings(file: str, survey: Survey) -> list[str]:
    """Return warnings about the files that this entry point does not use, but that the author may have meant."""
    used = survey.files_used_by(file)
    other_bots = other_entry_points(file, survey)[:_MAX_CANDIDATES]
    unused = [
        path
        for path in survey.roles
        if path not in used and not names.is_discarded(path, file) and survey.code[path].strip()
    ]
    bots = [path for path in unused if path in other_bots and not uses_only_kit_files(path, survey)]
    programs = [
        path for path in unused if survey.roles[path] == FileRole.PROGRAM and names.entry_rank(path) is not None
    ]
    better_named = [path for path in programs if _name_sort_key(path) < _name_sort_key(file)]
    version_warnings = []
    for path in unused[:_MAX_CANDIDATES]:
        if path in other_bots or path in better_named:
            continue
        for used_file in sorted(used)[:_MAX_CANDIDATES]:
            if _differs_only_in_suffix(path, used_file) or _may_replace(path, used_file, is_a_bot=False):
                version_warnings.append(f"It uses {used_file}, and not {path}.")
    fix = f"To run a file other than {file}, set `entry` in a bot.yaml."
    warnings = []
    if bots:
        warnings.append(f"{format_list(bots, 3)} could also start a bot. {fix}")
    if better_named:
        warnings.append(f"{format_list(better_named, 3)} does not seem to speak the protocol. {fix}")
    return warnings + version_warnings[:3]


def uses_only_kit_files(file: str, survey: Survey) -> bool:
    """Return whether this file, and every file that it uses, is an unchanged file of a starter kit."""
    return all(is_unchanged_kit_file(path, survey.code[path]) for path in survey.files_used_by(file))


def defines_choose(file: str, survey: Survey) -> bool:
    """Return whether a source file seems to define `choose`, as the strategy file of a starter kit does."""
    return language_of(file) in KIT_LANGUAGES and b"choose" in survey.code[file].lower()


def other_entry_points(file: str, survey: Survey) -> list[str]:
    """Return the files that also start a bot, and that this file does not use."""
    used = survey.files_used_by(file)
    used |= {target for path in used if (target := follow_links(survey.tree, path))}
    return [path for path, role in survey.roles.items() if role == FileRole.BOT and path not in used]


def _initial_candidates(survey: Survey) -> list[str]:
    """Return the files with the highest role.

    A file with a usual name such as `main.py` is also a candidate if it starts code that cannot be analysed.
    """
    roles = survey.roles
    well_named = [path for path in roles if names.entry_rank(path) is not None]
    best_named = min(
        well_named, key=lambda path: (names.count_secondary_words(path), _name_sort_key(path)), default=None
    )
    if best_named:
        # Even if `main.py` is broken, `old/main.py` must not play in its place.
        hidden = {
            path
            for path in well_named
            if path.count("/") >= best_named.count("/") and names.is_secondary_to(path, best_named)
        }
        roles = {path: role for path, role in roles.items() if path not in hidden}
    best_role = max(roles.values())
    candidates = [path for path, role in roles.items() if role == best_role]
    if best_named and roles[best_named] == FileRole.PERHAPS_BOT and best_role == FileRole.BOT:
        has_equal_name = any(path in well_named and path.count("/") <= best_named.count("/") for path in candidates)
        if not has_equal_name:
            candidates.append(best_named)
    return candidates


def _declared_by_build_files(candidates: Sequence[str], survey: Survey) -> list[str]:
    """Return the candidates that a build file, such as a Makefile or a package.json, names as the program."""
    for key, paths in group_by(candidates, lambda path: language_of(path) or "").items():
        if not key:
            continue
        for build_system in LANGUAGES[key].build_systems:
            declared = list(build_system.declared_entry_points(paths, survey))
            # All candidates must be in one language, because a Makefile may name a helper of a bot in another.
            if declared and len(paths) == len(candidates):
                return declared
    return []


def _is_started_by_another(file: str, candidates: Sequence[str], survey: Survey) -> bool:
    language = LANGUAGES.get(language_of(file) or "")
    if language is None or not language.interpreted or survey.roles[file] < FileRole.PERHAPS_BOT:
        return False
    if stem_of(file) == "main" or (names.entry_rank(file) is not None and not language.follows_calls):
        return False
    others = set(candidates) - survey.files_used_by(file)
    return any(file in survey.files_used_by(other) for other in others)


def _drop_duplicates(candidates: Sequence[str], survey: Survey) -> list[str]:
    """Keep only the best-named of candidates that are exact copies of one program. Data files are compared too."""
    programs: dict[object, str] = {}
    for path in sorted(candidates, key=lambda path: (_name_sort_key(path), len(path))):
        programs.setdefault((posixpath.basename(names.without_copy_mark(path)), _program_contents(path, survey)), path)
    return list(programs.values())


def _program_contents(file: str, survey: Survey) -> object:
    """Return a value to compare programs by: the code that the file uses, and the data files below its folder."""
    folder = posixpath.join(posixpath.dirname(file), "")
    data = (content for path, content in survey.tree.items() if path.startswith(folder) and path not in survey.code)
    return frozenset(survey.code[path] for path in survey.files_used_by(file)), frozenset(data)


def _choose_by_name(candidates: Sequence[str], survey: Survey) -> str:
    """Choose among candidates by their names. Raise AmbiguousBotError if the names do not decide."""
    if len(candidates) == 1:
        return candidates[0]
    well_named = _prefer(candidates, lambda path: names.entry_rank(path) is not None)
    shallowest = _keep_lowest(well_named, lambda path: path.count("/"))
    # Prefer a supported language to a script with a `#!` line.
    shallowest = _prefer(shallowest, lambda path: language_of(path) is not None)
    best = _keep_lowest(shallowest, _name_sort_key)
    if len({language_of(path) for path in shallowest}) > 1:
        raise AmbiguousBotError(f"It holds bots in several languages ({format_list(sorted(shallowest), 5)}).", best[0])
    # The author did not choose the name of an unchanged starter kit file, so that name decides nothing.
    has_competitor = sum(path.count("/") <= best[0].count("/") for path in candidates) > 1
    if len(best) > 1 or (has_competitor and is_unchanged_kit_file(best[0], survey.code[best[0]])):
        raise AmbiguousBotError(f"Which file starts it: {format_list(sorted(candidates), 5)}?", max(candidates))
    return best[0]


def _require_no_later_version(file: str, survey: Survey, is_declared: bool) -> None:
    """Raise AmbiguousBotError if an unused file may be a later version of the entry point or of a file that it uses.

    This holds even if the later version does not work, because old code must not be graded in its place.
    `is_declared` says that a build file names the entry point.
    """
    used = survey.files_used_by(file)
    used_code = {survey.code[path] for path in used}
    is_kit = uses_only_kit_files(file, survey)
    used_by_original_name = {names.without_copy_mark(path): path for path in sorted(used)}
    other_bots = set(other_entry_points(file, survey))
    for other, data in survey.code.items():
        if (
            other in used
            or names.is_secondary_to(other, file)
            or is_unchanged_kit_file(other, data)
            or not data.strip()
        ):
            continue
        is_bot = other in other_bots
        if data in used_code and (
            not is_bot or len(other_bots) > _MAX_CANDIDATES or _is_same_program(other, file, survey)
        ):
            continue
        original = used_by_original_name.get(names.without_copy_mark(other), "")
        is_copy = names.is_copy_of(other, original)
        if is_copy and original != file:
            raise AmbiguousBotError(
                f"It would use {original}, but {other} differs from that. Which is meant?", _suggested_entry(other)
            )
        if is_copy or (not is_declared and _may_replace(other, file, is_bot)):
            raise AmbiguousBotError(f"Which file starts it: {format_list(sorted([file, other]))}?", other)
        for path in sorted(used):
            are_strategies = names.has_strategy_name(path) and defines_choose(other, survey)
            if are_strategies and _may_replace(other, path, is_a_bot=False):
                raise AmbiguousBotError(f"It would use {path}, and not {other}. Which is meant?", other)
        if is_kit and (language_of(other) or is_bot):
            question = f"It would run the starter kit unchanged, which does not use {other}. Is that meant?"
            raise AmbiguousBotError(question, other if defines_choose(other, survey) else file)


def _suggested_entry(path: str) -> str:
    """Return the path if it is a strategy file, or else "". `entry` cannot name any other file that starts nothing."""
    return path if names.has_strategy_name(path) else ""


def _may_replace(other: str, file: str, is_a_bot: bool) -> bool:
    """Return whether the names suggest that `other` is a later version of `file`.

    `is_a_bot` says that `other` starts a bot.
    """
    has_same_name = posixpath.basename(other) == posixpath.basename(file)
    if is_a_bot and not has_same_name and names.is_named_after(other, file):
        return not names.is_first_version(other, file)
    is_in_same_folder = posixpath.dirname(other) == posixpath.dirname(file)
    is_related = is_a_bot or has_same_name or (is_in_same_folder and names.is_named_after(other, file))
    return is_related and not is_notebook(other) and names.may_be_later_than(other, file)


def _differs_only_in_suffix(path: str, other: str) -> bool:
    return posixpath.splitext(path)[0] == posixpath.splitext(other)[0]


def _is_same_program(other: str, file: str, survey: Survey) -> bool:
    return _program_contents(other, survey) == _program_contents(file, survey)


def _name_sort_key(path: str) -> tuple[bool, int, int]:
    """Return a sort key that puts the most usual entry point first: by having a usual name, by depth, then by name."""
    rank = names.entry_rank(path)
    return rank is None, path.count("/"), rank or 0


def _prefer(paths: Collection[str], is_better: Callable[[str], bool]) -> list[str]:
    """Return the paths that pass the test, or all the paths if none does."""
    return [path for path in paths if is_better(path)] or list(paths)


def _keep_lowest(paths: Collection[str], key: Callable[[str], Any]) -> list[str]:
    """Return all the paths that have the lowest key."""
    lowest = key(min(paths, key=key))
    return [path for path in paths if key(path) == lowest]
