import pytest

import arena
from tests.results.store.stores import copy_store
from tests.support import RELEASED, league, write, write_bot


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """Run a graded class, and return its league and the path of its store.

    It has logs, faults, an excluded bot, and a resubmission that set some tables aside.
    """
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
    """Return a copy of the class's results, which a test may change."""
    return copy_store(course[1], tmp_path / "out")


@pytest.fixture
def format1_folder(tmp_path):
    """Return the results of a similar class, as release 1.0 stored them."""
    return copy_store(RELEASED / "format-1-round_robin-finished.sqlite", tmp_path / "first")
