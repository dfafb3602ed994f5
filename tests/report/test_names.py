from random import Random

import pytest

from arena.report.site.names import display_names, shorten_names


def test_a_long_name_keeps_its_ends_or_else_the_part_that_tells_it_apart():
    names = ["greedy", "Maximilienne de la Tour", *(f"intro-to-ai-2026-{who}-bot-final.v2" for who in ("ann", "ben"))]
    assert list(shorten_names(names, 20).values()) == [
        "greedy",
        "Maximilien…e la Tour",
        "intro…6-ann-bot-fin…",
        "intro…6-ben-bot-fin…",
    ]


@pytest.mark.parametrize("width", [12, 20, 32])
def test_no_two_are_ever_alike(width):
    rng = Random(width)
    for _ in range(200):
        parts = ["a" * rng.randrange(30), "b", "…", " (2)"]
        names = {"".join(rng.choices(parts, k=rng.randrange(1, 9))) for _ in range(12)}
        short = shorten_names(names, width)
        assert len(set(short.values())) == len(names)
        assert all(len(shown) <= width + len(" (12)") for shown in short.values())


def test_invisible_characters_are_spelled_out_only_if_nothing_else_differs():
    names = ["my bot", "my  bot", "my\xa0bot", "my bot\u200b", "\u3164", "two  spaces", "\U0001f469\u200d\U0001f4bb"]
    expected = ["my bot", "my␣␣bot", r"my\xa0bot", r"my bot\u200b", r"\u3164", *names[-2:]]
    assert list(display_names(names).values()) == list(shorten_names(names, 20).values()) == expected
