"""The scenario format: a starting position, with plans to play from it."""

from collections.abc import Mapping
from copy import copy
from itertools import count
from typing import Annotated, Any, Literal
from uuid import UUID

import msgspec
from msgspec import Meta, Struct

from fogline.engine.geometry.grid import INT64_MAX, INT64_MIN
from fogline.engine.strict_json import (
    RepeatedKey,
    UnreadableDocument,
    find_repeated_key,
    read_json,
)
from fogline.engine.terrain.ground import BASE_COSTS, BASES, FEATURES
from fogline.engine.terrain.terrain import LARGEST_RADIUS
from fogline.engine.text import printable, quote
from fogline.engine.whole_numbers import with_whole_numbers

FORMAT = 1
MOST_CELLS = 250_000
"""In a scenario's `terrain`, and in all its players' `explored` together."""

Coordinate = Annotated[int, Meta(ge=INT64_MIN, le=INT64_MAX)]
Position = tuple[Coordinate, Coordinate]
# Far enough below 64 bits that no amount of play overflows it.
Count = Annotated[int, Meta(ge=0, le=2**53)]


class ScenarioError(ValueError):
    """The message gives the cause and the place."""


class _Strict(Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class MigrationSpec(_Strict):
    direction: str
    progress: Count


class ObjectSpec(_Strict):
    id: str
    type: str
    position: Position
    hp: Count | None = None
    shield: Count | None = None
    cargo: Count = 0
    migration: MigrationSpec | None = None


class PlayerSpec(_Strict):
    objects: list[ObjectSpec]
    resources: Count | None = None
    explored: list[Position] | Literal["all"] | None = None


class CellSpec(_Strict):
    position: Position
    base: str = "GRASSLAND"
    features: list[str] = []


class PileSpec(_Strict):
    position: Position
    amount: Annotated[int, Meta(ge=1, le=2**53)]


class BeaconSpec(_Strict):
    position: Position | None = None
    carrier_id: str | None = None


class Scenario(_Strict):
    players: dict[str, PlayerSpec]
    version: int = FORMAT
    rules: str | dict[str, Any] | None = None
    tick: Annotated[int, Meta(ge=1, le=2**53)] = 1
    seed: str | int | None = None
    map_radius: Annotated[int, Meta(ge=1, le=LARGEST_RADIUS)] | None = None
    terrain: Annotated[list[CellSpec], Meta(max_length=MOST_CELLS)] | None = None
    obstacles: list[Position] = []
    resources: list[Position] = []
    piles: list[PileSpec] = []
    beacon: BeaconSpec | None = None
    plans: list[dict[str, Any]] = []


def read_scenario(source: str | bytes) -> Scenario:
    """Parse a scenario file. `WorldSetup` checks that its position is possible."""
    try:
        return scenario_from(read_json(source))
    except UnreadableDocument as error:
        raise ScenarioError(str(error)) from None


def scenario_from(data: Any) -> Scenario:
    if isinstance(data, dict):
        _check_outline(data)
        # Plans stay as they are, to be checked as a server checks them.
        data = {
            k: value if k == "plans" else with_whole_numbers(value) for k, value in data.items()
        }
    try:
        scenario = msgspec.convert(data, Scenario)
    except msgspec.ValidationError as error:
        _check_players(data)
        raise ScenarioError(printable(str(error))) from None
    for name in scenario.players:
        if not (name and name.isprintable()):
            raise ScenarioError(f"{quote(name)} is not a printable name - at `$.players`")
    _check_terrain(scenario.terrain or [])
    for number, plans in enumerate(scenario.plans):
        if unknown := sorted(plans.keys() - scenario.players.keys()):
            raise ScenarioError(f"there is no player {quote(unknown[0])} - at `$.plans[{number}]`")
    return scenario


def _check_terrain(cells: list[CellSpec]) -> None:
    seen = set()
    for number, cell in enumerate(cells):
        fault = f"{list(cell.position)} is named twice" if cell.position in seen else _fault(cell)
        if fault:
            raise ScenarioError(f"{fault} - at `$.terrain[{number}]`")
        seen.add(cell.position)


def _fault(cell: CellSpec) -> str | None:
    base = cell.base.upper()
    if base not in BASES:
        return f"the base {quote(cell.base)} is not one of {', '.join(BASES)}"
    for feature in cell.features:
        if feature.upper() not in FEATURES:
            return f"the feature {quote(feature)} is not one of {', '.join(FEATURES)}"
    if len({feature.upper() for feature in cell.features}) < len(cell.features):
        return "a feature is named twice"
    if cell.features and not BASE_COSTS[base]:
        return f"{base} is impassable, and can have no features"
    return None


def _check_outline(data: dict[str, Any]) -> None:
    version = data.get("version", FORMAT)
    if version != FORMAT:
        raise ScenarioError(f"this is format version {quote(version)}; only {FORMAT} is known here")
    # A repeated key inside a plan rejects that plan, not the file.
    outline = copy(data)
    if isinstance(ticks := data.get("plans"), list):
        outline["plans"] = [plans if isinstance(plans, RepeatedKey) else None for plans in ticks]
    if repeated := find_repeated_key(outline):
        raise ScenarioError(repeated)


def _check_players(data: Any) -> None:
    """Name the player that is at fault. msgspec would write any key of a map as `[...]`."""
    players = data.get("players") if isinstance(data, dict) else None
    for name, player in players.items() if isinstance(players, dict) else ():
        try:
            msgspec.convert(player, PlayerSpec)
        except msgspec.ValidationError as error:
            raise ScenarioError(printable(f"the player {quote(name)}: {error}")) from None


def with_ids(scenario: Any) -> Any:
    """A copy in which objects without an id have the lowest free ones, in the order written.

    It is for scenarios that are written in Python, where ids may be left out.
    Whatever has the wrong shape is left as it is, for `scenario_from` to refuse.
    """
    if not isinstance(scenario, Mapping) or not isinstance(scenario.get("players"), Mapping):
        return scenario
    players, objects = dict(scenario["players"]), []
    for name, player in players.items():
        if isinstance(player, Mapping) and isinstance(player.get("objects"), list | tuple):
            fleet = [
                dict(spec) if isinstance(spec, Mapping) else spec for spec in player["objects"]
            ]
            players[name] = {**player, "objects": fleet}
            objects += [spec for spec in fleet if isinstance(spec, dict)]
    taken = {str(spec["id"]).lower() for spec in objects if "id" in spec}
    free = (text for number in count(1) if (text := str(UUID(int=number))) not in taken)
    for spec in objects:
        if "id" not in spec:
            spec["id"] = next(free)
    return {**scenario, "players": players}
