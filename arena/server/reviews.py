"""`arena explain`, for a team that asks for it."""

from dataclasses import dataclass
from http import HTTPStatus

import msgspec

from arena.report.explanations import publish_explanation
from arena.report.site.pages import GameCard
from arena.report.site.public import PublicExplanation
from arena.results.store.reader import StoreReader
from arena.server import jobs
from arena.server.competition import Competition
from arena.server.jobs import Job
from arena.server.public_names import names_on_the_ladder
from arena.server.publisher import cards_for
from arena.server.refusals import Refused
from arena.server.uploads import Upload

REVIEWS_AN_HOUR = 10


@dataclass(frozen=True)
class Review:
    explanation: PublicExplanation
    cards: dict[str, GameCard]


def ask_for_a_review(competition: Competition, upload: Upload) -> None:
    database = competition.database
    if upload.version not in competition.lineup.read().versions:
        raise Refused("That version has played no games to explain.", HTTPStatus.CONFLICT)
    with database.transaction():
        if all(job.done for job in jobs.latest_jobs(database, upload.team, jobs.EXPLAIN, 1, upload.version)):
            jobs.require_within_rate(database, jobs.EXPLAIN, upload.team, REVIEWS_AN_HOUR, "review")
            jobs.add_job(database, jobs.EXPLAIN, upload.team, upload.version)


def make_review(competition: Competition, job: Job) -> bytes:
    store = StoreReader(competition.folder).snapshot()
    aliases = names_on_the_ladder(competition, store.settings)
    explanation, examples = publish_explanation(store, store.bot(job.version), aliases)
    review = Review(explanation, cards_for(map(store.game, examples), aliases))
    return msgspec.json.encode(review, enc_hook=lambda number: number.item())  # NumPy's numbers.


def review_from(competition: Competition, job: Job) -> Review | None:
    result = jobs.result_of(competition.database, job)
    return None if result is None else msgspec.json.decode(result, type=Review)
