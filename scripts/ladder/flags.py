"""The flags of `fogline ladder create` and `set`."""

from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

import click
from click.core import ParameterSource
from msgspec.structs import fields

from fogline.scripts.bots import BUILT_IN, HOUSE_BOTS
from fogline.scripts.common import options
from fogline.scripts.common.options import Command
from fogline.server.ladder.settings import DEFAULTS, TIME_BANK, LadderRequest
from fogline.server.match.settings_request import SettingsRequest

_SETTINGS = (
    *("tick_seconds", "pacing", "grace_seconds", "time_bank_seconds", "time_increment_seconds"),
    *("starting_units", "map_radius"),
)
"""The match settings whose flags mean the same as in `fogline new`."""
_SETTINGS_DEFAULTS = {
    field.name: (DEFAULTS | TIME_BANK).get(field.name, field.default)
    for field in fields(SettingsRequest)
    if field.name in _SETTINGS
}
_DEFAULT = LadderRequest("")
_COUNT = click.IntRange(1)


def _deadline(text: str) -> datetime:
    """In this machine's zone unless it names one. A day alone counts until its end."""
    try:
        with suppress(ValueError):
            return datetime.combine(date.fromisoformat(text), time(23, 59, 59)).astimezone()
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a time like 2027-02-01 or '2027-02-01 18:00'.") from None


def _or_none(flag: str, kind: Any, metavar: str, about: str, default: object = None) -> Any:
    """An option that `none` turns off."""

    def convert(text: Any) -> Any:
        return None if str(text).lower() == "none" else kind(text)

    return click.option(flag, type=convert, metavar=f"{metavar}|none", default=default, help=about)


_FLAGS = (
    click.option("--hosted/--no-hosted", help="Take hand-ins, and play them on the server."),
    _or_none("--hand-in-until", _deadline, "TIME", "The deadline, such as '2027-02-01 18:00'."),
    click.option("--open/--no-open", help="Anyone may sign up."),
    _or_none("--invitation", str, "CODE", "With --open: signing up needs this code."),
    click.option(
        "--house-bots",
        metavar="BOT,...",
        default=",".join(HOUSE_BOTS),
        help=f"Any of {', '.join(BUILT_IN)}; or none.",
    ),
    _or_none(
        "--matches-per-hour",
        options.Number(),
        "N",
        "The pace of an entrant whose version has had 50 matches.",
        _DEFAULT.matches_per_hour,
    ),
    _or_none("--keep-days", options.Number(), "N", "Delete older replays. Results stay."),
    click.option("--max-matches", type=_COUNT, default=_DEFAULT.max_matches, help="At once."),
    click.option(
        "--max-entrants",
        type=_COUNT,
        default=_DEFAULT.max_entrants,
        help="With --open: refuse more sign-ups. You can still add entrants.",
    ),
    options.rules_flag(DEFAULTS["rules"], takes_match=True),
    click.option("--ticks", type=_COUNT, default=DEFAULTS["ticks"], help="The length of a match."),
    click.option("--max-players", default=2, help="The seats of each match."),
    click.option(
        "--absent-seconds",
        type=options.Number(),
        default=DEFAULTS["absent_seconds"],
        help="A player who is away this long forfeits.",
    ),
    _or_none("--spectator-delay", click.INT, "TICKS", "Let anyone watch, this many ticks late."),
    options.flags_of(SettingsRequest, defaults=_SETTINGS_DEFAULTS),
)


def ladder_flags(command: Command) -> Command:
    for flag in reversed(_FLAGS):
        command = flag(command)
    return command


def request_of(flags: dict[str, Any], *always: str) -> dict[str, Any]:
    """A request's body: the flags that the user or a rules file gave, and those of `always`."""
    source_of = click.get_current_context().get_parameter_source
    body: dict[str, Any] = {"settings": {}}
    for name, value in flags.items():
        if name in always or source_of(name) is not ParameterSource.DEFAULT:
            (body if name in LadderRequest.__struct_fields__ else body["settings"])[name] = value
    if "house_bots" in body:
        bots = body["house_bots"].replace(",", " ").split()
        body["house_bots"] = [] if bots == ["none"] else bots
    return body
