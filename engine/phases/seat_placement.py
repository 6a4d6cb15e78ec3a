"""Where a new Core stands on a walled map: in its seat's own quarter, the same for every seat."""

from collections.abc import Iterator
from functools import lru_cache

from fogline.engine.geometry.grid import SQUARE, Cell
from fogline.engine.model.world import Entity, Player, World
from fogline.engine.terrain.ground import IMPASSABLE
from fogline.engine.terrain.walled_map import SEAT_TURNS, WalledMap, first_quarter, turned


def place_at_seat(world: World, walled: WalledMap, player: Player) -> Entity | None:
    """Give the player a Core and a fleet, unless its quarter has no room.

    Quarters do not overlap, so it makes no difference who is placed first.
    """
    turns = SEAT_TURNS[world.seats[list(world.players).index(player.name)]]
    centre = walled.starts[0]
    if player.next_serial and not world.rules.respawn_at_start:
        quarter = first_quarter(walled)
        centre = quarter[world.dice.roll(len(quarter), "respawn", world.tick)]

    def free_cells(around: Cell) -> Iterator[Cell]:
        for cell in (turned(cell, turns) for cell in _nearest_first(walled, around)):
            if cell not in world.occupants and world.terrain.ground(cell) not in IMPASSABLE:
                yield cell

    site = next(filter(world.terrain.can_hold_core, free_cells(centre)), None)
    return site and world.create_fleet(player, site, free_cells(turned(site, -turns)))


@lru_cache(maxsize=8)
def _nearest_first(walled: WalledMap, centre: Cell) -> list[Cell]:
    """The first seat's quarter. Of cells equally near, those closer to the wall come first."""
    return sorted(first_quarter(walled), key=lambda cell: (SQUARE.distance(cell, centre), cell))
