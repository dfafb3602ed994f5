"""Test the loading of league files, as people really write and save them."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.common.errors import InputError
from arena.common.limits import Limits
from arena.league.grading import Benchmark, Grading
from arena.league.loader import load_league
from tests.support import write

CLEAN = """\
name: Ligue d'été
seats: [2, 4]
games_per_bot: 200
seed: 42
limits: {move: 1.5s, startup: 10s, memory: 512MB}
rules:
  must_beat: false
  board: {star: 20, squares: {5: forward, 13: {green: 19}}}
bots:
  - builtin:greedy
  - {name: mine, path: bots/mine, run: ./bot --depth 3}
"""


@pytest.fixture
def load(tmp_path):
    def load(content, bots="bots: [builtin:random]\n"):
        if isinstance(content, str) and "bots:" not in content:
            content += "\n" + bots
        return load_league(write(tmp_path / "league.yaml", content))

    return load


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-32", "cp1252")),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        f"\ufeff{CLEAN}".encode("utf-16-be"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \t\n"),
        CLEAN.replace(": ", ":\u00a0"),
        CLEAN.replace("1.5s", "1,5s").replace("512MB", "512 mb"),
        CLEAN.replace("1.5s", "1500 ms").replace("512MB", "0,5 Go"),
        CLEAN.replace("1.5s", "'1,500 ms'").replace("10s", "10 Seconds"),
        CLEAN.replace("star: 20", "star: '20'").replace("200", '"200"'),
        CLEAN.replace("./bot", ".\\bot"),
        CLEAN.replace("builtin:greedy", "builtin: greedy"),
        CLEAN.replace("name: mine", "name: \u201cmine\u201d"),
        CLEAN.replace("false", "No").replace("42", "042").replace("[2, 4]", "4, 2"),
    ],
)
def test_the_way_a_file_is_saved_changes_nothing(load, content):
    assert load(content) == load(CLEAN)


def test_the_clean_file_loads_with_its_values(load):
    league = load(CLEAN)
    assert (league.name, league.setup.seats, league.seed) == ("Ligue d'été", (2, 4), 42)
    assert league.setup.limits == Limits(1500, 10_000, 512)
    assert league.setup.game.rules["must_beat"] is False
    assert league.setup.game.rules["board"]["squares"][1] == {"square": 13, "effect": "green", "to": 19}


def test_values_that_yaml_would_misread_are_read_as_intended(load):
    league = load("sandbox: off\nseed: 010\nseats: 2-8\nbots: [{name: no, path: a}, {name: 007, path: b}]")
    assert (league.setup.sandbox, league.seed, league.setup.seats) == (False, 10, (2, 3, 4, 5, 6, 7, 8))
    assert [entry.name for entry in league.entries] == ["no", "007"]
    assert load('bots: ["bots\\new"]').entries[0].path == "bots\\new"
    assert load("games_per_bot: 1,000").games_per_bot == 1000


def test_aliases_and_merges_share_an_entry(load):
    first, second = load(
        "bots:\n- &base {path: a, args: [--depth, 1], env: {A: 1}}\n- {<<: *base, args: --depth 2}"
    ).entries
    assert (first.args, first.env) == (("--depth", "1"), {"A": "1"})
    assert replace(second, where=first.where) == replace(first, args=("--depth", "2"))


def test_a_command_may_be_a_list_of_words_and_an_empty_item_is_left_out(load):
    [entry] = load("bots:\n- {path: a, run: [./bot, two words]}\n-").entries
    assert entry.run == "./bot 'two words'"
    with pytest.raises(InputError, match="Write a command"):
        load("bots: [{path: a, run: []}]")


def test_grading(load):
    text = """grading:
      base: 8
      share: 55%
      beat: {greedy: 2.5, search: {points: 4, share: 0.4}}
      rank_bonus: {1: 3, 2-5: 1}"""
    beat = {"greedy": Benchmark(2.5, 0.55), "search": Benchmark(4, 0.4)}
    assert load(text).grading == Grading(8, beat, ((1, 1, 3), (2, 5, 1)))


ALIAS_BOMB = "a: &a [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{name}: &{name} [{', '.join([f'*{last}'] * 10)}]\n" for last, name in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("text", "line", "fix"),
    [
        ("bots: [a]\nseed: 1\nbots: [b]", 3, "on line 1 too"),
        ("seed: 1\nseat: 4", 2, "Did you mean 'seats'?"),
        ("bots:\n\t- a", 2, "Indent with spaces"),
        ("seed: 1\nseats: 2:8", 2, "a range (2-8)"),
        ("seats: 9", 1, "seats 2 to 8"),
        ("seats: 8-2", 1, "a range"),
        ("rules: {hand_size: 10}\nseats: 8", 2, "seats 2 to 6"),
        ("games_per_bot: 0", 1, "from 1 to 1,000,000"),
        ("games_per_bot: 2.5", 1, "whole number"),
        ("seed: " + "9" * 5000, 1, "whole number"),
        ("limits:\n  move: 5", 2, "with its unit"),
        ("limits:\n  move: 1,500s", 2, "could be 1.500 or 1500"),
        ("limits:\n  memory: 1KB", 2, "from 16MB"),
        ("limits: {move:1s}", 1, "space after the colon"),
        ("sandbox: maybe", 1, "auto or off"),
        ("game: chess", 1, "liars_dice"),
        ("rules:\n  deck:\n    jokers: many", 3, "whole number"),
        ("rules:\n  hand: 5", 2, "hand_size"),
        ("format: gauntlet", 1, "staff:"),
        ("roster: nobody.csv", 1, "relative to the league file"),
        ("bots:\n  - {name: a}", 2, "no `path`"),
        ("bots:\n  - *.py", 2, "in quotes"),
        ("bots: [a, b\nseed: 1\n", 1, "is closed"),
        ('name: "it\'s \\q\n  a long name"', 1, "a backslash is an escape"),
        ("bots: []", 1, "No bots"),
        ("bots: [a]\n---\nseed: 1", 3, "second document"),
        ("name: \x07", 1, "control character"),
        ("name: " + "[" * 5000, 1, "nested more than 20"),
        (ALIAS_BOMB, 5, "more than 100,000 values"),
        ("bots: &a [*a]", 1, "not a known alias"),
        ("grading: {share: 55}", 1, "55%"),
        ("grading: {rank_bonus: {1-3: 2, 3: 1}}", 1, "overlaps"),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_the_fix(load, text, line, fix):
    with pytest.raises(InputError) as error:
        load(text)
    assert f"league.yaml, line {line}: " in str(error.value)
    assert fix in str(error.value)


def test_a_huge_or_endless_file_is_refused():
    with pytest.raises(InputError, match="larger than 1 MB"):
        load_league(Path("/dev/zero"))


SYMBOLS = "&a *a <<: - ? | > ! !!set --- \" ' \\ # 0 -1 1e99 null ~ [] {} grading: beat: env: args: staff:"
WORDS = st.sampled_from(f"{CLEAN} {SYMBOLS}".replace("\n", " \n ").split(" "))
EDITS = st.lists(st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 12), WORDS | st.text(max_size=4)), max_size=4)


def apply_edits(edits):
    text = CLEAN
    for position, length, insert in edits:
        text = text[:position] + insert + text[position + length :]
    return text.encode()


@pytest.mark.slow
@given(st.binary(max_size=200) | EDITS.map(apply_edits) | st.lists(WORDS).map(" ".join))
@settings(max_examples=500, derandomize=True, database=None, deadline=None)
def test_any_file_loads_or_gives_an_error_that_names_it(tmp_path_factory, content):
    path = write(tmp_path_factory.getbasetemp() / "fuzzed.yaml", content)
    try:
        assert load_league(path).entries
    except InputError as error:
        assert str(error).startswith(str(path))


@pytest.mark.parametrize(("written", "bank_ms"), [(0, 0), ("0ms", 0), ("500 ms", 500), ("1,5s", 1500)])
def test_a_time_bank_is_a_duration_or_zero(written, bank_ms):
    assert load_league({"bots": ["builtin:random"], "limits": {"bank": written}}).setup.limits.bank_ms == bank_ms


@pytest.mark.parametrize("limits", [{"bank": 500}, {"bank": "-1s"}, {"move": 0}])
def test_any_other_time_needs_its_unit(limits):
    with pytest.raises(InputError, match="time with its unit"):
        load_league({"bots": ["builtin:random"], "limits": limits})


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_byte_order_mark_is_refused_with_the_fix(load, encoding):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        load(CLEAN.encode(encoding))


def test_three_digits_after_a_mark_are_never_misread(load):
    assert load("limits: {move: '0,250s'}").setup.limits.move_ms == 250
    assert load("games_per_bot: 2,000").games_per_bot == 2000
    with pytest.raises(InputError, match="whole number"):
        load("games_per_bot: 2.000")
