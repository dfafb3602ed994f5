"""Test the discovery of submissions in the forms that people really send."""

import io
import stat
import tarfile
import zipfile
from random import Random

import pytest

from arena.common.errors import InputError
from arena.common.system.files import remove_tree
from arena.games.registry import find_game
from arena.league.bots import cache
from arena.league.bots.spec import Entry
from arena.results.store.reader import StoreReader
from arena.submissions import demo_bots
from arena.submissions.discovery import find_bots
from tests.support import ROOT, bot_source, needs, needs_linux, needs_sandbox, run, write, write_bot, write_zip, zipped

BOT = bot_source()
JAVA = """// A comment about public class Decoy {
package fr.cours;
class Helper { public static class Inner {} }
public class Main {
  public static void main(String[] args) {
    String accent = "é";
    java.util.Scanner input = new java.util.Scanner(System.in);
    for (int turn = 0; input.hasNextLine(); ) {
      String line = input.nextLine();
      if (line.contains("\\"hello\\"")) System.out.println("{\\"ready\\":true}");
      if (line.contains("\\"turn\\"")) System.out.println("{\\"id\\":" + ++turn + ",\\"action\\":0}");
    }
  }
}
"""


def find(folder, *paths):
    entries = [path if isinstance(path, Entry) else Entry(path, folder) for path in paths or ["*"]]
    return {bot.name: bot for bot in find_bots(entries, find_game("bouffon").load())}


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content.encode()))
    return data.getvalue()


def test_oddly_packed_bots_play_and_the_originals_are_untouched(tmp_path):
    class_folder = tmp_path / "class"
    write_zip(class_folder / "mac.zip", {"bot/main.py": BOT, "__MACOSX/bot/._main.py": "\0", "bot/.DS_Store": "\0"})
    write(class_folder / ".DS_Store", "\0")
    write(class_folder / "index.html", "<p>")
    for name, content in {"main.py": BOT, ".idea/a.java": "", "venv/x.c": "", "__pycache__/main.pyc": ""}.items():
        write(class_folder / "littered" / name, content)
    write_zip(class_folder / "windows.zip", {"bot\\run.sh": "#!/bin/sh\r\npython3 real.py\r\n", "bot\\real.py": BOT})
    write_zip(class_folder / "twice.ZIP", {"report.pdf": "", "final/bot.zip": zipped({"a/b/player.py": BOT})})
    write(class_folder / "unix.tar.gz", tarred({"./bot/main.py": BOT}))
    write(class_folder / "json.py", BOT.encode("utf-16"))
    write_zip(class_folder / "linked.zip", {"real/code.txt": BOT, link("main.py"): "real/code.txt"})
    write_zip(
        class_folder / "named.zip",
        {"Bot.yaml": "name: Zoë\r\nrun: python3 src\\go.py\r\n".encode("utf-16"), "src/go.py": BOT},
    )
    before = {path: path.read_bytes() for path in class_folder.rglob("*") if path.is_file()}
    rows = run(tmp_path, class_folder / "*").standings()
    assert {row["bot"] for row in rows} == {"mac", "littered", "windows", "twice", "unix", "json", "linked", "Zoë"}
    assert [(row["excluded"], row["faults"]) for row in rows] == [(None, 0)] * 8
    assert {path: path.read_bytes() for path in class_folder.rglob("*") if path.is_file()} == before


@needs("java")
def test_a_java_file_that_canvas_renamed_plays(tmp_path):
    write(tmp_path / "class/team_12_34_Main-1.java", JAVA.encode("cp1252"))
    rows = run(tmp_path, tmp_path / "class/*", "builtin:random").standings()
    assert {row["bot"]: (row["games"], row["faults"]) for row in rows} == {"team": (2, 0), "random": (2, 0)}


def test_moodle_and_canvas_names_lose_their_ids(tmp_path):
    write_zip(tmp_path / "Student One_1234_assignsubmission_file_/bot.zip", {"main.py": BOT})
    write(tmp_path / "Student One_1234_assignsubmission_onlinetext_/onlinetext.html", "")
    write(tmp_path / "Student Two_1235_assignsubmission_file_main.py", BOT)
    write(tmp_path / "threestudent_LATE_77_900_main.py", "old")
    write(tmp_path / "threestudent_LATE_77_1000_main-1.py", BOT)
    write(tmp_path / "threestudent_77_901_helper.py", "")
    write(tmp_path / "threestudent_78_902_main.py", BOT)
    bots = find(tmp_path)
    assert {name: bot.problem for name, bot in bots.items()} == dict.fromkeys(
        ["Student One", "Student Two", "threestudent", "threestudent-2"]
    )
    assert cache.load_tree(bots["threestudent"].program.source) == {"main.py": BOT.encode(), "helper.py": b""}


