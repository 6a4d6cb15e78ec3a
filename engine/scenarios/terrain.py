"""A scenario's map: the ground that it names, and what its players have explored."""

from collections.abc import Iterator, Sequence

from fogline.engine.geometry.grid import HEX, ORIGIN, Cell, row_bounds
from fogline.engine.model.world import World
from fogline.engine.scenarios.schema import MOST_CELLS, PlayerSpec, Scenario, ScenarioError
from fogline.engine.terrain.ground import GROUNDS, IMPASSABLE, OBSTACLE, code_of
from fogline.engine.terrain.terrain import LARGEST_RADIUS
from fogline.engine.terrain.walled_map import WalledMap
from fogline.engine.text import quote

_ROOM_AT_THE_EDGE = 10


def named_ground(scenario: Scenario) -> dict[Cell, int]:
    return dict.fromkeys(scenario.obstacles, OBSTACLE) | {
        cell.position: code_of(cell.base.upper(), map(str.upper, cell.features))
        for cell in scenario.terrain or ()
    }


def radius_to_hold(scenario: Scenario) -> int:
    """A radius with room for every cell that the scenario names, up to `LARGEST_RADIUS`."""
    cells = [cell for _, named in _named_cells(scenario) for cell in named]
    cells += [item.position for player in scenario.players.values() for item in player.objects]
    furthest = max((HEX.distance(cell, ORIGIN) for cell in cells), default=0)
    return min(LARGEST_RADIUS, furthest + _ROOM_AT_THE_EDGE)


def explored_cells(player: PlayerSpec, radius: int) -> list[Cell]:
    if player.explored != "all":
        return player.explored or []
    rows = {r: row_bounds(radius, r) for r in range(-radius, radius + 1)}
    return [(q, r) for r, (first, last) in rows.items() for q in range(first, last + 1)]


def check_map(world: World, scenario: Scenario) -> None:
    if isinstance(world.rules.map, WalledMap):
        _refuse_bounded_keys(world.rules.name, "a walled", scenario)
        _check_inside_wall(world.rules.map, scenario)
        try:
            world.rules.check_player_count(len(scenario.players))
        except ValueError as error:
            raise ScenarioError(f"{error} - at `$.players`") from None
    elif world.map_radius is None:
        _refuse_bounded_keys(world.rules.name, "an endless", scenario)
    else:
        _check_bounds(scenario, world.map_radius)
    ground = named_ground(scenario)
    for cell in scenario.obstacles:
        if ground[cell] != OBSTACLE:
            raise ScenarioError(f"{list(cell)} has other `terrain` too - at `$.obstacles`")
    for cell in sorted(ground.keys() & scenario.resources):
        if ground[cell] in IMPASSABLE:
            both = f"{barrier_name(ground[cell])} and a resource"
            raise ScenarioError(f"{list(cell)} is {both} - at `$.resources`")


def barrier_name(code: int) -> str:
    """Impassable ground, as an error message calls it."""
    ground = GROUNDS[code]
    return "an obstacle" if code == OBSTACLE or not ground else f"water ({ground.base})"


def _check_inside_wall(walled: WalledMap, scenario: Scenario) -> None:
    for place, cells in _named_cells(scenario):
        for cell in cells:
            if place != "obstacles" and not walled.contains(cell):
                cause = f"{list(cell)} is outside the wall at {walled.radius}"
                raise ScenarioError(f"{cause} - at `$.{place}`")


def _refuse_bounded_keys(rules_name: str, map_kind: str, scenario: Scenario) -> None:
    values: dict[str, object] = {"map_radius": scenario.map_radius, "terrain": scenario.terrain}
    for name, player in scenario.players.items():
        values[f"players[{quote(name)}].explored"] = player.explored
    for place, value in values.items():
        if value is not None:
            cause = f"this key needs a bounded map, and the {rules_name} rules have {map_kind} one"
            raise ScenarioError(f"{cause} - at `$.{place}`")


def _check_bounds(scenario: Scenario, radius: int) -> None:
    for place, cells in _named_cells(scenario):
        for cell in cells:
            if HEX.distance(cell, ORIGIN) > radius:
                cause = f"{list(cell)} is outside the map of radius {radius}"
                raise ScenarioError(f"{cause} - at `$.{place}`")
    whole_map = 3 * radius * (radius + 1) + 1
    explored = sum(
        whole_map if player.explored == "all" else len(player.explored or ())
        for player in scenario.players.values()
    )
    if explored > MOST_CELLS:
        cause = f"`explored` covers {explored:,} cells in all, and the limit is {MOST_CELLS:,}"
        raise ScenarioError(f"{cause}; name fewer, or lower `map_radius` - at `$.players`")


def _named_cells(scenario: Scenario) -> Iterator[tuple[str, Sequence[Cell]]]:
    """The cells that a scenario names, except objects' positions, by their JSON path."""
    yield "terrain", [cell.position for cell in scenario.terrain or ()]
    yield "obstacles", scenario.obstacles
    yield "resources", scenario.resources
    if scenario.beacon and scenario.beacon.position:
        yield "beacon", [scenario.beacon.position]
    for name, player in scenario.players.items():
        if isinstance(player.explored, list):
            yield f"players[{quote(name)}].explored", player.explored
