"""Test which file is chosen as the entry point when a submission has several candidates."""

from dataclasses import replace

import pytest

from arena.games.registry import find_game
from arena.league.bots.cache import load_tree
from arena.league.bots.description import describe_program, find_fallback_note
from arena.league.bots.spec import Entry
from arena.submissions.contents import file_started_by
from arena.submissions.discovery import find_bots
from arena.submissions.languages import KIT_LANGUAGES
from arena.submissions.languages.java import _type_around_main
from arena.submissions.languages.kits import digest_of, is_strategy, is_unchanged_kit_file, kit_tree
from arena.submissions.languages.registry import language_of
from arena.submissions.manifest import read_manifest
from tests.submissions.languages.programs import (
    C_LOOP,
    JAVA_LOOP,
    NODE_LOOP,
    PERL,
    PYTHON_LOOP,
    c_bot,
    notebook,
    python_bot,
    write_files,
)
from tests.support import zipped

OLD, NEW = python_bot("old"), python_bot("new")
KIT = kit_tree("python")
STRATEGY = "def choose(view, legal):\n    return legal[-1]\n"
EDITED_KIT = KIT | {"strategy.py": STRATEGY}
SDK_BOT = f"from arena.sdk import run\n{STRATEGY}run(choose)\n"
GUARD = 'if __name__ == "__main__":\n    '


def read_submission(folder, files, **settings):
    write_files(folder / "sent", files)
    [bot] = find_bots([Entry("sent", folder, **settings)], find_game("bouffon").load())
    return bot


def strategy_of(language):
    return next(name for name in kit_tree(language) if is_strategy(name, language))


def edited_kit(language, name=None, mark=b"\n"):
    """Return the starter kit with its strategy changed, or with a changed copy under `name` next to it."""
    kit = kit_tree(language)
    comment = b"# mine" if language == "python" else b"// mine"
    return kit | {name or strategy_of(language): kit[strategy_of(language)] + comment + mark}


def java_bot(name):
    return f"public class {name} {{{JAVA_LOOP} public static void main(String[] a) {{ play(1); }} }}"


CLEAR_CASES = {
    "a guard beats a name": ("player.py", {"player.py": NEW, "bot.py": "class Bot: pass"}),
    "a trainer is no bot": ("agent.py", {"agent.py": NEW, "main.py": f"import agent\n{GUARD}print(agent.json)"}),
    "a file that borrows a class is no bot": ("bot.py", {
        "bot.py": f"{PYTHON_LOOP}class Bot:\n    def loop(self): play(1)\n{GUARD}Bot().loop()",
        "evaluate.py": f"from bot import Bot\ndef main(): Bot()\n{GUARD}main()",
    }),
    "a game for people is no bot": ("agent.py", {"agent.py": NEW, "human.py": "print(input())"}),
    "the importer starts it": ("player.py", {"player.py": "from wire import play as go\ngo(2)", "wire.py": OLD}),
    "the sdk under another name": ("a.py", {"a.py": "from arena import sdk\nsdk.run(min)", "b.py": "print(1)"}),
    "a main that cannot be followed": ("main.py", {"main.py": "import runpy\nrunpy.run_path('x.py')", "x.py": NEW}),
    "a main that only imports": ("main.py", {"main.py": "import loop", "loop.py": f"{PYTHON_LOOP}play(1)"}),
    "main before another bot": ("main.py", {"main.py": NEW, "greedy.py": OLD}),
    "the shallower file": ("agent.py", {"agent.py": NEW, "rivals/greedy.py": OLD}),
    "an old folder": ("new/main.py", {"new/main.py": NEW, "old/main.py": OLD}),
    "an old file": ("bot.py", {"bot.py": NEW, "bot_old.py": OLD, "test_bot.py": "import bot\nbot.play(1)"}),
    "a broken bot is not replaced": ("main.py", {"main.py": "def choose(): pass", "backup/main.py": OLD}),
    "a copy that is the same": ("bot.py", {"bot.py": NEW, "bot (1).py": NEW}),
    "the kit beside a bot": ("my_bot.py", KIT | {"my_bot.py": SDK_BOT}),
    "the kit beside a broken bot": ("agent.py", KIT | {"agent.py": SDK_BOT + "def ("}),
    "the kit beside another language": ("player.c", KIT | {"player.c": c_bot()}),
    "the kit beside its sparring partner": ("main.py", EDITED_KIT | {"random_opponent.py": SDK_BOT}),
    "the kit beside an archive": ("agent.py", KIT | {"bot_final.zip": zipped({"a/agent.py": NEW})}),
    "an archive of the same files": ("main.py", EDITED_KIT | {"sent.zip": zipped(EDITED_KIT)}),
    "an archive of the kit as it came": ("main.py", EDITED_KIT | {"kit.zip": zipped(KIT)}),
    "an archive of data": ("bot.py", {"bot.py": NEW, "weights.zip": zipped({"w.bin": "1"})}),
    "an archive that it loads": ("main.py", {
        "main.py": "import sys\nsys.path.append('lib.zip')\nimport w\nw.play(1)", "lib.zip": zipped({"w.py": OLD}),
    }),
    "a series of files": ("main.c", {
        "main.c": '#include "part-1.h"\n' + c_bot(), "part-1.h": "", "part-1.c": "int a;", "part-2.c": "int b;",
    }),
    "a known language before a script": ("agent.py", {"agent.py": NEW, "agent.pl": PERL}),
    "a first version": ("bot.py", {"bot.py": NEW, "bot_v1.py": OLD}),
    "a side bot beside a kit in c": ("main.c", edited_kit("c") | {"sparring.py": SDK_BOT}),
    "a strategy under another name": ("my_strategy.py", {"my_strategy.py": STRATEGY}),
    "a prototype below an edited kit": ("main.c", edited_kit("c") | {"proto/main.py": OLD}),
    "a backup": ("bot.py", {"bot.py": NEW, "backup.zip": zipped({"bot.py": OLD})}),
    "a script before its notebook": ("agent.py", {"agent.py": NEW, "agent.ipynb": notebook(OLD)}),
    "a main in a comment": ("play.c", {"play.c": c_bot(), "main.c": "/* int main() */"}),
    "a table maker in c": ("play.c", {
        "play.c": '#include "wire.h"\nint main() {}', "wire.h": "", "wire.c": C_LOOP, "tables.c": "int main() {}",
    }),
    "a tester in java": ("Agent.java", {
        "Agent.java": java_bot("Agent"), "Sums.java": "class Sums { static void main(String[] a) {} }",
    }),
    "a library in javascript": ("agent.js", {
        "agent.js": 'require("./index").play(1);', "index.js": f"{NODE_LOOP}module.exports = {{ play }};",
    }),
    "a bot.yaml's entry": ("bot (1).py", {"bot.py": OLD, "bot (1).py": NEW, "bot.yaml": "entry: bot (1).py"}),
    "a bot.yaml's folder": ("b.py", {"v1/a.py": OLD, "v2/b.py": NEW, "bot.yaml": "entry: .\\v2\\"}),
}  # fmt: skip

