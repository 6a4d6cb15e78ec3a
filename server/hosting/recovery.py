"""Recovering a match after a crash or a failover, by rebuilding its world from the store."""

from contextlib import suppress
from typing import NamedTuple

from fogline.engine.geometry.grid import INT64_MAX
from fogline.protocol.client_messages import SOURCES
from fogline.server.hosting.game_cursor import GameCursor, MissingRecords
from fogline.server.match.pacing import Slot
from fogline.server.match.records import TickRecord, missed_in
from fogline.server.match.state import Match, PackedSubmission
from fogline.server.services import Services
from fogline.server.storage.store import StoredMatch


class Recovered(NamedTuple):
    """What a running match needs to reopen the tick at which it was interrupted."""

    tick: int
    checkpoint_tick: int
    open_plans: list[PackedSubmission]
    plan_batches: int
    """How many commits `open_plans` came in."""
    active_slots: set[Slot]
    """Those that were probably connected."""


async def recover_match(services: Services, stored: StoredMatch, match: Match) -> Recovered | None:
    """Bring a new `match` to its stored state. Returns None if it was still in its lobby."""
    for registration in await services.store.registrations(stored.id):
        match.register(registration)
    cursor = GameCursor(services, stored.id, match.setup)
    with suppress(MissingRecords):  # The end of the log is where the match goes on.
        await cursor.seek(INT64_MAX)
    last_played = cursor.game.tick - 1 if cursor.game else 0
    last = await anext(services.store.ticks(stored.id, last_played), None)
    if cursor.game is None:
        if last:
            raise ValueError("the match has played ticks, but has no checkpoint")
        match.excuse_players()
        return None
    match.begin(cursor.game)
    if last:
        names = list(match.running_world.players)
        before_joins = names[: len(names) - len(last.joins)]
        match.forfeits.restore(names, last.banks_ms, missed_in(before_joins, last))
    match.excuse_players()
    match.set_paused("ADMIN", stored.paused, services.clock())
    batches = await services.store.plan_batches(stored.id)
    plans = [plan for batch in batches for plan in batch]
    slots = _active_slots(match, last, plans)
    return Recovered(cursor.game.tick, cursor.checkpoint_tick, plans, len(batches), slots)


def _active_slots(
    match: Match, last: TickRecord | None, open_plans: list[PackedSubmission]
) -> set[Slot]:
    """Connections are not stored, so guess them from the plans of the last two ticks."""
    names = list(match.running_world.players)
    slots = {(name, source) for name, source, _, _ in open_plans}
    slots |= {(names[n], SOURCES[source]) for n, source, _ in (last.plans if last else ())}
    silent = match.roster.registrations.keys() - {name for name, _ in slots}
    return slots | {(name, "AGENT") for name in silent}
