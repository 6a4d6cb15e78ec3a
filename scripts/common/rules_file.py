"""Rules as a TOML file."""

import json
import re
import tomllib
from itertools import groupby
from pathlib import Path
from typing import Any

from fogline.engine.custom_rules import rules_from
from fogline.engine.model.rule_keys import KEYS, KeyPath, RulesError, value_at
from fogline.engine.model.rules import Rules
from fogline.engine.rulesets import CONTEST
from fogline.engine.text import quote
from fogline.scripts.common.files import file_errors, read_text_file

_LARGEST_BYTES = 2**14


def read_rules_file(path: Path) -> Rules:
    """Raises `Failure`, with the file, the key and the cause."""
    with file_errors(path):
        return rules_from(_parse(read_text_file(path, _LARGEST_BYTES)))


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


def rules_as_toml(rules: Rules) -> str:
    """A complete file, with each key's meaning and bounds."""
    lines = [
        "# Play these rules with --rules FILE.toml. A key that is left out has its base's value.",
        "# If you change a value, use a name that no shipped ruleset has.",
        f"name = {json.dumps(rules.name, ensure_ascii=False)}",
        f'base = "{rules.base}"',
    ]
    applicable = [path for path, key in KEYS.items() if rules.base in key.bases]
    for table, group in groupby(applicable, key=lambda path: path[:-1]):
        settings = {path: _setting(rules, path) for path in group}
        is_off = all(setting.startswith("#") for setting in settings.values())
        lines += ["", f"{'# ' * is_off}[{'.'.join(table)}]"] if table else [""]
        for path, setting in settings.items():
            lines.append(f"{setting:<28} # {KEYS[path].about}: {KEYS[path].allowed}.")
    return "\n".join(lines)


def _setting(rules: Rules, path: KeyPath) -> str:
    """An option that is off is a comment, with the value that it has in `contest`."""
    if (value := value_at(rules, path)) is None:
        return f"# {path[-1]} = {json.dumps(value_at(CONTEST, path))}"
    return f"{path[-1]} = {json.dumps(value)}"
