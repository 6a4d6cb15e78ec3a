"""Reading a rules file."""

from pathlib import Path
from typing import Any

from fogline.engine.model.rules import Rules
from fogline.engine.rules_toml import LARGEST_FILE_BYTES, rules_from_toml
from fogline.scripts.common.files import file_errors, read_text_file


def read_rules_file(path: Path) -> tuple[Rules, dict[str, Any]]:
    """The rules, and the `[match]` table. Raises `Failure`, which names the key."""
    with file_errors(path):
        return rules_from_toml(read_text_file(path, LARGEST_FILE_BYTES))
