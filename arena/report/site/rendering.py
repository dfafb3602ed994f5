"""Render Jinja templates. Values are escaped, except in Markdown templates."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arena.common.limits import format_duration
from arena.common.text import format_count, printable, summarise_failure

STATIC = Path(__file__).with_name("static")

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "frame-src 'self'; frame-ancestors 'self'; form-action 'self'; base-uri 'none'"
)
"""A server sends its pages with this policy, so they have no inline scripts or styles."""

_TEMPLATES = Path(__file__).with_name("templates")
_NO_VALUE = "\N{EN DASH}"


def render(template: str, folder: Path = _TEMPLATES, /, **values: object) -> bytes:
    return printable(_environment(folder).get_template(template).render(values)).encode()


def compile_templates(folder: Path) -> None:
    """Compile a folder's templates now. On a server, each of many first requests would otherwise do that at once."""
    for path in folder.glob("*.html"):
        _environment(folder).get_template(path.name)


def ordinal(number: int) -> str:
    suffix = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def _format_number(value: float | None, pattern: str = ",") -> str:
    return _NO_VALUE if value is None else format(value, pattern)


def _format_milliseconds(value: float | None) -> str:
    if value is None:
        return _NO_VALUE
    decimals = 2 if value < 10 else 0
    return f"{value:,.{decimals}f} ms"


@cache
def _environment(folder: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([folder, _TEMPLATES]),
        autoescape=lambda name: not (name or "").endswith(".md"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        counted=format_count,
        ordinal=ordinal,
        figure=_format_number,
        milliseconds=_format_milliseconds,
        duration=format_duration,
        failure_summary=summarise_failure,
    )
    environment.globals["zip"] = zip
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
