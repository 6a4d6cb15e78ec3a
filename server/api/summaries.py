"""What anyone may know about a match. Only its standings depend on who asks."""

from typing import Any

from fogline.server.hosting.registry import MatchRegistry
from fogline.server.storage.store import StoredMatch

_UNAVAILABLE = {"status": "paused", "reason": "UNAVAILABLE", "tick": 0, "ticks": 0, "standings": []}


async def summarise(
    registry: MatchRegistry,
    stored: StoredMatch,
    token: str | None,
    most_standings: int | None = None,
) -> dict[str, Any]:
    summary: dict[str, Any] = {
        "id": stored.id,
        "created_ms": stored.created_ms,
        "settings": stored.settings.public(),
    }
    if runner := registry.runner(stored.id):
        progress, registrations = runner.progress(), runner.registrations()
        result = progress.result
        summary |= {
            "status": progress.status.status,
            "reason": progress.status.reason,
            "tick": progress.tick,
            "ticks": progress.ticks_played,
            "standings": runner.standings(token, most_standings),
        }
    else:
        result, registrations = (
            stored.result,
            await registry.services.store.registrations(stored.id),
        )
        summary |= _UNAVAILABLE
    summary["players"] = [registration.name for registration in registrations]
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
