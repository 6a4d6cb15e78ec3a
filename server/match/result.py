"""Who won: the one place where forfeits change the standings, and a match becomes void."""

from collections.abc import Collection

from msgspec.structs import replace

from fogline.engine.model.standings import Standing
from fogline.protocol.server_messages import End
from fogline.server.match.settings import Settings

CAUSES = ("CRASHED", "HUNG", "LEFT", "NO_SHOW", "OUT_OF_TIME")
"""Of a forfeit."""
_VOID_REASONS = ("ABANDONED", "ERROR", "INTERRUPTED")


def with_verdict(result: End, seats: Collection[str], is_rated: bool = False) -> End:
    """Rank those who forfeited last, and mark a void match. A second call changes nothing.

    Version 0.1 stored results without these steps, so stored results pass through here too.
    """
    forfeits, rows = result.forfeits, result.standings
    if forfeits:
        # Version 0.1 made no standings when a player did not come.
        by_score = rows or [Standing(1, name, 0, 0, 0, 0) for name in seats]
        places: dict[int | None, int] = {}
        rows = []
        for row in sorted(by_score, key=lambda row: row.name in forfeits):
            tied_with = None if row.name in forfeits else row.rank
            rows.append(replace(row, rank=places.setdefault(tied_with, len(rows) + 1)))
    is_nobody_left = bool(forfeits) and all(name in forfeits for name in seats)
    # Stopping is how a world without end finishes, but it says nothing fit for a rating.
    is_cut_short = result.reason in _VOID_REASONS or (is_rated and result.reason == "STOPPED")
    is_void = result.void or is_nobody_left or is_cut_short
    return replace(result, standings=rows, void=is_void)


def result_for_clients(result: End, settings: Settings) -> End:
    return replace(result, seed="") if settings.bots_only else result
