"""Keep a graded league's comparison with its results, so that grading again gives the same questions at once."""

import hashlib
from contextlib import closing
from pathlib import Path

import msgspec

from arena.classroom.similarity.api import Scope, compare_bots
from arena.classroom.similarity.page import write_page
from arena.classroom.similarity.result import Similarity
from arena.common.progress import ProgressListener, progress_note
from arena.common.text import format_count
from arena.league.grading import SIMILAR_OFF
from arena.results.store.reader import StoreReader
from arena.results.store.writer import StoreWriter


class StoredComparisons:
    """This gives the comparison of a league's bots. It compares them only if the store has no answer."""

    def __init__(self, store: StoreReader, workers: int | None, listener: ProgressListener) -> None:
        self._store = store
        self._workers = workers
        self._listener = listener
        self._unsaved: dict[str, Similarity] = {}

    def get(self, scope: Scope) -> Similarity:
        return self.find(scope) or self.compare(scope)

    def find(self, scope: Scope) -> Similarity | None:
        digest = self._digest(scope)
        if digest in self._unsaved:
            return self._unsaved[digest]
        data = self._store.similarity(digest)
        return msgspec.json.decode(data, type=Similarity) if data else None

    def compare(self, scope: Scope) -> Similarity:
        similarity = compare_bots(self._store, scope, self._workers, self._listener)
        self._unsaved[self._digest(scope)] = similarity
        return similarity

    def save(self) -> None:
        if self._unsaved:
            with closing(StoreWriter(self._store.folder)) as writer:
                for digest, similarity in self._unsaved.items():
                    writer.add_similarity(digest, msgspec.json.encode(similarity))
            self._unsaved.clear()

    def _digest(self, scope: Scope) -> str:
        versions = [(bot.name, bot.version, bot.staff, bool(bot.excluded)) for bot in self._store.bots()]
        inputs = [versions, scope.teams, scope.students, scope.grading.earlier_results]
        return hashlib.sha256(msgspec.json.encode(inputs, order="sorted")).hexdigest()


def compare_and_store(store: StoreReader, workers: int | None, listener: ProgressListener) -> Similarity:
    """Compare the bots under the last run's terms, store the result, and write its page.

    A stored comparison is used again only if it was complete, and if no other folder may have changed since.
    """
    comparisons = StoredComparisons(store, workers, listener)
    scope = Scope.of(store, store.settings.grading, store.settings.full_roster)
    similarity = comparisons.find(scope)
    if similarity is None or similarity.play_failure or scope.grading.earlier_results:
        similarity = comparisons.compare(scope)
        comparisons.save()
    write_page(similarity, store.folder)
    return similarity


def compare_after_run(folder: Path, workers: int | None, listener: ProgressListener) -> None:
    """Compare the bots of a graded league, unless the run was cut short or the league asks for no comparison."""
    store = StoreReader(folder).snapshot()
    grading = store.settings.grading
    if grading and grading.similar != SIMILAR_OFF and store.has_played() and not store.games_to_play():
        similarity = compare_and_store(store, workers, listener)
        if similarity.flags:
            pairs = format_count(len(similarity.flags), "pair")
            listener(progress_note(f"The comparison of the bots flagged {pairs}. `arena grades` says more."))
