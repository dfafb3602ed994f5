"""Serve the page for a projector.

It follows the ladder. After the competition closes, it shows the places as the staff reveal them.
"""

from flask import Blueprint, Response

from arena.report.site.names import display_names
from arena.server import editions, final_results
from arena.server.competition import OPEN
from arena.server.deadlines import Calendar
from arena.server.web.access import ANYONE, open_to
from arena.server.web.context import current_competition, render_page
from arena.server.web.forms import fingerprint

routes = Blueprint("projector", __name__)


@routes.get("/projector")
@open_to(ANYONE)
def projector() -> Response:
    competition = current_competition()
    if competition.stage != OPEN:
        outcome = final_results.read_outcome(competition)
        steps = final_results.revealed_steps(competition, outcome) if outcome else []
        return render_page(
            "reveal.html",
            seen=fingerprint(outcome and outcome.places),
            is_ready=outcome is not None,
            steps_shown=len(steps),
            ranks=outcome.steps[:-1] if outcome else [],
            places=[place for place in outcome.places if place.rank in steps] if outcome else [],
            top_table=outcome.top_table if outcome and 0 in steps else None,
        )
    edition = editions.visible_edition(competition)
    calendar = Calendar(competition)
    rows = [row for row in edition.standings if row["score"] is not None]
    return render_page(
        "projector.html",
        rows=rows,
        names=display_names(row["bot"] for row in rows),
        edition=edition,
        is_frozen=editions.frozen_number(competition) is not None,
        due=calendar.format_deadline(),
    )
