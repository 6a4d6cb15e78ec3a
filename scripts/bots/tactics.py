"""What one object can do where it stands."""

from collections.abc import Mapping

from fogline.engine import Cell, Knowledge, Piece, Plan, View
from fogline.engine.dice import Dice
from fogline.engine.geometry.grid import ORIGIN, ring
from fogline.engine.phases.combat import line_of_fire

_GIVE_WAY_ONE_IN = 3


def work_in_place(view: View, plan: Plan, unit: Piece) -> bool:
    """Pick up the Beacon, deposit, harvest or heal. Tells whether it gave an action."""
    is_home = view.core is not None and unit.position == view.core.position
    if view.beacon.status == "GROUND" and unit.position == view.beacon.position:
        plan.pick_up_beacon(unit)
    elif unit.cargo and is_home and not is_full(view):
        plan.deposit(unit)
    elif unit.type == "WORKER" and not unit.cargo and unit.position in view.resource_cells:
        plan.harvest(unit)
    elif is_home and can_heal(view, unit):
        plan.heal(unit)
    else:
        return False
    return True


def attack(view: View, plan: Plan, unit: Piece, expected: Mapping[str, Cell]) -> bool:
    """Strike the best enemy in reach, if any. `expected` says where moving enemies will be."""
    if unit.type == "WORKER":
        return False
    carrier_id = view.beacon.carrier_id
    for enemy in sorted(view.enemies, key=lambda e: (e.id != carrier_id, e.hp + e.shield)):
        cell = expected.get(enemy.id, enemy.position)
        if unit.type == "RANGER" and _has_clear_shot(view, unit, enemy, cell):
            if "target_id" in view.rules.optional_fields:
                plan.shoot_cell(unit, cell)
            else:
                plan.shoot(unit, enemy, cell)
            return True
        if unit.type == "VANGUARD" and (side := view.rules.grid.direction(unit.position, cell)):
            plan.sweep(unit, side)
            return True
    return False


def can_spawn(view: View, unit_type: str) -> bool:
    """Whether one more such Unit is affordable, and free of upkeep."""
    is_affordable = view.core is not None and view.resources >= view.price(unit_type)
    return is_affordable and not view.rules.upkeep(len(view.units) + 1)


def can_heal(view: View, piece: Piece) -> bool:
    """Whether it is hurt, and the rules and the stock allow healing."""
    kind = view.rules.kinds[piece.type]
    return "HEAL" in kind.actions and piece.hp < kind.hp and view.resources > 0


def beacon_carrier(view: View) -> Piece | None:
    """The own Unit that carries the Beacon, if any."""
    return next((unit for unit in view.units if unit.id == view.beacon.carrier_id), None)


def nearest(view: View, pieces: list[Piece], cell: Cell) -> Piece:
    return min(pieces, key=lambda piece: view.rules.grid.distance(piece.position, cell))


def is_jammed(view: View) -> bool:
    """Whether queueing Workers keep the Core's cell so full that a spawn failed."""
    return any(event.event_type == "CORE_SPAWN_FAILED" for event in view.events)


def gives_way(view: View, unit: Piece, dice: Dice) -> bool:
    """Two enemies that step to the same cell both fail, for ever unless one pauses by chance."""
    is_contested = any(
        e.actor_id == unit.id and e.reason_code == "MOVE_CONTESTED" for e in view.events
    )
    return is_contested and dice.roll(_GIVE_WAY_ONE_IN, "give way", unit.id, view.tick) == 0


def is_full(view: View) -> bool:
    return view.capacity is not None and view.resources >= view.capacity


def zone_post(knowledge: Knowledge, home: Cell) -> Cell | None:
    """The open cell on the scoring zone's edge that is nearest home. None without a zone."""
    rules = knowledge.view.rules
    if rules.zone_radius is None:
        return None
    if rules.in_zone(home):
        return min(rules.grid.neighbours(home), key=lambda cell: _unfitness(knowledge, cell))
    return min(
        (*ring(rules.grid, rules.zone_radius), ORIGIN),
        key=lambda cell: (_unfitness(knowledge, cell), rules.grid.distance(cell, home)),
    )


def _unfitness(knowledge: Knowledge, cell: Cell) -> int:
    """A post should score, be passable, and not keep Workers from a resource."""
    is_blocked = knowledge.is_explored(cell) and not knowledge.cost(cell)
    cannot_score = is_blocked or not knowledge.view.rules.in_zone(cell)
    return 2 * cannot_score + (cell in knowledge.resources)


def _has_clear_shot(view: View, ranger: Piece, enemy: Piece, cell: Cell) -> bool:
    between = line_of_fire(view.rules, ranger.position, cell)
    bodies = view.objects if view.rules.objects_block_shots else ()
    return (
        between is not None
        and view.obstacles.isdisjoint(between)
        and not any(piece.position in between for piece in bodies if piece is not enemy)
    )
