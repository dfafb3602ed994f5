"""Sets out a class's folder. The handout is made from the league field by field, so that no secret can get into it."""

from pathlib import Path

import yaml

from arena.classroom.editable_files import write_keeping
from arena.common.system.files import cannot_write
from arena.common.times import show_time
from arena.league.loader import load_league
from arena.league.model import LEAGUE_FILE, League
from arena.report.site.rendering import render
from arena.submissions.discovery import is_builtin
from arena.workbench.scaffold import write_class_league

HANDOUT, SUBMISSIONS, ROSTER = "handout", "submissions", "roster.csv"
PRACTICE = "practice.yaml"

_TEMPLATES = Path(__file__).with_name("templates")


def write_classroom(folder: Path) -> list[str]:
    """A league file that is there is kept, and the handout follows it. Returns what to say."""
    path, said = folder / LEAGUE_FILE, []
    try:
        if not path.exists():
            said += [f"Wrote {file}" for file in write_class_league(folder)]
            (folder / SUBMISSIONS).mkdir(exist_ok=True)
            if not (folder / ROSTER).exists():
                (folder / ROSTER).write_text("id,name,team\n")
        league = load_league(path)
        (folder / HANDOUT).mkdir(exist_ok=True)
    except OSError as error:
        raise cannot_write(folder, error) from None
    for name, data in (("README.md", _handout(league)), (PRACTICE, practice_league(league))):
        file = folder / HANDOUT / name
        # Outside the handout, which goes to students whole.
        if kept := write_keeping(file, data, kept_in=folder):
            said.append(f"Kept the {name} that was there as {kept}")
        said.append(f"Wrote {file}")
    return said


def _opponents(league: League) -> list[str]:
    return [entry.path for entry in league.entries if is_builtin(entry) and not (entry.name or entry.args or entry.env)]


def _handout(league: League) -> bytes:
    setup, grading = league.setup, league.grading
    deadline = grading.deadline if grading else None
    opponents = _opponents(league)
    graded = [each for each in opponents if grading and each.partition(":")[2] in grading.beat]
    return (
        render(
            "handout.md",
            _TEMPLATES,
            name=league.name,
            game=setup.game.load().title,
            limits=setup.limits,
            dependencies=setup.dependencies,
            practice=PRACTICE,
            opponent=(graded or opponents or ["builtin:random"])[0],
            top=grading.top if grading else None,
            base=grading.base if grading else 0,
            beat=grading.beat if grading else {},
            rank_bonus=grading.rank_bonus if grading else (),
            within=grading.within if grading else None,
            deadline=deadline,
            due=f"{show_time(deadline.time.replace(tzinfo=None))} ({deadline.zone})" if deadline else "",
        )
        + b"\n"
    )


def practice_league(league: League) -> bytes:
    setup, limits = league.setup, league.setup.limits
    keys = {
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
        "bots": ["my_bot", *(_opponents(league) or ["builtin:random"])],
    }
    text = yaml.safe_dump(
        {key: value for key, value in keys.items() if value},
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None,
    )
    return f"# The class's rules and limits, to try your bot under them.\n{text}".encode()
