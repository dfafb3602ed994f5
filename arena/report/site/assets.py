"""The styles and scripts of replays and of "How to play". Each is joined from small files, so a page asks for few."""

from collections.abc import Iterable
from pathlib import Path

from arena.common.errors import GameError
from arena.report.site.public import Heading
from arena.report.site.rendering import STATIC

_OWN = {
    "base.css": ("base.css",),
    "guide.css": ("marks.css", "guide.css"),
    "guide.js": ("guide.js",),
    "player.css": ("player/frame.css", "player/outlook.css", "player/panels.css"),
    "player.js": (
        "guide.js",
        "player/elements.js",
        "player/address.js",
        "player/outlook.js",
        "player/playback.js",
        "player/controls.js",
    ),
}
_VIEWER_FILES = ("viewer.css", "viewer.js")
_VIEWER_PARTS = "viewer.d"


def replay_assets(heading: Heading) -> dict[str, str]:
    """By file name."""
    assets = {name: _joined(STATIC / part for part in parts) for name, parts in _OWN.items()}
    assets["player.js"] = f"(() => {{\n{assets['player.js']}}})();\n"  # A viewer may use any name for its own.
    viewer = Path(heading.game.viewer) if heading.game and heading.game.viewer else STATIC / "text"
    try:
        for path in (viewer / name for name in _VIEWER_FILES):
            assets[path.name] = _joined([*sorted(viewer.glob(f"{_VIEWER_PARTS}/[!.]*{path.suffix}")), path])
    except (OSError, UnicodeError) as error:
        needed = " and ".join(_VIEWER_FILES)
        raise GameError(
            f"Cannot read the viewer of {heading.game_title}: {error}. It needs {needed}, in UTF-8."
        ) from None
    return assets


def _joined(paths: Iterable[Path]) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)
