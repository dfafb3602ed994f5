"""Test that realistic projects are built as their authors build them, in the sandbox and with no bot.yaml."""

import pytest

from arena.results.store.reader import StoreReader
from tests.submissions.languages.layouts import LAYOUTS
from tests.submissions.languages.programs import write_files
from tests.support import faults_of, run


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=pytest.mark.needs_programs(*layout.needs.split())) for name, layout in LAYOUTS.items()],
)
def test_a_project_plays_as_its_author_built_it(tmp_path, name):
    layout = LAYOUTS[name]
    results = run(tmp_path, write_files(tmp_path / "project", layout.files), "builtin:random")
    [row] = [row for row in results.versions() if row["bot"] == "project"]
    assert (row["entry"], row["unused"], row["status"]) == (layout.entry, list(layout.unused), "playing")
    assert [note for note in row["notes"] if "could also start" not in note] == []
    assert faults_of(results, "project") == [None, None]
    assert next(StoreReader(results.folder).logs("project"))[1] == "9"
