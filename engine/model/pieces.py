"""Objects and the Beacon, as someone sees them."""

from msgspec import Struct

from fogline.engine.geometry.grid import Cell


class Migration(Struct, frozen=True, gc=False):
    """A Core's move under way."""

    direction: str
    progress: int


class Order(Struct, frozen=True, omit_defaults=True, gc=False):
    """A Unit's standing order."""

    type: str
    """`MOVE_TO` or `EXPLORE`."""
    target: Cell | None = None
    """An explorer has none until it has picked one."""


class Piece(Struct, frozen=True, omit_defaults=True, gc=False, cache_hash=True):
    """A Core or a Unit."""

    id: str
    type: str
    """`CORE`, `WORKER`, `VANGUARD` or `RANGER`."""
    position: Cell
    hp: int
    controlled: bool = False
    """Whether it is the viewer's own."""
    cargo: int = 0
    """Always 0 for an enemy."""
    shield: int = 0
    migration: Migration | None = None
    sight: bytes = b""
    """What an own object sees, packed. `View.visible` and `View.obstacles` unpack it."""
    owner: str | None = None
    """Known to spectators, and for a Core to everyone where the rules say so."""
    order: Order | None = None
    """An own Unit's, where the rules have standing orders."""


class Beacon(Struct, frozen=True, omit_defaults=True, gc=False):
    position: Cell
    status: str | None = None
    """`GROUND` or `CARRIED` while its cell is in sight, else None."""
    carrier_id: str | None = None
