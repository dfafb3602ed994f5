"""Add up the reviews of a bot's games into rows, and put the significant rows into words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from arena.common.text import format_count
from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.results.ratings.outcomes import Floats
from arena.results.store.records import StoredGame
from arena.workbench.explain.estimates import estimate_mean, ratio_by_game
from arena.workbench.explain.result import Explanation, Row
from arena.workbench.explain.review_job import ChoiceDifference, GameReview

_Candidate = tuple[GameReview, ChoiceDifference]
"""A candidate for an example is a difference, with the review of its game."""

_MAX_EXAMPLES = 5

_COSTLIEST_TEMPLATES = {
    "by_difference": "Its most costly habit: it {kind}",
    "by_decision": "Its most costly kind of decision: {kind}",
    "by_position": "Its most costly kind of position: {kind}",
}


@dataclass(frozen=True)
class ReviewSummary:
    """A review summary combines the reviews of two or more games of one bot."""

    reviews: Sequence[GameReview]
    games: Mapping[int, StoredGame]
    game: Game
    has_costs: bool
    """This is false if the game has no coach to estimate what a choice costs."""
    costs_add_up: bool
    """This is true if the other bot is the one that the coach plays on with after each choice.

    Only then is the total cost equal to the gap between the two bots, in games against the other bot.
    """

    def add_to(self, explanation: Explanation) -> Explanation:
        """Return the explanation with the statistics, the rows, the examples and the findings filled in."""
        explanation = replace(explanation, reviewed=len(self.reviews), statistics=self._statistics_rows())
        if explanation.versus is None:
            return explanation
        turn_counts = sum((review.turn_counts for review in self.reviews), Counter[tuple[str, str]]())
        decision_counts = Counter[str]()
        position_counts = Counter[str]()
        for (decision_kind, position_kind), turns in turn_counts.items():
            decision_counts[decision_kind] += turns
            position_counts[position_kind] += turns
        # A kind of difference has no count of turns, because only the turns that differed have one.
        difference_kinds = {
            difference.difference_kind: None for review in self.reviews for difference in review.differences
        }
        # Each row is one statistical test, and so is the total.
        tests = 1 + len(decision_counts) + len(position_counts) + len(difference_kinds)
        explanation = replace(
            explanation,
            total=self._cost_row(None, "all", turn_counts.total(), tests),
            by_decision=self._cost_rows("decision_kind", decision_counts, tests),
            by_position=self._cost_rows("position_kind", position_counts, tests) if self.has_costs else [],
            by_difference=self._cost_rows("difference_kind", difference_kinds, tests) if self.has_costs else [],
        )
        examples = self._choose_examples(explanation)
        return replace(explanation, examples=examples, findings=_describe_findings(explanation, self.costs_add_up))

    def _cost_rows(self, attribute: str, turns_by_kind: Mapping[str, int | None], tests: int) -> list[Row]:
        """Return a row for each kind, sorted by falling cost, or by falling count if there are no costs."""
        rows = [self._cost_row(attribute, kind, turns, tests) for kind, turns in sorted(turns_by_kind.items())]
        sort_key = "cost" if self.has_costs else "differed"
        return sorted(rows, key=lambda row: -row[sort_key])

    def _cost_row(self, attribute: str | None, kind: str, turns: int | None, tests: int) -> Row:
        """Return the row for the differences whose `attribute` equals `kind`, or for all if `attribute` is None."""

        def is_included(difference: ChoiceDifference) -> bool:
            return attribute is None or getattr(difference, attribute) == kind

        costs_by_game = [
            [difference.cost for difference in review.differences if is_included(difference)] for review in self.reviews
        ]
        row: Row = {"kind": kind, "asked": turns, "differed": sum(map(len, costs_by_game))}
        if not self.has_costs:
            return row | {"cost": None, "cost_interval": None, "clear": False}
        totals = np.array([sum(costs) for costs in costs_by_game], float)
        cost = estimate_mean(totals, self._table_ids(self.reviews))
        return row | {
            "cost": round(cost.value, 4),
            "cost_interval": cost.interval(),
            "clear": cost.is_significant(tests),
        }

    def _choose_examples(self, explanation: Explanation) -> list[Row]:
        """Return a few examples, at most one from each game. If choices are priced, each example is clearly costly."""
        candidates = [(review, difference) for review in self.reviews for difference in review.differences]
        if self.has_costs:
            costly_kinds = {row["kind"] for row in explanation.by_difference if row["clear"] and row["cost"] > 0}
            candidates = _clearly_costly(candidates, costly_kinds)
        first_of_game: dict[int, _Candidate] = {}
        for review, difference in candidates:
            first_of_game.setdefault(review.game, (review, difference))
        chosen = list(first_of_game.values())[:_MAX_EXAMPLES]
        return [self._example_row(review, difference) for review, difference in chosen]

    def _example_row(self, review: GameReview, difference: ChoiceDifference) -> Row:
        names = self.games[review.game].player_names
        with blaming_game(self.game.name):
            played_text = self.game.show_action(difference.played, names)
            other_text = self.game.show_action(difference.other, names)
        return {
            "game": review.game,
            "player": review.player,
            "move": difference.event,
            "decision": difference.decision_kind,
            "position": difference.position_kind or None,
            "difference": difference.difference_kind or None,
            "view": difference.view,
            "played": difference.played,
            "other": difference.other,
            "in_words": [played_text, other_text],
            "cost": None if difference.fair_cost is None else round(difference.fair_cost.value, 4),
        }

    def _statistics_rows(self) -> list[Row]:
        """Return a row for each of the game's statistics, with the bot's value and its opponents' value.

        The opponents' value comes from the same games, so it has the same mix of table sizes.
        """
        reviews = [review for review in self.reviews if review.statistics]
        names = list(reviews[0].statistics[0]) if len(reviews) > 1 else []
        return [self._statistics_row(name, reviews, len(names)) for name in names]

    def _statistics_row(self, name: str, reviews: Sequence[GameReview], tests: int) -> Row:
        # Both arrays have a row for each game, which holds an amount and a number of occasions.
        bot_counts = np.zeros((len(reviews), 2))
        opponent_counts = np.zeros((len(reviews), 2))
        for number, review in enumerate(reviews):
            versions = self.games[review.game].versions
            counts = np.array([statistics.get(name, (0, 0)) for statistics in review.statistics], float)
            is_bot = np.array(versions) == versions[review.player]
            bot_counts[number] = counts[is_bot].mean(axis=0)
            opponent_counts[number] = counts[~is_bot].mean(axis=0)
        bot_ratios = _ratios_or_none(bot_counts)
        opponent_ratios = _ratios_or_none(opponent_counts)
        row: Row = {
            "name": name,
            "value": _rounded_mean(bot_ratios),
            "field": _rounded_mean(opponent_ratios),
            "gap_interval": None,
            "clear": False,
        }
        if bot_ratios is not None and opponent_ratios is not None:
            cases = min(int(np.count_nonzero(bot_counts[:, 1])), int(np.count_nonzero(opponent_counts[:, 1])))
            gap = estimate_mean(bot_ratios - opponent_ratios, self._table_ids(reviews))._replace(cases=cases)
            row.update(gap_interval=gap.interval(), clear=gap.is_significant(tests))
        return row

    def _table_ids(self, reviews: Sequence[GameReview]) -> list[int]:
        return [self.games[review.game].table for review in reviews]


def _clearly_costly(candidates: Sequence[_Candidate], costly_kinds: set[str]) -> list[_Candidate]:
    """Return the candidates whose fair cost is clear. Those of a costly kind come first, and then the costliest."""
    tests = sum(difference.fair_cost is not None for _, difference in candidates)
    clear = []
    for review, difference in candidates:
        cost = difference.fair_cost
        if cost is not None and cost.value > 0 and cost.is_significant(tests):
            priority = difference.difference_kind in costly_kinds, cost.value
            clear.append((priority, review, difference))
    clear.sort(key=itemgetter(0), reverse=True)
    return [(review, difference) for _, review, difference in clear]


def _ratios_or_none(counts: Floats) -> Floats | None:
    """Return the ratio of amount to occasions for each game, or None if there was no occasion in any game."""
    amounts, occasions = counts.T
    return ratio_by_game(amounts, occasions) if occasions.any() else None


def _rounded_mean(values: Floats | None) -> float | None:
    return None if values is None else round(float(values.mean()), 4)


def _describe_findings(explanation: Explanation, costs_add_up: bool) -> list[str]:
    """Return sentences about the total, the most costly row of each list, and the bot's best kind of difference."""
    total, versus = explanation.total, explanation.versus
    assert total is not None
    if not total["differed"]:
        return [f"It made the same choice as {versus} in all {format_count(total['asked'], 'decision')}."]
    opening = f"It chose differently from {versus} in {total['differed'] / total['asked']:.0%} of its decisions"
    if total["cost"] is None:
        return [f"{opening}."]
    if not costs_add_up:
        findings = [
            f"{opening}. Each choice is judged separately, so the costs do not add up to the gap between the two."
        ]
    elif total["clear"]:
        if total["cost"] > 0:
            effect = f"costs it {_format_points(total)} a game. Its opponents' mistakes give some of that back"
        else:
            effect = f"gains it {_format_points(total)} a game"
        findings = [f"{opening}. In all, this {effect}."]
    else:
        findings = [f"{opening}. These games cannot tell whether that costs or gains in all."]
    for attribute, template in _COSTLIEST_TEMPLATES.items():
        costly_rows = [row for row in getattr(explanation, attribute) if row["clear"] and row["cost"] > 0]
        if costly_rows:
            worst = costly_rows[0]
            findings.append(f"{template.format(kind=worst['kind'])}, at {_format_points(worst)}.")
    if len(findings) == 1:
        findings.append("No kind of choice clearly costs it anything.")
    gaining_rows = [row for row in explanation.by_difference if row["clear"] and row["cost"] < 0]
    if gaining_rows:
        best = gaining_rows[-1]
        findings.append(f"Its best habit: it {best['kind']}, which gains {_format_points(best)}.")
    return findings


def _format_points(row: Row) -> str:
    """Format a row's cost and its interval in percentage points, without a sign."""
    low, high = sorted(abs(end) for end in row["cost_interval"])
    return f"{100 * abs(row['cost']):.1f} percentage points ({100 * low:.1f} to {100 * high:.1f})"
