"""Auto-explore: choosing where to look next. Getting there is a route like any other."""

from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from fogline.engine.geometry.chunks import (
    BITS,
    CORNER,
    SIDE,
    ChunkKey,
    chunk_of,
    mask_where,
    window_shift,
    with_margin,
)
from fogline.engine.geometry.grid import Cell, row_bounds
from fogline.engine.model.pieces import Piece
from fogline.engine.navigation.astar import Budget, CanEnter, Search
from fogline.engine.navigation.knowledge import UNEXPLORED_CHUNK, Knowledge
from fogline.engine.navigation.routes import target_problem
from fogline.engine.navigation.wavefront import Wavefront
from fogline.engine.terrain.ground import OBSTACLE, UNEXPLORED
from fogline.engine.terrain.line_of_sight import SightTable, sight_table
from fogline.engine.terrain.terrain import ChunkMasks

PER_NEW_CELL, FOR_UNEXPLORED_TARGET, PER_CELL_IN_SIGHT = 1000, 500, 2
_ENOUGH_CELLS = 100
"""The search stops after this many cells, if by then it has a target."""
_MOST_CELLS = 200
"""With no target among this many, it falls back to the cheapest unexplored cell."""


def exploration_target(
    knowledge: Knowledge,
    mover: Piece,
    avoid: Collection[Cell] = (),
    can_enter: CanEnter | None = None,
    *,
    budget: Budget | None = None,
) -> Cell | None:
    """The reachable cell with the best score, or None if none was found that shows anything new.

    `avoid` holds other explorers' targets. A cell within sight range of one is a last resort.
    """
    search = Search(knowledge, mover, knowledge.blocked_cells(mover), can_enter, budget)
    return find_exploration_target(search, avoid)


def needs_new_target(search: Search, target: Cell) -> bool:
    if target == search.mover.position or target in search.blocked:
        return True
    return target_problem(search, target) == "IMPASSABLE"


def find_exploration_target(search: Search, avoid: Collection[Cell]) -> Cell | None:
    return _best_scoring_cell(search, avoid) or _cheapest_unexplored(search, avoid)


def _cheapest_unexplored(search: Search, avoid: Collection[Cell]) -> Cell | None:
    wavefront = Wavefront(search, through_fog=True)
    cost_masks, search.ran_out = wavefront.cost_masks, False
    if unexplored := cost_masks.unexplored & ~cost_masks.mask(avoid):
        for wave in wavefront.waves(cost_masks.mask([search.mover.position])):
            if wave & unexplored:
                return min(cost_masks.cells(wave & unexplored))
    return None


def _best_scoring_cell(search: Search, avoid: Collection[Cell]) -> Cell | None:
    start, distance = search.mover.position, search.grid.distance
    scorer = _ExplorationScorer(search.knowledge, search.mover)
    ranked: list[tuple[bool, int, int, int, Cell]] = []

    def rank(cell: Cell) -> int:
        """Returns the cell's score, or 0 if it is shared with another explorer."""
        if not (score := scorer.score(cell)):
            return 0
        is_shared = any(distance(cell, other) <= scorer.radius for other in avoid)
        ranked.append((is_shared, -score, search.costs[cell], distance(start, cell), cell))
        return 0 if is_shared else score

    # A score is costly. Once a cell is unshared, others are scored only if they might beat it.
    best = 0
    unscored: list[Cell] = []
    for count, cell in enumerate(search.expand(None, _MOST_CELLS), 1):
        if cell != start and cell not in avoid:
            if best:
                unscored.append(cell)
            else:
                best = rank(cell)
        if best and count >= _ENOUGH_CELLS:
            break
    for bound, cell in sorted(scorer.upper_bounds(unscored), reverse=True):
        if bound < best:
            break
        best = max(best, rank(cell))
    return min(ranked)[-1] if ranked else None


class _Masks(NamedTuple):
    obstacles: int
    unexplored: int
    outside: int


class _ExplorationScorer:
    """Predicts sight from a cell, as if unexplored cells hid nothing."""

    def __init__(self, knowledge: Knowledge, mover: Piece) -> None:
        rules = knowledge.view.rules
        self.radius = rules.kinds[mover.type].sight
        self._knowledge = knowledge
        self._sight_table = sight_table(rules.grid, self.radius)
        self._masks = cache(self._chunk_masks)
        self._masks_with_margin = cache(self._add_margins)

    def upper_bounds(self, cells: Iterable[Cell]) -> list[tuple[int, Cell]]:
        """No less than each cell's `score`: unexplored cells in range count, hidden or not."""
        area, masks_at = self._sight_table.area, self._masks_with_margin
        rest = FOR_UNEXPLORED_TARGET + PER_CELL_IN_SIGHT * area.bit_count()
        return [
            (PER_NEW_CELL * new.bit_count() + rest, cell)
            for cell in cells
            if (new := masks_at(chunk_of(cell)).unexplored >> window_shift(cell) & area)
        ]

    def score(self, cell: Cell) -> int:
        """0 if nothing new would be seen from the cell."""
        masks, shift = self._masks_with_margin(chunk_of(cell)), window_shift(cell)
        area = self._sight_table.area
        if not (new := masks.unexplored >> shift & area):
            return 0
        obstacles, hidden = masks.obstacles >> shift & area, masks.outside >> shift
        while obstacles:
            index = obstacles.bit_length() - 1
            obstacles ^= BITS[index]
            hidden |= _shadow_of(self._sight_table, index)
        seen = area & ~hidden
        if not (new := new & seen):
            return 0
        bonus = FOR_UNEXPLORED_TARGET if new & BITS[CORNER] else 0
        return PER_NEW_CELL * new.bit_count() + bonus + PER_CELL_IN_SIGHT * seen.bit_count()

    def _chunk_masks(self, key: ChunkKey) -> _Masks:
        codes = bytes(self._knowledge.chunks.get(key, UNEXPLORED_CHUNK))
        return _masks_of(codes, _outside(key, self._knowledge.view.map_radius))

    def _add_margins(self, key: ChunkKey) -> _Masks:
        return _Masks(
            with_margin(key, lambda near: self._masks(near).obstacles),
            with_margin(key, lambda near: self._masks(near).unexplored),
            with_margin(key, lambda near: self._masks(near).outside),
        )


@cache
def _shadow_of(table: SightTable, index: int) -> int:
    """The cells of a window that an obstacle at this bit hides from the viewer."""
    codes = table.look(ChunkMasks(BITS[index], 0, 0), 0)
    return sum(BITS[behind] for behind, hidden in table.hidden.items() if codes & hidden == hidden)


@lru_cache(maxsize=1024)
def _masks_of(codes: bytes, outside: int) -> _Masks:
    return _Masks(mask_where(codes, OBSTACLE), mask_where(codes, UNEXPLORED) & ~outside, outside)


@lru_cache(maxsize=1024)
def _outside(key: ChunkKey, map_radius: int | None) -> int:
    left, top = key[0] * SIDE, key[1] * SIDE
    rows = (row_bounds(map_radius, y) for y in range(top, top + SIDE))
    inside = bytes(first <= x <= last for first, last in rows for x in range(left, left + SIDE))
    return mask_where(inside, 0)
