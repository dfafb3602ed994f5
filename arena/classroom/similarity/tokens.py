"""Turn source into tokens that stay the same when names, comments, layout or the values of constants change."""

import re
from collections.abc import Iterator
from functools import cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String, _TokenType

from arena.classroom.similarity.sources import SourceFile
from arena.submissions.languages import KIT_LANGUAGES
from arena.submissions.languages.kits import kit_tree

Lexeme = tuple[int, _TokenType, str]
"""A lexeme is a piece of source from the lexer: its offset, its kind and its text."""

_NAME_TOKEN = "a name"
_NUMBER_TOKEN = "a number"
_STRING_TOKEN = "a string"
# These characters are dropped, because a formatter may add or remove them.
_DROP_PUNCTUATION = str.maketrans("", "", "(){};,:\\")
_MODIFIERS = {"const", "let", "var", "mut", "final", "static", "inline", "public", "private", "protected", "pub"}
_IMPORT_KEYWORDS = {"import", "from", "use", "using", "package"}


def read_lexemes(file: SourceFile) -> list[Lexeme]:
    """Return the lexemes of a file, without comments and docstrings.

    On text that is made to be slow, the lexer may never finish, so the caller must set a time limit.
    """
    lexemes = _lexer(file.lexer).get_tokens_unprocessed(file.text)
    return [lexeme for lexeme in lexemes if lexeme[1] not in Comment and lexeme[1] not in String.Doc]


def normalise_tokens(lexemes: list[Lexeme]) -> Iterator[tuple[int, str]]:
    """Yield the offset and the normalised text of each token. Import statements are skipped."""
    last_name = ""
    previous_token = ""
    token_before_previous = ""
    in_import = False
    at_line_start = True
    for offset, kind, text in lexemes:
        word = text.strip()
        if at_line_start and kind in Keyword and word in _IMPORT_KEYWORDS:
            in_import = True
        if word and not in_import:
            follows_accessor = previous_token in (".", "?.") or token_before_previous + previous_token == "->"
            # The members of `self` and `this` are the author's own names.
            is_member = follows_accessor and last_name not in ("self", "this")
            if token := _normalise_word(kind, word, is_member):
                if token != _STRING_TOKEN or previous_token != _STRING_TOKEN:  # Lexers give a string in pieces.
                    yield offset, token
                if token == _NAME_TOKEN:
                    last_name = word
                token_before_previous, previous_token = previous_token, token
        at_line_start = "\n" in text or (at_line_start and not word)
        if at_line_start or word == ";":
            in_import = False


def _normalise_word(kind: _TokenType, word: str, is_member: bool) -> str:
    """Return the token for one word of source, or "" if the word is ignored."""
    if kind in String:
        return _STRING_TOKEN
    if kind in Number:
        return _NUMBER_TOKEN
    if word in _MODIFIERS:
        return ""
    if kind in Name or kind in Keyword.Type:
        # Nobody can rename `view.hand` or `len`, so such names are kept. They help to tell programs apart.
        cannot_be_renamed = word in _kit_words() if is_member else kind is Name.Builtin
        return word if cannot_be_renamed else _NAME_TOKEN
    return word.translate(_DROP_PUNCTUATION)


@cache
def _lexer(name: str) -> Lexer:
    return get_lexer_by_name(name)


@cache
def _kit_words() -> set[str]:
    files = (data for language in KIT_LANGUAGES for data in kit_tree(language).values() if isinstance(data, bytes))
    return {word for data in files for word in re.findall(r"\w+", data.decode())}
