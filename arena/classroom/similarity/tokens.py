"""Source as tokens that renaming, comments, layout and other constants leave the same."""

import re
from collections.abc import Iterator
from functools import cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String, _TokenType

from arena.classroom.similarity.sources import SourceFile
from arena.submissions.languages import LANGUAGE_KEYS
from arena.submissions.languages.kits import kit_tree

Lexeme = tuple[int, _TokenType, str]
"""Its offset, its kind and its text."""

_NAME, _NUMBER, _STRING = "a name", "a number", "a string"
# A formatter adds or removes these.
_LAYOUT = str.maketrans("", "", "(){};,:\\")
_MODIFIERS = {"const", "let", "var", "mut", "final", "static", "inline", "public", "private", "protected", "pub"}
_IMPORTS = {"import", "from", "use", "using", "package"}


def lexemes_of(file: SourceFile) -> list[Lexeme]:
    """Without comments. On crafted text this can take for ever."""
    lexemes = _lexer(file.lexer).get_tokens_unprocessed(file.text)
    return [lexeme for lexeme in lexemes if lexeme[1] not in Comment and lexeme[1] not in String.Doc]


def tokens_in(lexemes: list[Lexeme]) -> Iterator[tuple[int, str]]:
    """Each with its offset."""
    owner = before = previous = ""
    in_import, starts_a_line = False, True
    for offset, kind, text in lexemes:
        word = text.strip()
        in_import = in_import or (starts_a_line and kind in Keyword and word in _IMPORTS)
        if word and not in_import:
            is_member = (previous in (".", "?.") or before + previous == "->") and owner not in ("self", "this")
            if token := _token(kind, word, is_member):
                if token != _STRING or previous != _STRING:  # Lexers give a string in pieces.
                    yield offset, token
                owner = word if token == _NAME else owner
                before, previous = previous, token
        starts_a_line = "\n" in text or (starts_a_line and not word)
        in_import = in_import and not starts_a_line and word != ";"


def _token(kind: _TokenType, word: str, is_member: bool) -> str:
    if kind in String:
        return _STRING
    if kind in Number:
        return _NUMBER
    if word in _MODIFIERS:
        return ""
    if kind in Name or kind in Keyword.Type:
        # Nobody can rename `view.hand` or `len`, and they tell one program from another.
        is_fixed = word in _words_of_the_kits() if is_member else kind is Name.Builtin
        return word if is_fixed else _NAME
    return word.translate(_LAYOUT)


@cache
def _lexer(name: str) -> Lexer:
    return get_lexer_by_name(name)


@cache
def _words_of_the_kits() -> set[str]:
    files = (data for language in LANGUAGE_KEYS for data in kit_tree(language).values() if isinstance(data, bytes))
    return {word for data in files for word in re.findall(r"\w+", data.decode())}
