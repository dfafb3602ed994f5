"""Define the type aliases that several packages share."""

from typing import Any

Json = dict[str, Any]
"""This is a JSON object, such as a message, a view or an event."""
