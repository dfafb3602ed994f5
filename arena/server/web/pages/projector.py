"""A page for a wall. It follows the ladder, and after the close shows the places as the staff reveal them."""

from flask import Blueprint, Response

from arena.report.site.names import legible
from arena.server import editions, final_results
from arena.server.competition import OPEN
from arena.server.deadlines import Calendar
from arena.server.web.access import ANYONE, open_to
from arena.server.web.context import competition, page

routes = Blueprint("projector", __name__)


@routes.get("/projector")
@open_to(ANYONE)
def projector() -> Response:
    served = competition()
    if served.stage != OPEN:
        result = final_results.outcome_of(served)
        steps = final_results.revealed_steps(served, result) if result else []
        return page(
            "reveal.html",
            is_ready=result is not None,
            shown=len(steps),
            ranks=result.steps[:-1] if result else [],
            places=[place for place in result.places if place.rank in steps] if result else [],
            top_table=result.top_table if result and 0 in steps else None,
        )
    edition, calendar = editions.shown_edition(served), Calendar(served)
    rows = [row for row in edition.standings if row["score"] is not None]
    return page(
        "projector.html",
        rows=rows,
        names=legible(row["bot"] for row in rows),
        edition=edition,
        is_frozen=editions.frozen_number(served) is not None,
        due=calendar.shown_deadline(),
    )
