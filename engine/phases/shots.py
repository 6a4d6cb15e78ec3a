"""A Ranger hits one enemy along a short, straight, clear line."""

from collections.abc import Iterator

from fogline.engine.grid import Cell
from fogline.engine.rules import Rules
from fogline.engine.terrain import OBSTACLE
from fogline.engine.tick import Tick
from fogline.engine.world import Entity, World


def judge_shots(tick: Tick) -> Iterator[tuple[Entity, Entity]]:
    """Yield each hit as (attacker, victim)."""
    for ranger, action in tick.doing("SHOOT"):
        assert action.expected_cell
        target_id, cell = action.target_id, action.expected_cell
        present = tick.world.occupants.get(cell, ())
        victim = next((entity for entity in present if entity.id == target_id), None)
        if victim and victim.owner is not ranger.owner and _is_clear(tick.world, ranger, cell):
            tick.report(ranger, "SHOT_HIT", target=target_id, at=cell, damage=1)
            yield ranger, victim
        else:
            # One reason for every miss, so that shots cannot probe the fog.
            tick.report(ranger, "SHOT_MISSED", "SHOT_MISSED", target=target_id, at=cell)


def line_of_fire(rules: Rules, start: Cell, end: Cell) -> list[Cell] | None:
    """The cells between the two, or None if `end` is out of line or out of range."""
    x, y = start
    for dx, dy in rules.grid.directions.values():
        for distance in range(1, rules.shot_range + 1):
            if (x + dx * distance, y + dy * distance) == end:
                return [(x + dx * n, y + dy * n) for n in range(1, distance)]
    return None


def _is_clear(world: World, ranger: Entity, cell: Cell) -> bool:
    between = line_of_fire(world.rules, ranger.position, cell)
    return between is not None and not any(
        passed in world.occupants or world.terrain.ground(passed) == OBSTACLE for passed in between
    )
