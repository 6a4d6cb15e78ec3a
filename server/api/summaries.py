"""What anyone may know about a match."""

from typing import Any

from fogline.engine.model.standings import standings
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.storage.store import StoredMatch


async def summarise(
    hall: MatchRegistry, stored: StoredMatch, most_standings: int | None = None
) -> Any:
    summary: dict[str, Any] = {
        "id": stored.id,
        "created_ms": stored.created_ms,
        "settings": stored.settings.public(),
    }
    result = stored.result
    if host := hall.hosts.get(stored.id):
        match, status = host.match, host.match.status(hall.services.clock())
        result = match.result
        summary |= {
            "status": status.status,
            "reason": status.reason,
            "tick": match.world.tick if match.world else 0,
            "ticks": match.ticks_played,
            "players": list(match.roster.seats),
            "standings": standings(match.world, most_standings) if match.world else [],
        }
    else:
        players = [seat.name for seat in await hall.services.store.seats(stored.id)]
        stuck = {
            "status": "paused",
            "reason": "UNAVAILABLE",
            "tick": 0,
            "ticks": 0,
            "standings": [],
        }
        summary |= stuck | {"players": players}
    if result:
        summary |= {
            "status": "finished",
            "reason": result.reason,
            "tick": stored.first_tick + result.ticks - 1 if result.ticks else 0,
            "ticks": result.ticks,
            "standings": result.standings[:most_standings],
            "seed": result.seed,
            "checksum": result.checksum,
        }
    return summary
