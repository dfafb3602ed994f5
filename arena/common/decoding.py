"""Decode text in the encodings that editors and spreadsheets save it in."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "mac_roman"]
"""The encodings are tried in this order.

UTF-16 and UTF-32 need their byte-order mark. Mac Roman comes last, because it can decode any bytes.
"""


def decode_text(data: bytes) -> str:
    return str(_first_matching_encoding(data))


def detect_encoding(data: bytes) -> str:
    return _first_matching_encoding(data).encoding


def _first_matching_encoding(data: bytes) -> "CharsetMatch":
    from charset_normalizer import from_bytes  # The library is slow to load, and most workers decode nothing.

    # With no sample to judge, the library takes the first encoding that fits. Its guesses from a sample garble some
    # valid UTF-8 and Windows-1252 files, and a bot's hash must not depend on them.
    match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    assert match is not None
    return match
