"""One client of a swarm."""

import asyncio
import random
from collections.abc import Mapping
from dataclasses import dataclass
from time import monotonic
from typing import Any

import msgspec

from fogline.engine import Action, Plan, View
from fogline.protocol.client_messages import Hello, Resync
from fogline.protocol.codec import VERSION, Close, pack
from fogline.protocol.compact_plans import RowEncoder
from fogline.protocol.diffs.player import ViewDecoder
from fogline.protocol.server_messages import rules_from_data
from fogline.scripts.common.runtime import Failure
from fogline.scripts.swarm.behaviours import Behaviour, BehaviourFactory
from fogline.scripts.swarm.counters import Counters
from fogline.scripts.swarm.websocket import Socket

FAULTS = ("slow", "silent", "reconnecting", "misbehaving")
NO_FAULT, SPECTATOR = "good", "spectator"

_RETRY_SECONDS, _GIVE_UP_SECONDS = 0.2, 30
_CHECK_SECONDS = 0.5
_RECONNECTING_SHARE_OF_TICKS = 0.2
_FLOOD = 80
_decode = msgspec.msgpack.Decoder().decode


@dataclass(frozen=True)
class ClientSpec:
    match_id: str
    name: str
    url: str
    token: str
    fault: str = NO_FAULT
    script: str = ""
    checks_views: bool = False


class Client:
    def __init__(
        self, spec: ClientSpec, new_behaviour: BehaviourFactory, counters: Counters
    ) -> None:
        self._spec, self._counters = spec, counters
        self._behaviour = None if spec.fault == SPECTATOR else new_behaviour(spec.script, spec.name)
        self._random = random.Random(spec.name)
        self._tick = self._acked_tick = 0
        self._check_at = 0.0
        self._view: View | None = None
        self._was_welcomed = self._has_ended = False
        self._heard_at = monotonic()

    async def run(self) -> None:
        """Stay with the match until its end, or until the server is lost."""
        hello, self._heard_at = pack(Hello(VERSION, self._spec.token)), monotonic()
        while True:
            self._socket = Socket(self._spec.url, hello, self._on_message)
            try:
                code, reason = await self._socket.run()
            except OSError as error:
                code, reason = None, error.strerror or str(error)
            if self._has_ended:
                return
            is_refused = code == Close.REFUSED and reason not in ("RATE_LIMITED", "HELLO_TIMEOUT")
            if is_refused or monotonic() - self._heard_at > _GIVE_UP_SECONDS:
                self._counters.failures[reason or "connection lost"] += 1
                return
            self._counters.reconnections += 1
            await asyncio.sleep(_RETRY_SECONDS * self._random.random())

    def _on_message(self, payload: bytes) -> None:
        now = self._heard_at = monotonic()
        message, counters = _decode(payload), self._counters
        match message["type"]:
            case "diff" | "snapshot":
                self._on_frame(message, len(payload), now)
            case "ack" if self._spec.fault == NO_FAULT and message["tick"] > self._acked_tick:
                self._acked_tick = message["tick"]
                counters.plans_on_time += 1
                counters.timings.ack_seconds[message["tick"]].append(now - message["ref"] / 1e6)
            case "rejected":
                counters.rejections[message["error"]] += 1
            case "welcome":
                self._rules, self._words = rules_from_data(message["rules"]), message["words"]
                actions = msgspec.convert(message.get("actions", []), list[Action])
                self._row_encoder = RowEncoder(actions)
                counters.connected += not self._was_welcomed
                self._was_welcomed, self._is_new_socket = True, True
            case "end":
                self._has_ended = True

    def _on_frame(self, frame: dict[str, Any], size: int, now: float) -> None:
        counters, tick = self._counters, frame["tick"]
        is_new, self._tick = tick > self._tick, tick
        if self._behaviour is None:
            counters.spectator_frames += 1
            counters.spectator_bytes += size
            return
        self._behaviour.read(frame, self._rules, self._words)
        if self._spec.checks_views:
            self._check(frame, now)
        if is_new:
            counters.frames += 1
            counters.frame_bytes += size
            self._time_frame(frame, now)
        if is_new or (self._is_new_socket and tick > self._acked_tick):
            self._send_plan(self._behaviour, frame["left_ms"] / 1000)
        self._is_new_socket = False

    def _time_frame(self, frame: dict[str, Any], now: float) -> None:
        match_id, tick, timings = self._spec.match_id, frame["tick"], self._counters.timings
        timings.add_deadline(match_id, tick, now + frame["left_ms"] / 1000)
        last_deadline = timings.deadlines.get((match_id, tick - 1))
        if self._spec.fault == NO_FAULT and last_deadline:
            timings.frame_seconds[tick].append(max(0.0, now - last_deadline))

    def _check(self, frame: dict[str, Any], now: float) -> None:
        """Now and then, compare the view built from diffs with a fresh snapshot."""
        if frame["type"] == "snapshot":
            self._decoder = ViewDecoder(self._rules, self._words)
        built, self._view = self._view, self._decoder.view(frame)
        if built and built.tick == self._view.tick:
            self._counters.checks += 1
            self._counters.desyncs += built != self._view
        elif frame["type"] == "diff" and now >= self._check_at and self._random.random() < 1 / 3:
            self._check_at = now + _CHECK_SECONDS
            self._socket.send(pack(Resync()))

    def _send_plan(self, behaviour: Behaviour, seconds_left: float) -> None:
        plan, rows = behaviour.plan(), None
        if isinstance(plan, Plan):
            rows = self._row_encoder.rows(plan, behaviour.pieces_by_handle)
            plan = {"unit_actions": plan.unit_actions, "core_action": plan.core_action}
        elif not isinstance(plan, Mapping):
            kind = type(plan).__name__
            raise Failure(f"{self._spec.script}: a plan is a Plan or a mapping, not {kind}")
        message = {"type": "plan", "tick": self._tick, "ref": int(monotonic() * 1e6), **plan}
        payload = pack(message if rows is None else ("plan", self._tick, rows, message["ref"]))
        socket, fault = self._socket, self._spec.fault
        if fault == "slow":
            seconds = seconds_left * self._random.uniform(0.5, 1.5)
            asyncio.get_running_loop().call_later(seconds, socket.send, payload)
        elif fault == "misbehaving":
            for bad in self._random.choice(_bad_messages(message)):
                socket.send(bad)
        elif fault != "silent":
            socket.send(payload)
        if fault == "reconnecting" and self._random.random() < _RECONNECTING_SHARE_OF_TICKS:
            socket.abort()


def _bad_messages(plan: dict[str, Any]) -> list[list[bytes]]:
    whole = pack(plan)
    return [
        [whole[:-1]],
        [pack(plan | {"tick": True})],
        [pack(plan | {"tick": plan["tick"] + 9})],
        [pack(plan | {"core_action": {"type": "FLY"}})],
        [whole] * _FLOOD,
    ]
