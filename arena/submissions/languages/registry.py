"""The table of languages."""

import posixpath
from importlib import import_module

from arena.submissions.languages import LANGUAGE_KEYS
from arena.submissions.languages.language import Language, Project

LANGUAGES: dict[str, Language] = {
    key: import_module(f"arena.submissions.languages.{key}").LANGUAGE for key in LANGUAGE_KEYS
}
PROJECTS: dict[str, Project] = {each.key: each for language in LANGUAGES.values() for each in language.projects}

_BY_SUFFIX = {suffix: key for key, language in LANGUAGES.items() for suffix in language.suffixes}


def language_of(path: str) -> str | None:
    return _BY_SUFFIX.get(posixpath.splitext(path)[1].lower())
