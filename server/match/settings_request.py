"""What the creator of a match may ask for. Most fields are also flags of `fogline new`."""

import secrets
from contextlib import suppress
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, inspect
from msgspec.structs import asdict, fields, replace

from fogline.engine.custom_rules import rules_as_spec, rules_from, rules_of_scenario, scenario_under
from fogline.engine.game_arguments import (
    LONGEST_SEED,
    MOST_STARTING_UNITS,
    MOST_TICKS,
    SMALLEST_RADIUS,
    check_map_is_bounded,
)
from fogline.engine.model.rule_keys import RulesError
from fogline.engine.model.rules import Rules
from fogline.engine.phases.core_placement import MOST_PLAYERS_ON_A_RING
from fogline.engine.rulesets import CLASSIC, UnknownRules
from fogline.engine.scenarios.schema import Scenario, ScenarioError, scenario_from
from fogline.engine.strict_json import find_repeated_key
from fogline.engine.terrain.terrain import LARGEST_RADIUS
from fogline.engine.text import quote
from fogline.engine.whole_numbers import as_whole
from fogline.engine.world_setup import NoRoom, WorldSetup
from fogline.server.errors import invalid
from fogline.server.match.roster import NAME_RULE, is_player_name
from fogline.server.match.settings import SECRET_FIELDS, Settings, rules_settings

_DAY_SECONDS = 86_400
_SEEDS_TRIED = 8


def _within(least: float, most: float, description: str) -> Meta:
    return Meta(ge=least, le=most, description=description)


class SettingsRequest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    rules: str | dict[str, Any] = CLASSIC.name
    seed: Annotated[str, Meta(min_length=1, max_length=LONGEST_SEED)]
    scenario: Scenario | None = None
    ticks: Annotated[int, _within(0, MOST_TICKS, "Ticks to play; 0 is a world without end.")] = 1000
    tick_seconds: Annotated[
        float, _within(0.001, _DAY_SECONDS, "From one deadline to the next.")
    ] = 1.0
    pacing: Annotated[
        Literal["deadline", "lockstep"], Meta(description="A fixed beat, or as fast as plans come.")
    ] = "deadline"
    absent_seconds: Annotated[
        float, _within(0, _DAY_SECONDS, "Lockstep: the wait for a player who has disconnected.")
    ] = 10.0
    grace_seconds: Annotated[
        float, _within(0, _DAY_SECONDS, "Lockstep: the wait for replacements after the last plan.")
    ] = 0.0
    min_players: Annotated[int, _within(1, 10**6, "Start once this many are connected.")] = 2
    max_players: Annotated[int, _within(1, 10**6, "Refuse further players.")] = 5000
    starting_units: Annotated[
        int, _within(1, MOST_STARTING_UNITS, "Units around each new Core.")
    ] = 1
    map_radius: (
        Annotated[
            int,
            _within(
                SMALLEST_RADIUS,
                LARGEST_RADIUS,
                "Frontier: by default fits the players at the start.",
            ),
        ]
        | None
    ) = None
    open: Annotated[bool, Meta(description="Anyone may join.")] = False
    spectator_delay: (
        Annotated[int, _within(0, 10_000, "Let anyone watch, this many ticks late.")] | None
    ) = None
    keep_ticks: Annotated[int, _within(1, 2**53, "Keep only this much history.")] | None = None
    public_standings: Annotated[
        bool, Meta(description="Show anyone the standings before the end.")
    ] = True
    forfeits: Annotated[
        bool, Meta(description="A player who is away for the absent seconds forfeits.")
    ] = False
    time_bank_seconds: (
        Annotated[
            float,
            _within(0, _DAY_SECONDS, "Lockstep: a player who takes longer in all forfeits."),
        ]
        | None
    ) = None
    time_increment_seconds: (
        Annotated[float, _within(0, _DAY_SECONDS, "Added to each time bank with every tick.")]
        | None
    ) = None


def read_settings(data: object) -> Settings:
    """Check settings as they were sent, and fill in the defaults. Raises `ApiError`.

    An error puts a setting's name in backticks, where a form or a command puts its own word.
    A scenario's position is checked by building its world, in `MatchRunner.place_scenario`.
    """
    if not isinstance(data, dict):
        raise invalid("INVALID_SETTINGS", f"settings are a map, not {quote(data)}")
    try:
        filled = _with_defaults(data)
        _check_ranges(filled)
        request = msgspec.convert(filled, SettingsRequest)
        rules = rules_from(request.rules)
        if rules.most_players and "max_players" not in filled:
            request = replace(request, max_players=rules.most_players)
        settings = Settings(**asdict(request) | rules_settings(rules))
        _check_seats(settings, rules)
        _check_radius(settings.setup())
        if settings.min_players > settings.max_players:
            counts = f"{settings.min_players} exceeds `max_players` {settings.max_players}"
            raise invalid("INVALID_SETTINGS", f"`min_players` {counts}")
        if data.get("seed") is None:
            settings = with_random_seed(settings)
        _check_room(settings)
    except (msgspec.ValidationError, UnknownRules, NoRoom) as error:
        raise invalid("INVALID_SETTINGS", str(error)[:300]) from None
    except RulesError as error:
        raise invalid("INVALID_SETTINGS", f"`rules`: {error}") from None
    except ScenarioError as error:
        raise invalid("INVALID_SCENARIO", str(error)) from None
    return settings


