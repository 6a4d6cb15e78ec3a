"""Combat: find all hits from the same positions, apply all damage, then remove the dead."""

from collections import defaultdict

from fogline.engine.model.world import Entity, Player
from fogline.engine.phases.context import DestroyedCore, TickContext
from fogline.engine.phases.damage import damage_core, damage_unit, destroy_core, remove
from fogline.engine.phases.shots import judge_shots
from fogline.engine.phases.sweeps import judge_sweeps


def fight(tick: TickContext) -> None:
    hits: dict[Entity, list[Player]] = defaultdict(list)
    for attacker, victim in (*judge_sweeps(tick), *judge_shots(tick)):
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
