"""Review a finished practice game: each person's luck, and their costliest choices."""

from collections.abc import Sequence

import msgspec

from arena.common.progress import ignore_progress
from arena.games.forecasts import checked_forecasts
from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.league.setup import Setup
from arena.practice.saved_game import PersonReview, Review, SavedGame
from arena.referee.luck import events_before_forfeit, measure_luck
from arena.report.site.public import CostlyChoice
from arena.report.site.replay import player_names
from arena.tournament.admission import conditions_for
from arena.tournament.luck import prepare_luck
from arena.workbench.explain.review_job import GameReview, RecordedGame, ReviewGames, load_coach

_CANDIDATES = 6
_MAX_QUICK_SEATS = 4
"""A larger table takes much longer to review, so it gets half as many candidates."""
_SAMPLES_PER_CANDIDATE = 120
_MAX_COSTLY_CHOICES = 3
_MIN_COST = 0.005


def review_game(setup: Setup, saved: SavedGame) -> Review:
    """Return the review. It uses the same luck model and the same coach as a league and `arena explain` do."""
    ending, seats = saved.ending, len(saved.players)
    assert ending is not None
    game = setup.game.load()
    luck_setup = prepare_luck(setup, [seats], (), ignore_progress)
    weights = luck_setup.weights(seats)
    if weights is None:
        return Review([PersonReview(player, None, 0, 0, []) for player in saved.people], None, luck_setup.left_in, [])
    [luck] = measure_luck(game, weights, [(ending.events, saved.faults)], seats, saved.seeds.secret, saved.seeds.deal)
    with blaming_game(game.name):
        model = game.luck_model()
        assert model is not None
        forecasts = checked_forecasts(model, events_before_forfeit(ending.events, saved.faults), seats, weights)
    coach = load_coach(game, seats, weights)
    names, _ = player_names(saved.names)
    people = []
    for player in saved.people:
        review = _compare_choices(setup, saved, player, weights)
        costly = _costly_choices(game, review, names, coach.adviser) if coach else []
        people.append(PersonReview(player, luck[player], review.turn_counts.total(), len(review.differences), costly))
    return Review(people, coach.adviser if coach else None, "", forecasts)


def _compare_choices(setup: Setup, saved: SavedGame, player: int, weights: bytes) -> GameReview:
    assert saved.ending is not None
    events, choices = msgspec.json.encode(saved.ending.events), msgspec.json.encode(saved.ending.choices)
    first_forfeit = min((fault.decision for fault in saved.faults), default=None)
    recorded = RecordedGame(saved.seeds.deal, player, len(saved.players), events, choices, first_forfeit, saved.seeds)
    conditions = conditions_for(setup, saved.seeds.secret, sandbox=False)  # Only a built-in bot plays, in-process.
    candidates = _CANDIDATES if recorded.players <= _MAX_QUICK_SEATS else _CANDIDATES // 2
    [review] = ReviewGames(
        [recorded], conditions, weights, candidates_per_game=candidates, samples_per_candidate=_SAMPLES_PER_CANDIDATE
    ).run()
    return review


def _costly_choices(game: Game, review: GameReview, names: Sequence[str], adviser: str) -> list[CostlyChoice]:
    """Return the few choices that clearly cost most, judged only by what the person could see."""
    costly = []
    for difference in review.differences:
        cost = difference.fair_cost
        if cost is not None and cost.value >= _MIN_COST and cost.is_significant(_CANDIDATES):
            with blaming_game(game.name):
                played, better = game.show_action(difference.played, names), game.show_action(difference.other, names)
            costly.append(CostlyChoice(review.player, difference.event, played, better, adviser, round(cost.value, 4)))
    return sorted(costly, key=lambda choice: -(choice.cost or 0))[:_MAX_COSTLY_CHOICES]
