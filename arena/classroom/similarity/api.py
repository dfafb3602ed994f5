"""Provide `arena.similar`, which compares the students' bots with each other and with the references.

A reference is a program that anyone can read: a starter kit, an example or a built-in bot. A flag is a pair of bots for
a person to look at.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arena.classroom.borrowing import kits_of
from arena.classroom.similarity import cautions, compared_bots
from arena.classroom.similarity.compared_bots import ComparedBot
from arena.classroom.similarity.flags import FlagFinder
from arena.classroom.similarity.ngrams import CodeHashes, HashCode
from arena.classroom.similarity.play_comparison import PlayResult, compare_play
from arena.classroom.similarity.result import Similarity
from arena.classroom.teammates import students_by_bot, teams_by_bot
from arena.common.errors import GameError, HostError, InputError
from arena.common.progress import Progress, ProgressListener, ignore_progress
from arena.league.grading import Grading
from arena.league.roster.student import Roster
from arena.results.store.folder import results_folder
from arena.results.store.reader import StoreReader
from arena.submissions.building.cache_cleanup import using_cache
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import Pool, run_all

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Scope:
    """A scope says which bots are compared."""

    teams: Mapping[str, str]
    """This maps the name of each student's bot to its team, which may be empty."""
    students: Mapping[str, frozenset[str]]
    """This says whose work each bot is, so that nobody is paired with their own bot in the earlier results."""
    grading: Grading
    """The grading names the earlier results, and the bots that count as staff because they give points."""

    @classmethod
    def of(cls, store: StoreReader, grading: Grading | None, roster: Roster | None) -> "Scope":
        grading = grading or Grading()
        bots = [bot for bot in store.bots() if bot.language != "builtin" and not bot.is_staff_under(grading)]
        students = students_by_bot(bots, roster) if grading.earlier_results else {}
        return cls(teams_by_bot(bots, roster), students, grading)


def similar(
    folder: PathLike,
    *,
    also: PathLike | Sequence[PathLike] = (),
    workers: int | None = None,
    progress: ProgressListener | None = None,
) -> Similarity:
    """Find the pairs of bots that may be copies, as `arena similar` does. `also` names other results folders.

    This changes no grade, and writes nothing into the folder.
    """
    store = StoreReader(Path(folder)).snapshot()
    grading = store.settings.grading or Grading()
    other_folders = [also] if isinstance(also, str | os.PathLike) else also
    grading = replace(
        grading, earlier_results=(*grading.earlier_results, *(os.fspath(other) for other in other_folders))
    )
    return compare_bots(
        store, Scope.of(store, grading, store.settings.full_roster), workers, progress or ignore_progress
    )


@using_cache()
def compare_bots(store: StoreReader, scope: Scope, workers: int | None, listener: ProgressListener) -> Similarity:
    league_bots = list(compared_bots.load_league_bots(store, scope.teams, scope.students, scope.grading))
    team_copies = _find_team_copies(league_bots)
    bots = [bot for bot in league_bots if bot.name not in team_copies]
    for earlier in _open_earlier_results(store, scope.grading.earlier_results):
        bots += compared_bots.load_earlier_bots(earlier, store.folder)
    bots += compared_bots.load_kits(kits_of(store))
    play = PlayResult()
    play_failure = ""
    if published_folder := compared_bots.find_published_folder():
        bots += compared_bots.load_examples(published_folder)
    with LocalPool(workers) as pool:
        try:
            game = store.game_spec()
            bots += compared_bots.load_builtin_bots(game.load())
            if any(bot.role == "student" and bot.stored and bot.stored.source_kept for bot in bots):
                play = compare_play(store, game, bots, pool, listener)
        except (GameError, HostError, InputError) as error:
            play_failure = f"Play was not compared, so a translation into another language is not found. {error}"
        codes = _hash_all_code(bots, pool, listener)
    finder = FlagFinder(codes, play.play)
    all_cautions = [
        *cautions.uncompared_code_cautions(codes),
        *cautions.common_code_caution(finder.only_common_code, sum(bot.is_by_a_student for bot in bots)),
        *cautions.starter_caution(finder.only_starter_code),
        "" if published_folder else cautions.NO_EXAMPLES,
        play_failure,
        *play.cautions,
    ]
    return Similarity(
        store.settings.name,
        list(scope.teams),
        finder.flags(),
        list(filter(None, all_cautions)),
        team_copies=team_copies,
        large_group=[bot.name for bot in finder.large_group()],
        bare_kits=finder.bare_kits(),
        play_failure=play_failure,
    )


def _find_team_copies(bots: Sequence[ComparedBot]) -> dict[str, str]:
    """Map each bot that has the same files as a teammate's bot to the name of the first such bot."""
    first_names: dict[tuple[str, str], str] = {}
    copies = {}
    for bot in bots:
        if bot.team and bot.stored:
            first_name = first_names.setdefault((bot.team, bot.stored.fingerprint), bot.name)
            if first_name != bot.name:
                copies[bot.name] = first_name
    return copies


def _open_earlier_results(store: StoreReader, folders: Sequence[str]) -> list[StoreReader]:
    """Open each folder once. The league's own folder is skipped, because a glob may have matched it."""
    by_real_path = {os.path.realpath(results_folder(Path(folder))): Path(folder) for folder in folders}
    by_real_path.pop(os.path.realpath(store.folder), None)
    return [StoreReader(folder).snapshot() for folder in by_real_path.values()]


def _hash_all_code(
    bots: Sequence[ComparedBot], pool: Pool, listener: ProgressListener
) -> dict[ComparedBot, CodeHashes]:
    codes: dict[int, CodeHashes] = {}
    listener(Progress("reading", 0, len(bots)))
    for number, code in run_all(pool, (HashCode(bot.sources.files) for bot in bots)):
        codes[number] = code
        listener(Progress("reading", len(codes), len(bots)))
    return {bot: codes[number] for number, bot in enumerate(bots)}
