"""A Ranger hits one enemy along a short, straight, clear line."""

from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.rules import Rules
from fogline.engine.model.world import Entity, World
from fogline.engine.phases.context import TickContext
from fogline.engine.terrain.ground import OBSTACLE


def judge_shots(tick: TickContext) -> Iterator[tuple[Entity, Entity]]:
    """Yield each hit as (attacker, victim)."""
    world = tick.world
    for ranger, action in tick.with_action("SHOOT"):
        assert action.expected_cell
        target_id, cell = action.target_id, action.expected_cell
        victim = world.entities.get(target_id) if target_id else _weakest_at(world, cell)
        if victim and victim.position == cell and _can_hit(world, ranger, victim):
            tick.report(ranger, "SHOT_HIT", target=victim.id, at=cell, damage=1)
            yield ranger, victim
        else:
            # One reason for every miss, so that shots cannot probe the fog.
            tick.report(ranger, "SHOT_MISSED", "SHOT_MISSED", target=target_id, at=cell)


def line_of_fire(rules: Rules, start: Cell, end: Cell) -> list[Cell] | None:
    """The cells between the two, or None if `end` is out of line or out of range."""
    x, y = start
    between = _lines_of_fire(rules).get((end[0] - x, end[1] - y))
    return None if between is None else [(x + dx, y + dy) for dx, dy in between]


@lru_cache(maxsize=64)
def _lines_of_fire(rules: Rules) -> dict[Cell, list[Cell]]:
    """For each offset that can be hit, the offsets on the way."""
    return {
        (dx * distance, dy * distance): [(dx * n, dy * n) for n in range(1, distance)]
        for dx, dy in rules.shot_directions
        for distance in range(1, rules.shot_range + 1)
    }


def _weakest_at(world: World, cell: Cell) -> Entity | None:
    return min(world.occupants.get(cell, ()), key=attrgetter("hp", "id"), default=None)


def _can_hit(world: World, ranger: Entity, victim: Entity) -> bool:
    between = line_of_fire(world.rules, ranger.position, victim.position)
    if between is None or victim.owner is ranger.owner:
        return False
    blockers = world.occupants if world.rules.objects_block_shots else ()
    return not any(cell in blockers or world.terrain.ground(cell) == OBSTACLE for cell in between)
