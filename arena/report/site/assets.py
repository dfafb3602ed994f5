"""Join the small styles and scripts of a replay into a few assets, so that a page asks for few files."""

from collections.abc import Iterable
from pathlib import Path

from arena.common.errors import GameError
from arena.report.site.public import Heading
from arena.report.site.rendering import STATIC

TEXT_VIEWER = STATIC / "text"

_ASSET_PARTS = {
    "base.css": ("base.css",),
    "guide.css": ("marks.css", "guide.css"),
    "guide.js": ("guide.js",),
    "player.css": ("player/frame.css", "player/outlook.css", "player/log.css", "player/panels.css"),
}
_PLAYER_SCRIPTS = ("elements.js", "panels.js", "address.js", "outlook.js", "log.js", "playback.js", "controls.js")


def replay_assets(heading: Heading) -> dict[str, str]:
    """Return the styles and scripts of a replay, by file name."""
    assets = {name: join_files(STATIC / part for part in parts) for name, parts in _ASSET_PARTS.items()}
    assets["player.js"] = join_scripts([STATIC / "guide.js", *(STATIC / "player" / name for name in _PLAYER_SCRIPTS)])
    viewer = Path(heading.game.viewer) if heading.game and heading.game.viewer else TEXT_VIEWER
    return assets | read_viewer_files(viewer, "viewer", heading.game_title)


def read_viewer_files(folder: Path, stem: str, game_title: str) -> dict[str, str]:
    """Return a viewer's STEM.css and STEM.js by file name. The files of the subfolder STEM.d are put before each."""
    names = (f"{stem}.css", f"{stem}.js")
    try:
        return {
            name: join_files([*sorted(folder.glob(f"{stem}.d/[!.]*{Path(name).suffix}")), folder / name])
            for name in names
        }
    except (OSError, UnicodeError) as error:
        raise GameError(
            f"Cannot read the viewer of {game_title}: {error}. It needs {' and '.join(names)}, in UTF-8."
        ) from None


def join_scripts(paths: Iterable[Path]) -> str:
    """Join scripts inside a function, which hides their names from the viewer's script."""
    return f"(() => {{\n{join_files(paths)}}})();\n"


def join_files(paths: Iterable[Path]) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)
