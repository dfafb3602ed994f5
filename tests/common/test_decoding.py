import pytest

from arena.common.decoding import decode_text, detect_encoding

# The library's own guess garbles the last three in some encoding.
TEXTS = ["", "a", "Zoé Lefèvre\r\n", "#\n", "name: Björn Weiß\n", 'id;name\r\n"#637611";"ÖZTÜRK";-;-\r\n']


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_is_read_as_it_was_saved_and_can_be_written_back(encoding):
    for text in TEXTS:
        data = text.encode(encoding)
        assert decode_text(data) == text
        assert data.decode(detect_encoding(data)).encode(detect_encoding(data)) == data


@pytest.mark.parametrize("text", ["ŞÜKRÜ ÖZTÜRK;-;-", "李明", "─│┌┐" * 50, "\x1b[0m♠", "# coding: cp1252\né"])
def test_valid_utf8_is_never_taken_for_another_encoding(text):
    assert decode_text(text.encode()) == text


def test_any_bytes_give_some_text():
    assert len(decode_text(bytes(range(256)))) == 256
