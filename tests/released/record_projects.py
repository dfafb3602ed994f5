"""Makes a store of bots that later releases read otherwise. Run it as record.py says, with 067e66c on the path."""

import json
import shutil
import zipfile
from pathlib import Path

import arena

HERE = Path(__file__).parent
STORE = HERE / "format-1-projects.sqlite"

PLAY = """\
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({{"ready": True}}))
    if message["type"] == "turn":
        print(json.dumps({{"id": message["id"], "action": {} % len(message["legal"])}}))
"""
C_BOT = r"""#include <stdio.h>
#include <string.h>
#ifndef CHOICE
#define CHOICE 0
#endif
static char line[1 << 20];
int main(void) {
    for (int turn = 0; fgets(line, sizeof line, stdin); fflush(stdout)) {
        if (strstr(line, "\"hello\"")) puts("{\"ready\":true}");
        if (strstr(line, "\"turn\"")) printf("{\"id\":%d,\"action\":%d}\n", ++turn, CHOICE);
    }
}
"""
FILES = {
    "copied/bot.py": PLAY.format(0),
    "copied/bot (1).py": PLAY.format(1),
    "linked/real/code.py": PLAY.format(-1),
    "made/bot.c": C_BOT,
    "made/Makefile": "bot: bot.c\n\tcc -DCHOICE=1 -o bot bot.c\n",
    "sharp/main.py": PLAY.format(1),
    "sharp/Tool.cs": "\ufeffclass Tool {}",
    "lone/strategy.py": "def choose(view, legal):\n    return legal[0]\n",
    "packed.7z": "not opened",
}


def set_out(course):
    for name, text in FILES.items():
        (course / name).parent.mkdir(parents=True, exist_ok=True)
        (course / name).write_text(text, encoding="utf-8")
    (course / "linked/main.py").symlink_to("real/code.py")
    with zipfile.ZipFile(course / "copied/final.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("bot.py"), PLAY.format(2))


def play(course, games_per_bot, **options):
    league = {"bots": [f"{course}/in/*"], "seats": 2, "seed": 2**99, "rules": {"board": {"star": 4}}}
    return arena.run(league | {"games_per_bot": games_per_bot}, course / "out", workers=1, **options)


def outcomes(results):
    return [[game["bots"], game["places"], len(game["events"])] for game in results.games(events=True)]


def main():
    course = Path("/srv/projects")
    set_out(course / "in")
    play(course, 6)
    shutil.copyfile(course / "out/results.sqlite", STORE)
    (HERE / "projects.json").write_text(json.dumps(outcomes(play(course, 12))) + "\n")
    shutil.rmtree(course)


if __name__ == "__main__":
    main()
