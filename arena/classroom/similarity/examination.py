"""Has the bots answer the same positions, in the sandbox and within a budget of time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from arena.classroom.similarity.play_likeness import FEWEST_POSITIONS, Play
from arena.classroom.similarity.position_job import NO_ANSWER, SHARE_ASKED_AGAIN, Answers, AskBot
from arena.classroom.similarity.positions import POSITIONS, make_script
from arena.classroom.similarity.subjects import Subject
from arena.common.errors import HostError
from arena.common.progress import Listener, Progress
from arena.common.text import listing
from arena.games.registry import GameSpec
from arena.league.bots import cache
from arena.league.bots.spec import BotSpec, Entry, Program
from arena.results.store.reader import StoreReader
from arena.submissions.building.runtime import refuse_exposed
from arena.submissions.discovery import find_bots
from arena.submissions.languages.detection import detect
from arena.tournament.packages import provided
from arena.tournament.stored_versions import revived, stored_setup
from arena.tournament.workers.jobs import Conditions, ProbeHost
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_all, run_one

_SECONDS_FOR_ALL = 30.0
"""Of each worker's, for the bots' thinking."""
_MOST_SECONDS = 15.0
_LEAST_SECONDS = 3.0
"""For a bot that is expected to need less. A busy host must not cut it short."""
_SECONDS_FOR_A_REFERENCE = 4.0

_TOO_SLOW = "too slow to answer enough positions in the time; more --workers give each bot longer"


@dataclass
class Examination:
    play: Play | None = None
    cautions: list[str] = field(default_factory=list)


def examine(
    store: StoreReader, game: GameSpec, subjects: Sequence[Subject], pool: LocalPool, listener: Listener
) -> Examination:
    """Raises HostError or InputError if no bot can be run."""
    settings, examination, left_out = store.settings, Examination(), defaultdict[str, list[Subject]](list)
    sandbox = _has_sandbox(store, pool)
    if not sandbox:
        examination.cautions.append("This host has no sandbox, and the league ran with it off. So did the bots now.")
    conditions = Conditions(game, settings.limits, int(settings.seed), sandbox, settings.allow_read)
    script = make_script(game.load(), settings.seats, conditions.secret)
    encoded, positions = msgspec.json.encode(script), [position for each in script for position in each.positions]

    paces = {version: times.seconds / max(1, times.moves) for version, times in store.move_times().items()}
    seconds, jobs = _seconds_each(list(paces.values()), pool.size), {}
    for subject in filter(_can_run, subjects):
        if obstacle := _obstacle(subject, paces, seconds, sandbox):
            left_out[obstacle].append(subject)
            continue
        try:
            bot = _runnable(subject, store, conditions, listener)
        except HostError as error:
            left_out[f"its packages or files cannot be had: {error}"].append(subject)
        else:
            allowed = max(seconds, _LEAST_SECONDS) if subject.stored else _SECONDS_FOR_A_REFERENCE
            jobs[subject] = AskBot(bot, conditions, encoded, allowed)

    answers = dict(_answers(jobs, pool, listener))
    for subject in jobs:
        if sum(choice != NO_ANSWER for choice in answers[subject].first) < FEWEST_POSITIONS:
            fault = answers.pop(subject).fault
            left_out[f"it failed ({fault}); `arena check` shows why" if fault else _TOO_SLOW].append(subject)
    if answers:
        examination.play = play = Play(positions, {subject: answers[subject] for subject in jobs if subject in answers})
        left_out["it leaves too many choices to chance"] += play.too_random()
        left_out["it follows a rule so plain that anyone might write it"] += play.too_plain()
    for reason, group in left_out.items():
        # The examples that are for another game fail, as they should.
        if names := [subject.name for subject in group if subject.stored or subject.module]:
            examination.cautions.append(f"Not compared in play ({reason}): {listing(names, len(names))}.")
    return examination


def _has_sandbox(store: StoreReader, pool: LocalPool) -> bool:
    """It is used wherever there is one, even if the league was run without."""
    support, protections = run_one(pool, ProbeHost()), store.protections()
    if support.isolation:
        refuse_exposed([store.folder], store.settings.allow_read)
    elif not protections or any(protections):
        raise HostError(f"Bots cannot be isolated here: {support.obstacle}. Use a host where `arena doctor` passes.")
    return support.isolation is not None


def _seconds_each(paces: list[float], workers: int) -> float:
    """What quick bots do not need goes to the slow ones. A pace is the league's mean for a move."""
    seconds = _SECONDS_FOR_ALL * workers
    for number, pace in enumerate(sorted(paces)):
        need, share = pace * POSITIONS * (1 + SHARE_ASKED_AGAIN), seconds / (len(paces) - number)
        if need > share:
            return min(share, _MOST_SECONDS)
        seconds -= need
    return _MOST_SECONDS


def _can_run(subject: Subject) -> bool:
    return subject.stored.source_kept if subject.stored else bool(subject.tree or subject.module)


def _obstacle(subject: Subject, paces: Mapping[str, float], seconds: float, sandbox: bool) -> str | None:
    if (stored := subject.stored) is None:
        return None
    if stored.excluded:
        return "it was left out of the league"
    if not sandbox and stored.version not in paces:
        return "it has played no game yet, and there is no sandbox"
    if paces.get(stored.version, 0) * FEWEST_POSITIONS > seconds * (1 - SHARE_ASKED_AGAIN):
        return _TOO_SLOW
    return None


def _runnable(subject: Subject, store: StoreReader, conditions: Conditions, listener: Listener) -> BotSpec:
    if subject.tree:
        return BotSpec(subject.name, Program(detect(subject.tree), cache.store_tree(subject.tree)))
    if (stored := subject.stored) is None:
        return find_bots([Entry(subject.name)], conditions.game.load())[0]
    return provided([revived(store, stored, stored_setup(store))], conditions.sandbox, listener)[0]


def _answers(jobs: Mapping[Subject, AskBot], pool: LocalPool, listener: Listener) -> Iterator[tuple[Subject, Answers]]:
    subjects = list(jobs)
    listener(Progress("asking", 0, len(jobs)))
    for done, (number, answers) in enumerate(run_all(pool, jobs.values()), 1):
        yield subjects[number], answers
        listener(Progress("asking", done, len(jobs)))
