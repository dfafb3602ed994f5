"""Measure practice games on a live competition, and what they cost its ladder and its checks."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from statistics import quantiles
from typing import Any

from arena.results.store.database import PLAYED, SET_ASIDE
from arena.results.store.reader import StoreReader
from arena.server.competition import Competition
from arena.server.editions import visible_edition
from arena.server.jobs import waiting_jobs
from bench.competition import Student, create_class, enrol, serving, upload_and_wait, wait_for
from bench.measuring import format_samples, print_figure

BOTS = 40
PLAYERS = 100
SECONDS_BETWEEN_MOVES = 5
"""At the page's normal speed, a person's turn comes about half as often."""
SECONDS_PER_STAGE = 30
SEATS = [{}, {"bot": "builtin:expert"}, {"bot": "builtin:heuristic"}, {"bot": "builtin:greedy"}]


def practice_games(folder: Path, repeats: int) -> None:
    """Take turns between a stage in which nobody plays and one in which many do."""
    served = create_class(folder)
    with serving(folder) as port:
        students = [Student(port, secret) for secret in enrol(served)]
        for student in students[:BOTS]:
            student.upload()
        wait_for(lambda: not waiting_jobs(served.database) and visible_edition(served).games > 500)
        states = [_ask(student, type="start", players=SEATS)["state"] for student in students[:PLAYERS]]
        rates: dict[int, list[float]] = {0: [], PLAYERS: []}
        verdicts: dict[int, list[float]] = {0: [], PLAYERS: []}
        moves: list[float] = []
        for players in (0, PLAYERS) * repeats:
            stop = threading.Event()
            with ThreadPoolExecutor(PLAYERS) as threads:
                games = [threads.submit(_play, students[n], states, n, stop, moves) for n in range(players)]
                rates[players].append(_ladder_rate(served))
                verdicts[players] += [upload_and_wait(student)[1] for student in students[:3]]
                stop.set()
                for game in games:
                    game.result()
        for players in rates:
            print_figure(f"{players} people playing: the ladder's games a second", format_samples(rates[players], 1))
            print_figure("  upload to verdict, s", format_samples(verdicts[players], 1))
        median_ms, p95_ms = (1000 * quantiles(moves, n=20)[index] for index in (9, 18))
        print_figure(f"  {len(moves):,} moves: half and 95% within, ms", f"{median_ms:,.0f}, {p95_ms:,.0f}")
        reviews = [_seconds_to_review(student) for student in students[PLAYERS:][:repeats]]
        print_figure("the review of a game of four, s", format_samples(reviews, 1))


def _ask(student: Student, **request: object) -> Any:
    while True:
        status, reply = student.request("/play/api", json.dumps(request).encode(), "application/json")
        if status != 202:
            assert status == 200, reply
            return json.loads(reply)
        time.sleep(0.3)  # The page waits as long.


def _step(student: Student, state: Any, rng: Random) -> Any:
    known = {"game": state["id"], "since": state["since"] + len(state["events"])}
    if turn := state["turn"]:
        return _ask(student, type="choose", turn=turn["number"], choice=rng.randrange(len(turn["legal"])), **known)
    return _ask(student, type="look", **known)


def _play(student: Student, states: list[Any], number: int, stop: threading.Event, seconds: list[float]) -> None:
    rng = Random(number)
    while not stop.wait(rng.uniform(0, 2 * SECONDS_BETWEEN_MOVES)):
        started = time.monotonic()
        states[number] = _step(student, states[number], rng)["state"]
        seconds.append(time.monotonic() - started)


def _ladder_rate(served: Competition) -> float:
    def stored_games() -> int:
        store = StoreReader(served.folder).snapshot()
        return sum(table.games for state in (PLAYED, SET_ASIDE) for table in store.tables(state))

    before = stored_games()
    time.sleep(SECONDS_PER_STAGE)
    return (stored_games() - before) / SECONDS_PER_STAGE


def _seconds_to_review(student: Student) -> float:
    state, rng = _ask(student, type="start", players=SEATS)["state"], Random(0)
    while not state["places"]:
        state = _step(student, state, rng)["state"]
        time.sleep(0.25)  # This keeps within the server's limit.
    started = time.monotonic()
    _ask(student, type="review", game=state["id"])
    return time.monotonic() - started
