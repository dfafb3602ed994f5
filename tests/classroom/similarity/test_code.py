"""Test the comparison of code. The game's file is deleted after each league, so no time is spent comparing play."""

import re
from random import Random

import pytest

import arena
from arena.classroom.similarity.code_likeness import all_ngrams, flag_similar_code
from arena.classroom.similarity.compared_bots import ComparedBot
from arena.classroom.similarity.ngrams import HashCode
from arena.classroom.similarity.sources import select_sources
from arena.submissions.languages import KIT_LANGUAGES
from arena.submissions.languages.kits import is_strategy, kit_tree
from bench.similar import disguises
from bench.similar.classes import ClassBot, write_class, written_bots
from tests.support import ROOT, cli, league, write

BOT_SOURCES = {bot.name: bot.text for bot in written_bots("tuning")}


def run_league(folder, submissions):
    """Store the submissions in a league, and return its results folder.

    The bots only say that they are ready, which is fast and needs no toolchain.
    """
    for name, files in submissions.items():
        for path, text in files.items():
            write(folder / "in" / name / path, text)
    game = write(folder / "game.py", (ROOT / "arena/games/liars_dice.py").read_bytes())
    bots = {"path": str(folder / "in/*"), "run": """echo '{"ready": true}'; head -n 2"""}
    arena.run(league(bots, game=str(game), rules={}, games_per_bot=1), folder / "out")
    game.unlink()
    return folder / "out"


def flagged_pairs(similarity):
    return {flag.bots for flag in similarity.flags}


@pytest.mark.slow
def test_every_kit_is_subtracted_and_a_renamed_copy_is_found_in_its_language(tmp_path):
    submissions, expected = {}, set()
    for language in KIT_LANGUAGES:
        kit = kit_tree(language)
        strategy = next(name for name in kit if is_strategy(name, language))
        [probe] = (ROOT / "tests/kits/probes").glob(strategy)
        probe_source = probe.read_text()
        # Every file of the kit is edited, so that no digest identifies it as the kit's.
        edited = {name: data + b"\n\n" + (b"#" if language == "python" else b"//") for name, data in kit.items()}
        copy = re.sub(r"(?<![.\w])(view|legal)\b", r"my_\1", probe_source)
        submissions |= {
            f"{language}-idle": edited,
            f"{language}-one": kit | {strategy: probe_source},
            f"{language}-two": edited | {strategy: copy},
        }
        expected |= {(f"{language}-idle", f"kit:{language}"), (f"{language}-one", f"{language}-two")}
    similarity = arena.similar(run_league(tmp_path, submissions))
    within_a_language = {pair for pair in flagged_pairs(similarity) if "kit" in pair[1] or pair[0][:-4] == pair[1][:-4]}
    assert within_a_language == expected
    assert not any("idle" in name for pair in flagged_pairs(similarity) - expected for name in pair)
    assert any("Play was not compared" in caution and "Restore" in caution for caution in similarity.cautions)


@pytest.mark.slow
def test_the_teachers_starter_code_is_subtracted_and_a_ring_of_five_is_not(tmp_path):
    starter = {"helpers.py": BOT_SOURCES["fay"]}
    submissions = {name: starter | {"bot.py": BOT_SOURCES[name]} for name in ("cal", "lou", "ned")}
    for number, disguise in enumerate([*disguises.FOR_ANY_LANGUAGE, disguises.reordered, disguises.padded]):
        submissions[f"ring{number}"] = starter | {"bot.py": disguise("bot.py", BOT_SOURCES["ada"], Random(number))}
    similarity = arena.similar(run_league(tmp_path, submissions | {"idle": starter, "idle-too": starter}))
    assert flagged_pairs(similarity) == {
        (f"ring{first}", f"ring{second}") for second in range(5) for first in range(second)
    }
    assert any("starter code" in caution and caution.endswith(": idle, idle-too.") for caution in similarity.cautions)


