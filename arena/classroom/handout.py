"""Create the folder of a class, with its league file and the handout for students.

The handout copies the league field by field, so that no secret can get into it.
"""

import re
from pathlib import Path

import yaml

from arena.classroom.editable_files import write_with_backup
from arena.common.decoding import decode_text
from arena.common.errors import InputError
from arena.common.system.files import write_error
from arena.common.times import format_time
from arena.games.registry import DEFAULT_GAME, OPENSPIEL_PREFIX, describe_opening, find_game
from arena.league.grading import SIMILAR_OFF, Benchmark
from arena.league.loader import load_league, require_same_game
from arena.league.model import LEAGUE_FILE, League
from arena.referee.openings import only_bots_vary
from arena.report.site.rendering import render
from arena.results.ratings.repeats import OPENINGS_ADVICE
from arena.sdk.builtin import PREFIX, builtin_target
from arena.submissions.discovery import is_builtin
from arena.workbench.scaffold import game_files, game_name_beside, league_files, with_default_openings, write_new_files

HANDOUT_FOLDER = "handout"
SUBMISSIONS_FOLDER = "submissions"
ROSTER_FILE = "roster.csv"
PRACTICE_FILE = "practice.yaml"

_README = "README.md"
_TEMPLATES = Path(__file__).with_name("templates")
_START_MARK = "<!-- arena: start. Teachers, your own text above this line is kept when you renew the handout. -->"
_END_MARK = "<!-- arena: end. Teachers, write your own text below this line. It is kept too. -->"
_GENERATED_PART = re.compile(r"<!--\s*arena: start\b.*?<!--\s*arena: end\b.*?-->", re.DOTALL)


def write_classroom(folder: Path, game: str | None = None) -> list[str]:
    """Write the files of a class into the folder, and return the lines to print.

    An existing league file is kept, and the handout is made from it. Otherwise the league plays `game`.
    """
    league_file = folder / LEAGUE_FILE
    messages = []
    try:
        if not league_file.exists():
            new_files = league_files("classroom.yaml", find_game(game or DEFAULT_GAME))
            messages += [f"Wrote {file}" for file in write_new_files(folder, new_files)]
            (folder / SUBMISSIONS_FOLDER).mkdir(exist_ok=True)
            if not (folder / ROSTER_FILE).exists():
                (folder / ROSTER_FILE).write_text("id,name,team\n")
        league = load_league(league_file)
        require_same_game(game, league.setup.game, league_file)
        _require_builtin_bots(league)
        practice = {folder / HANDOUT_FOLDER / name: data for name, data in practice_files(league).items()}
        for file in practice:
            file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise write_error(folder, error) from None
    readme = folder / HANDOUT_FOLDER / _README
    files = {readme: _renew_readme(readme, league), **practice}
    for file, data in files.items():
        # The backup goes outside the handout's folder, because students get everything in that folder.
        if backup := write_with_backup(file, data, backup_folder=folder, private=False):
            messages.append(f"Kept a copy of the old {file.name} as {backup}")
        messages.append(f"Wrote {file}")
    if only_bots_vary(league.setup.game.load()) and with_default_openings(league.setup.game).openings:
        messages.append(f"This game has no chance, so two bots may play the same game every time. {OPENINGS_ADVICE}")
    return messages


def _require_builtin_bots(league: League) -> None:
    """Raise InputError if the league lists a built-in bot of another game, which the handout would recommend."""
    game = league.setup.game.load()
    for entry in filter(is_builtin, league.entries):
        try:
            builtin_target(game, entry.path)
        except InputError as error:
            raise InputError(
                f"{entry.where}{error} Change `beat` to match, or start from this game's own league file with "
                f"`arena init NEW_FOLDER --classroom --game {game_name_beside(league.setup.game)}`."
            ) from None


def _renew_readme(readme: Path, league: League) -> bytes:
    """Return the README with arena's part written anew. The teacher's text before and after that part is kept."""
    try:
        old_text = decode_text(readme.read_bytes()).replace("\r\n", "\n") if readme.is_file() else ""
    except OSError as error:
        raise InputError(
            f"Cannot read {readme}: {error.strerror}. It was not changed, so that its text is not lost."
        ) from None
    old_part = _GENERATED_PART.search(old_text)
    before, after = (old_text[: old_part.start()], old_text[old_part.end() :]) if old_part else ("", "\n")
    return f"{before}{_START_MARK}\n\n{_render_handout(league).strip()}\n\n{_END_MARK}{after}".encode()


