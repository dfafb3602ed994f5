"""Check a server's address, so that the server and its clients accept the same addresses."""

from urllib.parse import urlsplit


def parse_origin(url: str) -> str | None:
    """Return the scheme, host and port of a URL, or None unless it is http or https with a host and no user name."""
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not has_host:
        return None
    if "@" in parts.netloc or any(map(str.isspace, parts.netloc)):
        return None
    return f"{parts.scheme}://{parts.netloc}"
