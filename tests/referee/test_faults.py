"""Test with real processes that every kind of fault is told apart from the others."""

import re

import pytest

from arena.results.store.reader import StoreReader
from tests.support import bot_source, faults_of, needs, needs_sandbox, row_of, run, write, write_bot

QUICK = {"move": "250ms", "startup": "2s"}


def first_fault(tmp_path, on_turn, setup="", **keys):
    results = run(
        tmp_path, write_bot(tmp_path / "bot.py", on_turn, setup), "builtin:random", **{"limits": QUICK, **keys}
    )
    assert row_of(results, "random")["faults"] == 0
    return faults_of(results, "bot")[0]


@pytest.mark.parametrize(
    ("on_turn", "kind", "detail"),
    [
        ("time.sleep(30)", "timeout", r"turn 1\b.*no reply.*\b250 ms"),
        ("while time.process_time() < 30: pass", "timeout", r"no reply.*\b250 ms"),
        ("import signal; os.kill(os.getpid(), signal.SIGSTOP)", "timeout", "no reply"),
        ("os.close(1); time.sleep(30)", "timeout", "no reply"),
        ("os.close(0); reply(); time.sleep(30)", "timeout", "stopped reading"),
        ("print(json.dumps({'id': turn, 'action': 0}), end='')", "timeout", "end with a newline"),
        ("reply(True)", "bad_reply", "whole number"),
        ("reply(len(message['legal']))", "illegal_action", 'outside "legal"'),
        ("1 / 0", "crash", "ZeroDivisionError"),
        ("sys.exit()", "crash", "exited without answering"),
        ("os.kill(os.getpid(), 9)", "crash", r"signal 9\b"),
        ("os.abort()", "crash", "failed assertion"),
        ("import ctypes; ctypes.string_at(0)", "crash", "bad pointer"),
        pytest.param("open('notes.txt', 'w')", "crash", r"only in \$TMPDIR", marks=needs_sandbox),
        ("import no_such_module", "crash", "module.*bot's folder"),
        ("bytearray(1 << 40)", "memory", "ran out.*512 MB"),
        ("for _ in range(10**7): print('x' * 10)", "output_limit", "more than 1 MB"),
        ("for _ in range(10**7): print('x' * 10, end='')", "output_limit", "more than 1 MB"),
        ("for _ in range(10**4): print('{}\\n' * 1000)", "output_limit", "more than 1 MB"),
    ],
)
def test_a_fault_has_its_kind_and_says_what_to_fix(tmp_path, on_turn, kind, detail):
    fault = first_fault(tmp_path, on_turn, limits=QUICK if kind == "timeout" else {"move": "20s"})
    assert fault["kind"] == kind
    assert re.search(detail, fault["detail"])


@pytest.mark.parametrize(
    "on_turn",
    [
        "reply(); reply(10**6)",
        "print('thinking'); print('{\"depth\": 3}'); print(); print('[1]'); reply()",
        "os.write(1, b'\\xff\\xfe{\\x00\\n' + b'[' * 100000 + b'{\\n'); reply()",
        'os.write(1, b\'\\xef\\xbb\\xbf{"action": 0, "why": "x", "id": %d}\\r\\n\' % turn)',
        '[os.write(1, bytes([byte])) for byte in b\'{"id":%d,"action":0}\\n\' % turn]',
        "reply(dict(reversed(message['legal'][-1].items())))",
        "choice = message['legal'][-1]; choice.get('cards', []).reverse(); reply(choice)",
        "print('x' * 900_000); reply()",
        "print('{\"ready\": true}'); reply()",
        "os.close(2) if turn == 1 else None; reply()",
    ],
)
def test_unusual_but_valid_output_is_not_a_fault(tmp_path, on_turn):
    assert first_fault(tmp_path, on_turn, limits={"move": "20s"}) is None


def test_a_long_stderr_is_trimmed_and_says_so(tmp_path):
    on_turn = "sys.stderr.write('first' + 'x' * 200_000 + 'last'); reply()"
    assert first_fault(tmp_path, on_turn, limits={"move": "20s"}) is None
    _, log = next(StoreReader(tmp_path / "out").logs("bot"))
    assert log.startswith("first")
    assert log.endswith("last")
    assert "bytes trimmed" in log
    assert len(log) < 20_000


def test_a_bot_that_answers_without_reading_times_out(tmp_path):
    source = 'print(\'{"ready":true}\')\nfor n in range(1, 2000): print(\'{"id":%d,"action":0}\' % n)\n'
    bot = write(tmp_path / "deaf.py", source + "import time; time.sleep(30)")
    faults = faults_of(run(tmp_path, bot, "builtin:random", limits=QUICK, rules={}, games_per_bot=4), "deaf")
    assert {fault["kind"] for fault in faults if fault} == {"timeout"}
    assert "stopped reading" in next(filter(None, faults))["detail"]


def test_one_late_answer_is_one_timeout_and_the_next_game_is_clean(tmp_path):
    bot = write_bot(tmp_path / "late.py", "time.sleep(0.6 if game == 2 else 0); reply()")
    faults = faults_of(run(tmp_path, bot, "builtin:random", limits=QUICK, seats=2, games_per_bot=4), "late")
    assert [fault and fault["kind"] for fault in faults] == [None, "timeout", None, "timeout"]


