"""How long each trial is, and which results it may depend on. None of it depends on the workers or on the budget."""

from arena.league.schedule.tables import GAMES_A_TABLE

_FIRST_GAMES = 8
_LEAST_UNDER_WAY = 8
_LEAST_BETWEEN_REFITS = 4


def rotations_of(trial: int, seats: int) -> int:
    """Short at first, so that a small budget still tries many values."""
    return max(1, min(GAMES_A_TABLE, _FIRST_GAMES + trial // 8) // seats)


def next_refit(trials: int) -> int:
    """After a refit on so many trials. They grow rarer, so that their cost stays small beside the games."""
    return trials + max(_LEAST_BETWEEN_REFITS, trials // 16)


def known_before(trial: int) -> int:
    """How many results a trial's values may rest on. The trials between those and it can be played at once."""
    return max(0, trial + 1 - max(_LEAST_UNDER_WAY, trial // 8))
