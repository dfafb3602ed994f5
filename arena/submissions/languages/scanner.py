"""Reads a bot's files, to find out what each does."""

import re

from arena.common.limits import MB
from arena.league.bots.tree import MAX_FILES, Tree, followed, is_inside_link
from arena.submissions.languages.language import Language
from arena.submissions.languages.names import entry_rank
from arena.submissions.languages.registry import LANGUAGES, language_of
from arena.submissions.languages.scripts import is_script, script_role
from arena.submissions.languages.survey import Code, Role, Survey, suffix_of

_NOT_THE_BOT = re.compile(r"(^|/)(node_modules|tests?|target|site-packages|CMakeFiles|cmake-build[^/]*)/")
_MOST_FOLLOWED = 4 * MB
"""Of one language's code. Beyond it only the ends of a few files are searched, which bounds what a bot can cost."""
_MOST_TOO_LARGE = 10
_ENDS = MB // 4
_MOST_LINKS = 20


def survey_of(tree: Tree) -> Survey:
    for language in LANGUAGES.values():
        tree = language.as_built(tree)
    survey = Survey(tree)
    real = {path: data for path, data in sorted(tree.items()) if isinstance(data, bytes) and _is_own(path)}
    linked = {path: data for path, data in through_links(tree).items() if _is_own(path)}
    for language in LANGUAGES.values():
        # A compiler must not be given one file twice.
        once = {path: data for path, data in linked.items() if language.interpreted or not _is_code(tree, path, real)}
        _add(survey, language, real | once)
    for path, data in real.items():
        if language_of(path) is None and is_script(path, data):
            survey.code[path], survey.roles[path] = data, script_role(data)
    return survey


def through_links(tree: Tree) -> dict[str, bytes]:
    """The further paths that its inside links give its files. One that leaves the bot shows an empty file."""
    files = {}
    links = [path for path, content in sorted(tree.items()) if isinstance(content, str) and _is_own(path)]
    folders_followed = 0
    for link in links:
        end = followed(tree, link) if is_inside_link(tree[link]) else None
        if end is None or end in tree:
            data = tree.get(end or "")
            files[link] = data if isinstance(data, bytes) else b""
        elif (folders_followed := folders_followed + 1) <= _MOST_LINKS and len(files) < MAX_FILES:
            below = ((path, data) for path, data in tree.items() if path.startswith(f"{end}/"))
            files |= {link + path.removeprefix(end): data for path, data in below if isinstance(data, bytes)}
    return files


def _is_own(path: str) -> bool:
    return not _NOT_THE_BOT.search(path)


def _is_code(tree: Tree, link: str, real: Code) -> bool:
    end = followed(tree, link)
    return end is not None and end in real and language_of(end) is not None


def _add(survey: Survey, language: Language, files: Code) -> None:
    sources = language.own_files([path for path in files if suffix_of(path) in language.suffixes], survey.tree)
    if not sources:
        return
    headers = [path for path in files if suffix_of(path) in language.header_suffixes]
    survey.code.update({path: files[path] for path in (*sources, *headers)})
    code = _within_bounds(language, {path: files[path] for path in (*sources, *headers)})
    survey.readable.update(code)
    uses = language.uses(code, survey)
    roles = language.roles(code, uses, survey)
    survey.roles.update({path: roles[path] for path in sources})
    for path, used in uses.items():
        survey.uses.setdefault(path, set()).update(used)
    too_large = [path for path in sources if files[path] and not code[path]]
    for path in sorted(too_large, key=lambda path: (entry_rank(path) is None, path.count("/")))[:_MOST_TOO_LARGE]:
        if language.starts.search(files[path][:_ENDS] + b"\n" + files[path][-_ENDS:]):
            survey.roles[path] = Role.BOT
            survey.uses[path] = {other for other in code if not roles[other]}  # For all that is known.


def _within_bounds(language: Language, files: Code) -> dict[str, bytes]:
    """The smallest files as they are read, and the rest empty."""
    room, small = _MOST_FOLLOWED, {}
    for path in sorted(files, key=lambda path: len(files[path])):
        if (room := room - len(files[path])) >= 0:
            small[path] = files[path]
    return dict.fromkeys(files, b"") | {path: data or b" " for path, data in language.readable(small).items()}
