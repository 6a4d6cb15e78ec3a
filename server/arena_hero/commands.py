"""`POST /api/v1/game/commands`: the checks in their published order, and safe retries.

Arena Hero checks a command's shape first, then its tick, then its actions.
"""

import asyncio
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from hashlib import sha256
from typing import Annotated, Any

import msgspec
import structlog
from msgspec import Meta, Struct
from starlette.requests import Request

from fogline.engine.geometry.grid import INT64_MAX, INT64_MIN
from fogline.engine.model.plan_validation import PLAN_KEYS, PlanRejected, is_id, read_sent_actions
from fogline.engine.strict_json import find_repeated_key
from fogline.engine.text import quote
from fogline.protocol.client_messages import SOURCES, PlanMessage
from fogline.protocol.codec import read_json_message
from fogline.server.api.json_io import read_bytes
from fogline.server.arena_hero.auth import AuthorizedPlayer, Authorizer, require_known_rules
from fogline.server.arena_hero.errors import ArenaHeroError
from fogline.server.arena_hero.idempotency import Command, CommandHistories, accepted, timestamp
from fogline.server.errors import ApiError
from fogline.server.hosting.plan_acks import IncomingPlan, PlanOutcome
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.hosting.runner import MatchRunner
from fogline.server.storage.database import StoreError

_KEY = re.compile(r"[\x21-\x7e]{8,128}")
_Int64 = Annotated[int, Meta(ge=INT64_MIN, le=INT64_MAX)]
log = structlog.get_logger()

_REQUESTS_AT_ONCE = 4
_STORE_SECONDS = 4
"""Less than the SDK waits for an answer."""
_TOO_LATE = ("TICK_MISMATCH", "COMMAND_WINDOW_CLOSED")


class _Action(Struct, forbid_unknown_fields=True):
    type: str | None = None
    direction: str | None = None
    unit_type: str | None = None
    target_id: str | None = None
    expected_cell: tuple[_Int64, _Int64] | None = None

    def __post_init__(self) -> None:
        if self.target_id is not None:
            _require_id(self.target_id)


class _Body(Struct, forbid_unknown_fields=True):
    tick: _Int64 | None = None
    unit_actions: dict[str, _Action] | None = None
    core_action: _Action | None = None

    def __post_init__(self) -> None:
        for unit_id in self.unit_actions or ():
            _require_id(unit_id)


def _require_id(text: str) -> None:
    if not is_id(text):
        raise ValueError(f"{quote(text)} is not a lower-case UUID")


async def _read_command(request: Request, most_bytes: int) -> tuple[str, bytes]:
    """The idempotency key and the body."""
    media_type = request.headers.get("content-type", "").partition(";")[0]
    if media_type.strip().lower() != "application/json":
        raise ArenaHeroError("UNSUPPORTED_MEDIA_TYPE")
    if not _KEY.fullmatch(key := request.headers.get("idempotency-key", "")):
        raise ArenaHeroError("IDEMPOTENCY_KEY_INVALID")
    try:
        return key, await read_bytes(request, most_bytes)
    except ApiError as failure:
        error = "REQUEST_BODY_TOO_LARGE" if failure.code == "TOO_LARGE" else "INVALID_JSON"
        raise ArenaHeroError(error, message=failure.message) from None


def _parse_command(body: bytes) -> PlanMessage:
    """The body as a `plan` of Fogline's own protocol. A missing tick counts as 0."""
    try:
        document = read_json_message(body)
        if repeated := find_repeated_key(document):
            raise ValueError(repeated)
        tick = msgspec.convert(document, _Body).tick
    except (ValueError, msgspec.ValidationError) as error:
        raise ArenaHeroError("INVALID_JSON", message=str(error)[:300]) from None
    return PlanMessage(tick or 0, read_sent_actions(document, PLAN_KEYS | {"tick"}))


