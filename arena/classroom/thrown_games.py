"""Ask about two students whose results against each other are very different from what their other games predict."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from arena.classroom import questions
from arena.classroom.questions import Question, make_question
from arena.common.text import format_count
from arena.league.grading import Grading
from arena.results.ratings.outcomes import Outcomes
from arena.results.ratings.surprises import find_surprises, totals_without_luck
from arena.results.store.records import StoredBot


def ask_about_pairs(
    outcomes: Outcomes, grading: Grading, bots: Sequence[StoredBot]
) -> defaultdict[str, list[Question]]:
    """Return the questions by the name of a student's bot. Both bots of a pair wait for the same question."""
    asked = defaultdict[str, list[Question]](list)
    versions = {bot.name: bot.version for bot in bots}
    if not _points_depend_on_classmates(outcomes, grading):
        return asked
    shared, ahead = outcomes.pairwise_totals()
    for surprise in find_surprises(*totals_without_luck(outcomes), _indexes(outcomes, versions)):
        games = int(shared[surprise.winner, surprise.loser])
        share = ahead[surprise.winner, surprise.loser] / games
        winner, loser = outcomes.names[surprise.winner], outcomes.names[surprise.loser]
        question = make_question(
            questions.THROWN,
            sorted([versions[winner], versions[loser]]),
            f"{winner} finished ahead of {loser} in {share:.0%} of their "
            f"{format_count(games, 'game')}. All the other games predict {surprise.expected:.0%}, and luck "
            "cannot explain the gap. One strategy may suit the other unusually well, or a bot may play differently "
            "when it meets the other.",
            "Count these games, and give the grades as they are.",
            "Watch their games with `arena replay`. To leave one bot's games out of everybody's grade, take it out of "
            "the league and run with --update. Do that before you give the other grades out.",
        )
        asked[winner].append(question)
        asked[loser].append(question)
    return asked


def _points_depend_on_classmates(outcomes: Outcomes, grading: Grading) -> bool:
    """Return whether ranks give points, or a classmate can sit at a table where a student plays for points."""
    return bool(grading.rank_bonus or (grading.beat and any(block.seats > 2 for block in outcomes.blocks)))


def _indexes(outcomes: Outcomes, names: Collection[str]) -> list[int]:
    return [index for index, name in enumerate(outcomes.names) if name in names]