AMBIGUOUS_CASES = {
    "a script beside its source": ({"main.js": NODE_LOOP, "main.ts": f"let n: number;{NODE_LOOP}"}, "main.js, main.ts"),
    "a second download": ({"bot.py": OLD, "bot (1).py": NEW}, "bot (1).py, bot.py"),
    "a second download that is broken": ({"bot.py": OLD, "bot (1).py": STRATEGY}, "bot (1).py, bot.py"),
    "a copy": ({"main.py": OLD, "main - Copy.py": NEW}, "main - Copy.py"),
    "a second strategy": (KIT | {"strategy (2).py": STRATEGY}, "strategy (2).py differs"),
    "two strategies alone": ({"strategy.py": STRATEGY + "#", "strategy (1).py": STRATEGY}, "Which strategy"),
    "a later strategy": (EDITED_KIT | {"strategy_v2.py": STRATEGY + "#"}, "not strategy_v2.py"),
    "a strategy in typescript": (kit_tree("javascript") | {"strategy.ts": "function choose() {}"}, "strategy.ts"),
    "two folders": ({"v1/main.py": OLD, "v2/main.py": NEW}, "v1/main.py, v2/main.py"),
    "two folders of the kit": (
        {f"v{n}/{name}": text for n, kit in enumerate([EDITED_KIT, KIT | {"strategy.py": STRATEGY + "#"}])
         for name, text in kit.items()},
        "v0/main.py, v1/main.py",
    ),
    "two folders with other data": (
        {"a/main.py": OLD, "a/w.txt": "1", "b/main.py": OLD, "b/w.txt": "2"}, "a/main.py, b/main.py",
    ),
    "a later folder": ({"main.py": OLD, "final/main.py": NEW}, "final/main.py"),
    "a later name": ({"bot.py": OLD, "bot_v2.py": NEW}, "bot_v2.py"),
    "a final name": ({"main.py": OLD, "final.py": NEW}, "final.py"),
    "a later class": ({"Main.java": java_bot("Main"), "Main2.java": java_bot("Main2")}, "Main2.java"),
    "a later c file": ({"bot.c": c_bot(), "bot_new.c": c_bot("2")}, "bot_new.c"),
    "an edited kit beside a bot": (EDITED_KIT | {"agent.py": SDK_BOT}, "agent.py, main.py"),
    "the kit beside a strategy that it does not use": (KIT | {"clever.py": STRATEGY}, "does not use clever.py"),
    "an edited kit beside an archive": (EDITED_KIT | {"bot_final.zip": zipped({"bot.py": NEW})}, "bot_final.zip"),
    "two archives": ({"a.zip": zipped({"bot.py": OLD}), "b.zip": zipped({"bot.py": NEW})}, "a.zip, b.zip"),
}  # fmt: skip


