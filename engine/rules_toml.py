"""Reading and writing rules, and a match's length and clock, as a TOML file."""

import json
import re
import tomllib
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from fogline.engine.custom_rules import rules_from
from fogline.engine.game_arguments import MOST_TICKS
from fogline.engine.model.rule_keys import KEYS, KeyPath, RulesError, value_at
from fogline.engine.model.rules import Rules
from fogline.engine.rulesets import CONTEST
from fogline.engine.text import quote
from fogline.engine.whole_numbers import as_whole

LARGEST_FILE_BYTES = 2**14
_DAY_SECONDS = 86_400
_MATCH_KEYS: dict[str, tuple[tuple[type, ...], float, float]] = {
    "ticks": ((int,), 1, MOST_TICKS),
    "tick_seconds": ((int, float), 0.001, _DAY_SECONDS),
    "time_bank_seconds": ((int, float), 0, _DAY_SECONDS),
    "time_increment_seconds": ((int, float), 0, _DAY_SECONDS),
}
"""Each key's types and bounds."""


def rules_as_toml(rules: Rules, settings: Mapping[str, Any] = {}) -> str:
    """A complete file, with each key's meaning and bounds. `settings` give its `[match]` table."""
    lines = [
        "# Play these rules with --rules FILE.toml. A key that is left out has its base's value.",
        "# If you change a value, use a name that no shipped ruleset has.",
        f"name = {json.dumps(rules.name, ensure_ascii=False)}",
        f'base = "{rules.base}"',
    ]
    applicable = [path for path, key in KEYS.items() if rules.base in key.bases]
    for table, group in groupby(applicable, key=lambda path: path[:-1]):
        keys = {path: _setting(rules, path) for path in group}
        is_off = all(setting.startswith("#") for setting in keys.values())
        lines += ["", f"{'# ' * is_off}[{'.'.join(table)}]"] if table else [""]
        for path, setting in keys.items():
            lines.append(f"{setting:<28} # {KEYS[path].about}: {KEYS[path].allowed}.")
    match = [f"{key} = {settings[key]}" for key in _MATCH_KEYS if settings.get(key) is not None]
    return "\n".join([*lines, "", "[match]", *match] if match else lines)


def _setting(rules: Rules, path: KeyPath) -> str:
    """An option that is off is a comment, with the value that it has in `contest`."""
    if (value := value_at(rules, path)) is None:
        return f"# {path[-1]} = {json.dumps(value_at(CONTEST, path))}"
    return f"{path[-1]} = {json.dumps(value)}"


def rules_from_toml(text: str) -> tuple[Rules, dict[str, Any]]:
    """The rules, and the `[match]` table. Raises `RulesError`, which names the key."""
    values = _parse(text)
    match = _checked_match(values.pop("match", {}))
    return rules_from(values), match


def _checked_match(table: object) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise RulesError(f"`match` must be a table, [match], not {quote(table)}")
    match = {key: as_whole(value) for key, value in table.items()}
    for key, value in match.items():
        if key not in _MATCH_KEYS:
            raise RulesError(f"[match] has no key {quote(key)}; it has {', '.join(_MATCH_KEYS)}")
        kinds, least, most = _MATCH_KEYS[key]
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
