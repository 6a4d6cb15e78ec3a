"""Rating a ladder's match exactly once, in the transaction that ends it.

New ratings are worked out from what was read before the transaction. It commits only if the
ladder's count of `changes` is still the one that was read, and raises that count. So a ladder's
results have one order, whichever nodes write them, and replaying that order gives its ratings.
"""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import permutations

import msgspec
from msgspec.structs import astuple, replace

from fogline.protocol.server_messages import End
from fogline.server.match.result import with_verdict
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

_LADDER = """SELECT m.result, l.name, l.changes, m.created_ms,
    CASE l.status WHEN 'closed' THEN 'LADDER_CLOSED' ELSE m.void_cause END
    FROM matches m JOIN ladders l ON l.name = m.ladder WHERE m.id = ?"""
_SEATED = f"""SELECT {ENTRANT_COLUMNS} FROM entrants
    JOIN (SELECT name, number FROM players WHERE match_id = ?) AS seated USING (name)
    WHERE ladder = ? ORDER BY number"""
# PostgreSQL runs a commit's statements before its guards are checked, so none may fail.
_ADD_SEAT = f"""INSERT INTO results
    (ladder, number, seat, played, match_id, finished_ms, reason, void_cause, {SEAT_COLUMNS})
    VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?) ON CONFLICT DO NOTHING"""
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

    async def commit(
        self, ending: Callable[[End], Sequence[Statement]], match_id: str, end: End
    ) -> End:
        """Commit `ending(end)`, with the ratings of a ladder's match. Returns what is stored."""
        if not await self._db.urgent_query(_LADDER, match_id):
            await self._db.commit(ending(end))
            return end
        async with self._one_at_a_time:
            while found := await self._db.urgent_query(_LADDER, match_id):
                [(stored, *ladder)] = found
                if stored:  # By an earlier attempt, which only seemed to fail.
                    return msgspec.msgpack.decode(stored, type=End)
                rated_end, rating = await self._rating(match_id, end, *ladder)
                try:
                    await self._db.commit([*ending(rated_end), *rating])
                    return rated_end
                except StaleEpoch as stale:
                    if stale.guard not in rating:  # The match has passed to another node.
                        raise
        return end

    async def _rating(
        self, match_id: str, end: End, ladder: str, changes: int, created_ms: int, cause: str | None
    ) -> tuple[End, list[Statement]]:
        """The result, which may now be void, and the guard and the writes that rate it."""
        entrants = list(map(read_entrant, await self._db.urgent_query(_SEATED, match_id, ladder)))
        names = [entrant.name for entrant in entrants]
        if any(entrant.removed for entrant in entrants):
            cause = "ENTRANT_REMOVED"
        if cause or len(names) < 2:
            end = replace(end, void=True, void_cause=cause)
        end = with_verdict(end, names, is_rated=True)
        ranks = {row.name: row.rank for row in end.standings}
        places = None if end.void else [ranks[name] for name in names]
        seats = _seats(entrants, places, end.forfeits, created_ms)
        guard = Guard("SELECT 1 FROM ladders WHERE name = ? AND changes = ?", (ladder, changes))
        writes = _statements(ladder, changes + 1, match_id, end, entrants, seats)
        return end, [guard, *writes]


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
    end: End,
    entrants: list[StoredEntrant],
    seats: list[SeatResult],
) -> Iterator[Statement]:
    rated = [(seat, seat.place) for seat in seats if seat.place]
    sql = "UPDATE ladders SET changes = changes + 1, rated = rated + ? WHERE name = ?"
    yield sql, (int(bool(rated)), ladder)
    ending = match_id, time.time_ns() // 10**6, end.reason, end.void_cause
    for index, (entrant, seat) in enumerate(zip(entrants, seats, strict=True)):
        played = entrant.matches + 1 if rated else None
        yield _ADD_SEAT, (ladder, number, index, played, *ending, *astuple(seat))
    for seat, _ in rated:
        totals = *_tally(seat.outcome), int(seat.forfeit is not None)
        skill = seat.version, seat.rating, seat.uncertainty
        yield _UPDATE_ENTRANT, (*skill, *totals, ladder, seat.name)
    for (seat, place), (rival, rival_place) in permutations(rated, 2):
        outcome = _outcome(place, [place, rival_place])
        yield _ADD_MEETING, (ladder, seat.name, rival.name, *_tally(outcome))
