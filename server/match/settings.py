"""A match's settings, as the database and replay files keep them.

This is a stored format, so nothing here may be narrowed, renamed or given another meaning. What a
request may ask for, and its defaults, are in `settings_request`, and are free to change.

To add a setting, add a field whose default is the behaviour so far. It is left out of the stored
form while it has that default, so older releases refuse only the matches that use it.
"""

from collections.abc import Container, Iterable
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict

from fogline.engine.custom_rules import is_shipped, restored_rules, rules_as_mapping
from fogline.engine.model.rule_keys import RulesError
from fogline.engine.model.rules import Rules
from fogline.engine.rulesets import rules_named
from fogline.engine.scenarios import schema
from fogline.engine.terrain.terrain import LARGEST_RADIUS
from fogline.engine.text import quote
from fogline.engine.world_setup import WorldSetup

SECRET_FIELDS = ("seed", "scenario")
Pacing = Literal["deadline", "lockstep"]
_NEVER_CUSTOM = ("classic", "frontier", "modern", "contest")
"""Not every shipped ruleset: a later one may take a name that stored custom rules have."""


class NewerSettings(ValueError):
    """Stored settings hold something that only a later version of Fogline knows."""


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    rules: str
    seed: str
    scenario: schema.Scenario | None
    ticks: int
    tick_seconds: float
    pacing: Pacing
    absent_seconds: float
    grace_seconds: float
    min_players: int
    max_players: int
    # These two bounds are the engine's. They keep a forged file from asking for endless work.
    starting_units: Annotated[int, Meta(ge=1, le=1000)]
    map_radius: Annotated[int, Meta(ge=1, le=LARGEST_RADIUS)] | None = None
    open: bool
    spectator_delay: int | None
    keep_ticks: int | None
    public_standings: bool = True
    custom_rules: dict[str, Any] | None = None
    """The rules whole, unless they are a shipped ruleset. `rules` is then only their name."""
    forfeits: bool = False
    time_bank_seconds: float | None = None
    time_increment_seconds: float | None = None
    bots_only: bool = False
    """No `MANUAL` plans, and no client is told the seed, since the map may be played again."""
    rules_revision: int = 1
    """So that a ladder's later matches have the rules that it began with."""

    @property
    def first_tick(self) -> int:
        return self.scenario.tick if self.scenario else 1

    @property
    def last_tick(self) -> int | None:
        return self.first_tick + self.ticks - 1 if self.ticks else None

    @property
    def allows_forfeits(self) -> bool:
        return self.forfeits or self.time_bank_seconds is not None

    @property
    def scenario_players(self) -> list[str]:
        return list(self.scenario.players) if self.scenario else []

    def ruleset(self, revision: int | None = None) -> Rules:
        """Raises `UnknownRules` or `NewerSettings`."""
        revision = self.rules_revision if revision is None else revision
        if self.custom_rules is None:
            return rules_named(self.rules, revision)
        if self.rules in _NEVER_CUSTOM or self.rules != self.custom_rules["name"]:
            raise ValueError(f"custom rules go by the name {quote(self.rules)}")
        try:
            return restored_rules(self.custom_rules, revision)
        except RulesError as error:
            raise NewerSettings(f"the rules need a newer Fogline: {error}") from None

    def setup(self, revision: int | None = None) -> WorldSetup:
        return WorldSetup(
            self.ruleset(revision),
            self.seed,
            self.starting_units,
            self.scenario,
            self.map_radius,
            last_tick=self.last_tick,
        )

    def public(self) -> dict[str, Any]:
        """Without the seed and the scenario, which would give away the map."""
        left_out = [*SECRET_FIELDS, "bots_only", "rules_revision"]
        left_out += [] if self.custom_rules else ["custom_rules"]
        return {key: value for key, value in asdict(self).items() if key not in left_out}


def rules_settings(rules: Rules) -> dict[str, Any]:
    """The fields of `Settings` that store these rules."""
    custom_rules = None if is_shipped(rules) else rules_as_mapping(rules)
    return {"rules": rules.name, "rules_revision": rules.revision, "custom_rules": custom_rules}


def load_settings(stored: object) -> Settings:
    """From decoded msgpack. Raises `NewerSettings`, or for damage `msgspec.ValidationError`."""
    # Checked first, because a later field may come with a change to the type of another.
    if isinstance(stored, dict):
        _require_known("the setting", stored, Settings.__struct_fields__)
        _require_known("the pacing", [stored.get("pacing")], get_args(Pacing))
        if isinstance(scenario := stored.get("scenario"), dict):
            if type(version := scenario.get("version")) is int and version > schema.FORMAT:
                raise NewerSettings(f"scenario format {version} needs a newer Fogline")
            _require_known("the scenario's key", scenario, schema.Scenario.__struct_fields__)
    return msgspec.convert(stored, Settings)


def _require_known(what: str, names: Iterable[object], known: Container[str]) -> None:
    for name in names:
        if isinstance(name, str) and name not in known:
            raise NewerSettings(f"{what} {quote(name)} needs a newer Fogline")


def unpack_settings(packed: bytes, packed_scenario: bytes | None = None) -> Settings:
    """`load_settings` for a database row, which keeps the scenario in a column of its own."""
    stored = msgspec.msgpack.decode(packed, type=dict[str, Any])
    if packed_scenario is not None:
        stored["scenario"] = msgspec.msgpack.decode(packed_scenario)
    return load_settings(stored)
