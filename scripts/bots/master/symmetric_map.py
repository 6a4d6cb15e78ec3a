"""What is known of a walled map. It is symmetric, so each cell that is seen tells of four."""

from collections.abc import Iterable
from itertools import product

from fogline.engine import Cell, View, WalledMap
from fogline.engine.geometry.grid import SQUARE
from fogline.engine.terrain.walled_map import SEAT_TURNS, turned

FAR = 999
"""The steps to a cell that no walk reaches."""


class SymmetricMap:
    def __init__(self, walled: WalledMap) -> None:
        cells = product(range(-walled.radius, walled.radius + 1), repeat=2)
        self.exits = {
            (x, y): [*filter(walled.contains, SQUARE.neighbours((x, y)))] for x, y in cells
        }
        """The open neighbours of each open cell. A cell in the fog counts as open."""
        self.mines: set[Cell] = set()
        self.seen: set[Cell] = set()
        self._steps: dict[tuple[Cell, int], dict[Cell, int]] = {}

    def update(self, view: View) -> None:
        fresh = view.visible - self.seen
        self.seen |= _with_copies(fresh)
        self.mines |= _with_copies(fresh & view.resource_cells)
        for obstacle in _with_copies(fresh & view.obstacles) & self.exits.keys():
            self._steps.clear()
            for near in self.exits.pop(obstacle):
                self.exits[near].remove(obstacle)

    def steps_to(self, goal: Cell, keep_out: int = 0) -> dict[Cell, int]:
        """The length of the shortest walk from each cell, with the nearest cells first.

        The walk stays at least `keep_out` cells from the centre.
        """
        if (goal, keep_out) not in self._steps:
            steps, reached = {goal: 0}, [goal]
            for cell in reached:
                for near in self.exits.get(cell, ()):
                    if near not in steps and abs(near[0]) + abs(near[1]) >= keep_out:
                        steps[near] = steps[cell] + 1
                        reached.append(near)
            self._steps[goal, keep_out] = steps
        return self._steps[goal, keep_out]

    def walk(self, start: Cell, goal: Cell) -> int:
        return self.steps_to(goal).get(start, FAR)


def _with_copies(cells: Iterable[Cell]) -> set[Cell]:
    return {turned(cell, turns) for cell in cells for turns in SEAT_TURNS}
