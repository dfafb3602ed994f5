"""A tuning's folder: its journal, and a comparison's results for each set of values that was tested."""

import re
from collections.abc import Iterable
from pathlib import Path

from arena.common import seeds
from arena.common.errors import InputError
from arena.common.progress import Listener, note
from arena.results.store.database import PLAYED
from arena.results.store.folder import set_aside, store_path
from arena.results.store.reader import StoreReader
from arena.tournament.previous_run import START_AGAIN, listed
from arena.workbench.tune.journal import JOURNAL_FILE, Header, Journal
from arena.workbench.tune.parameters import Values
from arena.workbench.tune.subject import Subject, digest_of

DEFAULT_HOME = Path("results", "tuning")

_TEST = re.compile(r"test-[0-9a-f]{10}")


def default_folder(subject: Subject, seed: int | None) -> Path:
    """The same command finds the same folder, and any other a new one."""
    name = re.sub(r"[^\w-]+", "-", subject.bot.name)[:60]
    return DEFAULT_HOME / f"{name}-{digest_of(subject.description(), str(seed))[:8]}"


def require_apart(folder: Path, subject: Subject) -> None:
    """The journal would be one of that bot's files, and the bot would have changed by the next run."""
    for bot in (subject.bot, *subject.opponents):
        if bot.has_files and folder.is_dir() and folder.resolve() == Path(bot.origin).resolve():
            raise InputError(
                f"{folder} is the folder of {bot.name} itself. Give --out another, such as {folder / 'tuning'}."
            )


def read_journal(
    folder: Path, subject: Subject, seed: int | None, fresh: bool, listener: Listener
) -> tuple[Journal, int]:
    """With the tuning's seed. Nothing is written yet."""
    journal = Journal(folder)
    if not fresh:
        journal.read(listener)
    if (header := journal.header) is None or not journal.trials:  # Without a game, it binds nobody.
        return Journal(folder), seeds.new_typable() if seed is None else seed
    changes = subject.changes_since(header.subject)
    if seed is not None and str(seed) != header.seed:
        changes.append(f"the seed was {header.seed}, and is now {seed}")
    if changes:
        raise InputError(f"{folder} holds another tuning:\n{listed(changes)}\n{START_AGAIN}")
    return journal, int(header.seed)


def begin_journal(journal: Journal, subject: Subject, seed: int, fresh: bool, listener: Listener) -> None:
    """Unless it has begun."""
    if journal.header:
        return
    folder = journal.path.parent
    if tests_in(folder) or (fresh and journal.path.exists()):
        earlier = set_aside(folder, [JOURNAL_FILE, *(test.name for test in tests_in(folder))])
        listener(note(f"The earlier tuning is now in {earlier}."))
    journal.add([Header(str(seed), subject.description())])


def folder_for_test(folder: Path, values: Values) -> Path:
    return folder / f"test-{digest_of(values)[:10]}"


def tests_in(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if _TEST.fullmatch(path.name)]


def games_in(tests: Iterable[Path]) -> int:
    stores = [StoreReader(test) for test in tests if store_path(test).exists()]
    return sum(table.games for store in stores for table in store.tables(PLAYED))
