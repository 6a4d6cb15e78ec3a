"""The ground of a world, made chunk by chunk when it is first needed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from fogline.engine.dice import Dice
from fogline.engine.geometry.chunks import (
    AROUND,
    SIDE,
    ChunkKey,
    bit_of,
    chunk_of,
    index_of,
    mask_where,
    with_margin,
)
from fogline.engine.geometry.grid import INT64_MAX, INT64_MIN, Cell, row_bounds
from fogline.engine.terrain.ground import EMPTY, IMPASSABLE, OBSTACLE, OUTSIDE
from fogline.engine.too_large import TooLarge

LARGEST_RADIUS = 8192

_CHUNKS_IN_WORLD = range(INT64_MIN // SIDE, INT64_MAX // SIDE + 1)
_CHUNKS_ALWAYS_KEPT = 512


@dataclass(slots=True)
class Chunk:
    ground: bytes
    resources: int = 0
    """As generated. `Terrain.resources` has them as they are now."""
    obstacles: int = field(init=False)
    outside: int = field(init=False)

    def __post_init__(self) -> None:
        self.obstacles = mask_where(self.ground, OBSTACLE)
        self.outside = mask_where(self.ground, OUTSIDE) if OUTSIDE in self.ground else 0


class ChunkMasks(NamedTuple):
    """A chunk's masks with their margins: all that can be seen from inside the chunk."""

    obstacles: int
    resources: int
    outside: int


Generator = Callable[[ChunkKey], Chunk]


@dataclass(frozen=True)
class Density:
    """How much a map has of each, in percent of what its generator usually makes."""

    obstacles: int = 100
    resources: int = 100


USUAL_DENSITY = Density()


@dataclass(frozen=True)
class EndlessMap:
    """A map without an edge. Its fields are internal to the engine."""

    generate_chunk: Callable[[Density, Dice, ChunkKey], Chunk]


@dataclass(frozen=True)
class BoundedMap:
    """The hexes within a radius of the origin; hex grids only. Its fields are internal."""

    generator: Callable[[Density, Dice, int], Generator]
    radius_for: Callable[[int], int]
    """The default radius for a number of initial players."""


def within(radius: int, key: ChunkKey, ground: bytes) -> bytes:
    """A chunk's ground, with the hexes beyond `radius` made `OUTSIDE`."""
    left, top = key[0] * SIDE, key[1] * SIDE
    kept = bytearray([OUTSIDE]) * len(ground)
    for r in range(top, top + SIDE):
        first, last = row_bounds(radius, r)
        first, end = max(first, left), min(last + 1, left + SIDE)
        if first < end:
            row = (r - top) * SIDE - left
            kept[row + first : row + end] = ground[row + first : row + end]
    return bytes(kept)


def flat_hexes(radius: int, key: ChunkKey) -> Chunk:
    return Chunk(within(radius, key, bytes(SIDE * SIDE)))


def flat_chunk(_key: ChunkKey) -> Chunk:
    return Chunk(bytes(SIDE * SIDE))


def painted(
    generate: Generator, ground: Mapping[Cell, int], resources: Iterable[Cell]
) -> Generator:
    """A generator whose named cells replace what `generate` gives."""
    edits: dict[ChunkKey, dict[Cell, int]] = defaultdict(dict)
    added: dict[ChunkKey, int] = defaultdict(int)
    for cell in resources:
        edits[chunk_of(cell)][cell] = EMPTY
        added[chunk_of(cell)] |= bit_of(cell)
    for cell, code in ground.items():
        edits[chunk_of(cell)][cell] = code

    def generate_painted(key: ChunkKey) -> Chunk:
        chunk = generate(key)
        cells, kept = bytearray(chunk.ground), chunk.resources
        for cell, code in edits.get(key, {}).items():
            cells[index_of(cell)] = code
            kept &= ~bit_of(cell)
        return Chunk(bytes(cells), kept | added.get(key, 0))

    return generate_painted


