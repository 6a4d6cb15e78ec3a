"""Players without a Core get a new one when their time has come."""

from fogline.engine.model.events import Event
from fogline.engine.phases.core_placement import Settler
from fogline.engine.phases.tick import Tick


def respawn_players(tick: Tick) -> None:
    due = [
        player
        for player in tick.world.players.values()
        if player.respawn_at_tick is not None and player.respawn_at_tick <= tick.number
    ]
    if not due:
        return
    settler = Settler(tick.world)
    for player in due:
        if core := settler.settle(player):
            workers = sum(unit.kind.name == "WORKER" for unit in player.units.values())
            tick.notify(player, core, "CORE_RESPAWNED", resources=player.resources, workers=workers)
        else:
            player.respawn_at_tick = tick.number + 1
            player.events.append(Event(tick.number, "RESPAWN_DELAYED", "NO_LEGAL_SPAWN"))