def _builtin_opponents(league: League) -> list[str]:
    """Return the built-in bots that the league lists without a name, arguments or environment of their own."""
    return [entry.path for entry in league.entries if is_builtin(entry) and not (entry.name or entry.args or entry.env)]


def _practice_benchmarks(league: League) -> dict[str, Benchmark]:
    """Return the benchmarks that students can play at home, which are those of the built-in bots."""
    names = {opponent.partition(":")[2] for opponent in _builtin_opponents(league)}
    beat = league.grading.beat if league.grading else {}
    return {name: benchmark for name, benchmark in beat.items() if name in names}


def _render_handout(league: League) -> str:
    setup = league.setup
    grading = league.grading
    deadline = grading.deadline if grading else None
    practice_beat = _practice_benchmarks(league)
    example_opponents = [PREFIX + name for name in practice_beat] or _builtin_opponents(league) or ["builtin:random"]
    game = setup.game.load()
    is_default_game = setup.game.name == DEFAULT_GAME
    return render(
        "handout.md",
        _TEMPLATES,
        name=league.name,
        game=game.title or game.name,
        is_default_game=is_default_game,
        how_to_play=[] if is_default_game else game.how_to_play(),
        game_file=None if setup.game.source is None else game_name_beside(setup.game),
        opening=describe_opening(game),
        needs_openspiel=setup.game.name.startswith(OPENSPIEL_PREFIX),
        measures_luck=not setup.luck_off and game.luck_model() is not None,
        match_opponents=" ".join(example_opponents[:1] * (game.min_players - 1)),
        limits=setup.limits,
        dependencies=setup.dependencies,
        practice=PRACTICE_FILE,
        practice_beat=practice_beat,
        opponent=example_opponents[0],
        grading=grading,
        similar=grading.similar if grading else SIMILAR_OFF,
        deadline=deadline,
        due=f"{format_time(deadline.time.replace(tzinfo=None))} ({deadline.zone})" if deadline else "",
    ).decode()


def practice_files(league: League) -> dict[str, bytes]:
    """Return all the files that students need in order to play the class's game at home."""
    return {PRACTICE_FILE: _practice_league(league), **game_files(league.setup.game)}


def _practice_league(league: League) -> bytes:
    """Return a league file with the class's rules, limits and points, in which students can try their bots."""
    setup = league.setup
    limits = setup.limits
    settings = {
        "name": f"{league.name}: practice",
        "game": game_name_beside(setup.game),
        "openings": setup.game.openings,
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
        **_practice_grading(league),
    }
    text = yaml.safe_dump(
        {key: value for key, value in settings.items() if value or value is False},
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None,
    )
    return f"# The class's rules, limits and points, to try your bot under them.\n{text}".encode()


def _practice_grading(league: League) -> dict[str, object]:
    """Return the keys that `arena estimate` needs. They hold nothing about a student."""
    grading, benchmarks = league.grading, _practice_benchmarks(league)
    if grading is None or not benchmarks:
        return {}
    keys = {"base": grading.base, "beat": {name: _benchmark_keys(benchmark) for name, benchmark in benchmarks.items()}}
    if grading.within:
        keys |= {"within": grading.within, "max_games": grading.max_games}
    if grading.rounding_step:
        keys["round"] = grading.rounding_step
    return {
        "seats": [2] if grading.within else list(league.setup.seats),
        "games_per_bot": league.games_per_bot,
        "luck": "off" if league.setup.luck_off else None,
        "anonymous": False,
        "grading": keys | {"similar": SIMILAR_OFF},
    }


def _benchmark_keys(benchmark: Benchmark) -> dict[str, object]:
    share = f"{100 * benchmark.share:g}%"
    if benchmark.start is None:
        return {"points": benchmark.points, "share": share}
    return {"points": benchmark.points, "from": f"{100 * benchmark.start:g}%", "to": share}
