"""Makes a graded class from several platforms' files. Run it as record.py says, with 067e66c on the path."""

import shutil
import subprocess
import sys
from pathlib import Path

import arena

HERE = Path(__file__).parent
STORE, GRADES = HERE / "format-1-class.sqlite", HERE / "class-grades.csv"

PLAY = """\
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({{"ready": True}}))
    if message["type"] == "turn":
        print(json.dumps({{"id": message["id"], "action": {} % len(message["legal"])}}))
"""
LATER = "51001-88001 - Dee Moe - Nov 3, 2026 1140 PM"
FILES = {
    "in/Ann Lee_11_assignsubmission_file_/bot.py": PLAY.format(0),
    "in/roeben_102_5004_bot-1.py": PLAY.format(1),
    "in/cy_poe_final.py": PLAY.format(2),
    "in/51001-88001 - Dee Moe - Nov 3, 2026 915 AM/bot.py": PLAY.format(3),
    f"in/{LATER}/bot.py": PLAY.format(4),
    "in/00600.py": "oops(",
    "roster.csv": "id,name,team,bot\n001,Ann Lee,,\n002,Ben Roe,red,\n003,Cy Poe,,\n"
    f'004,Dee Moe,,"{LATER}"\n005,Eve Noe,red,\n00600,Flo Joe,,\n',
}


def set_out(course):
    for name, text in FILES.items():
        (course / name).parent.mkdir(parents=True, exist_ok=True)
        (course / name).write_text(text)


def play(course, games_per_bot, **options):
    league = {"bots": [f"{course}/in/*"], "staff": ["builtin:random"], "format": "gauntlet", "seats": 2, "seed": 2**99}
    league |= {"rules": {"board": {"star": 4}}, "roster": f"{course}/roster.csv", "games_per_bot": games_per_bot}
    league["grading"] = {"base": 8, "beat": {"random": {"points": 6, "share": "50%"}}, "rank_bonus": [2, 1]}
    return arena.run(league, course / "out", workers=1, **options)


def main():
    course = Path("/srv/class")
    set_out(course)
    play(course, 8)
    subprocess.run([sys.executable, "-P", "-m", "arena", "grades", course / "out", "--out", GRADES], check=True)
    shutil.copyfile(course / "out/results.sqlite", STORE)
    shutil.rmtree(course)


if __name__ == "__main__":
    main()
