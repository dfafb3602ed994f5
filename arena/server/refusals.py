"""Why the server does not do what someone asked."""

from http import HTTPStatus

from arena.common.errors import InputError


class Refused(InputError):
    """Its message is safe to show to whoever asked. Other errors may name the host's files, and go only to staff."""

    def __init__(self, message: str, status: int = HTTPStatus.BAD_REQUEST, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after
