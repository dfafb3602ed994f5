"""Define the error with which the server refuses a request."""

from http import HTTPStatus

from arena.common.errors import InputError


class RequestRefusedError(InputError):
    """The server refuses a request, with a message that is safe to show to the person who sent it.

    Other errors may name the host's files, so only the staff see their messages.
    """

    def __init__(self, message: str, status: int = HTTPStatus.BAD_REQUEST, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after
