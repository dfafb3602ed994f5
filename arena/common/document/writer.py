"""Write nodes as YAML that the parser reads back as the same values."""

from collections.abc import Callable, Iterator

import yaml

from arena.common.document.nodes import Node


def format_document(root: Node, new_text: Callable[[Node], str | None]) -> str:
    """Return the document as YAML, without comments. `new_text` gives a scalar's new text, or None to keep it."""
    start = yaml.StreamStartEvent(), yaml.DocumentStartEvent()
    end = yaml.DocumentEndEvent(), yaml.StreamEndEvent()
    return str(yaml.emit([*start, *_events(root, new_text), *end], allow_unicode=True, width=120))


def _events(node: Node, new_text: Callable[[Node], str | None]) -> Iterator[yaml.Event]:
    if isinstance(node.value, dict):
        yield yaml.MappingStartEvent(None, None, True)
        for key, value in node.value.items():
            yield _scalar(key, quoted=key in ("~", "null"))
            yield from _events(value, new_text)
        yield yaml.MappingEndEvent()
    elif isinstance(node.value, list):
        yield yaml.SequenceStartEvent(None, None, True)
        for item in node.value:
            yield from _events(item, new_text)
        yield yaml.SequenceEndEvent()
    elif node.value is None:
        yield _scalar("~", quoted=False)
    else:
        yield _scalar(new_text(node) or node.value, node.quoted)


def _scalar(text: str, quoted: bool) -> yaml.ScalarEvent:
    return yaml.ScalarEvent(None, None, (True, True), text, style="'" if quoted else None)
