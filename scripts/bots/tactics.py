"""What one object can do where it stands. Each function tells whether it gave an action."""

from collections.abc import Mapping

from fogline.engine import Cell, Piece, Plan, View
from fogline.engine.phases.shots import line_of_fire


def work_in_place(view: View, plan: Plan, unit: Piece) -> bool:
    """Pick up the Beacon, deposit or harvest."""
    core = view.core
    if view.beacon.status == "GROUND" and unit.position == view.beacon.position:
        plan.pick_up_beacon(unit)
    elif unit.cargo and core and unit.position == core.position:
        plan.deposit(unit)
    elif unit.type == "WORKER" and not unit.cargo and unit.position in view.resource_cells:
        plan.harvest(unit)
    else:
        return False
    return True


def attack(view: View, plan: Plan, unit: Piece, expected: Mapping[str, Cell]) -> bool:
    """Strike the best enemy in reach. `expected` says where enemies will be, if not in place."""
    if unit.type == "WORKER":
        return False
    carrier_id = view.beacon.carrier_id
    for enemy in sorted(view.enemies, key=lambda e: (e.id != carrier_id, e.hp + e.shield)):
        cell = expected.get(enemy.id, enemy.position)
        if unit.type == "RANGER" and _has_clear_shot(view, unit, enemy, cell):
            plan.shoot(unit, enemy, cell)
            return True
        if unit.type == "VANGUARD" and (side := view.rules.grid.direction(unit.position, cell)):
            plan.sweep(unit, side)
            return True
    return False


def can_recruit(view: View, unit_type: str) -> bool:
    """Whether one more such Unit is affordable, and free of upkeep."""
    is_affordable = view.core is not None and view.resources >= view.price(unit_type)
    return is_affordable and not view.rules.upkeep(len(view.units) + 1)


def _has_clear_shot(view: View, ranger: Piece, enemy: Piece, cell: Cell) -> bool:
    between = line_of_fire(view.rules, ranger.position, cell)
    return (
        between is not None
        and view.obstacles.isdisjoint(between)
        and not any(piece.position in between for piece in view.objects if piece is not enemy)
    )
