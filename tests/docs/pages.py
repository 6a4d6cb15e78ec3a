"""The Markdown pages of the project, and the code blocks in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
TUTORIAL = ROOT / "docs/bots/tutorial.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]

_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks(page):
    """Each block's language and source."""
    return _BLOCK.findall(page.read_text())


def python_blocks(page):
    return [source for language, source in blocks(page) if language == "python"]


def prose(page):
    return _BLOCK.sub("", page.read_text())
