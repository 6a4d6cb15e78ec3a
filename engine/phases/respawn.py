"""Players without a Core get a new one at their `respawn_at_tick`."""

from fogline.engine.model.events import Event
from fogline.engine.phases.context import TickContext
from fogline.engine.phases.core_placement import CorePlacer


def respawn_players(tick: TickContext) -> None:
    due = [
        player
        for player in tick.world.players.values()
        if player.respawn_at_tick is not None and player.respawn_at_tick <= tick.number
    ]
    if not due:
        return
    placer = CorePlacer(tick.world)
    for player in due:
        if core := placer.place(player):
            workers = sum(unit.kind.name == "WORKER" for unit in player.units.values())
            tick.notify(player, core, "CORE_RESPAWNED", resources=player.resources, workers=workers)
        else:
            player.respawn_at_tick = tick.number + 1
            player.events.append(Event(tick.number, "RESPAWN_DELAYED", "NO_LEGAL_SPAWN"))
