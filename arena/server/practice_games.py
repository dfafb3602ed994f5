"""Let each account play one practice game against the built-in bots.

The game is a file, and the practice workers answer its requests. So it holds no process between moves, and takes no
place from a check or from the ladder.
"""

import threading
from concurrent.futures import Future, wait

import msgspec

from arena.practice.requests import BadRequestError, ReviewRequest, Start, parse_request
from arena.server.competition import Competition
from arena.server.errors import RequestRefusedError
from arena.server.practice_worker import PracticeWorker
from arena.server.rate_limit import RateLimit

MAX_GAMES_PER_HOUR = 30
MAX_REQUESTS_PER_MINUTE = 240

_MAX_WAITING_THREADS = 4
"""Only this many of the server's threads wait for a worker, so that the others stay free for uploads and pages."""
_SECONDS_TO_WAIT = 2.0


class PracticeGames:
    def __init__(self, competition: Competition) -> None:
        self._competition = competition
        # A review takes seconds, so it has its own worker, and holds up nobody's move.
        self._move_worker, self._review_worker = PracticeWorker(competition.folder), PracticeWorker(competition.folder)
        self._games = RateLimit(MAX_GAMES_PER_HOUR, 3600, f"The limit is {MAX_GAMES_PER_HOUR} new games an hour.")
        self._requests = RateLimit(MAX_REQUESTS_PER_MINUTE, 60, "You are playing faster than this server allows.")
        self._under_way: dict[int, tuple[bytes, Future[bytes]]] = {}
        """Each account has at most one request under way. The value is that request, and its reply."""
        self._lock = threading.Lock()
        self._waiting_threads = threading.BoundedSemaphore(_MAX_WAITING_THREADS)

    def start(self) -> None:
        self._move_worker.start()
        self._review_worker.start()

    def stop(self) -> None:
        self._move_worker.stop()
        self._review_worker.stop()

    def answer(self, account: int, body: bytes) -> bytes | None:
        """Return the reply as JSON, or None if it is not ready. The same request should then be sent again."""
        reply = self._reply_under_way(account, body)
        if reply is None:
            return None
        if self._waiting_threads.acquire(blocking=False):
            try:
                wait([reply], _SECONDS_TO_WAIT)
            finally:
                self._waiting_threads.release()
        if not reply.done():
            return None
        with self._lock:
            if self._under_way.get(account) == (body, reply):
                del self._under_way[account]
        return reply.result()

    def _reply_under_way(self, account: int, body: bytes) -> Future[bytes] | None:
        """Pass a new request to a worker, and return its future reply. Return None while another one is under way."""
        try:
            request = parse_request(body)
        except BadRequestError as error:
            raise RequestRefusedError(str(error)) from None
        with self._lock:
            earlier_body, earlier_reply = self._under_way.get(account, (None, None))
            if earlier_body == body:
                return earlier_reply
            if earlier_reply and not earlier_reply.done():
                return None
            self._requests.count(account)
            if isinstance(request, Start):
                self._games.count(account)
            worker = self._review_worker if isinstance(request, ReviewRequest) else self._move_worker
            reply = worker.submit(self._competition.practice_file(account), msgspec.json.encode(request))
            self._under_way[account] = body, reply
            return reply
