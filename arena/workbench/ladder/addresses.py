"""What may be a server's address. The server and its clients must agree."""

from urllib.parse import urlsplit


def origin_in(url: str) -> str | None:
    """Its scheme, host and port. None unless it is http or https, with a host and without a user."""
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        return None
    return f"{parts.scheme}://{parts.netloc}" if is_usable else None
