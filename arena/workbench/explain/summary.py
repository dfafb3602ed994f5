"""Adds reviews up into rows, and says in words what is beyond doubt."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from arena.common.text import count
from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.results.store.records import StoredGame
from arena.workbench.explain.estimates import mean_of, ratio_by_game
from arena.workbench.explain.result import Explanation, Row
from arena.workbench.explain.review_job import Difference, Review

EXAMPLES = 5

_WORDING = {
    "by_difference": "Its costliest habit: it {kind}",
    "by_decision": "Its costliest kind of decision: {kind}",
    "by_position": "Its costliest kind of position: {kind}",
}


@dataclass(frozen=True)
class Summary:
    """Of two or more reviews."""

    reviews: Sequence[Review]
    games: Mapping[int, StoredGame]
    game: Game
    is_priced: bool
    adds_up: bool
    """Whether the other bot is the one that plays on in the coach's model. Only then is the total their gap."""

    def added_to(self, explanation: Explanation) -> Explanation:
        explanation = replace(explanation, reviewed=len(self.reviews), statistics=self._statistics())
        if explanation.versus is None:
            return explanation
        asked = sum((review.asked for review in self.reviews), Counter[tuple[str, str]]())
        decisions, positions = Counter[str](), Counter[str]()
        for (decision, position), times in asked.items():
            decisions[decision] += times
            positions[position] += times
        habits = {each.difference: None for review in self.reviews for each in review.differences}
        claims = 1 + len(decisions) + len(positions) + len(habits)
        explanation = replace(
            explanation,
            total=self._row(None, "all", asked.total(), claims),
            by_decision=self._rows("decision", decisions, claims),
            by_position=self._rows("position", positions, claims) if self.is_priced else [],
            by_difference=self._rows("difference", habits, claims) if self.is_priced else [],
        )
        return replace(explanation, examples=self._examples(explanation), findings=_findings(explanation, self.adds_up))

    def _rows(self, split: str, asked: Mapping[str, int | None], claims: int) -> list[Row]:
        rows = [self._row(split, kind, times, claims) for kind, times in sorted(asked.items())]
        return sorted(rows, key=lambda row: -(row["cost"] if self.is_priced else row["differed"]))

    def _row(self, split: str | None, kind: str, asked: int | None, claims: int) -> Row:
        by_game = [
            [each.cost for each in review.differences if split is None or getattr(each, split) == kind]
            for review in self.reviews
        ]
        row: Row = {"kind": kind, "asked": asked, "differed": sum(map(len, by_game))}
        if not self.is_priced:
            return row | {"cost": None, "cost_interval": None, "clear": False}
        cost = mean_of(np.array([*map(sum, by_game)], float), self._tables(self.reviews))
        return row | {"cost": round(cost.value, 4), "cost_interval": cost.interval(), "clear": cost.is_clear(claims)}

    def _examples(self, explanation: Explanation) -> list[Row]:
        """One to a game. Those of a habit that clearly costs come first."""
        costly = {row["kind"] for row in explanation.by_difference if row["clear"] and row["cost"] > 0}
        found = [(review, each) for review in self.reviews for each in review.differences]
        if self.is_priced:
            found = [(review, each) for review, each in found if (each.fair_cost or 0) > 0]
            found.sort(key=lambda pair: (pair[1].difference not in costly, -(pair[1].fair_cost or 0)))
        first_of_game: dict[int, tuple[Review, Difference]] = {}
        for review, each in found:
            first_of_game.setdefault(review.game, (review, each))
        return [self._example(*pair) for pair in list(first_of_game.values())[:EXAMPLES]]

    def _example(self, review: Review, difference: Difference) -> Row:
        names = self.games[review.game].players
        with blaming_game(self.game.name):
            played, other = (self.game.show_action(action, names) for action in (difference.played, difference.other))
        return {
            "game": review.game,
            "player": review.player,
            "move": difference.event,
            "decision": difference.decision,
            "position": difference.position or None,
            "difference": difference.difference or None,
            "view": difference.view,
            "played": difference.played,
            "other": difference.other,
            "in_words": [played, other],
            "cost": None if difference.fair_cost is None else round(difference.fair_cost, 4),
        }

    def _statistics(self) -> list[Row]:
        """Beside its opponents' in the same games, which had the same table sizes."""
        reviews = [review for review in self.reviews if review.statistics]
        names = list(reviews[0].statistics[0]) if len(reviews) > 1 else []
        rows = []
        for name in names:
            own, others = np.zeros((2, len(reviews), 2))
            for number, review in enumerate(reviews):
                versions = self.games[review.game].versions
                figures = np.array([each.get(name, (0, 0)) for each in review.statistics], float)
                is_own = np.array(versions) == versions[review.player]
                own[number], others[number] = figures[is_own].mean(axis=0), figures[~is_own].mean(axis=0)
            sides = [ratio_by_game(*side.T) if side[:, 1].any() else None for side in (own, others)]
            value, field = (None if side is None else round(float(side.mean()), 4) for side in sides)
            row: Row = {"name": name, "value": value, "field": field, "gap_interval": None, "clear": False}
            if sides[0] is not None and sides[1] is not None:
                cases = min(int(np.count_nonzero(side[:, 1])) for side in (own, others))
                gap = mean_of(sides[0] - sides[1], self._tables(reviews))._replace(cases=cases)
                row.update(gap_interval=gap.interval(), clear=gap.is_clear(len(names)))
            rows.append(row)
        return rows

    def _tables(self, reviews: Sequence[Review]) -> list[int]:
        return [self.games[review.game].table for review in reviews]


def _findings(explanation: Explanation, adds_up: bool) -> list[str]:
    total, other = explanation.total, explanation.versus
    assert total is not None
    if not total["differed"]:
        return [f"It chose as {other} does, in all {count(total['asked'], 'decision')}."]
    share = f"It chose otherwise than {other} in {total['differed'] / total['asked']:.0%} of its decisions"
    if total["cost"] is None:
        return [f"{share}."]
    if not adds_up:
        findings = [f"{share}. Each is priced by itself, so they do not add up to the gap between the two."]
    elif total["clear"]:
        findings = [f"{share}, which {'costs' if total['cost'] > 0 else 'gains'} it {_points(total)}."]
    else:
        findings = [f"{share}. These games cannot tell whether that costs or gains in all."]
    for split, wording in _WORDING.items():
        if costly := [row for row in getattr(explanation, split) if row["clear"] and row["cost"] > 0]:
            findings.append(f"{wording.format(kind=costly[0]['kind'])}, at {_points(costly[0])}.")
    if len(findings) == 1:
        findings.append("No kind of choice clearly costs it anything.")
    if gains := [row for row in explanation.by_difference if row["clear"] and row["cost"] < 0]:
        findings.append(f"Its best habit: it {gains[-1]['kind']}, which gains {_points(gains[-1])}.")
    return findings


def _points(row: Row) -> str:
    low, high = sorted(abs(end) for end in row["cost_interval"])
    return f"{100 * abs(row['cost']):.1f} points ({100 * low:.1f} to {100 * high:.1f})"
