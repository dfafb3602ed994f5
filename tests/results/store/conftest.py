import pytest

import arena
from tests.results.store.stores import copy_of
from tests.support import RELEASED, league, write, write_bot


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """A graded class with logs, faults, an excluded bot, and a resubmission that set tables aside."""
    folder = tmp_path_factory.mktemp("course")
    write(folder / "roster.csv", "id,name\n1,Ada\n2,Ben\n3,Cy\n")
    write_bot(folder / "in/ada.py", "reply(1)")
    write_bot(folder / "in/ben.py", "print('thinking', file=sys.stderr); reply(99 if game == 2 else 0)")
    write(folder / "in/cy.py", "syntax error")
    config = league(
        folder / "in/*",
        seats=[2, 3],
        games_per_bot=4,
        luck="auto",
        staff=["builtin:greedy"],
        roster=str(folder / "roster.csv"),
        grading={"base": 8, "beat": {"greedy": 4}},
    )
    arena.run(config, folder / "out", workers=1)
    write_bot(folder / "in/ada.py")
    arena.run(config, folder / "out", workers=1, update=True)
    return config, folder / "out/results.sqlite"


@pytest.fixture
def config(course):
    return course[0]


@pytest.fixture
def folder(course, tmp_path):
    """The class's results, for a test to change."""
    return copy_of(course[1], tmp_path / "out")


@pytest.fixture
def first_format(tmp_path):
    """Much the same class, as release 1.0 stored it."""
    return copy_of(RELEASED / "format-1-round_robin-finished.sqlite", tmp_path / "first")
