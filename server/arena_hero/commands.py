"""`POST /api/v1/game/commands`: the checks in their published order, and safe retries."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from hashlib import sha256
from typing import Any

import structlog
from starlette.requests import Request

from fogline.engine.model.plan_validation import PlanRejected
from fogline.protocol.messages import SOURCES
from fogline.server.arena_hero.auth import Seat, Seats, require_known_rules
from fogline.server.arena_hero.errors import GatewayError
from fogline.server.arena_hero.idempotency import Command, ReceiptBook, accepted, timestamp
from fogline.server.arena_hero.request_bodies import plan_message, read_command
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.hosting.runner import MatchRunner
from fogline.server.match.state import Submission
from fogline.server.storage.database import StoreError

log = structlog.get_logger()

_BODIES_AT_ONCE = 4
_STORE_SECONDS = 4
"""Less than the SDK waits for an answer."""
_TOO_LATE = ("TICK_MISMATCH", "COMMAND_WINDOW_CLOSED")


class Commands:
    def __init__(self, hall: MatchRegistry, seats: Seats, receipts: ReceiptBook) -> None:
        self._hall, self._seats, self._receipts = hall, seats, receipts
        self._store = hall.services.store
        self._in_flight: Counter[tuple[str, str]] = Counter()

    async def post(self, request: Request) -> dict[str, Any]:
        """The body of the 202, or else `GatewayError`."""
        seat = None
        try:
            seat = await self._seat_of(request)
            require_known_rules(seat.stored)
            with self._one_of_a_few(seat):
                key, body = await read_command(request, self._hall.services.limits.frame_bytes)
                message = plan_message(body)
                # The token may have been replaced, or the match ended, while the body came.
                seat = await self._seat_of(request)
                return await self._handle(seat, key, sha256(body).digest(), message)
        except GatewayError as error:
            refusal = error
        except (StoreError, TimeoutError):
            refusal = GatewayError("TICK_NOT_READY")
        except Exception:
            log.exception("a command could not be handled")
            refusal = GatewayError("INTERNAL_ERROR")
        if seat and seat.host:
            seat.host.note_rejection(seat.name, refusal.as_rejection())
        raise refusal

    async def _seat_of(self, request: Request) -> Seat:
        authorization = request.headers.get("authorization", "")
        return await self._seats.find(authorization, request.path_params.get("id"))

    @contextmanager
    def _one_of_a_few(self, seat: Seat) -> Iterator[None]:
        player = seat.stored.id, seat.name
        if self._in_flight[player] >= _BODIES_AT_ONCE:
            raise GatewayError("COMMAND_CONCURRENCY_LIMIT")
        self._in_flight[player] += 1
        try:
            yield
        finally:
            self._in_flight[player] -= 1
            if not self._in_flight[player]:
                del self._in_flight[player]

    async def _handle(
        self, seat: Seat, key: str, digest: bytes, message: dict[str, Any]
    ) -> dict[str, Any]:
        if seat.host is None:
            return await self._after_the_end(seat, message["tick"])
        receipts = self._receipts.of(seat.host, seat.name)
        if (command := receipts.commands.get(key)) is None:
            try:
                command = Command(digest, self._submit(seat.host, seat.name, message))
            except PlanRejected as rejection:
                return await self._after_rejection(seat, seat.host, message["tick"], rejection)
            receipts.remember(key, command)
        elif command.digest != digest:
            raise GatewayError("IDEMPOTENCY_CONFLICT")
        return await asyncio.wait_for(asyncio.shield(command.answer), _STORE_SECONDS)

    def _submit(
        self, host: MatchRunner, name: str, message: dict[str, Any]
    ) -> asyncio.Future[dict[str, Any]]:
        if host.match.world is None or self._hall.is_closing:
            raise GatewayError("TICK_NOT_READY")
        answer = asyncio.get_running_loop().create_future()

        def on_stored(stored: Submission) -> None:
            received_at = self._receipts.of(host, name).received_at(stored.source, stored.plan)
            answer.set_result(accepted(stored.tick, received_at))

        host.submit((name, "AGENT"), message, None, on_stored, host.services.clock())
        return answer

    async def _after_rejection(
        self, seat: Seat, host: MatchRunner, tick: int, rejection: PlanRejected
    ) -> dict[str, Any]:
        """A restart forgets keys, so around one the log tells a retry from a late plan."""
        error, current_tick = rejection.error, host.match.running_world.tick
        if error in _TOO_LATE and tick > 0 and host.recovered_tick in (tick, tick + 1):
            if tick == current_tick:
                raise GatewayError("TICK_NOT_READY")  # It is about to open, or to be logged.
            if await self._has_played(seat, tick):
                return accepted(tick, timestamp())
        if error == "TICK_MISMATCH":
            raise GatewayError(error, tick=tick, current_tick=current_tick)
        if error == "INVALID_COMMAND":
            raise GatewayError(error, details=rejection.details)
        raise GatewayError(error)

    async def _after_the_end(self, seat: Seat, tick: int) -> dict[str, Any]:
        result = seat.stored.result
        if result is None:
            raise GatewayError("TICK_NOT_READY")
        if tick == seat.stored.first_tick + result.ticks - 1 and await self._has_played(seat, tick):
            return accepted(tick, timestamp())
        raise GatewayError("COMMAND_WINDOW_CLOSED")

    async def _has_played(self, seat: Seat, tick: int) -> bool:
        """Whether the log of that tick holds a plan of this player's Agent."""
        match_id = seat.stored.id
        stored = await self._store.match_with_scenario(match_id) or seat.stored
        seated = [registration.name for registration in await self._store.seats(match_id)]
        in_order_of_joining = list(dict.fromkeys([*stored.settings.scenario_players, *seated]))
        async with aclosing(self._store.ticks(match_id, tick)) as records:
            record = await anext(records, None)
        if record is None or record.tick != tick:
            return False
        slot = in_order_of_joining.index(seat.name), SOURCES.index("AGENT")
        return any((number, place) == slot for number, place, _ in record.plans)
