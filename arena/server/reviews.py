"""Review a version's games as `arena explain` does, when its team asks for that."""

from dataclasses import dataclass
from http import HTTPStatus

import msgspec

from arena.report.explanations import publish_explanation
from arena.report.site.pages import GameCard
from arena.report.site.public import CostlyChoice, PublicExplanation
from arena.results.store.reader import StoreReader
from arena.server import jobs
from arena.server.competition import Competition
from arena.server.errors import RequestRefusedError
from arena.server.jobs import QueuedJob
from arena.server.public_names import ladder_public_names
from arena.server.publisher import game_cards
from arena.server.uploads import Upload

MAX_REVIEWS_PER_HOUR = 10


@dataclass(frozen=True)
class VersionReview:
    """A version review is stored as a job's result, as JSON with these field names."""

    explanation: PublicExplanation
    cards: dict[str, GameCard]


def request_review(competition: Competition, team: int, upload: Upload) -> None:
    """Queue a review of this version, unless one is already waiting."""
    database = competition.database
    if upload.version not in competition.ladder_versions.read().versions:
        raise RequestRefusedError("That version has played no games to explain.", HTTPStatus.CONFLICT)
    with database.transaction():
        if all(job.done for job in jobs.latest_jobs(database, jobs.EXPLAIN, [upload.version], 1)):
            jobs.require_within_rate(database, jobs.EXPLAIN, team, MAX_REVIEWS_PER_HOUR, "review")
            jobs.add_job(database, jobs.EXPLAIN, team, upload.version)


def make_review(competition: Competition, job: QueuedJob) -> bytes:
    store = StoreReader(competition.folder).snapshot()
    aliases = ladder_public_names(competition, store.settings)
    explanation, examples = publish_explanation(store, store.bot(job.version), aliases)
    review = VersionReview(explanation, game_cards(map(store.game, examples), aliases))
    return msgspec.json.encode(review, enc_hook=lambda number: number.item())  # The hook converts NumPy's numbers.


def latest_review_job(competition: Competition, version: str) -> QueuedJob | None:
    return next(iter(jobs.latest_jobs(competition.database, jobs.EXPLAIN, [version], 1)), None)


def read_review(competition: Competition, job: QueuedJob) -> VersionReview | None:
    """Return the review that a job made, or None if the job has no stored result."""
    result = jobs.read_result(competition.database, job)
    return None if result is None else msgspec.json.decode(result, type=VersionReview)


def reviewed_choices(competition: Competition, version: str, game_label: str) -> list[CostlyChoice]:
    """Return the costly choices that a version's latest review found in one game."""
    job = latest_review_job(competition, version)
    review = read_review(competition, job) if job else None
    return review.explanation.choices_in(game_label) if review else []
