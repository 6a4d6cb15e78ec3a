"""Rating a ladder's match exactly once, in the transaction that ends it.

New ratings are worked out from what was read before the transaction. It commits only if the
ladder's count of `changes` is still the one that was read, and raises that count. So a ladder's
results have one order, whichever nodes write them, and replaying that order gives its ratings.
"""

import asyncio
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

from msgspec.structs import astuple, replace

from fogline.engine.model.standings import Standing, with_forfeits_last
from fogline.protocol.server_messages import End
from fogline.server.ratings import after_match
from fogline.server.storage.database import Guard, StaleEpoch, Statement
from fogline.server.storage.group_commit import GroupCommitter
from fogline.server.storage.ladder_rows import (
    ENTRANT_COLUMNS,
    SEAT_COLUMNS,
    Outcome,
    SeatResult,
    StoredEntrant,
    read_entrant,
)

_DECIDED = ("COMPLETED", "FORFEIT")
_UNRECORDED = """SELECT l.name, l.changes, l.status, m.created_ms
    FROM matches m JOIN ladders l ON l.name = m.ladder WHERE m.id = ? AND m.result IS NULL"""
_SEATED = f"""SELECT removed, {ENTRANT_COLUMNS} FROM entrants
    JOIN (SELECT name, number FROM players WHERE match_id = ?) AS seated USING (name)
    WHERE ladder = ? ORDER BY number"""
# PostgreSQL runs a commit's statements before its guards are checked, so none may fail.
_ADD_SEAT = f"""INSERT INTO results
    (ladder, number, seat, played, match_id, finished_ms, reason, {SEAT_COLUMNS})
    VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?) ON CONFLICT DO NOTHING"""
_UPDATE_ENTRANT = """UPDATE entrants SET rated_version = ?, rating = ?, uncertainty = ?,
    wins = wins + ?, losses = losses + ?, draws = draws + ?, forfeits = forfeits + ?
    WHERE ladder = ? AND name = ?"""
_ADD_MEETING = """INSERT INTO head_to_head AS h VALUES (?,?,?,?,?,?)
    ON CONFLICT (ladder, name, rival) DO UPDATE SET wins = h.wins + excluded.wins,
    losses = h.losses + excluded.losses, draws = h.draws + excluded.draws"""


class ResultRecorder:
    def __init__(self, committer: GroupCommitter) -> None:
        self._db = committer
        # Rate one match at a time. Of several that are rated at once, only one passes the guard.
        self._one_at_a_time = asyncio.Lock()

    async def commit(self, ending: Sequence[Statement], match_id: str, end: End) -> None:
        """Commit `ending`, which stores a match's result, with the ratings if it is a ladder's."""
        if not await self._db.urgent_query(_UNRECORDED, match_id):
            await self._db.commit(ending)
            return
        async with self._one_at_a_time:
            while rating := await self._rating(match_id, end):
                try:
                    await self._db.commit([*ending, *rating])
                    return
                except StaleEpoch as stale:
                    if stale.guard not in rating:  # The match has passed to another node.
                        raise

    async def _rating(self, match_id: str, end: End) -> list[Statement]:
        """The guard and the writes that rate a match. Empty if it has a result already."""
        found = await self._db.urgent_query(_UNRECORDED, match_id)
        if not found:
            return []
        [(ladder, changes, status, created_ms)] = found
        rows = await self._db.urgent_query(_SEATED, match_id, ladder)
        entrants = [read_entrant(row[1:]) for row in rows]
        counts = status != "closed" and not any(removed for removed, *_ in rows)
        places = _places([entrant.name for entrant in entrants], end) if counts else None
        seats = _seats(entrants, places, end.forfeits, created_ms)
        guard = Guard("SELECT 1 FROM ladders WHERE name = ? AND changes = ?", (ladder, changes))
        return [guard, *_statements(ladder, changes + 1, match_id, end.reason, entrants, seats)]


def _places(names: list[str], end: End) -> list[int] | None:
    """None if the match is void, because it says nothing of who is better."""
    if end.reason not in _DECIDED or len(names) < 2 or set(names) <= end.forfeits.keys():
        return None
    # A match that a no-show kept from starting has no standings.
    table = end.standings or [Standing(1, name, 0, 0, 0, 0) for name in names]
    ranks = {row.name: row.rank for row in with_forfeits_last(table, end.forfeits)}
    return [ranks.get(name, len(names)) for name in names]


def _seats(
    entrants: list[StoredEntrant],
    places: list[int] | None,
    forfeits: Mapping[str, str],
    created_ms: int,
) -> list[SeatResult]:
    versions = [entrant.version_at(created_ms) for entrant in entrants]
    before = list(map(StoredEntrant.skill_of, entrants, versions))
    unrated = [
        SeatResult(
            entrant.name, None, "void", forfeits.get(entrant.name), version, *skill, change=0.0
        )
        for entrant, version, skill in zip(entrants, versions, before, strict=True)
    ]
    if places is None:
        return unrated
    return [
        replace(
            seat,
            place=place,
            outcome=_outcome(place, places),
            rating=skill.rating,
            uncertainty=skill.uncertainty,
            change=skill.rating - seat.rating,
        )
        for seat, place, skill in zip(unrated, places, after_match(before, places), strict=True)
    ]


def _outcome(place: int, places: Sequence[int]) -> Outcome:
    if place > min(places):
        return "loss"
    return "win" if places.count(place) == 1 else "draw"


def _tally(outcome: Outcome) -> list[int]:
    return [int(outcome == kind) for kind in ("win", "loss", "draw")]


def _statements(
    ladder: str,
    number: int,
    match_id: str,
    reason: str,
    entrants: list[StoredEntrant],
    seats: list[SeatResult],
) -> Iterator[Statement]:
    rated = [(seat, seat.place) for seat in seats if seat.place]
    sql = "UPDATE ladders SET changes = changes + 1, rated = rated + ? WHERE name = ?"
    yield sql, (int(bool(rated)), ladder)
    now_ms = time.time_ns() // 10**6
    for index, (entrant, seat) in enumerate(zip(entrants, seats, strict=True)):
        played = entrant.matches + 1 if rated else None
        yield _ADD_SEAT, (ladder, number, index, played, match_id, now_ms, reason, *astuple(seat))
    for seat, _ in rated:
        totals = *_tally(seat.outcome), int(seat.forfeit is not None)
        skill = seat.version, seat.rating, seat.uncertainty
        yield _UPDATE_ENTRANT, (*skill, *totals, ladder, seat.name)
    for (seat, place), (rival, rival_place) in permutations(rated, 2):
        outcome = _outcome(place, [place, rival_place])
        yield _ADD_MEETING, (ladder, seat.name, rival.name, *_tally(outcome))
