"""How long the server's event loop stands still, against how long one resolve takes.

Run as a script, this is `fogline` with metrics for the longest of each.
"""

import asyncio
import os
from functools import partial
from time import perf_counter
from unittest.mock import patch

from prometheus_client import Gauge

from fogline.scripts.cli import main
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.match.records import TickRecord
from fogline.server.match.state import Match

_PULSE_SECONDS = 0.005
_longest = {"resolve": 0.0, "stall": 0.0, "other_stall": 0.0}
_resolves: list[float] = []
_recover, _resolve = MatchRegistry.recover, Match.resolve


def _timed_resolve(match: Match, record: TickRecord) -> None:
    began = perf_counter()
    _resolve(match, record)
    _resolves.append(perf_counter() - began)


def _pulse(due: float) -> None:
    """A timer is late by as long as the loop has stood still."""
    late = perf_counter() - due
    seen = {"stall": late, "resolve": max(_resolves)} if _resolves else {"other_stall": late}
    _longest.update({name: max(_longest[name], seconds) for name, seconds in seen.items()})
    _resolves.clear()
    asyncio.get_running_loop().call_later(_PULSE_SECONDS, _pulse, perf_counter() + _PULSE_SECONDS)


async def _recover_and_watch(registry: MatchRegistry) -> None:
    await _recover(registry)
    gauge = Gauge("longest_seconds", "", ["what"], registry=registry.services.metrics.registry)
    for name in _longest:
        gauge.labels(name).set_function(partial(_longest.__getitem__, name))
    _pulse(perf_counter())


if __name__ == "__main__":
    os.environ["FOGLINE_LIMIT_CHECKPOINT_TICKS"] = "50"  # So that a run of 60 ticks has one.
    with (
        patch.object(MatchRegistry, "recover", _recover_and_watch),
        patch.object(Match, "resolve", _timed_resolve),
    ):
        main()