def test_bots_of_one_name_are_never_merged(tmp_path):
    for folder in "ab":
        write_zip(tmp_path / folder / "bot.zip", {"main.py": BOT})
    write_bot(tmp_path / "greedy.py")
    assert list(find(tmp_path, "a/bot.zip", "b/bot.zip")) == list(find(tmp_path, "*\\*.zip")) == ["a-bot", "b-bot"]
    assert list(find(tmp_path, "*.py", "builtin:greedy", "builtin:greedy")) == ["greedy-3", "greedy", "greedy-2"]
    assert list(find(tmp_path, "*.py", "greedy.py")) == ["greedy"]
    with pytest.raises(InputError, match="named 'x'"):
        find(tmp_path, *[Entry("greedy.py", tmp_path, name="x")] * 2)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (zipped({"main.py": BOT, "Main.java": JAVA}), "several languages (Main.java, main.py)"),
        (zipped({"a.py": BOT, "b.py": BOT}), "Which file starts it: a.py, b.py?"),
        (zipped({"report.pdf": ""}), "no source file"),
        (zipped({}), "It is empty"),
        (zipped({"bot.rar": ""}), "Submit a .zip"),
        (zipped({"main.py": BOT, "bot.yaml": "runs: x"}), "bot.yaml, line 1: Unknown key 'runs'. Did you mean 'run'?"),
        (zipped({"main.c": "", "bot.yaml": "build: make"}), "no `run`"),
        (zipped({"../main.py": BOT}), "leaves its folder"),
        (zipped({"a\\..\\..\\main.py": BOT}), "leaves its folder"),
        (zipped({"/tmp/main.py": BOT}), "leaves its folder"),
        (zipped({"C:\\main.py": BOT}), "leaves its folder"),
        (zipped({"main.py": BOT, link("data"): "../rival"}), "the link `data` leaves its folder"),
        (zipped({"main.py": BOT, link("data"): "/etc"}), "leaves its folder"),
        (zipped({"a": "", "a/main.py": BOT}), "both a file and a folder"),
        (zipped({"a/" * 40 + "main.py": BOT}), "too deep"),
        (zipped({f"{number}.txt": "" for number in range(5001)}), "more than 5,000 files"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"main.py": BOT})})})}), "nested more than 3"),
        (zipped({"main.py": BOT})[:-30], "damaged"),
        (b"not a zip", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_submission_has_a_reason_for_its_author(tmp_path, content, reason):
    write(tmp_path / "bot.zip", content)
    assert reason in find(tmp_path)["bot"].problem


def test_a_zip_bomb_is_refused_by_what_it_claims_or_cut_off_if_it_lies(tmp_path):
    honest = bytearray(zipped({"main.py": bytes(1 << 20)}))
    size = honest.rindex(b"PK\x01\x02") + 24
    for name, claim in (("huge", 1 << 30), ("liar", 10)):
        write(tmp_path / f"{name}.zip", bytes(honest[:size] + claim.to_bytes(4, "little") + honest[size + 4 :]))
    bots = find(tmp_path)
    assert "more than 200 MB" in bots["huge"].problem
    assert "damaged" in bots["liar"].problem


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("mine.pi", "Did you mean 'mine.py'?"),
        ("*.c", "matches nothing"),
        ("greedy", "builtin:greedy"),
        ("builtin:best", "Choose from"),
    ],
)
def test_a_wrong_path_is_an_error(tmp_path, path, message):
    write_bot(tmp_path / "mine.py")
    with pytest.raises(InputError) as error:
        find(tmp_path, path)
    assert message in str(error.value)


