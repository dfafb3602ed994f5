"""Decide how long each trial of a tuning is, and which earlier results its values may depend on.

Nothing here depends on the number of workers or on the budget.
"""

from arena.league.schedule.tables import MAX_GAMES_PER_TABLE

_FIRST_TRIAL_GAMES = 8
_MIN_PARALLEL_TRIALS = 8
_MIN_TRIALS_BETWEEN_REFITS = 4


def rotations_for_trial(trial: int, seats: int) -> int:
    """Return how many seat rotations a trial plays. Early trials are short, so a small budget tries many values."""
    return max(1, min(MAX_GAMES_PER_TABLE, _FIRST_TRIAL_GAMES + trial // 8) // seats)


def next_refit(trials: int) -> int:
    """Return the number of trials at which the next refit is due, after a refit on `trials` trials.

    Refits become rarer, so that their cost stays small compared with the games.
    """
    return trials + max(_MIN_TRIALS_BETWEEN_REFITS, trials // 16)


def trials_required_before(trial: int) -> int:
    """Return how many of the first trials this trial's values may depend on.

    The trials between those and this one can be played at the same time.
    """
    return max(0, trial + 1 - max(_MIN_PARALLEL_TRIALS, trial // 8))