def test_a_kit_with_one_changed_word_is_not_flagged_but_a_short_copied_example_is(tmp_path):
    kit = kit_tree("python")
    submissions = {
        "own": kit | {"strategy.py": kit["strategy.py"].replace(b"action.size", b"action.jokers")},
        "taken": {"main.py": (ROOT / "bots/high_roller.py").read_bytes()},
    }
    assert flagged_pairs(arena.similar(run_league(tmp_path, submissions))) == {("taken", "example:high_roller")}


@pytest.mark.slow
def test_huge_and_hostile_files_are_named_and_hide_nothing_else(tmp_path):
    hostile = {"huge.py": "x = 1\n" * 10**6, "slow.java": "a<" * 50_000, "odd.py": bytes(range(256)), "no.ipynb": "{"}
    submissions = {"ada": {"bot.py": BOT_SOURCES["ada"]}, "eve": hostile | {"bot.py": BOT_SOURCES["ada"]}}
    similarity = arena.similar(
        run_league(tmp_path, submissions | {name: {"bot": b"\x7fELF\0"} for name in ("bin", "bin-too")})
    )
    assert flagged_pairs(similarity) == {("ada", "eve"), ("bin", "bin-too")}
    cautions = "\n".join(similarity.cautions)
    assert re.search(r"not read.*eve \(huge.py\)", cautions)
    assert re.search(r"too long.*eve \(slow.java\)", cautions)
    assert re.search(r"not compared in code.*bin, bin-too", cautions)


@pytest.fixture
def results_with_copy(tmp_path):
    copy = disguises.renamed("bot.py", BOT_SOURCES["ada"], Random(0)).replace("+= 100", "+= 100  # \x1b[2J")
    return run_league(tmp_path, {"ada": {"bot.py": BOT_SOURCES["ada"]}, "eve": {"mine.py": copy}})


def test_the_terminal_shows_a_table_and_a_pairs_lines(results_with_copy, tmp_path):
    elsewhere = write(tmp_path / "elsewhere", "kept")
    (results_with_copy / "similar.html").symlink_to(elsewhere)
    assert re.search(r"ada +eve +100%.*\n\n1 pair flagged among 2 bots", cli("similar", results_with_copy).stdout)
    assert elsewhere.read_text() == "kept"
    output = cli("similar", results_with_copy, "--show", "eve", "ada", env={"COLUMNS": "80"}).stdout
    assert re.search(r"score \+= 100 +\| +\d+ +v\d+ \+= 100", output)
    assert "\x1b" not in output
    assert max(map(len, output.splitlines())) <= 80
    assert "ada and eve" in cli("similar", results_with_copy, "--show", "ada", "bob", status=2).stderr


def test_the_benchmark_puts_a_strategy_in_its_whole_kit(tmp_path):
    write_class([ClassBot("ann", "strategy.cpp", "// Mine.", "ann")], tmp_path)
    bot = tmp_path / "ann"
    written = {path.relative_to(bot).as_posix(): path.read_bytes() for path in bot.rglob("*") if path.is_file()}
    assert written == kit_tree("cpp") | {"strategy.cpp": b"// Mine."}


SHARED_LOOP = """
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"id": message["id"], "action": choose(message["legal"])}), flush=True)
"""
STRATEGIES = {
    "ann": "def choose(legal):\n    return max(range(len(legal)), key=lambda at: len(legal[at].get('cards', ())))",
    "ben": "def choose(legal):\n    while len(legal) > 3 and not legal[-1]['value'] % 2:\n        del legal[-1]\n",
}


@pytest.mark.parametrize(("play_differs", "flagged"), [(True, []), (False, [("ann", "ben")])])
def test_a_short_shared_loop_is_not_flagged_if_the_bots_play_differently(play_differs, flagged):
    sources = {name: select_sources({"bot.py": (text + SHARED_LOOP).encode()}) for name, text in STRATEGIES.items()}
    codes = {
        ComparedBot(name, "student", bot_sources): HashCode(bot_sources.files).run()
        for name, bot_sources in sources.items()
    }
    assert [flag.bots for flag in flag_similar_code(codes, all_ngrams([]), lambda *_: play_differs)] == flagged