@pytest.mark.parametrize("name", CLEAR_CASES)
def test_the_obvious_entry_point_is_chosen(tmp_path, name):
    file, files = CLEAR_CASES[name]
    bot = read_submission(tmp_path, files)
    assert (bot.problem, bot.program.recipe.file) == (None, file)


@pytest.mark.parametrize("name", AMBIGUOUS_CASES)
def test_an_ambiguous_submission_is_refused_with_unclear_blame(tmp_path, name):
    files, expected_text = AMBIGUOUS_CASES[name]
    bot = read_submission(tmp_path, files)
    assert expected_text in (bot.problem or "")
    assert bot.blame == "unclear"


def test_a_choice_by_name_is_shown_with_the_files_that_were_skipped(tmp_path):
    bot = read_submission(tmp_path, {"main.py": NEW, "greedy.py": OLD, "cards.py": "DECK = 1", "Makefile": "lint:"})
    assert describe_program(bot.program) == [
        "Entry point: main.py. Build: none.",
        "Not used: cards.py, greedy.py.",
        "Its Makefile is not run. If the bot needs that, set `build` in a bot.yaml.",
        "greedy.py could also start a bot. To run a file other than main.py, set `entry` in a bot.yaml.",
    ]


@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({"bot.py": "import net\n" + NEW, "net.py": "a", "net_final.py": "b"}, "It uses net.py, and not net_final.py."),
        (edited_kit("javascript") | {"strategy.ts": "let a;"}, "It uses strategy.js, and not strategy.ts."),
        ({"agent.py": OLD, "random_forest.py": NEW}, "random_forest.py could also start a bot."),
        ({"main.py": OLD, "a.ipynb": notebook(f"%%writefile main.py\n{NEW}")}, "It uses main.py as it was sent"),
        ({"run.sh": "java Main", "Main.java": java_bot("Main"), "Main.class": "x"}, "Nothing compiles Main.java"),
        ({"main.py": "print(1)", "agent.py": NEW}, "main.py does not seem to speak the protocol. To run a file other"),
        (
            KIT | {"mine.zip": zipped({"bot.py": NEW})},
            "It was taken from mine.zip. These files beside it are not used: main.py",
        ),
        (EDITED_KIT | {"mine.rar": "Rar!"}, "mine.rar was not opened."),
    ],
)
def test_what_may_have_been_meant_instead_is_noted(tmp_path, files, note):
    [actual_note] = read_submission(tmp_path, files).program.recipe.notes
    assert actual_note.startswith(note)


@pytest.mark.parametrize(("entry", "file"), [("a.py", "a.py"), ("sent/b.py", "b.py"), ("c.zip", "c.py")])
def test_the_leagues_entry_selects_the_bot_and_makes_another_version(tmp_path, entry, file):
    files = {"a.py": OLD, "b.py": NEW, "c.zip": zipped({"c.py": SDK_BOT})}
    without_entry, with_entry = read_submission(tmp_path, files), read_submission(tmp_path, files, entry=entry)
    assert (with_entry.problem, with_entry.program.recipe.file) == (None, file)
    assert without_entry.problem
    assert without_entry.fingerprint != with_entry.fingerprint


@pytest.mark.parametrize("language", KIT_LANGUAGES)
def test_a_kit_with_its_strategy_edited_just_plays(tmp_path, language):
    bot = read_submission(tmp_path, edited_kit(language))
    assert (bot.problem, bot.program.recipe.unused, bot.program.recipe.notes) == (None, (), ())


@pytest.mark.parametrize("mark", [" (1).", "_v2."])
@pytest.mark.parametrize("language", KIT_LANGUAGES)
def test_a_second_strategy_is_asked_about_and_can_be_the_answer(tmp_path, language, mark):
    second = strategy_of(language).replace(".", mark)
    files = edited_kit(language) | {second: edited_kit(language, second, b"2\n")[second]}
    assert f"`entry: {second}`" in read_submission(tmp_path, files).problem
    recipe = read_submission(tmp_path, files, entry=second).program.recipe
    assert (recipe.file, recipe.with_kit, recipe.unused) == (second, True, (strategy_of(language),))


