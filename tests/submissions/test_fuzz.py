"""Test that any submission is either left out or safe to build. Set ARENA_FUZZ_EXAMPLES for a longer search."""

import gzip
import json
import os
import tarfile
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.submissions.crafted_archives import (
    Link,
    assert_harmless,
    find_all,
    pax_entry,
    pax_tar,
    raw_bytes,
    tar_entry,
    unchecked_zip,
)
from tests.support import write

fuzz = settings(
    max_examples=int(os.environ.get("ARENA_FUZZ_EXAMPLES", "60")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def joined(pieces, max_pieces, separator=""):
    return st.lists(pieces, min_size=1, max_size=max_pieces).map(separator.join)


ODD = ["\0", "\udcff", "\udcfe", "\ud800", "\ufffd", "é", "\n", " ", "-", "@", "'", "\\", ":", ".", ".."]
LONG = ["x" * 250, "é" * 125, "\udcff" * 100]
STEMS = ["main", "Main", "bot", "a", "b"]
SUFFIXES = ["", ".py", ".java", ".c", ".go", ".rs", ".js", ".jar", ".sh", ".md", ".zip"]
CODE = [
    *["public class ", "class ", "package ", "Main", "a.b", ";", "{", "}", '"', "/*", "void main(", "int main("],
    *["func main(", "stdin", '#include "a.c"', "#!", "\r\n", "\udcff\udcfe", "A" * 140_000],
]
YAML = ["name: ", "run: ", "build: ", "<<: ", "\n", "[", "]", "{", "}", ",", '"', "&a ", "*a", "- ", "---", "!", "? "]
ESCAPES = ["\\0", "\\ud800", "\\U99999999", "%YAML 1.", "9" * 5000, "x" * 140_000]

odd_words = joined(st.sampled_from(STEMS + ODD + LONG), 3)
words = st.sampled_from(STEMS) | odd_words
names = st.builds(str.__add__, words, st.sampled_from(SUFFIXES))
paths = (
    names | joined(names, 3, "/") | st.builds(lambda name, depth: "/".join([name] * depth), names, st.integers(1, 33))
)
sources = joined(st.sampled_from(CODE) | st.sampled_from(ODD), 8).map(raw_bytes)
files = st.builds(
    dict.__or__,
    st.sampled_from([{}, {"main.py": b""}, {"Main.java": b"void main("}]),
    st.dictionaries(paths, sources | st.builds(Link, paths | paths.map("/".__add__)), max_size=4),
)
numbers = st.sampled_from([0, 1, 5, 512, -1, -512, -1536, 2**20, 2**31, 2**63, -(2**63), 2**80])
pax_records = st.dictionaries(
    st.sampled_from(
        ["path", "linkpath", "size", "mtime", "hdrcharset"]
        + [f"GNU.sparse.{key}" for key in ("map", "size", "realsize", "name", "major", "minor", "offset", "numbytes")]
    ),
    paths | joined(numbers.map(str), 4, ","),
    max_size=4,
)
tar_entries = st.one_of(
    st.builds(tar_entry, paths, sources),
    st.builds(pax_entry, pax_records, st.sampled_from([tarfile.XHDTYPE, tarfile.XGLTYPE])),
    st.builds(tar_entry, names, size=numbers, type=st.sampled_from([bytes([kind]) for kind in b"01234567LKSxg?"])),
)


@contextmanager
def checked_class_folder():
    """Yield a folder to fill, and afterwards check every bot that is found in it."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "class")
        write(folder / "plain.py", "")
        yield folder
        bots = find_all(folder)
        assert any(bot.origin.endswith("/plain.py") and bot.problem is None for bot in bots)
        for bot in bots:
            assert_harmless(bot, Path(tempfile.mkdtemp(dir=temporary)))


@pytest.mark.slow
@fuzz
@given(files)
def test_any_names_in_an_archive(files):
    with checked_class_folder() as folder:
        write(folder / "tarred.tar", pax_tar(files))
        write(folder / "zipped.zip", unchecked_zip(files))
        write(folder / "nested.zip", unchecked_zip({"inner.tgz": gzip.compress(pax_tar(files), 1, mtime=0)}))


@fuzz
@given(st.lists(tar_entries, max_size=5))
def test_any_headers_in_a_tar(entries):
    with checked_class_folder() as folder:
        write(folder / "bot.tar", b"".join([*entries, tar_entry("main.py")]))


@fuzz
@given(st.sampled_from([("bot.tar", pax_tar), ("bot.zip", unchecked_zip)]), files, st.data())
def test_any_damage_to_an_archive(kind, files, data):
    name, pack = kind
    archive = bytearray(pack(files))
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(archive) - 1))
        archive[start : start + 4] = data.draw(st.binary(min_size=4, max_size=4))
    with checked_class_folder() as folder:
        write(folder / name, bytes(archive))


@fuzz
@given(files, st.lists(names, max_size=2))
def test_anything_in_a_folder(files, pipes):
    with checked_class_folder() as folder:
        for name, content in [*files.items(), *((pipe, None) for pipe in pipes)]:
            path = Path(os.path.normpath(folder / "bot" / os.fsdecode(raw_bytes(name))))
            with suppress(OSError, ValueError):  # Some names cannot exist on a disk.
                if path.is_relative_to(folder):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    if content is None:
                        os.mkfifo(path)
                    elif isinstance(content, Link):
                        path.symlink_to(os.fsdecode(raw_bytes(content.target)))
                    elif not os.path.lexists(path):
                        path.write_bytes(content)


@fuzz
@given(st.sampled_from(["", "team_1_2_", "Ann_1_assignsubmission_file_"]), st.lists(names, max_size=3), sources)
def test_any_name_for_a_submission(platform, names, source):
    with checked_class_folder() as folder:
        for name in names:
            with suppress(OSError, ValueError):
                (folder / os.fsdecode(raw_bytes(platform + name))).write_bytes(source)


@fuzz
@given(st.dictionaries(st.builds(str.__add__, words, st.sampled_from(SUFFIXES[1:8])), sources, min_size=1, max_size=3))
def test_any_sources(files):
    with checked_class_folder() as folder:
        write(folder / "bot.tar", pax_tar(files))


@fuzz
@given(
    joined(st.sampled_from(YAML) | st.sampled_from(ESCAPES + ODD), 10)
    | st.dictionaries(
        st.sampled_from(["name", "build", "run"]), odd_words | st.sampled_from(ESCAPES) | st.lists(words, max_size=3)
    ).map(json.dumps),
    st.sampled_from(["utf-8", "utf-16", "utf-32"]),
)
def test_any_manifest(text, encoding):
    with checked_class_folder() as folder:
        write(folder / "bot/main.py", "")
        write(folder / "bot/bot.yaml", text.encode(encoding, errors="surrogatepass"))
