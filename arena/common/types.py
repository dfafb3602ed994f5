"""Type aliases that several packages share."""

from typing import Any

Json = dict[str, Any]
"""A JSON object, such as a message, a view or an event."""
