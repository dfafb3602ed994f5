import pytest

from arena.common.urls import parse_origin


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("https://arena.example.org/team?x=1", "https://arena.example.org"),
        ("http://[::1]:8000/", "http://[::1]:8000"),
        ("ftp://arena.example.org", None),
        ("arena.example.org", None),
        ("https://ann@arena.example.org", None),
        ("https://arena example.org", None),
        ("https://arena.example.org:0", None),
        ("https://arena.example.org:port", None),
    ],
)
def test_only_a_plain_web_address_has_an_origin(url, origin):
    assert parse_origin(url) == origin
