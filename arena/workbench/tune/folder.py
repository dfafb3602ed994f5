"""Manage a tuning's folder, which holds its journal and the results of each final test.

A final test is a comparison of one set of tuned values with the starting values.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from arena.common import seeds
from arena.common.errors import InputError
from arena.common.progress import ProgressListener, progress_note
from arena.results.store.database import PLAYED
from arena.results.store.folder import move_to_previous_folder, store_path
from arena.results.store.reader import StoreReader
from arena.tournament.previous_run import START_AGAIN_ADVICE, format_changes
from arena.workbench.tune.journal import JOURNAL_FILE, Journal, JournalHeader
from arena.workbench.tune.parameters import Values
from arena.workbench.tune.spec import TuningSpec, json_digest

DEFAULT_TUNINGS_FOLDER = Path("results", "tuning")

_TEST_FOLDER_NAME = re.compile(r"test-[0-9a-f]{10}")


def default_folder(spec: TuningSpec, seed: int | None) -> Path:
    """Return the folder to use without `--out`. The same command gets the same folder, and others get another."""
    name = re.sub(r"[^\w-]+", "-", spec.bot.name)[:60]
    return DEFAULT_TUNINGS_FOLDER / f"{name}-{json_digest(spec.description(), str(seed))[:8]}"


def require_separate_folder(folder: Path, spec: TuningSpec) -> None:
    """Raise InputError if the tuning's folder is the folder of one of its bots.

    The journal would become one of that bot's files, so the next run would find that the bot has changed.
    """
    for bot in (spec.bot, *spec.opponents):
        if bot.has_files and folder.is_dir() and folder.resolve() == Path(bot.origin).resolve():
            raise InputError(
                f"{folder} is the folder of {bot.name} itself. Give --out another, such as {folder / 'tuning'}."
            )


def read_journal(
    folder: Path, spec: TuningSpec, seed: int | None, fresh: bool, listener: ProgressListener
) -> tuple[Journal, int]:
    """Return the folder's journal and the tuning's seed, without writing anything.

    Raise InputError if the journal belongs to a tuning with other settings.
    """
    journal = Journal(folder)
    if not fresh:
        journal.read(listener)
    header = journal.header
    if header is None or not journal.trials:  # A journal without games can be replaced, whatever its settings are.
        return Journal(folder), seeds.new_short_seed() if seed is None else seed
    changes = spec.changes_since(header.subject)
    if seed is not None and str(seed) != header.seed:
        changes.append(f"the seed was {header.seed}, and is now {seed}")
    if changes:
        raise InputError(f"{folder} holds another tuning:\n{format_changes(changes)}\n{START_AGAIN_ADVICE}")
    return journal, int(header.seed)


def begin_journal(journal: Journal, spec: TuningSpec, seed: int, fresh: bool, listener: ProgressListener) -> None:
    """Write the journal's header, unless it has one. An earlier tuning in the folder is first moved aside."""
    if journal.header:
        return
    folder = journal.path.parent
    if find_test_folders(folder) or (fresh and journal.path.exists()):
        backup_folder = move_to_previous_folder(
            folder, [JOURNAL_FILE, *(test.name for test in find_test_folders(folder))]
        )
        listener(progress_note(f"The earlier tuning is now in {backup_folder}."))
    journal.add([JournalHeader(str(seed), spec.description())])


def folder_for_test(folder: Path, values: Values) -> Path:
    return folder / f"test-{json_digest(values)[:10]}"


def find_test_folders(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if _TEST_FOLDER_NAME.fullmatch(path.name)]


def count_stored_games(test_folders: Iterable[Path]) -> int:
    stores = [StoreReader(test) for test in test_folders if store_path(test).exists()]
    return sum(table.games for store in stores for table in store.tables(PLAYED))
