"""Test what is published, and what only each author may see."""

import csv
import errno
import pickle
from dataclasses import replace
from itertools import pairwise

import pytest

import arena
from arena.common.errors import HostError, InputError
from arena.common.progress import ignore_progress
from arena.league.bots.author import Author
from arena.league.roster.reader import Student
from arena.report.aliases import Aliases
from arena.report.feedback import MAX_SECTION_BYTES
from arena.report.games import GamePublisher
from arena.report.public_data import publish_league
from arena.report.site import pages
from tests.report.leagues import HOSTILE, PRIVATE_LOG, PRIVATE_SOURCE, play, published
from tests.support import SEED, cli, write, write_bot


def alias_key(store):
    with (store.folder / "feedback/aliases.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["bot"]: row for row in csv.DictReader(file)}


def students(store, names):
    model = store.bot("crasher")
    return [replace(model, name=name, author=Author("label", "label", "86420")) for name in names]


def test_the_site_holds_no_seed_id_path_source_or_log(classroom):
    text = published(classroom)
    secrets = [str(SEED), "bot-471", "00471", "5550002", "Student One", "97531", "private-course-folder", ".py"]
    secrets += [PRIVATE_LOG, PRIVATE_SOURCE, "Traceback", classroom.bot("crasher").fingerprint]
    assert [secret for secret in secrets if secret in text] == []
    assert list(alias_key(classroom)) == ["bot-471"]
    assert alias_key(classroom)["bot-471"]["alias"] in text
    assert "studenttwo" in text


@pytest.mark.slow
def test_an_anonymous_report_leaves_no_name_of_the_one_before(copy):
    cli("report", copy.folder, "--anonymous")
    text, key = published(copy), alias_key(copy)
    assert [name for name in ("crasher", "studenttwo", "onerror", "WWW", "7*7", "Python") if name in text] == []
    assert ">reference<" in text and ">random<" in text
    assert len({row["alias"] for row in key.values()}) == len(copy.bots()) - 2
    assert all(row["alias"] in text for row in key.values())
    assert "'" + HOSTILE[3] in key  # The quote keeps a spreadsheet from reading the name as a formula.
    assert f"calls it {key['crasher']['alias']}" in (copy.folder / "feedback/crasher.txt").read_text()
    ids = {str(game.id) for game in copy.games()}
    assert not ids & {path.stem for path in (copy.folder / "report/games").iterdir()}
    assert sorted(path.name for path in copy.folder.iterdir() if path.is_dir()) == ["feedback", "report"]


@pytest.mark.parametrize(
    ("name", "hidden"),
    [
        ("bot_0012345", True), ("12345v2", True), ("ab-98-76", True), ("by SLogin", True), ("mailbox", True),
        ("team7", True), ("x86420", True), ("p4321", True), ("unlisted20240001", True), ("ab bot", True),
        ("team70", False), ("crab", False), ("Student One", False), ("search10000", False),
    ],
)  # fmt: skip
def test_a_name_that_holds_an_id_or_a_login_is_always_replaced(classroom, name, hidden):
    roster = (
        Student("Student One", "0012345", aliases=("slogin", "mailbox@example.org", "Participant 4321")),
        Student("Student Two", "007", aliases=("AB9876", "ab")),
    )
    aliases = Aliases(replace(classroom.settings, roster=roster), students(classroom, [name]), anonymous=False)
    assert (aliases.name(name) != name) == hidden


def test_aliases_are_distinct_follow_no_order_and_depend_on_the_secret(classroom):
    names = [f"bot {number:04}" for number in range(3000)]

    def draw_aliases(names, **changes):
        aliases = Aliases(replace(classroom.settings, **changes), students(classroom, names), anonymous=True)
        return {name: aliases.name(name) for name in names}

    assert len(set(draw_aliases(names).values())) == len(names)
    few = draw_aliases(names[:200])
    assert few == draw_aliases(names[199::-1])
    assert 80 < sum(few[a] < few[b] for a, b in pairwise(few)) < 120
    assert len(few.items() & draw_aliases(names[:200], seed=str(SEED + 1)).items()) < 3


def test_feedback_gives_each_author_what_the_site_withholds(classroom):
    folder = classroom.folder / "feedback"
    assert folder.stat().st_mode & 0o077 == 0
    assert len([*folder.glob("*.txt")]) == len(classroom.bots())
    crasher, talker, excluded = ((folder / f"{name}.txt").read_text() for name in ("crasher", "bot-471", "unfinished"))
    assert "Rank " in crasher and "(crash)" in crasher and PRIVATE_LOG in crasher
    assert "Faults: none" in talker and PRIVATE_LOG in talker
    assert "left out" in excluded and PRIVATE_SOURCE in excluded
    assert (folder / "script-b-x.txt").read_text().startswith(HOSTILE[0])
    assert PRIVATE_LOG not in (folder / "studenttwo.txt").read_text()


@pytest.mark.slow
def test_feedback_is_bounded_keeps_a_late_fault_and_separates_similar_names(tmp_path):
    loud = write_bot(tmp_path / "loud.py", "print('\\x1b' + 'noise ' * 9000, file=sys.stderr); reply(game // 20 * 99)")
    bots = [{"name": "Loud", "path": str(loud)}, {"name": "loud!", "path": "builtin:random"}]
    store = play(tmp_path / "out", 2, bots=bots, games_per_bot=20, rules={"board": {"star": 4}})
    folder = arena.write_report(store.folder).feedback
    assert sorted(path.name for path in folder.glob("*.*") if path.suffix) == ["loud-2.txt", "loud.txt"]
    text = (folder / "loud.txt").read_text()
    assert len(text) < 2 * MAX_SECTION_BYTES < sum(len(log) for _, log in store.logs("Loud"))
    assert "Game 20\n  forfeited" in text and "Later games are left out" in text and "\x1b" not in text


def test_a_folder_that_arena_did_not_write_is_left_alone(copy):
    (copy.folder / "report/.arena").unlink()
    essay = write(copy.folder / "report/essay.txt", "mine")
    with pytest.raises(InputError, match=r"report.* elsewhere"):
        arena.write_report(copy.folder, review=0)
    assert essay.read_text() == "mine"


@pytest.mark.slow
def test_a_full_disk_is_explained_and_leaves_the_earlier_report_whole(copy, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = published(copy)
    monkeypatch.setattr(pages, "render", full)
    with pytest.raises(HostError, match="Free some space"):
        arena.write_report(copy.folder, anonymous=True, review=0)
    assert published(copy) == before
    assert not [*copy.folder.glob(".report*")]


@pytest.mark.slow
def test_the_value_that_the_site_is_drawn_from_holds_nothing_private(classroom):
    aliases = Aliases(classroom.settings, classroom.bots(), anonymous=True)
    league, game_ids = publish_league(classroom.snapshot(), aliases, games_per_bot=None, listener=ignore_progress)
    games = map(GamePublisher(classroom, aliases).game, game_ids)
    pickled = pickle.dumps((league, list(games)))
    students = [bot for bot in classroom.bots() if bot.author]
    secrets = [
        str(SEED),
        "00471",
        "Student One",
        "private-course-folder",
        PRIVATE_LOG,
        PRIVATE_SOURCE,
        "arena.results.store",
    ]
    secrets += [text for bot in students for text in (bot.name, bot.author.name, bot.version, bot.fingerprint)]
    assert [secret for secret in secrets if secret.encode() in pickled] == []
    assert b"reference" in pickled
