"""What the creator of a ladder may ask for."""

import re
import time
import unicodedata
from datetime import datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from fogline.engine.rulesets import CONTEST
from fogline.engine.text import quote
from fogline.server.errors import invalid
from fogline.server.match.settings import Settings
from fogline.server.match.settings_request import as_request, read_settings
from fogline.server.storage.ladder_rows import Ladder, LadderConfig
from fogline.server.tokens import hash_token

DEFAULTS: dict[str, Any] = {
    "rules": CONTEST.name,
    "pacing": "lockstep",
    "ticks": 300,
    "tick_seconds": 5,
    "forfeits": True,
    "absent_seconds": 30,
    "public_standings": False,
}
"""The default settings of a ladder's matches, where they differ from an ordinary match's."""

TIME_BANK = {"time_bank_seconds": 30, "time_increment_seconds": 0.1}
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
_MOST_SEATS = 8
_MAPS_CHECKED = 8
_REFUSED = {
    "scenario": "a scenario names its own players",
    "open": "the ladder fills its matches; to let anyone sign up, set the ladder's own `open`",
}


class LadderRequest(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    settings: dict[str, Any] | None = None
    open: bool = False
    invitation: Annotated[str, Meta(max_length=200)] | None = None
    house_bots: Annotated[list[str], Meta(max_length=32)] = []
    max_matches: Annotated[int, Meta(ge=1, le=1000)] = 8
    max_entrants: Annotated[int, Meta(ge=1, le=10_000)] = 1000
    hosted: bool = False
    hand_in_until: Annotated[datetime, Meta(tz=True)] | None = None
    matches_per_hour: Annotated[float, Meta(ge=0.01, le=100_000)] | None = 3
    keep_days: Annotated[float, Meta(gt=0, le=36_500)] | None = None


def is_ladder_name(text: str) -> bool:
    return _NAME.fullmatch(text) is not None


def hash_invitation(code: str) -> bytes:
    """People type or paste it, so neither outer spaces nor the encoding of accents count."""
    return hash_token(unicodedata.normalize("NFC", code.strip()))


def new_ladder(request: LadderRequest) -> Ladder:
    """Check a request, and fill in the defaults. Raises `ApiError`."""
    if not is_ladder_name(request.name):
        rule = "a ladder's name is 1 to 40 of a-z, 0-9, _ and -, and starts with a letter or digit"
        raise invalid("INVALID_NAME", f"{quote(request.name)} will not do: {rule}")
    return Ladder(request.name, time.time_ns() // 10**6, "running", _config(request))


def changed_ladder(ladder: Ladder, changes: dict[str, Any]) -> Ladder:
    """`changes` has some of a request's keys, and some `settings`. Raises `ApiError`."""
    old, asked = ladder.config, changes.get("settings") or {}
    if changes.get("name", ladder.name) != ladder.name or not isinstance(asked, dict):
        raise invalid("MALFORMED", "a ladder keeps its `name`, and its `settings` are a map")
    settings = as_request(old.settings)
    del settings["min_players"]
    if asked.get("pacing", old.settings.pacing) != old.settings.pacing:
        settings = {key: value for key, value in settings.items() if key not in TIME_BANK}
    if "rules" in asked:
        del settings["map_radius"]
    values = asdict(old) | changes | {"name": ladder.name, "settings": settings | asked}
    del values["invitation_hash"]
    if not values["hosted"] and "hand_in_until" not in changes:
        del values["hand_in_until"]
    try:
        request = msgspec.convert(values, LadderRequest)
    except msgspec.ValidationError as error:
        raise invalid("MALFORMED", str(error)[:300]) from None
    keeps_invitation = request.open and "invitation" not in changes
    config = _config(request, old.invitation_hash if keeps_invitation else None)
    return replace(ladder, config=config)


def _config(request: LadderRequest, invitation_hash: bytes | None = None) -> LadderConfig:
    code = request.invitation
    if code is not None and not code.strip():
        raise invalid("INVALID_SETTINGS", "`invitation` is empty; leave it out to need none")
    if code and not request.open:
        raise invalid("INVALID_SETTINGS", "`invitation` is for a ladder that is `open`")
    if request.hosted and request.open and not (code or invitation_hash):
        risk = "or anyone could run code on this server"
        raise invalid(
            "INVALID_SETTINGS", f"a `hosted` ladder that is `open` needs an `invitation`, {risk}"
        )
    if request.hand_in_until and not request.hosted:
        raise invalid("INVALID_SETTINGS", "`hand_in_until` is for a ladder that is `hosted`")
    values = asdict(request)
    values["settings"] = _match_settings(request.settings or {})
    del values["name"], values["invitation"]
    return LadderConfig(
        **values, invitation_hash=hash_invitation(code) if code else invitation_hash
    )


def _match_settings(asked: dict[str, Any]) -> Settings:
    for name, why in _REFUSED.items():
        if asked.get(name):
            raise invalid("INVALID_SETTINGS", f"a ladder's matches cannot have `{name}`: {why}")
    named = "max_players" if "max_players" in asked else "min_players"
    seats = asked.get(named, 2)
    if seats not in range(2, _MOST_SEATS + 1):
        rule = f"is the seats of each match, from 2 to {_MOST_SEATS}"
        raise invalid("INVALID_SETTINGS", f"`{named}` {rule}, not {quote(seats)}")
    bank = TIME_BANK if asked.get("pacing", "lockstep") == "lockstep" else {}
    wanted = DEFAULTS | bank | {"max_players": seats} | asked
    settings = read_settings(wanted)
    if asked.get("min_players", seats) != seats:
        raise invalid("INVALID_SETTINGS", "`min_players` must equal `max_players` on a ladder")
    if not settings.forfeits:
        raise invalid("INVALID_SETTINGS", "`forfeits` must be on, or a no-show holds up its rival")
    if not settings.ticks:
        raise invalid("INVALID_SETTINGS", "`ticks` cannot be 0: a match is rated when it ends")
    seed = "" if asked.get("seed") is None else settings.seed
    # Without a seed each match has its own map, so the starting Units must fit nearly every one.
    for sample in [seed] if seed else range(_MAPS_CHECKED):
        read_settings(wanted | {"min_players": seats, "seed": sample})
    return replace(settings, seed=seed, min_players=settings.max_players)
