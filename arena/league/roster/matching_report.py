"""Report how the submissions were matched to the roster, and which problems the teacher has to solve."""

from collections.abc import Sequence
from pathlib import Path

from arena.common.text import MAX_NAMES_SHOWN, format_list
from arena.league.platforms.registry import PLATFORMS
from arena.league.roster.claims import MatchableBot
from arena.league.roster.matching import BY_GROUP, MISSING, UNCLEAR, UNMATCHED, Matching

_FIX = (
    "In the league file, `roster: {file: ..., matches: {STUDENT: SUBMISSION}, ignore: [SUBMISSION]}` settles each one."
)


def matching_rows(matching: Matching, bots: Sequence[MatchableBot]) -> list[dict[str, str]]:
    """Return a row for each student in the roster's order, and then one for each submission that counts for nobody."""
    by_name = {bot.name: bot for bot in bots}

    def submission_columns(name: str, note: str) -> dict[str, str]:
        bot = by_name.get(name)
        notes = [note]
        if bot and bot.receipt:
            notes += bot.receipt.notes
        return {"bot": name, "file": Path(bot.origin).name if bot else "", "note": " ".join(filter(None, notes))}

    rows = []
    for match in matching.matches:
        student = match.student
        row = {
            "id": student.id,
            "name": student.name,
            "team": student.team,
            "status": match.status,
            "matched_by": match.matched_by,
        }
        rows.append(row | submission_columns(match.bot, match.note))
    for unused in matching.unused_submissions:
        row = {"id": "", "name": "", "team": "", "status": unused.status, "matched_by": ""}
        rows.append(row | submission_columns(unused.bot, unused.note))
    return rows


def describe_unused_submissions(matching: Matching) -> list[str]:
    names = [unused.bot for unused in matching.unused_submissions if unused.status in (UNMATCHED, UNCLEAR)]
    return [f"These submissions count for nobody: {format_list(names, MAX_NAMES_SHOWN)}."] if names else []


def describe_matching_problems(matching: Matching, bots: Sequence[MatchableBot]) -> list[str]:
    missing = [match.label for match in matching.matches if match.status == MISSING]
    unmatched = [unused.bot for unused in matching.unused_submissions if unused.status == UNMATCHED]
    unclear = [match.student.full_label for match in matching.matches if match.status == UNCLEAR]
    unclear += [f"the submission {unused.bot}" for unused in matching.unused_submissions if unused.status == UNCLEAR]
    problems = list(matching.remarks)
    in_doubt = [f"{match.label} ({match.student.team})" for match in matching.matches if match.matched_by == BY_GROUP]
    if in_doubt:
        problems.append(
            f"For these students, only a classmate in their group sent a bot: {format_list(in_doubt)}. Add `teams: "
            "on` to the league file if the groups are teams, and `teams: off` if they are not."
        )
    if missing:
        caveat = " They get no grade while a submission may still be theirs." if matching.unresolved_submissions else ""
        problems.append(
            f"These students on the roster have no submission: {format_list(missing, MAX_NAMES_SHOWN)}.{caveat}"
        )
    if unmatched:
        problems.append(f"These submissions match nobody on the roster: {format_list(unmatched, MAX_NAMES_SHOWN)}.")
    if unclear:
        problems.append(
            "These students are not matched, because it is unclear which submission is theirs: "
            f"{format_list(unclear, MAX_NAMES_SHOWN)}."
        )
    if unmatched or unclear:
        platform_names = {
            bot.receipt.platform for bot in bots if bot.receipt and bot.name in matching.unresolved_submissions
        }
        problems.append(
            " ".join([_FIX, *(platform.advice for platform in PLATFORMS if platform.name in platform_names)])
        )
    return problems
