"""Reading a rules file."""

import re
import tomllib
from pathlib import Path
from typing import Any

from fogline.engine.custom_rules import rules_from
from fogline.engine.model.rule_keys import RulesError
from fogline.engine.model.rules import Rules
from fogline.engine.rules_toml import MATCH_KEYS
from fogline.engine.text import quote
from fogline.engine.whole_numbers import as_whole
from fogline.scripts.common.files import file_errors, read_text_file

_LARGEST_BYTES = 2**14


def read_rules_file(path: Path) -> tuple[Rules, dict[str, Any]]:
    """The rules, and the `[match]` table. Raises `Failure`, which names the key."""
    with file_errors(path):
        values = _parse(read_text_file(path, _LARGEST_BYTES))
        match = _checked_match(values.pop("match", {}))
        return rules_from(values), match


def _checked_match(table: object) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise RulesError(f"`match` must be a table, [match], not {quote(table)}")
    match = {key: as_whole(value) for key, value in table.items()}
    for key, value in match.items():
        if key not in MATCH_KEYS:
            raise RulesError(f"[match] has no key {quote(key)}; it has {', '.join(MATCH_KEYS)}")
        kinds, least, most = MATCH_KEYS[key]
        if type(value) not in kinds or not least <= value <= most:
            number = "a number" if float in kinds else "a whole number"
            rule = f"{number} from {least:,} to {most:,}, not {quote(value)}"
            raise RulesError(f"`match.{key}` must be {rule}")
    return match


def _parse(text: str) -> dict[str, Any]:
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise RulesError(f"not valid TOML: {error}{_line_named(str(error), text)}") from None
    except (RecursionError, ValueError):
        raise RulesError("a value is nested too deeply, or has too many digits") from None
    if not values:
        raise RulesError("the file sets nothing; `fogline rules NAME` prints one to start from")
    return values


def _line_named(message: str, text: str) -> str:
    """The line that a syntax error is in, since it shows the key."""
    number = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(number[1]) - 1 if number else -1].strip()
    return f": {quote(line)}" if line else ""
