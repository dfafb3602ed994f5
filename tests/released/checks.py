"""Compare a folder that a release made with the values that the same release read in it."""

import json
import shutil

import pytest

from arena.results.store.reader import StoreReader
from tests.released.record_format_2 import contents
from tests.server.support import Person


def unpack_recorded(recorded, parent, name):
    """Return a copy of a recorded folder, and the values that were recorded for it."""
    shutil.unpack_archive(recorded / f"{name}.zip", parent / name)
    return parent / name, json.loads((recorded / f"{name}.json").read_text())


def assert_as_recorded(actual, recorded, location="it"):
    """Assert that the values are equal, except for added keys and for rounding in the last digit.

    A later release may add keys, and another host may round differently.
    """
    if isinstance(recorded, dict):
        assert actual.keys() >= recorded.keys(), location
        for key in recorded:
            assert_as_recorded(actual[key], recorded[key], f"{location}.{key}")
    elif isinstance(recorded, list):
        assert len(actual) == len(recorded), location
        for position, item in enumerate(recorded):
            assert_as_recorded(actual[position], item, f"{location}[{position}]")
    elif isinstance(recorded, float):
        assert actual == pytest.approx(recorded, abs=3e-4), location
    else:
        assert actual == recorded, location


def assert_store_as_recorded(results, expected):
    StoreReader(results).verify()
    for part, actual in contents(results).items():
        assert_as_recorded(actual, expected[part], part)


def sign_in_as(server, name):
    credentials = server.accounts("link", name)  # The recorded link and token expire, so make new ones.
    return Person(server, credentials["token"]).sign_in(credentials["link"])


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_opens_and_stays_unchanged(folder, expected):
    before = files_in(folder)
    store = min(folder.rglob("results.sqlite"), key=lambda path: len(path.parts))
    assert_store_as_recorded(store.parent, expected)
    assert files_in(folder) == before
