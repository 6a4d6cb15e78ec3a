"""What anyone may know about a match. Only its standings depend on who asks."""

from typing import Any

from fogline.protocol.server_messages import End
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.hosting.runner import MatchRunner
from fogline.server.storage.rows import MatchEntry, StoredMatch

_UNAVAILABLE = {"reason": "UNAVAILABLE", "tick": 0, "ticks": 0, "standings": []}


def summarise(
    runner: MatchRunner, token: str | None, most_standings: int | None = None
) -> dict[str, Any]:
    stored, progress = runner.stored, runner.progress()
    summary = {
        "id": stored.id,
        "created_ms": stored.created_ms,
        "ladder": stored.ladder,
        "settings": stored.settings.public(),
        "status": progress.status.status,
        "reason": progress.status.reason,
        "tick": progress.tick,
        "ticks": progress.ticks_played,
        "standings": runner.standings(token, most_standings),
        "players": [registration.name for registration in runner.registrations()],
    }
    return summary | _outcome(stored, progress.result, most_standings)


def summarise_entry(
    registry: MatchRegistry, entry: MatchEntry, token: str | None, most_standings: int | None = None
) -> dict[str, Any]:
    """For a match that need not be in this server's memory."""
    if runner := registry.runner(entry.id):
        return summarise(runner, token, most_standings)
    stored = entry.stored
    summary = {
        "id": entry.id,
        "created_ms": entry.created_ms,
        "ladder": stored.ladder if stored else None,
        "settings": stored.settings.public() if stored else {},
        "status": "finished" if entry.is_finished else "paused",
        **_UNAVAILABLE,
        "players": entry.players,
    }
    if problem := registry.services.store.unreadable.get(entry.id):
        summary["problem"] = problem
    return summary | _outcome(stored, stored.result, most_standings) if stored else summary


def _outcome(stored: StoredMatch, result: End | None, most_standings: int | None) -> dict[str, Any]:
    if result is None:
        return {}
    return {
        "status": "finished",
        "reason": result.reason,
        "tick": stored.first_tick + result.ticks - 1 if result.ticks else 0,
        "ticks": result.ticks,
        "standings": result.standings[:most_standings],
        "seed": result.seed,
        "checksum": result.checksum,
        "forfeits": result.forfeits,
        "void": result.void,
        "void_cause": result.void_cause,
    }
