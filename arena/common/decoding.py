"""Reads text as people's editors and spreadsheets really save it."""

import codecs

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# Where Mac Roman keeps its common accented letters, Windows-1252 has rare punctuation or nothing.
_MAC_LETTERS = bytes([*range(0x81, 0x85), *range(0x86, 0x8A), 0x8D, 0x8E, 0x8F, 0x90, 0x9D])
_WINDOWS_LETTERS = bytes(range(0xDF, 0x100))


def decode_text(data: bytes) -> str:
    return data.decode(encoding_of(data), errors="replace").removeprefix("\ufeff")


def encoding_of(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte-order mark; failing that, Windows' or the old Mac's encoding.

    A mark stays part of the text, so that the text can be encoded again as it was.
    """
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if data[:64].count(0) > len(data[:64]) // 3:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        data.decode()
    except UnicodeDecodeError:
        return "mac-roman" if sum(map(data.count, _MAC_LETTERS)) > sum(map(data.count, _WINDOWS_LETTERS)) else "cp1252"
    return "utf-8"
