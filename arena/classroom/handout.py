"""Create the folder of a class, with its league file and the handout for students.

The handout copies the league field by field, so that no secret can get into it.
"""

from pathlib import Path

import yaml

from arena.classroom.editable_files import write_with_backup
from arena.common.system.files import write_error
from arena.common.times import format_time
from arena.league.loader import load_league
from arena.league.model import LEAGUE_FILE, League
from arena.report.site.rendering import render
from arena.submissions.discovery import is_builtin
from arena.workbench.scaffold import write_class_league

HANDOUT_FOLDER = "handout"
SUBMISSIONS_FOLDER = "submissions"
ROSTER_FILE = "roster.csv"
PRACTICE_FILE = "practice.yaml"

_TEMPLATES = Path(__file__).with_name("templates")


def write_classroom(folder: Path) -> list[str]:
    """Write the files of a class into the folder, and return the lines to print.

    An existing league file is kept, and the handout is made from it.
    """
    league_file = folder / LEAGUE_FILE
    messages = []
    try:
        if not league_file.exists():
            messages += [f"Wrote {file}" for file in write_class_league(folder)]
            (folder / SUBMISSIONS_FOLDER).mkdir(exist_ok=True)
            if not (folder / ROSTER_FILE).exists():
                (folder / ROSTER_FILE).write_text("id,name,team\n")
        league = load_league(league_file)
        (folder / HANDOUT_FOLDER).mkdir(exist_ok=True)
    except OSError as error:
        raise write_error(folder, error) from None
    for name, data in (("README.md", _render_handout(league)), (PRACTICE_FILE, practice_league(league))):
        file = folder / HANDOUT_FOLDER / name
        # The backup goes outside the handout's folder, because students get everything in that folder.
        if backup := write_with_backup(file, data, backup_folder=folder, private=False):
            messages.append(f"Kept the {name} that was there as {backup}")
        messages.append(f"Wrote {file}")
    return messages


def _builtin_opponents(league: League) -> list[str]:
    """Return the built-in bots that the league lists without a name, arguments or environment of their own."""
    return [entry.path for entry in league.entries if is_builtin(entry) and not (entry.name or entry.args or entry.env)]


def _render_handout(league: League) -> bytes:
    setup = league.setup
    grading = league.grading
    deadline = grading.deadline if grading else None
    opponents = _builtin_opponents(league)
    graded_opponents = [opponent for opponent in opponents if grading and opponent.partition(":")[2] in grading.beat]
    example_opponents = graded_opponents or opponents or ["builtin:random"]
    return (
        render(
            "handout.md",
            _TEMPLATES,
            name=league.name,
            game=setup.game.load().title,
            limits=setup.limits,
            dependencies=setup.dependencies,
            practice=PRACTICE_FILE,
            opponent=example_opponents[0],
            max_grade=grading.max_points if grading else None,
            base=grading.base if grading else 0,
            beat=grading.beat if grading else {},
            rank_bonus=grading.rank_bonus if grading else (),
            within=grading.within if grading else None,
            rounding_step=grading.rounding_step if grading else None,
            deadline=deadline,
            due=f"{format_time(deadline.time.replace(tzinfo=None))} ({deadline.zone})" if deadline else "",
        )
        + b"\n"
    )


def practice_league(league: League) -> bytes:
    """Return a league file with the class's rules and limits, in which students can try their bots."""
    setup = league.setup
    limits = setup.limits
    settings = {
        "name": f"{league.name}: practice",
        "game": Path(setup.game.name).name,
        "rules": dict(setup.game.rules),
        "seats": list(setup.seats),
        "limits": {
            "move": f"{limits.move_ms}ms",
            "bank": f"{limits.bank_ms}ms",
            "startup": f"{limits.startup_ms}ms",
            "memory": f"{limits.memory_mb}MB",
        },
        "packages": {"python": list(setup.dependencies.python)} if setup.dependencies.python else None,
        "dependencies": "fetch" if setup.dependencies.fetch else None,
        "bots": ["my_bot", *(_builtin_opponents(league) or ["builtin:random"])],
    }
    text = yaml.safe_dump(
        {key: value for key, value in settings.items() if value},
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None,
    )
    return f"# The class's rules and limits, to try your bot under them.\n{text}".encode()
