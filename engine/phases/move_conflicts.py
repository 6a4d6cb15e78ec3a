"""Which of many simultaneous steps succeed. Linear time, no recursion, any grid."""

from collections.abc import Mapping
from operator import attrgetter

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.rules import CELL_CAPACITY
from fogline.engine.model.world import Entity

Occupants = Mapping[Cell, tuple[Entity, ...]]


def resolve_conflicts(movers: Mapping[Entity, Cell], occupants: Occupants) -> dict[Entity, str]:
    """The failure reason of each mover that cannot move. Changes nothing."""
    failures: dict[Entity, str] = {}
    entrants: dict[Cell, list[Entity]] = {}
    for cell, arrivals in _by_destination(movers).items():
        if len(arrivals) > 1 and len({mover.owner for mover in arrivals}) > 1:
            failures.update(dict.fromkeys(arrivals, "MOVE_CONTESTED"))
            continue
        entrants[cell] = []
        for mover in sorted(arrivals, key=attrgetter("id")):
            if _swaps_with_enemy(mover, occupants.get(cell, ()), movers):
                failures[mover] = "MOVE_SWAP_BLOCKED"
            else:
                entrants[cell].append(mover)

    # A mover that fails stays in its cell, so that cell is checked again. Failures are never
    # undone, so this happens at most once per occupant. The last check overwrites earlier reasons.
    pending = list(entrants)
    while pending:
        cell = pending.pop()
        present = occupants.get(cell, ())
        stationary = [entity for entity in present if entity not in movers]
        staying = stationary + [entity for entity in present if entity in failures]
        for ahead, entrant in enumerate(entrants[cell]):
            if staying and staying[0].owner is not entrant.owner:
                reason = "MOVE_DESTINATION_OCCUPIED"
            elif ahead + len(stationary) >= CELL_CAPACITY:
                reason = "CELL_UNIT_LIMIT"
            elif ahead + len(staying) >= CELL_CAPACITY:
                reason = "MOVE_DEPENDENCY_FAILED"
            else:
                continue
            if entrant not in failures and entrant.position in entrants:
                pending.append(entrant.position)
            failures[entrant] = reason
    return failures


def _by_destination(movers: Mapping[Entity, Cell]) -> dict[Cell, list[Entity]]:
    arrivals: dict[Cell, list[Entity]] = {}
    for mover, cell in movers.items():
        arrivals.setdefault(cell, []).append(mover)
    return arrivals


def _swaps_with_enemy(
    mover: Entity, present: tuple[Entity, ...], movers: Mapping[Entity, Cell]
) -> bool:
    return any(
        other.owner is not mover.owner and movers.get(other) == mover.position for other in present
    )