def test_a_bot_is_built_once_for_each_version_of_its_source(tmp_path):
    write(tmp_path / "bot/main.py", bot_source(setup="print(open('stamp').read(), file=sys.stderr)"))
    entry = {
        "path": tmp_path / "bot",
        "build": "python3 -c 'import uuid; print(uuid.uuid4())' > stamp",
        "run": "python3 main.py",
    }

    def stamp(name):
        return next(StoreReader(run(tmp_path / name, entry, "builtin:random").folder).logs("bot"))[1]

    first = stamp("first")
    assert stamp("second") == first
    write(tmp_path / "bot/data.txt", "new")
    assert stamp("third") != first
    assert sorted(path.name for path in (tmp_path / "bot").iterdir()) == ["data.txt", "main.py"]


@pytest.mark.parametrize(("name", "pack"), [("bot.zip", zipped), ("bot.tgz", tarred)])
def test_any_damage_to_an_archive_is_the_submissions_problem(tmp_path, name, pack):
    rng = Random(0)
    intact = pack({"bot/main.py": BOT, "bot/bot.yaml": "name: mine"})
    problems = 0
    for _ in range(300):
        data = bytearray(intact)
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(len(data))] = rng.choice([0, 255, rng.randrange(256)])
        write(tmp_path / name, bytes(data))
        [bot] = find(tmp_path, name).values()
        problems += bot.problem is not None
    assert problems > 100


@needs_sandbox
@pytest.mark.parametrize(
    ("build", "reason"),
    [
        ("for _ in range(1500): os.mkdir('d'); os.chdir('d')", "too many files"),
        ("[os.fork() or (time.sleep(5), os._exit(0)) for _ in range(100)]; time.sleep(5)", "more than 64 processes"),
        ("sys.stdout.write('x' * 10**7); sys.exit(1)", "does not compile"),
    ],
)
def test_a_misbehaving_build_excludes_only_its_own_bot(tmp_path, build, reason):
    write(tmp_path / "bot/make.py", f"import os, sys, time\n{build}")
    entry = {"path": tmp_path / "bot", "build": "python3 make.py", "run": "true"}
    *others, last = run(tmp_path, entry, "builtin:random", "builtin:greedy").standings()
    assert reason in last["excluded"]
    assert len(last["excluded"]) < 10_000
    assert [row["games"] for row in others] == [2, 2]


@needs_linux  # Its paths are too long for macOS.
def test_a_deep_build_with_no_sandbox_does_not_break_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    write(tmp_path / "bot/make.py", "import os\nfor _ in range(1100): os.mkdir('d'); os.chdir('d')")
    write_bot(tmp_path / "bot/main.py")
    entry = {"path": tmp_path / "bot", "build": "python3 make.py", "run": "python3 main.py"}
    try:
        run(tmp_path / "deep", entry, "builtin:random", "builtin:greedy", sandbox="off")
        later = run(tmp_path / "later", "builtin:random", "builtin:greedy", sandbox="off")
        assert [row["games"] for row in later.standings()] == [2, 2]
    finally:
        remove_tree(tmp_path / "cache")


@needs("c")
def test_make_rebuilds_a_binary_that_came_with_the_source(tmp_path):
    write(tmp_path / "bot/a.c", (ROOT / "bots/shedder.c").read_bytes())
    write(tmp_path / "bot/Makefile", "stale: a.c\r\n\tcc -o stale a.c\r\n")
    write(tmp_path / "bot/stale", b"\xcf\xfa\xed\xfe\0 built on a Mac")
    results = run(tmp_path, {"path": tmp_path / "bot", "build": "make", "run": "./stale"}, "builtin:random")
    assert [(row["games"], row["faults"]) for row in results.standings()] == [(2, 0)] * 2


def test_every_sample_bot_is_known_as_ours_unless_the_league_starts_it_otherwise():
    def sample_bots(**settings):
        return find_bots([Entry("bots/*", ROOT, **settings)], find_game("bouffon").load())

    assert {bot.program.source for bot in sample_bots()} == demo_bots.DEMO_SOURCE_HASHES, (
        "Put these hashes in demo_bots.py."
    )
    assert all(map(demo_bots.is_demo_bot, sample_bots()))
    for settings in ({"env": {"PYTHONSTARTUP": "x"}}, {"run": "python3 other.py"}):
        assert not any(map(demo_bots.is_demo_bot, sample_bots(**settings)))


def test_an_archives_entry_for_its_own_folder_is_no_file(tmp_path):
    write(tmp_path / "bot.tgz", tarred({".": "", "./main.py": BOT}))
    assert cache.load_tree(find(tmp_path)["bot"].program.source) == {"main.py": BOT.encode()}
