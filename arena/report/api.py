"""Write a report, or the page of a single game."""

import os
from dataclasses import dataclass
from pathlib import Path

from arena.common.atomic import replacing_folder, write_atomically
from arena.common.errors import InputError
from arena.common.progress import ProgressListener, ignore_progress, progress_note
from arena.common.system.files import write_error
from arena.referee.logs import GameLogs
from arena.report.aliases import Aliases
from arena.report.feedback import write_feedback
from arena.report.games import GamePublisher
from arena.report.public_data import publish_league
from arena.report.site.pages import write_site
from arena.report.site.replay import ReplayRenderer
from arena.results.store.folder import REPORT_FOLDER
from arena.results.store.reader import StoreReader


@dataclass(frozen=True)
class Report:
    """A report consists of a public web site and private feedback."""

    index: Path
    """This is the site's first page. Its folder is safe to publish."""
    feedback: Path
    """This folder has a private file for each bot."""


def write_report(
    folder: str | os.PathLike[str],
    *,
    anonymous: bool = False,
    review: int | None = None,
    progress: ProgressListener | None = None,
) -> Report:
    """Write the web site and the private feedback into a results folder, as `arena report` does.

    `review` is the number of each bot's games that are reviewed to explain its choices.
    """
    if review is not None and not (isinstance(review, int) and review >= 0):
        raise InputError(f"The games to review are {review!r}. Give a whole number, or 0 for none.")
    store = StoreReader(Path(folder)).snapshot()
    listener = progress or ignore_progress

    def add_note(note: str) -> None:
        listener(progress_note(note))

    with replacing_folder(store.folder / REPORT_FOLDER, "report", add_note=add_note) as draft:
        aliases = Aliases(store.settings, store.bots(), anonymous)
        league, game_ids = publish_league(store, aliases, review, listener)
        write_site(league, map(GamePublisher(store, aliases).game, game_ids), draft)
    return Report(store.folder / REPORT_FOLDER / "index.html", write_feedback(store, anonymous, add_note))


def write_replay(store: StoreReader, game_id: int, path: Path, logs: GameLogs | None = None) -> Path:
    """Write one game's replay as a single file, and return its path. Without `logs`, it is safe to publish."""
    store = store.snapshot()
    games = GamePublisher(store, Aliases(store.settings, store.bots(), anonymous=False))
    page = ReplayRenderer(games.heading).page(games.game(game_id), logs=logs)
    try:
        if path.is_file() and path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{path} exists and is not a web page. Choose a name that ends in .html.")
        if logs is not None and path.resolve().is_relative_to((store.folder / REPORT_FOLDER).resolve()):
            raise InputError(f"{path} is in the public report, and a page with logs is private. Choose another folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        if logs is None:
            path.write_bytes(page)
        else:
            write_atomically(path, page, private=True)
    except OSError as error:
        raise write_error(path, error) from None
    return path
