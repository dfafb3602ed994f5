import random

import pytest


@pytest.fixture(autouse=True)
def seeded_stopwatch():
    """Seed the `random` module, because the stopwatch inspects a bot at random moments."""
    random.seed(0)
