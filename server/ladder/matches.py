"""A ladder's unfinished matches. They are ordinary matches, which the `MatchRegistry` runs."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from fogline.protocol.server_messages import End
from fogline.server.hosting.registry import MatchRegistry, new_match_id
from fogline.server.ladder.hosting import START_SECONDS, Hosting
from fogline.server.ladder.presence import Presence
from fogline.server.match.roster import HAND_IN, Registration
from fogline.server.match.settings import Settings
from fogline.server.storage.ladder_rows import StoredEntrant
from fogline.server.storage.rows import UnreadableMatch
from fogline.server.tokens import hash_token, new_token


class LadderMatches:
    def __init__(
        self, ladder: str, registry: MatchRegistry, epoch: int | None, hosting: Hosting | None
    ) -> None:
        self.seats: dict[str, list[Registration]] = {}
        """Seats by match id. A finished match stays here until its entrants have the result."""
        self._ladder, self._registry, self._epoch = ladder, registry, epoch
        self._store, self._hosting = registry.services.store, hosting
        self._to_void: set[str] = set()
        """Matches from before a restart, which ended their hand-ins' processes."""

    def match_of(self, name: str) -> str | None:
        seated = (key for key, seats in self.seats.items() for seat in seats if seat.name == name)
        return next(seated, None)

    def lobby_seconds(self) -> dict[str, float]:
        """The age of each match that has not started."""
        runners = filter(None, map(self._registry.runner, self.seats))
        lobbies = (runner for runner in runners if runner.progress().status.status == "lobby")
        return {runner.id: time.time() - runner.stored.created_ms / 1000 for runner in lobbies}

    async def create(
        self, settings: Settings, entrants: Sequence[StoredEntrant], present: Mapping[str, Presence]
    ) -> None:
        """Store a match with its seats, start its house bots and hand-ins, and call the others."""
        match_id = new_match_id()
        bots = {e.name: e.bot or HAND_IN for e in entrants if e.name not in present}
        tokens = {name: new_token() for name in bots}
        tokens |= {name: presence.seat_token(match_id) for name, presence in present.items()}
        seats = [
            Registration(number, e.name, hash_token(tokens[e.name]), bots.get(e.name))
            for number, e in enumerate(entrants)
        ]
        if hand_ins := {name: tokens[name] for name in bots if bots[name] == HAND_IN}:
            long_enough = max(settings.absent_seconds, 1.5 * START_SECONDS)
            settings = replace(settings, absent_seconds=long_enough)
        runner = await self._registry.create_for_ladder(
            match_id, settings, seats, self._ladder, self._epoch
        )
        self.seats[match_id] = seats
        if hand_ins and self._hosting:
            self._hosting.start_match(self._ladder, runner, hand_ins)
        for name in bots.keys() - hand_ins:
            self._registry.bots.start(runner, name, bots[name], tokens[name])
        for name, presence in present.items():
            presence.send_match(name, match_id, seats)

    async def find_ended(self) -> list[str]:
        """The ids in `seats` whose matches have ended. Also adds stored matches that it lacks."""
        unfinished = await self._store.unfinished(self._ladder)
        for match_id in unfinished:
            if self._is_lost(match_id):
                await self._store.save_result(match_id, End("ERROR", 0, [], seed=""))
            elif match_id not in self.seats:
                with suppress(UnreadableMatch):  # The next round finds that it is lost.
                    await self._add(match_id)
        self._to_void.intersection_update(unfinished)
        for match_id in self._to_void:  # In every round, since it may not be recovered yet.
            await self.stop(match_id, "HOSTING_FAILED")
        return [match_id for match_id in self.seats if match_id not in unfinished]

    async def stop(self, match_id: str, void_cause: str) -> None:
        """Make a match void. One that has moved to another node plays on to its end."""
        await self._store.ladders.mark_void(match_id, void_cause)
        if runner := self._registry.runner(match_id):
            await runner.stop()

    def _is_lost(self, match_id: str) -> bool:
        """A match that cannot be recovered is made void, or its entrants would never play again."""
        is_damaged = self._store.unreadable.get(match_id) == "DAMAGED"
        return is_damaged and self._registry.runner(match_id) is None

    async def _add(self, match_id: str) -> None:
        seats = await self._store.registrations(match_id)
        # A match whose commit reported an error may be stored, yet have no runner: start one.
        # In a cluster, the nodes find and start such matches themselves.
        if self._epoch is None and self._registry.runner(match_id) is None:
            await self._registry.take_over(match_id, epoch=0)
        self.seats[match_id] = seats
        if any(seat.bot == HAND_IN for seat in seats):
            self._to_void.add(match_id)
