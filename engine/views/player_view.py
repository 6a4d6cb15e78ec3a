"""What one player knows at the start of a tick."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import msgspec
from msgspec import Struct

from fogline.engine.geometry.chunks import ChunkKey, chunk_of, index_of
from fogline.engine.geometry.grid import Cell
from fogline.engine.model.events import Event
from fogline.engine.model.pieces import Beacon, Piece
from fogline.engine.model.rules import Rules
from fogline.engine.model.standings import Scores
from fogline.engine.terrain.ground import EMPTY, GROUNDS, OBSTACLE, Ground
from fogline.engine.terrain.line_of_sight import unpack_sight

_NO_CELLS: frozenset[Cell] = frozenset()


class View(Struct, frozen=True, dict=True):
    rules: Rules
    player: str
    tick: int
    """The tick to plan for."""
    resources: int
    respawn_at_tick: int | None
    """None while the player has a Core."""
    beacon: Beacon
    objects: tuple[Piece, ...]
    """Own Core, own Units, enemy Cores, enemy Units: each group in id order."""
    events: tuple[Event, ...]
    """What came of the last tick."""
    map_radius: int | None = None
    """None on an endless map, and on a walled one, whose size is in `rules.map`."""
    explored: Mapping[ChunkKey, bytes] = {}
    """With standing orders: all ground ever seen, as codes per chunk. `ground` reads it."""
    newly_explored: tuple[Cell, ...] = ()
    """With standing orders: the cells first seen during the last tick, sorted."""
    last_tick: int | None = None
    """The last tick that the match will play. None if it has no set end."""
    scores: Scores = Scores()
    """The player's own. There is no rank, which would tell of what the fog hides."""

    @cached_property
    def seconds_left(self) -> float:
        """How long the bot has, from when it gets this view. Infinite outside a match."""
        return math.inf

    @cached_property
    def core(self) -> Piece | None:
        """The player's Core, or None while it waits to respawn."""
        return next((p for p in self.objects if p.controlled and p.type == "CORE"), None)

    @cached_property
    def units(self) -> tuple[Piece, ...]:
        return tuple(p for p in self.objects if p.controlled and p.type != "CORE")

    @cached_property
    def workers(self) -> tuple[Piece, ...]:
        return tuple(unit for unit in self.units if unit.type == "WORKER")

    @cached_property
    def vanguards(self) -> tuple[Piece, ...]:
        return tuple(unit for unit in self.units if unit.type == "VANGUARD")

    @cached_property
    def rangers(self) -> tuple[Piece, ...]:
        return tuple(unit for unit in self.units if unit.type == "RANGER")

    @cached_property
    def enemies(self) -> tuple[Piece, ...]:
        """The enemy Cores and Units in sight."""
        return tuple(piece for piece in self.objects if not piece.controlled)

    @property
    def visible(self) -> frozenset[Cell]:
        """Exactly the cells in sight."""
        return self._seen[0]

    @property
    def obstacles(self) -> frozenset[Cell]:
        return self._seen[1]

    @property
    def resource_cells(self) -> frozenset[Cell]:
        return self._seen[2]

    @cached_property
    def _seen(self) -> tuple[frozenset[Cell], frozenset[Cell], frozenset[Cell]]:
        grid, kinds = self.rules.grid, self.rules.kinds
        sights = [
            unpack_sight(grid, kinds[piece.type].sight, piece.position, piece.sight)
            for piece in self.objects
            if piece.controlled
        ]
        cells, obstacles, resources = zip(*sights, strict=True) if sights else ((), (), ())
        union = _NO_CELLS.union
        return union(*cells), union(*obstacles), union(*resources)

    def ground(self, cell: Cell) -> Ground | None:
        """A cell's terrain, if it is in sight or, with standing orders, has ever been."""
        if codes := self.explored.get(chunk_of(cell)):
            return GROUNDS[codes[index_of(cell)]]
        if cell not in self.visible:
            return None
        return GROUNDS[OBSTACLE if cell in self.obstacles else EMPTY]

    def price(self, unit_type: str) -> int:
        """What the Core would pay for such a Unit now."""
        return self.rules.price(unit_type, len(self.units))

    @property
    def capacity(self) -> int | None:
        """How many resources the Core can hold now. None if the rules set no limit."""
        return self.rules.capacity(len(self.units))

    def as_state(self) -> dict[str, Any]:
        """The view as plain JSON data: the *state* of the rules page."""
        population = len(self.units)
        state: dict[str, Any] = {"status": "ACTIVE"}
        if self.respawn_at_tick is not None:
            state = {"status": "RESPAWNING", "respawn_at_tick": self.respawn_at_tick}
        terrain = {"OBSTACLE": self.obstacles, "RESOURCE": self.resource_cells}
        state |= {"resources": self.resources, "population": population}
        if self.rules.upkeep_tier_units:
            state["population_tier"] = self.rules.upkeep_tier(population)
            state["upkeep_next_tick"] = self.rules.upkeep(population)
        state |= {
            "champion_beacon": self.beacon,
            "objects": [
                *({"kind": kind, "positions": sorted(at)} for kind, at in terrain.items() if at),
                *self._ground_state(),
                *map(self._piece_state, self.objects),
            ],
            "events": self.events,
        }
        # The round trip turns structs into maps and tuples into lists.
        return msgspec.json.decode(msgspec.json.encode(state), type=dict[str, Any])

    def _ground_state(self) -> list[dict[str, Any]]:
        cells = [
            {"position": cell, "base": ground.base, "features": ground.features}
            for cell in sorted(self.visible.union(self.newly_explored) if self.explored else ())
            if (ground := self.ground(cell))
        ]
        return [{"kind": "TERRAIN", "cells": cells}] if cells else []

    def _piece_state(self, piece: Piece) -> dict[str, Any]:
        state: dict[str, Any] = {
            "kind": "CORE" if piece.type == "CORE" else "UNIT",
            "id": piece.id,
            "controlled": piece.controlled,
            "position": piece.position,
            "hp": piece.hp,
        }
        if piece.owner is not None:
            state["owner_username"] = piece.owner
        if piece.type != "CORE":
            state["unit_type"] = piece.type
            if piece.controlled and piece.type == "WORKER":
                state["cargo"] = piece.cargo
            if piece.order:
                state["order"] = piece.order
        elif migration := piece.migration:
            state |= {
                "shield": piece.shield,
                "state": "MOVING",
                "move_direction": migration.direction,
                "move_progress": migration.progress,
                "move_required_ticks": self.rules.migration_ticks,
                "destination": self.rules.grid.step(piece.position, migration.direction),
            }
        else:
            state |= {"shield": piece.shield, "state": "NORMAL"}
        return state


def with_seconds_left(view: View, seconds: float) -> View:
    """The time is no field, so that views of the same position stay equal."""
    vars(view)["seconds_left"] = max(0.0, seconds)
    return view


def in_view_order(pieces: list[Piece]) -> tuple[Piece, ...]:
    return tuple(sorted(pieces, key=lambda p: (not p.controlled, p.type != "CORE", p.id)))