def test_an_entry_setting_keeps_a_persons_loose_files_together(tmp_path):
    write_files(tmp_path, {"ada_105_5029_bot.py": OLD, "ada_105_5030_bot_v2.py": NEW})
    entries = [Entry("*", tmp_path), Entry("ada_105_5029_bot.py", tmp_path, entry="bot_v2.py")]
    [bot] = find_bots(entries, find_game("bouffon").load())
    assert (bot.name, bot.program.recipe.file, bot.program.recipe.unused) == ("ada", "bot_v2.py", ("bot.py",))


def test_a_wrong_entry_gets_the_right_one_suggested(tmp_path):
    assert (
        "Did you mean 'agent.py'?"
        in read_submission(tmp_path, {"agent.py": NEW, "bot.yaml": "entry: agnet.py"}).problem
    )


def test_the_kit_is_never_played_in_place_of_an_archive_that_cannot_be_opened(tmp_path):
    assert "seems to be in mine.rar" in read_submission(tmp_path, KIT | {"mine.rar": "Rar!"}).problem


@pytest.mark.parametrize("language", KIT_LANGUAGES)
def test_every_kit_file_is_known_as_one_whatever_its_line_ends(language):
    sources = {path: data for path, data in kit_tree(language).items() if language_of(path) or ".h" in path}
    unknown = [
        digest_of(*file)
        for file in sources.items()
        if not is_unchanged_kit_file(file[0], file[1].replace(b"\n", b"\r\n"))
    ]
    assert unknown == [], "Add these lines to arena/kits/digests.txt, and keep the others."


def test_the_cpp_kit_with_its_search_turned_on_is_still_the_kit():
    strategy = kit_tree("cpp")["strategy.cpp"]
    assert b"PLAYOUTS = 0" in strategy
    assert is_unchanged_kit_file("strategy.cpp", strategy.replace(b"PLAYOUTS = 0", b"PLAYOUTS = 2000"))


def test_a_first_line_that_names_no_interpreter_makes_no_script(tmp_path):
    assert read_submission(tmp_path, {"notes": "#!\nready", "bot.py": NEW}).program.recipe.file == "bot.py"


def test_a_javascript_file_that_reads_its_input_is_chosen_over_a_helper(tmp_path):
    files = {"agent.js": "process.stdin.on('data', () => {});", "cards.js": "exports.joker = 0;"}
    assert read_submission(tmp_path, files).program.recipe.file == "agent.js"


def test_java_whose_main_is_part_of_a_broken_declaration_has_no_class_around_it():
    assert _type_around_main(b"class void main(") == ""


def test_an_archive_deep_inside_a_bot_is_only_a_data_file(tmp_path):
    bot = read_submission(tmp_path, {"bot.py": NEW, "data/books/openings.zip": zipped({"bot.py": OLD})})
    assert (bot.problem, bot.program.recipe.file, bot.program.recipe.notes) == (None, "bot.py", ())


def test_a_command_of_only_punctuation_names_no_file():
    assert file_started_by(";", {"bot.py": b""}) == ""


@pytest.mark.parametrize("comment", ["// int main() {", "/* int main(void) { return 0; } */", '// #include "cards.c"'])
def test_a_comment_keeps_no_c_file_out_of_the_build(tmp_path, comment):
    bot = read_submission(
        tmp_path, {"main.c": c_bot("new"), "cards.c": f"{comment}\nint count(void) {{ return 1; }}\n"}
    )
    assert bot.program.recipe.sources == ("main.c", "cards.c")


@pytest.mark.parametrize("files", [{"bot.pl": PERL}, {"bot.yml": "run: ./bot", "bot": b"\x7fELF"}])
def test_an_archive_of_data_does_not_replace_the_bot_beside_it(tmp_path, files):
    bot = read_submission(tmp_path, files | {"weights.zip": zipped({"weights.bin": "1 2 3"})})
    assert bot.problem is None
    assert set(load_tree(bot.program.source)) == {*files, "weights.zip"}


def test_a_manifest_may_be_a_link_inside_the_bot():
    assert read_manifest({"bot.yaml": "config/bot.yaml", "config/bot.yaml": b"run: ./bot"}).run == "./bot"


def test_a_fallback_that_release_two_stored_is_recognised(tmp_path):
    note = (
        "Building with its Makefile did not work here, so arena fell back on another way, and it may play differently:"
    )
    program = read_submission(tmp_path, {"main.py": NEW}).program
    assert find_fallback_note(replace(program, recipe=program.recipe.with_notes(note))) == note
