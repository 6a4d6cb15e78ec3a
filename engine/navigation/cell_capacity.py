"""Choosing steps for one player's Units that do not overfill a cell with its own objects."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.pieces import Piece
from fogline.engine.model.rules import CELL_CAPACITY


def grant_steps(wanted: Mapping[Piece, Cell], load: Counter[Cell]) -> dict[Piece, Cell]:
    """The steps that may be taken; earlier entries have priority.

    `load` counts the slots taken in each cell, and is left as it will be after the steps.
    """
    granted: dict[Piece, Cell] = {}
    queues: dict[Cell, deque[Piece]] = defaultdict(deque)
    for unit, cell in wanted.items():
        queues[cell].append(unit)
    pending = list(queues)
    while pending:
        cell = pending.pop()
        while queues[cell] and load[cell] < CELL_CAPACITY:
            unit = queues[cell].popleft()
            granted[unit] = cell
            load[cell] += 1
            load[unit.position] -= 1
            pending.append(unit.position)
    refused = {unit: cell for unit, cell in wanted.items() if unit not in granted}
    return granted | {unit: refused[unit] for unit in _in_cycles(refused)}


def _in_cycles(wanted: Mapping[Piece, Cell]) -> Iterator[Piece]:
    """Units that swap or rotate among full cells. They need no free slot, so they clear jams."""
    leaving: dict[Cell, deque[Piece]] = defaultdict(deque)
    for unit in wanted:
        leaving[unit.position].append(unit)
    for start in list(leaving):
        chain: dict[Cell, Piece] = {}
        cell = start
        while chain or leaving[cell]:
            if cell in chain:
                while cell in chain:
                    yield chain.popitem()[1]
            elif leaving[cell]:
                unit = chain[cell] = leaving[cell].popleft()
                cell = wanted[unit]
            else:
                cell = chain.popitem()[0]
