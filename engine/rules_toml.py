"""Writing rules, and a match's length and clock, as a TOML file."""

import json
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from fogline.engine.game_arguments import MOST_TICKS
from fogline.engine.model.rule_keys import KEYS, KeyPath, value_at
from fogline.engine.model.rules import Rules
from fogline.engine.rulesets import CONTEST

_DAY_SECONDS = 86_400
MATCH_KEYS: dict[str, tuple[tuple[type, ...], float, float]] = {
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
    match = [f"{key} = {settings[key]}" for key in MATCH_KEYS if settings.get(key) is not None]
    return "\n".join([*lines, "", "[match]", *match] if match else lines)


def _setting(rules: Rules, path: KeyPath) -> str:
    """An option that is off is a comment, with the value that it has in `contest`."""
    if (value := value_at(rules, path)) is None:
        return f"# {path[-1]} = {json.dumps(value_at(CONTEST, path))}"
    return f"{path[-1]} = {json.dumps(value)}"
