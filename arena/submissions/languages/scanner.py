"""Scan a bot's files to find the role of each one, and which other files it uses."""

import re

from arena.common.limits import MB
from arena.league.bots.tree import MAX_FILES, Tree, follow_links, is_inside_link
from arena.submissions.languages.language import Language
from arena.submissions.languages.names import entry_rank
from arena.submissions.languages.registry import LANGUAGES, language_of
from arena.submissions.languages.scripts import is_script, script_role
from arena.submissions.languages.survey import Code, FileRole, Survey
from arena.submissions.paths import suffix_of

_IGNORED_FOLDER = re.compile(r"(^|/)(node_modules|tests?|target|site-packages|CMakeFiles|cmake-build[^/]*)/")
_MAX_ANALYSED_BYTES = 4 * MB
"""Only this much of one language's code is analysed, which limits what a bot can cost.

Beyond it, only the start and the end of a few files are searched.
"""
_MAX_OVERSIZED_FILES = 10
_SEARCHED_END_BYTES = MB // 4
_MAX_FOLDER_LINKS = 20


def scan_files(tree: Tree) -> Survey:
    for language in LANGUAGES.values():
        tree = language.with_embedded_sources(tree)
    survey = Survey(tree)
    files = {path: data for path, data in sorted(tree.items()) if isinstance(data, bytes) and _is_bot_path(path)}
    linked = {path: data for path, data in files_through_links(tree).items() if _is_bot_path(path)}
    for language in LANGUAGES.values():
        # A compiler must not be given one file twice.
        usable_links = {
            path: data
            for path, data in linked.items()
            if language.interpreted or not _links_to_source_file(tree, path, files)
        }
        _scan_language(survey, language, files | usable_links)
    for path, data in files.items():
        if language_of(path) is None and is_script(path, data):
            survey.code[path] = data
            survey.roles[path] = script_role(data)
    return survey


def files_through_links(tree: Tree) -> dict[str, bytes]:
    """Return the files at the additional paths that links give them. A link out of the bot appears as an empty file."""
    files = {}
    links = [path for path, content in sorted(tree.items()) if isinstance(content, str) and _is_bot_path(path)]
    folders_followed = 0
    for link in links:
        target = follow_links(tree, link) if is_inside_link(tree[link]) else None
        if target is None or target in tree:
            data = tree.get(target or "")
            files[link] = data if isinstance(data, bytes) else b""
            continue
        folders_followed += 1
        if folders_followed <= _MAX_FOLDER_LINKS and len(files) < MAX_FILES:
            below = ((path, data) for path, data in tree.items() if path.startswith(f"{target}/"))
            files |= {link + path.removeprefix(target): data for path, data in below if isinstance(data, bytes)}
    return files


def _is_bot_path(path: str) -> bool:
    return not _IGNORED_FOLDER.search(path)


def _links_to_source_file(tree: Tree, link: str, files: Code) -> bool:
    target = follow_links(tree, link)
    return target is not None and target in files and language_of(target) is not None


def _scan_language(survey: Survey, language: Language, files: Code) -> None:
    sources = language.filter_own_files([path for path in files if suffix_of(path) in language.suffixes], survey.tree)
    if not sources:
        return
    headers = [path for path in files if suffix_of(path) in language.header_suffixes]
    survey.code.update({path: files[path] for path in (*sources, *headers)})
    code = _code_within_limit(language, {path: files[path] for path in (*sources, *headers)})
    survey.analysed_code.update(code)
    uses = language.find_uses(code, survey)
    roles = language.find_roles(code, uses, survey)
    survey.roles.update({path: roles[path] for path in sources})
    for path, used in uses.items():
        survey.uses.setdefault(path, set()).update(used)
    too_large = [path for path in sources if files[path] and not code[path]]
    for path in sorted(too_large, key=lambda path: (entry_rank(path) is None, path.count("/")))[:_MAX_OVERSIZED_FILES]:
        if language.main_pattern.search(files[path][:_SEARCHED_END_BYTES] + b"\n" + files[path][-_SEARCHED_END_BYTES:]):
            survey.roles[path] = FileRole.BOT
            # The file was not analysed, so assume that it uses every library.
            survey.uses[path] = {other for other in code if roles[other] == FileRole.LIBRARY}


def _code_within_limit(language: Language, files: Code) -> dict[str, bytes]:
    """Return the smallest files prepared for analysis, up to the size limit. Only the files beyond it are empty."""
    bytes_left = _MAX_ANALYSED_BYTES
    small = {}
    for path in sorted(files, key=lambda path: len(files[path])):
        bytes_left -= len(files[path])
        if bytes_left >= 0:
            small[path] = files[path]
    return dict.fromkeys(files, b"") | {path: data or b" " for path, data in language.prepare_code(small).items()}