class Commands:
    def __init__(
        self, registry: MatchRegistry, authorizer: Authorizer, histories: CommandHistories
    ) -> None:
        self._registry, self._authorizer, self._histories = registry, authorizer, histories
        self._services, self._store = registry.services, registry.services.store
        self._in_flight: Counter[tuple[str, str]] = Counter()

    async def post(self, request: Request) -> dict[str, Any]:
        """Returns the body of the 202, or raises `ArenaHeroError`."""
        player = None
        try:
            player = await self._authorize(request)
            require_known_rules(player.stored)
            with self._concurrency_limit(player):
                key, body = await _read_command(request, self._services.limits.frame_bytes)
                message = _parse_command(body)
                # The token may have been replaced, or the match ended, while the body came.
                player = await self._authorize(request)
                return await self._handle(player, key, sha256(body).digest(), message)
        except ArenaHeroError as error:
            failure = error
        except (StoreError, TimeoutError):
            failure = ArenaHeroError("TICK_NOT_READY")
        except Exception:
            log.exception("a command could not be handled")
            failure = ArenaHeroError("INTERNAL_ERROR")
        if player and player.runner:
            player.runner.count_rejection(player.name, failure.as_rejection())
        try:
            raise failure
        finally:
            del failure  # Or its traceback would keep the body until a garbage collection.

    async def _authorize(self, request: Request) -> AuthorizedPlayer:
        authorization = request.headers.get("authorization")
        return await self._authorizer.authorize(authorization, request.path_params.get("id"))

    @contextmanager
    def _concurrency_limit(self, player: AuthorizedPlayer) -> Iterator[None]:
        key = player.stored.id, player.name
        if self._in_flight[key] >= _REQUESTS_AT_ONCE:
            raise ArenaHeroError("COMMAND_CONCURRENCY_LIMIT")
        self._in_flight[key] += 1
        try:
            yield
        finally:
            self._in_flight[key] -= 1
            if not self._in_flight[key]:
                del self._in_flight[key]

    async def _handle(
        self, player: AuthorizedPlayer, key: str, digest: bytes, message: PlanMessage
    ) -> dict[str, Any]:
        runner = player.runner
        if runner is None:
            return await self._answer_after_the_end(player, message.tick)
        command = self._histories.of(runner, player.name).by_key.get(key)
        if command is None:
            command = self._submit(runner, player.name, key, digest, message)
        elif command.body_digest != digest:
            raise ArenaHeroError("IDEMPOTENCY_CONFLICT")
        outcome = await asyncio.wait_for(asyncio.shield(command.outcome), _STORE_SECONDS)
        if isinstance(outcome, PlanRejected):
            return await self._answer_rejection(player, runner, message.tick, outcome)
        if isinstance(outcome, Exception):
            raise ArenaHeroError("INTERNAL_ERROR")
        return outcome

    def _submit(
        self, runner: MatchRunner, name: str, key: str, digest: bytes, message: PlanMessage
    ) -> Command:
        if runner.progress().status.status == "lobby" or self._registry.is_closing:
            raise ArenaHeroError("TICK_NOT_READY")
        history = self._histories.of(runner, name)
        command = history.by_key[key] = Command(digest, asyncio.get_running_loop().create_future())

        def on_outcome(outcome: PlanOutcome) -> None:
            if isinstance(outcome, Exception):
                history.by_key.pop(key, None)  # A rejected command does not use up its key.
                command.outcome.set_result(outcome)
            else:
                history.forget_oldest()
                received_at = history.received_at(outcome.source, outcome.plan)
                command.outcome.set_result(accepted(outcome.tick, received_at))

        now = self._services.clock()
        runner.submit_plan(IncomingPlan((name, "AGENT"), message, now, None, on_outcome))
        return command

    async def _answer_rejection(
        self, player: AuthorizedPlayer, runner: MatchRunner, tick: int, rejection: PlanRejected
    ) -> dict[str, Any]:
        """A restart loses the keys, so just after one a retry is recognised by its stored plan."""
        error, current_tick = rejection.error, runner.progress().tick
        if error in _TOO_LATE and tick > 0 and runner.recovered_tick() in (tick, tick + 1):
            if tick == current_tick:
                raise ArenaHeroError("TICK_NOT_READY")  # It is about to open, or to be stored.
            if await self._has_played(player, tick):
                return accepted(tick, timestamp())
        if error == "TICK_MISMATCH":
            raise ArenaHeroError(error, tick=tick, current_tick=current_tick)
        if error == "INVALID_COMMAND":
            raise ArenaHeroError(error, details=rejection.details)
        raise ArenaHeroError(error)

    async def _answer_after_the_end(self, player: AuthorizedPlayer, tick: int) -> dict[str, Any]:
        result = player.stored.result
        if result is None:
            raise ArenaHeroError("TICK_NOT_READY")
        last_tick = player.stored.first_tick + result.ticks - 1
        if tick == last_tick and await self._has_played(player, tick):
            return accepted(tick, timestamp())
        raise ArenaHeroError("COMMAND_WINDOW_CLOSED")

    async def _has_played(self, player: AuthorizedPlayer, tick: int) -> bool:
        """Whether the record of that tick holds a plan from this player's `AGENT` source."""
        match_id = player.stored.id
        stored = await self._store.match_with_scenario(match_id) or player.stored
        names = [registration.name for registration in await self._store.registrations(match_id)]
        in_order_of_joining = list(dict.fromkeys([*stored.settings.scenario_players, *names]))
        async with aclosing(self._store.ticks(match_id, tick)) as records:
            record = await anext(records, None)
        if record is None or record.tick != tick:
            return False
        slot = in_order_of_joining.index(player.name), SOURCES.index("AGENT")
        return any((number, place) == slot for number, place, _ in record.plans)
