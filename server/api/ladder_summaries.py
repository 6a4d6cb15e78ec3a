"""What anyone may know about a ladder."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from fogline.server.limits import Limits
from fogline.server.storage.ladder_rows import (
    DISQUALIFIED,
    REMOVED,
    Ladder,
    LadderResult,
    RankedBy,
    StoredEntrant,
)

_REMOVALS = {REMOVED: "removed", DISQUALIFIED: "disqualified"}


def summarise_ladder(
    ladder: Ladder, entrants: int, base_url: str, limits: Limits
) -> dict[str, Any]:
    config = ladder.config
    return {
        "name": ladder.name,
        "created_ms": ladder.created_ms,
        "status": ladder.status,
        "open": config.open,
        "needs_invitation": config.invitation_hash is not None,
        "house_bots": config.house_bots,
        "max_matches": config.max_matches,
        "max_entrants": config.max_entrants,
        "hosted": config.hosted,
        "hand_in_until": config.hand_in_until,
        "hand_in_bytes": limits.hand_in_bytes,
        "matches_per_hour": config.matches_per_hour,
        "keep_days": config.keep_days,
        "contest_url": f"{base_url}/api/ladders/{ladder.name}/contest.toml",
        "settings": config.settings.public(),
        "entrants": entrants,
        "matches": ladder.rated,
        "ranked_by": ladder.ranked_by,
        "url": f"{base_url}/ladders/{ladder.name}",
    }


def ranking(
    best_first: Sequence[StoredEntrant], ranked_by: RankedBy, online: Collection[str]
) -> Iterator[dict[str, Any]]:
    """Equal values share a rank. An entrant without a rated match has no rank and no rating.

    One that was removed has no rank, and takes up none.
    """
    ranks: dict[float, int] = {}
    position = 0
    for entrant in best_first:
        position += not entrant.removed
        skill, ranked_as = entrant.skill, entrant.ranked_as(ranked_by)
        figures = {
            "rank": None if entrant.removed else ranks.setdefault(ranked_as, position),
            "ranked_as": ranked_as,
            "rating": skill.rating,
            "uncertainty": skill.uncertainty,
        }
        yield {
            "name": entrant.name,
            **(figures if entrant.matches else dict.fromkeys(figures)),
            "matches": entrant.matches,
            "wins": entrant.wins,
            "losses": entrant.losses,
            "draws": entrant.draws,
            "online": entrant.name in online,
            "forfeits": entrant.forfeits,
            "version": entrant.version,
            "house": entrant.bot is not None,
            "hosted": entrant.hand_in is not None,
            "removed": _REMOVALS.get(entrant.removed),
        }


def last_seen_ms(entrant: StoredEntrant, latest: Sequence[LadderResult]) -> int | None:
    """A server that crashes stores no disconnection, so a match that it played also counts."""
    played = (
        result.finished_ms
        for result in latest
        for seat in result.seats
        if seat.name == entrant.name and not (seat.forfeit or result.void)
    )
    return max([entrant.seen_ms or 0, *played]) or None


def results_page(found: Sequence[LadderResult], most: int) -> dict[str, Any]:
    """`found` holds more than `most` if there is another page."""
    return {"results": found[:most], "next": found[most - 1].number if len(found) > most else None}
