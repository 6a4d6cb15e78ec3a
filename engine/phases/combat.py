"""Combat: find all hits from the same positions, apply all damage, then remove the dead."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.rules import Rules
from fogline.engine.model.world import Entity, Player, World
from fogline.engine.phases.context import DestroyedCore, TickContext
from fogline.engine.phases.damage import damage_core, damage_unit, destroy_core, remove
from fogline.engine.terrain.ground import OBSTACLE, OUTSIDE


def fight(tick: TickContext) -> None:
    hits: dict[Entity, list[Player]] = defaultdict(list)
    for attacker, victim in (*_judge_sweeps(tick), *_judge_shots(tick)):
        hits[victim].append(attacker.owner)
        attacker.owner.damage += 1
    if not hits:
        return

    victims = sorted(hits, key=lambda entity: entity.id)
    for victim in victims:
        apply_damage = damage_core if victim.is_core else damage_unit
        apply_damage(tick, victim, len(hits[victim]), "ATTACK")

    dead = [victim for victim in victims if victim.hp == 0]
    for victim in dead:
        for player in dict.fromkeys(hits[victim]):
            what = "CORE" if victim.is_core else "UNIT"
            tick.notify(player, victim, "DESTRUCTION_PARTICIPATION", what)
            player.cores_destroyed += victim.is_core
        if victim.is_core:
            attackers = [player.core for player in hits[victim] if player.core]
            tick.destroyed_cores.append(DestroyedCore(victim, victim.owner.resources, attackers))
    for unit in dead:
        if not unit.is_core:
            remove(tick, unit)
    for core in dead:
        if core.is_core:
            names = sorted({player.name for player in hits[core]})
            destroy_core(tick, core, "ATTACK", destroyed_by=names)


def _judge_sweeps(tick: TickContext) -> Iterator[tuple[Entity, Entity]]:
    """A Vanguard hits every enemy in one adjacent cell. Yields (attacker, victim)."""
    world = tick.world
    for vanguard, action in tick.with_action("SWEEP"):
        assert action.direction
        cell = tick.rules.grid.step(vanguard.position, action.direction)
        victims = [e for e in world.occupants.get(cell, ()) if e.owner is not vanguard.owner]
        if world.terrain.ground(cell) == OUTSIDE:
            cell = vanguard.position
        tick.report(vanguard, "SWEEP_RESOLVED", at=cell, targets_hit=len(victims))
        for victim in victims:
            yield vanguard, victim


def _judge_shots(tick: TickContext) -> Iterator[tuple[Entity, Entity]]:
    """A Ranger hits one enemy along a short, straight, clear line. Yields (attacker, victim)."""
    world = tick.world
    for ranger, action in tick.with_action("SHOOT"):
        assert action.expected_cell
        target_id, cell = action.target_id, action.expected_cell
        victim = world.entities.get(target_id) if target_id else _weakest_at(world, cell)
        if victim and victim.position == cell and _can_hit(world, ranger, victim):
            tick.report(ranger, "SHOT_HIT", target=victim.id, at=cell, damage=1)
            yield ranger, victim
        else:
            # One reason for every miss, so that shots cannot probe the fog.
            tick.report(ranger, "SHOT_MISSED", "SHOT_MISSED", target=target_id, at=cell)


def line_of_fire(rules: Rules, start: Cell, end: Cell) -> list[Cell] | None:
    """The cells between the two, or None if `end` is out of line or out of range."""
    x, y = start
    between = _lines_of_fire(rules).get((end[0] - x, end[1] - y))
    return None if between is None else [(x + dx, y + dy) for dx, dy in between]


@lru_cache(maxsize=64)
def _lines_of_fire(rules: Rules) -> dict[Cell, list[Cell]]:
    """For each offset that can be hit, the offsets on the way."""
    return {
        (dx * distance, dy * distance): [(dx * n, dy * n) for n in range(1, distance)]
        for dx, dy in rules.shot_directions
        for distance in range(1, rules.shot_range + 1)
    }


def _weakest_at(world: World, cell: Cell) -> Entity | None:
    return min(world.occupants.get(cell, ()), key=attrgetter("hp", "id"), default=None)


def _can_hit(world: World, ranger: Entity, victim: Entity) -> bool:
    between = line_of_fire(world.rules, ranger.position, victim.position)
    if between is None or victim.owner is ranger.owner:
        return False
    blockers = world.occupants if world.rules.objects_block_shots else ()
    return not any(cell in blockers or world.terrain.ground(cell) == OBSTACLE for cell in between)
