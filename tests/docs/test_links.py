"""Every way into the manual leads somewhere: links, anchors, the index, and the paths that the source names."""

import re
from pathlib import Path

import pytest

from tests.support import ROOT

INDEX = ROOT / "docs/README.md"
PAGES = sorted(ROOT.glob("docs/**/*.md"))
OTHER_PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "results/README.md"]
SOURCES = [
    "pyproject.toml",
    "Makefile",
    ".ci",
    "arena",
    "bench",
    "bots",
    "configs",
    "docs",
    "examples",
    "tests",
    "tools",
]


def prose(page):
    """Return a page's text without its code blocks, where a comment looks like a heading."""
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def leads_somewhere(target, anchor):
    if not anchor or not target.exists():
        return target.exists()
    headings = re.findall(r"(?m)^#+ (.*)", prose(target))
    return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def source_files():
    for name in ["README.md", *SOURCES]:
        for path in [ROOT / name, *(ROOT / name).rglob("*")]:
            if path.is_file() and "__pycache__" not in path.parts:
                yield path


@pytest.mark.parametrize("page", [*OTHER_PAGES, *PAGES], ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    assert [link for link in links(page) if not leads_somewhere(*link)] == []


def test_the_index_lists_every_page_once():
    assert sorted(target for target, _ in links(INDEX)) == [page for page in PAGES if page != INDEX]


def test_every_page_is_in_one_of_the_three_groups():
    groups = {page.parent.relative_to(INDEX.parent) for page in PAGES if page != INDEX}
    assert groups == {Path("tutorials"), Path("guides"), Path("reference")}


def test_the_pages_that_the_source_names_exist():
    named = [
        (file, path, anchor)
        for file in source_files()
        for path, anchor in re.findall(
            r"\b(docs/[\w/-]+\.md)(?:#([\w-]+))?", file.read_bytes().decode(errors="replace")
        )
    ]
    assert any(file.is_relative_to(ROOT / "arena") for file, _, _ in named)
    assert [(file, path, anchor) for file, path, anchor in named if not leads_somewhere(ROOT / path, anchor)] == []
