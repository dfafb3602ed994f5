import json
import shutil

import pytest

import arena
from arena.results.store.reader import StoreReader
from tests.report.leagues import HOSTILE, PRIVATE_LOG, PRIVATE_SOURCE
from tests.support import SANDBOX_KEYS, SEED, made_once, write, write_bot


@pytest.fixture(scope="session")
def classroom(tmp_path_factory):
    """Return a class's store, with its report written.

    The class has hostile names, ids in names, a bot that crashes and one that never starts.
    """
    return StoreReader(made_once(tmp_path_factory, "private-course-folder", play_and_report) / "out")


def play_and_report(folder):
    write(folder / "roster.csv", "id,name,login\n00471,Student One,sone\n5550002,Student Two,stwo\n")
    write_bot(folder / "in/bot-471.py", f"print('{PRIVATE_LOG}', file=sys.stderr); reply()")
    write_bot(folder / "in/studenttwo_8642_97531_main.py", "reply(len(message['legal']) - 1)")
    write_bot(folder / "in/crasher.py", f"assert game != 2 or turn % 3, '{PRIVATE_LOG}'\nreply()")
    write(folder / "in/unfinished.py", f"{PRIVATE_SOURCE} = (")
    for number, name in enumerate(HOSTILE):
        write_bot(folder / f"in/hostile{number}/main.py")
        write(folder / f"in/hostile{number}/bot.yaml", f"name: {json.dumps(name, ensure_ascii=False)}")
    league = {
        "name": "</title><b>Course",
        "seed": SEED,
        "seats": [2, 8],
        "games_per_bot": 8,
        "rules": {"board": {"star": 23}},
        "roster": str(folder / "roster.csv"),
        "anonymous": False,
        "staff": [{"name": "reference", "path": "builtin:greedy"}],
        "bots": ["builtin:random", str(folder / "in/*")],
    }
    arena.write_report(arena.run(league | SANDBOX_KEYS, folder / "out", workers=1))


@pytest.fixture
def copy(classroom, tmp_path):
    """Return a copy of the class's results and report, which a test may change."""
    return StoreReader(shutil.copytree(classroom.folder, tmp_path / "copy"))


@pytest.fixture
def game(classroom):
    """Return a game of eight players that nobody forfeited."""
    return next(game for game in classroom.games() if len(game.bots) == 8 and not game.faults)
