"""Large fleets cost resources, and unpaid upkeep damages the Core."""

from fogline.engine.phases.context import TickContext
from fogline.engine.phases.damage import damage_core, destroy_core


def charge_upkeep(tick: TickContext) -> None:
    for player in tick.world.players.values():
        core, due = player.core, tick.rules.upkeep(len(player.units))
        if not (core and due):
            continue
        paid = min(due, player.resources)
        player.resources -= paid
        tick.report(core, "UPKEEP_PAID", due=due, paid=paid, deficit=due - paid)
        if paid < due:
            damage_core(tick, core, due - paid, "UPKEEP_DEFICIT")
            if core.hp == 0:
                destroy_core(tick, core, "UPKEEP_DEFICIT")
