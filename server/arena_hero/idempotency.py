"""What the gateway remembers of a player's commands: their keys, and when they were stored."""

import asyncio
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from fogline.engine.model.plans import Plan
from fogline.protocol.messages import Source
from fogline.server.hosting.runner import MatchRunner

KEYS_PER_PLAYER = 64


class Command(NamedTuple):
    digest: bytes
    answer: asyncio.Future[dict[str, Any]]
    """Done once the plan is stored."""


class Receipts:
    def __init__(self) -> None:
        self.commands: dict[str, Command] = {}
        """By idempotency key, oldest first."""
        self._latest: dict[Source, tuple[Plan, str]] = {}

    def remember(self, key: str, command: Command) -> None:
        self.commands[key] = command
        if len(self.commands) > KEYS_PER_PLAYER:
            del self.commands[next(iter(self.commands))]

    def received_at(self, source: Source, plan: Plan) -> str:
        """The log keeps no times, so this is when the gateway first saw the stored plan."""
        if source not in self._latest or self._latest[source][0] is not plan:
            self._latest[source] = plan, timestamp()
        return self._latest[source][1]


class ReceiptBook:
    """A match's receipts go when the match does."""

    def __init__(self) -> None:
        self._matches: WeakKeyDictionary[MatchRunner, dict[str, Receipts]] = WeakKeyDictionary()

    def of(self, host: MatchRunner, name: str) -> Receipts:
        return self._matches.setdefault(host, defaultdict(Receipts))[name]


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def accepted(tick: int, received_at: str) -> dict[str, Any]:
    return {"accepted": True, "tick": tick, "source": "AGENT", "received_at": received_at}
