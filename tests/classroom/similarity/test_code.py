"""Code alone: these leagues' game file has gone, so that no time goes on play."""

import re
from random import Random

import pytest

import arena
from arena.classroom.similarity.code_likeness import alike_in_code, union_of
from arena.classroom.similarity.fingerprints import ReadCode
from arena.classroom.similarity.sources import sources_in
from arena.classroom.similarity.subjects import Subject
from arena.submissions.languages.kits import is_strategy, kit_tree
from arena.submissions.languages.registry import LANGUAGES
from bench.similar import disguises
from bench.similar.classes import Member, write_class, written_bots
from tests.support import ROOT, cli, league, write

WRITTEN = {bot.name: bot.text for bot in written_bots("tuning")}


def stored(folder, submissions):
    """Each only says that it is ready, which is quick and needs no toolchain."""
    for name, files in submissions.items():
        for path, text in files.items():
            write(folder / "in" / name / path, text)
    game = write(folder / "game.py", (ROOT / "arena/games/liars_dice.py").read_bytes())
    bots = {"path": str(folder / "in/*"), "run": """echo '{"ready": true}'; head -n 2"""}
    arena.run(league(bots, game=str(game), rules={}, games_per_bot=1), folder / "out")
    game.unlink()
    return folder / "out"


def pairs(found):
    return {flag.bots for flag in found.flags}


def test_every_kit_is_subtracted_and_a_renamed_copy_is_found_in_its_language(tmp_path):
    submissions, expected = {}, set()
    for language in LANGUAGES:
        kit = kit_tree(language)
        strategy = next(name for name in kit if is_strategy(name, language))
        [probe] = (ROOT / "tests/kits/probes").glob(strategy)
        own = probe.read_text()
        # Its plumbing has been edited, so no digest tells that it is the kit's.
        edited = {name: data + b"\n\n" + (b"#" if language == "python" else b"//") for name, data in kit.items()}
        copy = re.sub(r"(?<![.\w])(view|legal)\b", r"my_\1", own)
        submissions |= {
            f"{language}-idle": edited,
            f"{language}-one": kit | {strategy: own},
            f"{language}-two": edited | {strategy: copy},
        }
        expected |= {(f"{language}-idle", f"kit:{language}"), (f"{language}-one", f"{language}-two")}
    found = arena.similar(stored(tmp_path, submissions))
    within_a_language = {pair for pair in pairs(found) if "kit" in pair[1] or pair[0][:-4] == pair[1][:-4]}
    assert within_a_language == expected
    assert not any("idle" in name for pair in pairs(found) - expected for name in pair)
    assert any("Play was not compared" in caution and "Restore it" in caution for caution in found.cautions)


def test_the_teachers_starter_code_is_subtracted_and_a_ring_of_five_is_not(tmp_path):
    starter = {"helpers.py": WRITTEN["fay"]}
    submissions = {name: starter | {"bot.py": WRITTEN[name]} for name in ("cal", "lou", "ned")}
    for number, disguise in enumerate([*disguises.FOR_ANY_LANGUAGE, disguises.reordered, disguises.padded]):
        submissions[f"ring{number}"] = starter | {"bot.py": disguise("bot.py", WRITTEN["ada"], Random(number))}
    found = arena.similar(stored(tmp_path, submissions | {"idle": starter, "idle-too": starter}))
    assert pairs(found) == {(f"ring{one}", f"ring{other}") for other in range(5) for one in range(other)}
    assert any(caution.endswith("look at them: idle, idle-too.") for caution in found.cautions)


def test_one_changed_word_makes_the_kit_a_students_own_and_a_short_example_is_still_known(tmp_path):
    kit = kit_tree("python")
    submissions = {
        "own": kit | {"strategy.py": kit["strategy.py"].replace(b"action.size", b"action.jokers")},
        "taken": {"main.py": (ROOT / "bots/high_roller.py").read_bytes()},
    }
    assert pairs(arena.similar(stored(tmp_path, submissions))) == {("taken", "example:high_roller")}


def test_huge_and_hostile_files_are_named_and_hide_nothing_else(tmp_path):
    hostile = {"huge.py": "x = 1\n" * 10**6, "slow.java": "a<" * 50_000, "odd.py": bytes(range(256)), "no.ipynb": "{"}
    submissions = {"ada": {"bot.py": WRITTEN["ada"]}, "eve": hostile | {"bot.py": WRITTEN["ada"]}}
    found = arena.similar(stored(tmp_path, submissions | {name: {"bot": b"\x7fELF\0"} for name in ("bin", "bin-too")}))
    assert pairs(found) == {("ada", "eve"), ("bin", "bin-too")}
    cautions = "\n".join(found.cautions)
    assert re.search(r"not read.*eve \(huge.py\)", cautions)
    assert re.search(r"too long.*eve \(slow.java\)", cautions)
    assert re.search(r"Not compared in code.*bin, bin-too", cautions)


@pytest.fixture
def copied(tmp_path):
    copy = disguises.renamed("bot.py", WRITTEN["ada"], Random(0)).replace("+= 100", "+= 100  # \x1b[2J")
    return stored(tmp_path, {"ada": {"bot.py": WRITTEN["ada"]}, "eve": {"mine.py": copy}})


def test_the_terminal_shows_a_table_and_a_pairs_lines(copied, tmp_path):
    (copied / "similar.html").symlink_to(elsewhere := write(tmp_path / "elsewhere", "kept"))
    assert re.search(r"ada +eve +100%.*\n\n1 pair flagged among 2 bots", cli("similar", copied).stdout)
    assert elsewhere.read_text() == "kept"
    shown = cli("similar", copied, "--show", "eve", "ada", env={"COLUMNS": "80"}).stdout
    assert re.search(r"score \+= 100 +\| +\d+ +v\d+ \+= 100", shown)
    assert "\x1b" not in shown
    assert max(map(len, shown.splitlines())) <= 80
    assert "These are: ada and eve" in cli("similar", copied, "--show", "ada", "bob", status=2).stderr


def test_the_benchmark_puts_a_strategy_in_its_whole_kit(tmp_path):
    write_class([Member("ann", "strategy.cpp", "// Mine.", "ann")], tmp_path)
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
def test_a_short_shared_loop_is_no_copy_if_the_bots_play_differently(play_differs, flagged):
    sources = {name: sources_in({"bot.py": (text + SHARED_LOOP).encode()}) for name, text in STRATEGIES.items()}
    codes = {Subject(name, "student", own): ReadCode(own.files).run() for name, own in sources.items()}
    assert [flag.bots for flag in alike_in_code(codes, union_of([]), lambda *_: play_differs)] == flagged
