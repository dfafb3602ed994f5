"""List the supported languages and their build systems."""

import posixpath
from importlib import import_module

from arena.submissions.languages import LANGUAGE_KEYS
from arena.submissions.languages.language import BuildSystem, Language

LANGUAGES: dict[str, Language] = {
    key: import_module(f"arena.submissions.languages.{key}").LANGUAGE for key in LANGUAGE_KEYS
}
BUILD_SYSTEMS: dict[str, BuildSystem] = {
    system.key: system for language in LANGUAGES.values() for system in language.build_systems
}

_BY_SUFFIX = {suffix: key for key, language in LANGUAGES.items() for suffix in language.suffixes}


def language_of(path: str) -> str | None:
    return _BY_SUFFIX.get(posixpath.splitext(path)[1].lower())
