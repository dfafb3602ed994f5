"""Test that what a bot printed shows beside its move, and only in a private replay."""

import json
import re
from random import Random

import pytest

import arena
from arena.referee.logs import TRIMMED_TEXT, readable_parts
from arena.results.store.reader import StoreReader
from arena.sandbox.output import NO_MOVE, Log, join_log
from tests.report.leagues import current_move, overflows
from tests.support import cli, league, made_once, write_bot
from tests.support.browsers.accessibility import accessibility_faults

THINKS = "print('{}', '<b>I play', json.dumps(message['legal'][0]), file=sys.{}); reply()"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    def play(folder):
        ann = write_bot(folder / "ann.py", THINKS.format("thought-of-ann", "stderr"), "print('é', file=sys.stderr)")
        ben = write_bot(folder / "ben.py", THINKS.format("thought-of-ben", "stdout"))
        arena.run(league(ann, ben), folder / "out")

    return StoreReader(made_once(tmp_path_factory, "thinking", play) / "out")


def assert_each_part_names_its_move(store, game):
    events, logs = store.events(game), store.game_logs(game, game.versions)
    assert len(logs) == len(game.bots)
    for player, parts in logs.items():
        at_moves = [part for part in parts if part.move != NO_MOVE]
        assert len(at_moves) > 1
        for move, text in at_moves:
            action = json.loads(text.partition("I play ")[2])
            assert events[move - 1] == events[move - 1] | action | {"player": player}


def test_each_part_of_a_stored_log_has_the_move_that_it_led_to(store):
    for game in store.games():
        assert_each_part_names_its_move(store, game)
    first = store.game(1)
    [parts] = store.game_logs(first, [store.bot("ann").version]).values()
    assert parts[0] == (NO_MOVE, "é\n")
    assert join_log(parts) == dict(store.logs("ann"))[1]


def test_a_version_with_several_seats_keeps_their_logs_apart(tmp_path):
    bots = [write_bot(tmp_path / f"{name}.py", THINKS.format(name, "stderr")) for name in ("new", "old")]
    arena.compare(*bots, seats=4, games=4, out=tmp_path / "out")
    store = StoreReader(tmp_path / "out")
    assert_each_part_names_its_move(store, store.game(1))


@pytest.mark.parametrize("seed", range(20))
def test_trimming_keeps_both_ends_and_marks_every_turn_between(seed):
    rng, log = Random(seed), Log()
    texts = [f"{move}:{'x' * rng.choice([1, 300, 9000])}\n" for move in range(1, rng.randrange(2, 40))]
    for move, text in enumerate(texts, 1):
        log.current_move = lambda move=move: move
        log.write(text[:2].encode())
        log.write(text[2:].encode())
    whole, parts = "".join(texts), log.take_parts()
    trimmed = len(whole) - 2 * 8192
    kept = f"{whole[:8192]}\n[... {trimmed:,} bytes trimmed ...]\n{whole[-8192:]}" if trimmed > 0 else whole
    assert "".join(part.text for part in parts) == kept
    for move, text in readable_parts(parts):
        assert text == TRIMMED_TEXT or "trimmed" in text or texts[move - 1].endswith(f"{text}\n")
    assert [part.move for part in parts] == list(range(1, len(texts) + 1))


def test_the_text_replay_has_each_line_just_before_its_move_and_a_view_has_only_its_own(store):
    lines = cli("replay", store.folder, 1).stdout.splitlines()
    thoughts = [number for number, line in enumerate(lines) if "I play" in line]
    assert {lines[number].split()[1] for number in thoughts} == {"ann", "ben"}
    for number in thoughts:
        assert re.match(rf"  {lines[number].split()[1]} (plays|passes|draws|swaps)", lines[number + 1])
    as_ann = cli("replay", store.folder, 1, "--as", "ann").stdout
    assert "thought-of-ann" in as_ann and "thought-of-ben" not in as_ann


def test_a_page_has_logs_only_when_asked_and_is_then_private(store, tmp_path):
    def written(*options):
        cli("replay", store.folder, 1, "--html", tmp_path / "game.html", *options)
        return set(re.findall(r"thought-of-(\w+)", (tmp_path / "game.html").read_text()))

    assert written() == set()
    assert written("--logs") == {"ann", "ben"}
    assert written("--logs", "--as", "ben") == {"ben"}
    assert (tmp_path / "game.html").stat().st_mode & 0o077 == 0
    refusal = cli("replay", store.folder, 1, "--html", store.folder / "report/game.html", "--logs", status=2)
    assert "is private" in refusal.stderr


def test_the_page_marks_the_log_of_the_move_and_a_line_opens_its_move(page, store, tmp_path):
    cli("replay", store.folder, 1, "--html", tmp_path / "game.html", "--logs")
    game = store.game(1)
    ann = game.bots.index("ann")
    move, text = store.game_logs(game, game.versions)[ann][3]
    page.goto((tmp_path / "game.html").as_uri())
    assert page.locator("#log .current").count() == 0
    page.click(f"#log a[href='#move={move}']")
    assert current_move(page) == move
    assert page.locator("#log .current samp").all_inner_texts() == [text.strip()]
    assert "ann" in page.inner_text("#caption .headline")
    page.select_option("#view", str(ann))
    assert "thought-of-ben" not in page.inner_text("#log")
    for width, height in [(360, 740), (1280, 720)]:
        page.set_viewport_size({"width": width, "height": height})
        assert not overflows(page) and accessibility_faults(page) == []
