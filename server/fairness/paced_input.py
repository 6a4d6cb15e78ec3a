"""Reads a connection only as fast as its account can pay for the parsing."""

import asyncio
from collections.abc import Callable

from fogline.server.fairness.scheduler import Account, Scheduler

_SLICE_BYTES = 2048
"""The most bytes to parse in one turn. A parser cannot be stopped partway through its input."""


class PacedInput:
    def __init__(
        self, scheduler: Scheduler, transport: asyncio.Transport, parse: Callable[[bytes], None]
    ) -> None:
        self._cpu_clock, self._transport = scheduler.cpu_clock, transport
        self._parse: Callable[[bytes], None] | None = parse
        self.account: Account | None = None
        """The account that is charged; `parse` may change it. With None, input never waits."""
        self.prompt_bytes = 0
        """How many more bytes are parsed without waiting, so that a player's hello gets through."""
        self._unparsed = bytearray()
        self._waits_on: Account | None = None
        self._is_held = self._is_paused = False

    @property
    def is_behind(self) -> bool:
        return bool(self._unparsed)

    def receive(self, data: bytes) -> None:
        if self._parse:
            self._unparsed += data
            self._work()

    def pause_reading(self) -> None:
        self._is_held = True
        self._update_transport()

    def resume_reading(self) -> None:
        self._is_held = False
        asyncio.get_running_loop().call_soon(self._work)

    def stop(self) -> None:
        """Drop what has not been parsed, and all later input."""
        self._parse, self._is_held = None, False
        self._unparsed.clear()
        if self._waits_on:
            self._waits_on.stop_waiting(self._on_turn)
        self._update_transport()

    def _on_turn(self) -> None:
        self._waits_on = None
        self._work(has_turn=True)

    def _work(self, has_turn: bool = False) -> None:
        while self._parse and self._unparsed and not (self._is_held or self._waits_on):
            size = self.prompt_bytes or _SLICE_BYTES
            if self.account and not (has_turn or self.prompt_bytes or self.account.may_work()):
                self._waits_on = self.account
                self.account.wait(self._on_turn)
                break
            data, has_turn = bytes(self._unparsed[:size]), False
            del self._unparsed[:size]
            self.prompt_bytes = max(0, self.prompt_bytes - len(data))
            began = self._cpu_clock()
            self._parse(data)
            if self.account:
                self.account.charge(self._cpu_clock() - began)
        self._update_transport()

    def _update_transport(self) -> None:
        should_pause = self._is_held or bool(self._unparsed)
        if should_pause != self._is_paused and not self._transport.is_closing():
            self._is_paused = should_pause
            (self._transport.pause_reading if should_pause else self._transport.resume_reading)()