def test_two_bots_that_always_time_out_tie_unrated_and_abandon(tmp_path):
    bot = write_bot(tmp_path / "asleep.py", "time.sleep(30)")
    results = run(tmp_path, bot, bot, limits={"move": "50ms"}, games_per_bot=6)
    games = list(results.games())
    assert [game["places"] for game in games] == [[1, 1]] * 6
    assert [{fault["kind"] for fault in game["faults"]} for game in games] == [{"timeout"}] * 3 + [{"abandoned"}] * 3
    assert [(row["mu"], row["wins"], row["games"]) for row in results.standings()] == [(25.0, 0, 6)] * 2


def test_forfeiters_tie_for_last_and_the_others_finish_a_real_game(tmp_path):
    bot = write_bot(tmp_path / "quitter.py", "sys.exit(1)")
    results = run(tmp_path, bot, bot, "builtin:random", "builtin:greedy", seats=4, rules={})
    for game in results.games(events=True):
        assert sorted(game["places"]) == [1, 2, 3, 3]
        assert [game["places"][fault["player"]] for fault in game["faults"]] == [3, 3]
        assert sorted(game["events"][-1]["places"]) == [1, 2, 3, 4]


def test_a_crash_after_a_game_counts_against_the_next_turn_and_after_the_table_not_at_all(tmp_path):
    write(tmp_path / "sore.py", bot_source() + "    elif message['type'] == 'game_end':\n        1 / 0\n")
    faults = faults_of(run(tmp_path, tmp_path / "sore.py", "builtin:random", games_per_bot=4), "sore")
    assert [fault and fault["kind"] for fault in faults] == [None, "crash", None, "crash"]
    once = write(tmp_path / "once.py", bot_source() + "1 / 0\n")
    assert faults_of(run(tmp_path / "again", once, "builtin:random"), "once") == [None, None]


def test_escape_codes_in_a_crash_become_text(tmp_path):
    fault = first_fault(tmp_path, "raise ValueError('\\x1b[2J\\x9b31m[red]gone')")
    assert "ValueError: \\x1b[2J\\x9b31m[red]gone" in fault["detail"]
    assert 'File "bot.py"' in fault["detail"]


MEMORY_FILLING_BOTS = {
    "python": (
        "main.py",
        """import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello": print('{"ready":true}')
    if message["type"] == "turn":
        if message["id"] == 3: hoard = b"x" * (600 << 20)
        print(json.dumps({"id": message["id"], "action": 0}))
""",
    ),
    "javascript": (
        "main.js",
        """const hoard = [];
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "hello") console.log('{"ready":true}');
  if (message.type !== "turn") return;
  if (message.id === 3) for (let i = 0; i < 600; i++) hoard.push(new Array(1 << 17).fill(i + 0.5));
  console.log(JSON.stringify({ id: message.id, action: 0 }));
});
""",
    ),
    "java": (
        "Main.java",
        """public class Main {
  static byte[][] hoard = new byte[600][];
  public static void main(String[] args) {
    java.util.Scanner input = new java.util.Scanner(System.in);
    for (int turn = 0; input.hasNextLine(); ) {
      String line = input.nextLine();
      if (line.contains("\\"hello\\"")) System.out.println("{\\"ready\\":true}");
      if (!line.contains("\\"turn\\"")) continue;
      if (++turn == 3) for (int i = 0; i < 600; i++) java.util.Arrays.fill(hoard[i] = new byte[1 << 20], (byte) 1);
      System.out.println("{\\"id\\":" + turn + ",\\"action\\":0}");
    }
  }
}
""",
    ),
    "c": (
        "main.c",
        """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
char *volatile hoard;
int main(void) {
  static char line[1 << 16];
  for (int turn = 0; fgets(line, sizeof line, stdin); fflush(stdout)) {
    if (strstr(line, "\\"hello\\"")) puts("{\\"ready\\":true}");
    if (!strstr(line, "\\"turn\\"")) continue;
    if (++turn == 3) memset(hoard = malloc(600 << 20), 1, 600 << 20);
    printf("{\\"id\\":%d,\\"action\\":0}\\n", turn);
  }
}
""",
    ),
}


@pytest.mark.parametrize("language", [pytest.param(name, marks=needs(name)) for name in MEMORY_FILLING_BOTS])
def test_filling_600_mb_is_a_memory_fault(tmp_path, language):
    name, source = MEMORY_FILLING_BOTS[language]
    write(tmp_path / "hoarder" / name, source)
    fault = faults_of(run(tmp_path, tmp_path / "hoarder", "builtin:random", limits={"move": "30s"}), "hoarder")[0]
    assert fault["kind"] == "memory"
    assert fault["detail"].startswith("On turn 3 ")


def test_memory_is_summed_over_a_bots_processes(tmp_path):
    on_turn = """
        for _ in range(3):
            if os.fork() == 0:
                hoard = b"x" * (30 << 20)
                time.sleep(5)
                os._exit(0)
        time.sleep(5)
    """
    assert first_fault(tmp_path, on_turn, limits={"move": "20s", "memory": "64MB"})["kind"] == "memory"


@needs("c")
def test_a_c_bot_that_never_flushes_is_told_to(tmp_path):
    bot = write(tmp_path / "shy.c", MEMORY_FILLING_BOTS["c"][1].replace("fflush(stdout)", ""))
    row = run(tmp_path, bot, "builtin:random", "builtin:greedy", limits={"startup": "500ms"}).standings()[-1]
    assert (row["bot"], row["mu"], row["sigma"], row["games"]) == ("shy", None, None, 0)
    assert row["excluded"].startswith("startup: ")
    assert "fflush(stdout)" in row["excluded"]
