"""Flags that several commands share, and flags made from a struct's fields."""

import math
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import click
import msgspec
from msgspec import inspect

from fogline.engine.custom_rules import RulesSpec, rules_as_spec, rules_from
from fogline.engine.rulesets import RULESETS
from fogline.protocol.client.reconnecting import ConnectionFailed, split_links
from fogline.scripts.common.rules_file import read_rules_file
from fogline.scripts.common.runtime import Failure

Command = TypeVar("Command", bound=Callable[..., Any])

DEFAULT_PORT = 8750


def read_rules(value: str) -> tuple[RulesSpec, dict[str, Any]]:
    """From a ruleset's name or a rules file: a match's `rules`, and the file's `[match]` table."""
    if value.lower() in RULESETS:
        return value.lower(), {}
    if not (value.lower().endswith(".toml") or os.path.exists(value)):  # noqa: PTH110
        raise click.BadParameter(f"{value!r} is not one of {', '.join(RULESETS)}, or a file.")
    rules, match = read_rules_file(Path(value))
    return rules_as_spec(rules), match


def rules_flag(shown_default: str, takes_match: bool = False) -> Callable[[Command], Command]:
    """With `takes_match`, a file's `[match]` table gives the defaults of the other flags."""

    def read(context: click.Context, _: click.Parameter, value: str | None) -> RulesSpec | None:
        rules, match = (None, {}) if value is None else read_rules(value)
        if takes_match:
            context.default_map = match
        return rules

    return click.option(
        "--rules",
        callback=read,
        is_eager=True,
        metavar="NAME|FILE.toml",
        help=f"{', '.join(RULESETS)}, or a rules file.  [default: {shown_default}]",
    )


as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
rules = rules_flag("classic")
seed = click.option("--seed", help="Decides the map and the ids.  [default: random]")
ticks = click.option("--ticks", type=click.IntRange(1), default=300, help="Ticks to play.")
scenario = click.option(
    "--scenario", type=click.Path(path_type=Path), help="Start from this scenario file."
)
server = click.option(
    "--server", envvar="FOGLINE_SERVER", default=f"http://127.0.0.1:{DEFAULT_PORT}"
)
admin_token = click.option(
    "--admin-token",
    envvar="FOGLINE_ADMIN_TOKEN",
    show_envvar=True,
    help="[default: the file that `fogline serve` wrote in this folder]",
)


class Number(click.FloatRange):
    """A finite number from 0 up. `click.FloatRange` alone would accept `nan`."""

    name = "number"

    def __init__(self, most: float | None = None, above_zero: bool = False) -> None:
        super().__init__(0, most, min_open=above_zero)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


def check_seats(spec: RulesSpec | None, players: int) -> None:
    """Fail if the value of `--rules` has too few seats."""
    try:
        if spec:
            rules_from(spec).check_player_count(players)
    except ValueError as error:
        raise Failure(str(error)) from None


def check_link(link: str, socket: str) -> None:
    """Refuse a watch link where a play link is needed, and the reverse, with a clear error."""
    for address in split_links(link)[0]:
        if not urlsplit(address).path.endswith(f"/{socket}"):
            ends = f"/matches/ID/{socket}" + " or /ladders/NAME/play" * (socket == "play")
            raise ConnectionFailed("BAD_URL", f"{address} does not end in {ends}")


def flags_of(
    struct: type[msgspec.Struct],
    prefix: str = "",
    from_environment: bool = False,
    defaults: Mapping[str, Any] | None = None,
) -> Callable[[Command], Command]:
    """A flag for each field that has a description. Those left out are passed as None.

    With `defaults`, only its fields get flags, and the help shows its values.
    """
    described = inspect.type_info(struct)
    assert isinstance(described, inspect.StructType)

    def decorate(command: Command) -> Command:
        for field in reversed(described.fields):
            kind = field.type.types[0] if isinstance(field.type, inspect.UnionType) else field.type
            if not (isinstance(kind, inspect.Metadata) and kind.extra_json_schema):
                continue
            if defaults and field.name not in defaults:
                continue
            value = defaults[field.name] if defaults else field.default
            default = "" if value in (None, False) else f"  [default: {value}]"
            flag = prefix + field.name
            name = flag.replace("_", "-")
            command = click.option(
                f"--{name}/--no-{name}" if field.default is True else f"--{name}",
                field.name,
                help=kind.extra_json_schema["description"] + default,
                envvar=f"FOGLINE_{flag.upper()}" if from_environment else None,
                **_parsing(kind.type),
            )(command)
        return command

    return decorate


def with_flags(message: str) -> str:
    """Replace the fields that an error names in backticks with the running command's flags."""
    context = click.get_current_context(silent=True)
    params = context.command.params if context else []
    flags = {param.name: param.opts[0] for param in params if isinstance(param, click.Option)}
    return re.sub(r"`(\w+)`", lambda field: flags.get(field[1], field[0]), message)


def given(**flags: Any) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


def _parsing(kind: inspect.Type) -> dict[str, Any]:
    if isinstance(kind, inspect.BoolType):
        return {"is_flag": True, "default": None}
    if isinstance(kind, inspect.LiteralType):
        return {"type": click.Choice(kind.values)}
    assert isinstance(kind, inspect.IntType | inspect.FloatType)
    if isinstance(kind, inspect.IntType):
        return {"type": click.IntRange(1) if kind.gt == 0 else int}
    return {"type": Number(above_zero=kind.gt == 0)}
