"""What the docs point to exists, and what is public is in the docs."""

import importlib
import re

import pytest

from tests.docs.pages import PAGES, README, ROOT, name_of, prose

SOURCE_FOLDERS = "engine", "protocol", "server", "scripts", "tests"
each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def links(page):
    """The file and anchor of each relative link."""
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_and_anchors_resolve(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), target


@each_page
def test_source_paths_exist(page):
    folders = "|".join([*SOURCE_FOLDERS, "docs", r"\.ci", r"\.typing"])
    paths = re.findall(rf"`((?:{folders})/[\w./-]*)`", prose(page))
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_every_page_is_two_links_from_the_readme():
    first = {target for target, _ in links(README)} & set(PAGES)
    second = {target for page in first for target, _ in links(page)}
    assert set(PAGES) - first - second - {README} == set()


def test_pages_named_in_the_source_exist():
    files = [f for folder in SOURCE_FOLDERS for f in (ROOT / folder).rglob("*")]
    texts = [file.read_text() for file in files if file.suffix in (".py", ".js", ".html")]
    named = {path for text in texts for path in re.findall(r"docs/[\w/-]+\.md", text)}
    assert named - set(map(name_of, PAGES)) == set()


@pytest.mark.parametrize(
    "package", [f"fogline.{name}" for name in (*SOURCE_FOLDERS, "engine.env") if name != "tests"]
)
def test_every_public_name_has_a_row_in_the_python_api(package):
    sections = prose(ROOT / "docs/bots/python-api.md").split("\n## ")
    [section] = [text for text in sections if text.startswith(f"`{package}`")]
    first_cells = " ".join(re.findall(r"^\|([^|]+)\|", section, re.MULTILINE))
    listed = set(re.findall(r"`(\w+)`", first_cells))
    assert set(importlib.import_module(package).__all__) - listed == set()
