"""A bot's parameters, from `--param` flags."""

import math
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from fogline.engine.text import quote
from fogline.engine.whole_numbers import as_whole
from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.answers import BotError
from fogline.scripts.players.open_bot import piped_bot
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.python_bot import PythonBot
from fogline.scripts.players.specs import BotSpec

Defaults = dict[str, Any] | None
"""A file bot's `PARAMS`. None for a stdio bot, or one that does not start: they take any key."""

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", list: "a JSON list"}


def with_param_flags(specs: Sequence[BotSpec], flags: Sequence[str]) -> list[BotSpec]:
    """Each flag is NAME.KEY=VALUE."""
    changed = list(specs)
    for flag in flags:
        target, has_value, value = flag.partition("=")
        names = [(name, n) for n, spec in enumerate(specs) for name in (spec.label, spec.name)]
        fitting = [(name, n) for name, n in names if target.startswith(f"{name}.")]
        if not (fitting and has_value):
            known = ", ".join(spec.shown for spec in specs)
            raise Failure(f"--param takes NAME.KEY=VALUE, not {quote(flag)}; the bots are {known}")
        name, number = max(fitting, key=lambda entry: len(entry[0]))
        spec = changed[number]
        require_params(spec)
        changed[number] = replace(spec, params={**spec.params, target[len(name) + 1 :]: value})
    return changed


def require_params(spec: BotSpec) -> None:
    if spec.is_built_in or spec.is_command:
        raise Failure(f"{spec.shown} takes no parameters: only file and stdio bots do")


async def default_params(spec: BotSpec, options: ProcessOptions) -> Defaults:
    if spec.is_file:
        with tempfile.TemporaryDirectory(prefix="fogline-") as logs, suppress(BotError):
            quiet = replace(options, logs=Path(logs), is_debugging=False)
            starting = piped_bot(
                spec.name, replace(spec, params={}), quiet, options.connect_seconds
            )
            async with starting as bot:
                assert isinstance(bot, PythonBot)
                return bot.default_params
    return None


def with_typed_params(spec: BotSpec, defaults: Defaults) -> BotSpec:
    typed = {key: typed_value(spec, defaults, key, text) for key, text in spec.params.items()}
    return replace(spec, params=typed)


def typed_value(spec: BotSpec, defaults: Defaults, key: str, text: str) -> Any:
    """With the type of its default. Without one, it is a number or JSON if it can be."""
    if defaults is not None and key not in defaults:
        known = f"its PARAMS has {', '.join(defaults)}" if defaults else "it has no PARAMS dict"
        raise Failure(f"{spec.shown} has no parameter {quote(key)}; {known}")
    default, value = (defaults or {}).get(key), _parsed(text)
    kind: type = type(default)
    if kind is str:
        return text
    if kind is bool:
        value = _TRUTH.get(text.strip().lower())
    elif kind is int:
        value = as_whole(value)
    elif kind is float and type(value) is int:
        value = float(value)
    if default is not None and type(value) is not kind:
        wanted = f"{_KINDS.get(kind, 'a JSON object')}, like its default"
        raise Failure(f"the parameter {key} of {spec.shown} must be {wanted}, not {quote(text)}")
    return value


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError, OverflowError):
        return msgspec.json.decode(text.lower() if text.lower() in _TRUTH else text)
    with suppress(ValueError):  # JSON has no `.5`, `+1` or `007`.
        return number if math.isfinite(number := float(text)) else text
    return text