def with_random_seed(settings: Settings) -> Settings:
    """With a seed whose map has room for the first players, if a few tries find one."""
    for _ in range(_SEEDS_TRIED):
        settings = replace(settings, seed=secrets.token_hex(32))
        with suppress(NoRoom):
            _check_room(settings)
            break
    return settings


def _check_room(settings: Settings) -> None:
    """Build the start with stand-ins: the places on a ring do not depend on the names."""
    if settings.scenario is None and (settings.starting_units > 1 or settings.map_radius):
        setup, count = settings.setup(), min(settings.min_players, MOST_PLAYERS_ON_A_RING)
        setup.check_room(setup.new_world([str(number) for number in range(count)]))


def _check_ranges(data: dict[str, Any]) -> None:
    """msgspec would name only the bound that was crossed."""
    for field in fields(SettingsRequest):
        if field.name in data and (allowed := _range_in_words(inspect.type_info(field.type))):
            try:
                msgspec.convert(data[field.name], field.type)
            except msgspec.ValidationError:
                rule = f"must be {allowed}, not {quote(data[field.name])}"
                raise invalid("INVALID_SETTINGS", f"`{field.name}` {rule}") from None


def _range_in_words(kind: inspect.Type) -> str | None:
    match kind:
        case inspect.UnionType():
            return _range_in_words(kind.types[0])
        case inspect.Metadata():
            return _range_in_words(kind.type)
        case inspect.IntType(ge=int(least), le=int(most)):
            return f"a whole number from {least:,} to {most:,}"
        case inspect.FloatType(ge=float() | int(), le=float() | int()):
            return f"a number from {kind.ge:,g} to {kind.le:,g}"
        case inspect.StrType(min_length=int(least), max_length=int(most)):
            return f"text of {least} to {most} characters"
    return None


def _check_seats(settings: Settings, rules: Rules) -> None:
    counts = {
        "scenario": len(settings.scenario_players),
        "min_players": settings.min_players,
        "max_players": settings.max_players,
    }
    for name, count in counts.items():
        try:
            rules.check_player_count(count)
        except ValueError as error:
            raise invalid("INVALID_SETTINGS", f"`{name}`: {error}") from None


def _check_radius(setup: WorldSetup) -> None:
    if setup.map_radius is None:
        return
    try:
        check_map_is_bounded(setup.rules)
    except ValueError as error:
        raise invalid("INVALID_SETTINGS", str(error)) from None
    if setup.scenario and setup.scenario.map_radius not in (None, setup.map_radius):
        radii = f"{setup.map_radius} differs from the scenario's {setup.scenario.map_radius}"
        raise invalid("INVALID_SETTINGS", f"`map_radius` {radii}")


def _with_defaults(data: dict[str, Any]) -> dict[str, Any]:
    if repeated := find_repeated_key(data):
        raise invalid("INVALID_SETTINGS", repeated)
    filled = {
        key: as_whole(value)
        for key, value in data.items()
        if value is not None or key not in SECRET_FIELDS
    }
    seed = filled.setdefault("seed", "to be drawn")
    if type(seed) is int:
        filled["seed"] = str(seed)
    if filled.get("max_players") == 1:
        filled.setdefault("min_players", 1)
    if "scenario" in filled:
        scenario = scenario_under(scenario_from(filled["scenario"]), filled.get("rules"))
        filled.setdefault("rules", rules_as_spec(rules_of_scenario(scenario)))
        filled["scenario"] = replace(scenario, plans=[])
        for name in scenario.players:
            if not is_player_name(name):
                raise ScenarioError(f"nobody could claim {quote(name)}: {NAME_RULE}")
    return filled


def as_request(settings: Settings) -> dict[str, Any]:
    """What `read_settings` would make these settings from, but for an empty seed."""
    values = {name: getattr(settings, name) for name in SettingsRequest.__struct_fields__}
    return values | {"rules": rules_as_spec(settings.ruleset()), "seed": settings.seed or None}