class Terrain:
    """A map's ground and its current resources.

    Generated chunks and their masks are a cache: `trim` drops them without changing any outcome.
    Resources that play has changed are state, which `ConsumableResources` writes and restores.
    """

    def __init__(self, generate: Generator, most_chunks: int | None = None) -> None:
        self._generate, self._most_chunks = generate, most_chunks
        self._chunks: dict[ChunkKey, Chunk] = {}
        self._masks: dict[ChunkKey, ChunkMasks] = {}
        self._changed_resources: dict[ChunkKey, int] = {}
        """State, so never trimmed."""
        self._trim_above = _CHUNKS_ALWAYS_KEPT

    def ground(self, cell: Cell) -> int:
        x, y = cell
        key = x >> 5, y >> 5
        chunk = self._chunks.get(key) or self.chunk(key)
        return chunk.ground[(y & 31) << 5 | x & 31]

    def has_resource(self, cell: Cell) -> bool:
        return bool(self.resources(chunk_of(cell)) & bit_of(cell))

    def resources(self, key: ChunkKey) -> int:
        """The mask of a chunk's resource cells."""
        changed = self._changed_resources.get(key)
        return self.chunk(key).resources if changed is None else changed

    def set_resources(self, key: ChunkKey, mask: int | None) -> None:
        """Set a chunk's resource mask, or with None go back to the generated one.

        Affected `ChunkMasks` are replaced, which invalidates the sight cached on entities.
        """
        if mask is None:
            del self._changed_resources[key]
        else:
            self._changed_resources[key] = mask
        for dx, dy in AROUND:
            near = key[0] + dx, key[1] + dy
            masks = self._masks.get(near)
            if masks and (resources := with_margin(near, self.resources)) != masks.resources:
                self._masks[near] = masks._replace(resources=resources)

    def can_hold_core(self, cell: Cell) -> bool:
        return self.ground(cell) not in IMPASSABLE and not self.has_resource(cell)

    def chunk(self, key: ChunkKey) -> Chunk:
        if key not in self._chunks:
            # The limit is on a burst of new terrain. What play has spread over is allowed on top.
            if self._most_chunks and len(self._chunks) >= self._trim_above + self._most_chunks:
                raise TooLarge("its world spreads over", self._most_chunks, "chunks")
            inside = key[0] in _CHUNKS_IN_WORLD and key[1] in _CHUNKS_IN_WORLD
            self._chunks[key] = self._generate(key) if inside else _BEYOND_THE_EDGE
        return self._chunks[key]

    def chunk_if_made(self, key: ChunkKey) -> Chunk | None:
        return self._chunks.get(key)

    def made_chunks(self) -> set[ChunkKey]:
        return set(self._chunks)

    def generate_around(self, cell: Cell) -> Iterator[None]:
        """Make all that can be seen from the cell's chunk, yielding after each chunk."""
        x, y = key = chunk_of(cell)
        if key not in self._masks:
            for dx, dy in AROUND:
                self.chunk((x + dx, y + dy))
                yield
            self.masks(key)

    def masks(self, key: ChunkKey) -> ChunkMasks:
        masks = self._masks.get(key)
        if masks is None:
            masks = self._masks[key] = ChunkMasks(
                with_margin(key, lambda near: self.chunk(near).obstacles),
                with_margin(key, self.resources),
                with_margin(key, lambda near: self.chunk(near).outside),
            )
        return masks

    def trim(self, occupied: Iterable[Cell]) -> None:
        """Forget chunks that everyone has left, once they outnumber the ones in use."""
        if len(self._chunks) <= self._trim_above:
            return
        used = set(map(chunk_of, occupied))
        near = {(x + dx, y + dy) for x, y in used for dx, dy in AROUND}
        self._chunks = {key: chunk for key, chunk in self._chunks.items() if key in near}
        self._masks = {key: masks for key, masks in self._masks.items() if key in used}
        self._trim_above = max(_CHUNKS_ALWAYS_KEPT, 2 * len(self._chunks))


_BEYOND_THE_EDGE = Chunk(bytes([OUTSIDE]) * (SIDE * SIDE))
