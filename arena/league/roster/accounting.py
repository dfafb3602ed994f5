"""The one table that accounts for every row of the roster and every submission, and what in it needs a person."""

from collections.abc import Sequence
from pathlib import Path

from arena.common.text import listing
from arena.league.platforms.registry import PLATFORMS
from arena.league.roster.claims import Entrant
from arena.league.roster.matching import MISSING, UNCLEAR, UNMATCHED, Matching

_NAMES_SHOWN = 20
_FIX = (
    "In the league file, `roster: {file: ..., matches: {STUDENT: SUBMISSION}, ignore: [SUBMISSION]}` settles each one."
)


def account_for(matching: Matching, bots: Sequence[Entrant]) -> list[dict[str, str]]:
    """The students in the roster's order, and then the submissions that count for nobody."""
    by_name = {bot.name: bot for bot in bots}

    def about(name: str, note: str) -> dict[str, str]:
        bot = by_name.get(name)
        notes = [note, *(bot.receipt.notes if bot and bot.receipt else ())]
        return {"bot": name, "file": Path(bot.origin).name if bot else "", "note": " ".join(filter(None, notes))}

    rows = [
        {"id": m.student.id, "name": m.student.name, "team": m.student.team, "status": m.status, "matched_by": m.by}
        | about(m.bot, m.note)
        for m in matching.matches
    ]
    nobody = dict.fromkeys(("id", "name", "team", "status", "matched_by"), "")
    return rows + [nobody | {"status": stray.status} | about(stray.bot, stray.note) for stray in matching.strays]


def problems_in(matching: Matching, bots: Sequence[Entrant]) -> list[str]:
    missing = [match.student.label for match in matching.matches if match.status == MISSING]
    unmatched = [stray.bot for stray in matching.strays if stray.status == UNMATCHED]
    unclear = [match.student.full_label for match in matching.matches if match.status == UNCLEAR]
    unclear += [f"the submission {stray.bot}" for stray in matching.strays if stray.status == UNCLEAR]
    problems = list(matching.remarks)
    if missing:
        held = " They get no grade while a submission may yet be theirs." if matching.open_questions else ""
        problems.append(f"On the roster, with no submission: {listing(missing, _NAMES_SHOWN)}.{held}")
    if unmatched:
        problems.append(f"Submissions that match nobody on the roster: {listing(unmatched, _NAMES_SHOWN)}.")
    if unclear:
        problems.append(
            f"Not matched, because it is unclear whose submission is whose: {listing(unclear, _NAMES_SHOWN)}."
        )
    if unmatched or unclear:
        sources = {bot.receipt.platform for bot in bots if bot.receipt and bot.name in matching.open_questions}
        problems.append(" ".join([_FIX, *(platform.advice for platform in PLATFORMS if platform.name in sources)]))
    return problems
