"""Make each button act once, and only on the state that its page showed.

Every form has a random `form_id`, so a double tap or a reload is recognised. A form may also have `seen`, which is a
fingerprint of what its page showed. A script sends neither, and each of its requests is acted on.
"""

import hashlib
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from http import HTTPStatus
from weakref import WeakValueDictionary

from flask import Response, flash, g, make_response, request, session
from flask.typing import ResponseReturnValue

from arena.common.errors import HostError
from arena.server.database import Database
from arena.server.errors import RequestRefusedError

_SECONDS_TO_KEEP_A_RESPONSE = 600
_MAX_RESPONSES_KEPT = 500
_SECONDS_TO_REMEMBER_A_FORM = 365 * 86_400


class FormGuard:
    """A form guard answers a repeated form with the first response.

    Responses are kept only in memory and not for long, because they may hold a sign-in link.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._responses: dict[str, tuple[float, Response]] = {}
        self._form_locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()
        self._staff_lock = threading.Lock()

    def act_once(self, view: Callable[[], ResponseReturnValue]) -> ResponseReturnValue:
        """Call the view of a POST request, unless its form was sent before."""
        # The staff act one at a time, so that none changes what another has just compared with their page.
        with self._staff_lock if g.viewer and g.viewer.is_staff else nullcontext():
            if not request.form.get("form_id"):
                return view()
            key = _hash_of_request()
            with self._lock:
                form_lock = self._form_locks.setdefault(key, threading.Lock())
            with form_lock:
                if earlier := self._earlier_response(key):
                    return earlier
                response = make_response(view())
                self._remember(key, response)
                return response

    def _earlier_response(self, key: str) -> Response | None:
        sent_at, response = self._responses.get(key, (0.0, None))
        if response and time.monotonic() - sent_at < _SECONDS_TO_KEEP_A_RESPONSE:
            if response.status_code == HTTPStatus.SEE_OTHER:
                flash("You sent that form twice, but it was done only once.")
            return _copy_of(response)
        if self._database.value("SELECT 1 FROM used_forms WHERE hash = ?", key):
            raise RequestRefusedError(
                "That was done already, so it was not done again. To repeat it, go back and reload the page.",
                HTTPStatus.CONFLICT,
            )
        return None

    def _remember(self, key: str, response: Response) -> None:
        with self._lock:
            self._responses[key] = time.monotonic(), _copy_of(response)
            if len(self._responses) > _MAX_RESPONSES_KEPT:
                del self._responses[next(iter(self._responses))]
        # The action has succeeded, so a full disk must not make it look as if it had failed.
        with suppress(HostError), self._database.transaction():
            self._database.execute("DELETE FROM used_forms WHERE time < ?", time.time() - _SECONDS_TO_REMEMBER_A_FORM)
            self._database.execute("REPLACE INTO used_forms VALUES (?, ?)", key, time.time())


def fingerprint(*shown: object) -> str:
    """Return the value of a form's `seen` field, for a page that shows these things."""
    return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]


def require_as_seen(current_fingerprint: str) -> None:
    """Refuse a form whose page showed something other than what is true now."""
    if request.form.get("seen", current_fingerprint) != current_fingerprint:
        raise RequestRefusedError(
            "Something changed after that page was shown, so nothing was done. Go back, reload the page, and look "
            "again.",
            HTTPStatus.CONFLICT,
        )


def _hash_of_request() -> str:
    """Return a hash of who sent the form, and of all that it holds. A form that was edited since is a new one."""
    fields = [(name, value) for name, value in request.form.items(multi=True) if name != "csrf_token"]
    sender = g.viewer and g.viewer.id, session.get("csrf_token")
    digest = hashlib.sha256(repr((sender, request.path, fields)).encode())
    for _, file in request.files.items(multi=True):
        digest.update(repr((file.filename, hashlib.sha256(file.read()).digest())).encode())
        file.seek(0)
    return digest.hexdigest()


def _copy_of(response: Response) -> Response:
    response.direct_passthrough = False
    return Response(response.get_data(), response.status_code, response.headers.copy())
