"""Making retries safe: each player's recent commands by key, and when its plans were stored."""

import asyncio
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from fogline.engine.model.plans import Plan
from fogline.protocol.client_messages import Source
from fogline.server.hosting.runner import MatchRunner

KEYS_PER_PLAYER = 64


class Command(NamedTuple):
    body_digest: bytes
    outcome: asyncio.Future[dict[str, Any] | Exception]
    """The body of the 202 once the plan is stored, or else why it was not accepted."""


class CommandHistory:
    """One player's recent commands, and when its latest plans arrived."""

    def __init__(self) -> None:
        self.by_key: dict[str, Command] = {}
        """Oldest first."""
        self._latest: dict[Source, tuple[Plan, str]] = {}

    def forget_oldest(self) -> None:
        if len(self.by_key) > KEYS_PER_PLAYER:
            del self.by_key[next(iter(self.by_key))]

    def received_at(self, source: Source, plan: Plan) -> str:
        """The store keeps no times, so this is when this API first saw the stored plan."""
        if source not in self._latest or self._latest[source][0] is not plan:
            self._latest[source] = plan, timestamp()
        return self._latest[source][1]


class CommandHistories:
    """A match's histories are freed together with its runner."""

    def __init__(self) -> None:
        self._by_match: WeakKeyDictionary[MatchRunner, dict[str, CommandHistory]]
        self._by_match = WeakKeyDictionary()

    def of(self, runner: MatchRunner, name: str) -> CommandHistory:
        return self._by_match.setdefault(runner, defaultdict(CommandHistory))[name]


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def accepted(tick: int, received_at: str) -> dict[str, Any]:
    return {"accepted": True, "tick": tick, "source": "AGENT", "received_at": received_at}
