"""Obstacles that a player cannot see, but whose shadows it can.

An obstacle casts its shadow even when another one hides it.
"""

from collections.abc import Callable
from functools import cache

from fogline.engine.geometry.grid import ORIGIN, Cell, Grid, disc, row_bounds
from fogline.engine.terrain.ground import OBSTACLE, UNEXPLORED
from fogline.engine.terrain.line_of_sight import sight_table
from fogline.engine.views.player_view import View


def hidden_obstacles(view: View, code: Callable[[Cell], int]) -> set[Cell]:
    """Unexplored cells that, as obstacles, explain every shadow and hide nothing that is seen.

    `code` gives the known ground. Where several cells would do, the choice is a guess.
    """
    grid = view.rules.grid
    # For each cell in range that an object cannot see: the cells that would hide it.
    shadows: list[list[Cell]] = []
    sights = []
    for piece in (p for p in view.objects if p.controlled):
        table, (x, y) = sight_table(grid, view.rules.kinds[piece.type].sight), piece.position
        seen, _, _ = table.unpack(ORIGIN, piece.sight)
        sights.append((x, y, seen))
        for dx, dy in table.offsets:
            if (dx, dy) not in seen:
                first, last = row_bounds(view.map_radius, y + dy)
                if first <= x + dx <= last:
                    shadows.append([(x + a, y + b) for a, b in _blockers(grid, (dx, dy))])

    def may_be_obstacle(cell: Cell) -> bool:
        first, last = row_bounds(view.map_radius, cell[1])
        return (
            code(cell) == UNEXPLORED
            and first <= cell[0] <= last
            and not any(
                (cell[0] - x, cell[1] - y) in _blockers(grid, offset)
                for x, y, seen in sights
                for offset in seen
            )
        )

    found: set[Cell] = set()
    for blockers in shadows:
        if not any(cell in found or code(cell) == OBSTACLE for cell in blockers):
            # The Beacon's place is known even in the fog, and is hardly ever an obstacle.
            fitting = sorted(filter(may_be_obstacle, blockers), key=view.beacon.position.__eq__)
            found.update(fitting[:1])
    return found


@cache
def _blockers(grid: Grid, target: Cell) -> tuple[Cell, ...]:
    """The offsets at which an obstacle hides `target` from the origin."""
    nearer = disc(grid, grid.length(*target))
    return tuple(at for at in nearer if at not in (ORIGIN, target) and grid.hides(at, target))
