"""All the matches of a server: unfinished ones in memory, finished ones in the store alone."""

import asyncio
import re
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import structlog

from fogline.engine.model.notes import NotesByPlayer
from fogline.engine.text import quote
from fogline.server.errors import ApiError, conflict, not_found
from fogline.server.hosting.hosted_bots import HostedBots
from fogline.server.hosting.runner import MatchRunner
from fogline.server.match.roster import Registration
from fogline.server.match.settings import Settings
from fogline.server.services import Services
from fogline.server.storage.database import StoreError
from fogline.server.storage.rows import MatchEntry, StoredMatch
from fogline.server.tokens import hash_token, new_token

log = structlog.get_logger()

_MATCH_ID = re.compile(r"[a-z0-9]{1,32}")


class MatchRegistry:
    def __init__(self, services: Services, bots: HostedBots, node_id: str | None = None) -> None:
        """`node_id` is set in a cluster, and marks the matches that this server owns."""
        self.services, self.bots, self.node_id = services, bots, node_id
        self.is_closing = False
        self.lease_failure: str | None = None
        """In a cluster, why this node has no lease and so runs no match."""
        self.on_match_gone: list[Callable[[StoredMatch], None]] = []
        """Callbacks for a match that has ended, or left this server."""
        self.notes: dict[str, NotesByPlayer] = {}
        """By match. Only a server that shows its own user one replay has any."""
        self._runners: dict[str, MatchRunner] = {}
        services.metrics.matches.set_function(lambda: len(self._runners))

    def runner(self, match_id: str) -> MatchRunner | None:
        """None unless the match is in this server's memory."""
        return self._runners.get(match_id)

    def runners(self) -> list[MatchRunner]:
        return list(self._runners.values())

    async def create(self, settings: Settings, match_id: str = "") -> tuple[MatchRunner, str]:
        """Returns the match's runner and its watch token."""
        watch_token = new_token()
        stored = self._new_row(match_id or new_match_id(), settings, watch_token)
        runner = self._new_runner(stored)
        await runner.place_scenario()
        await self.services.store.add_match(stored)
        log.info("match created", match=stored.id, rules=settings.rules)
        self._launch(runner)
        return runner, watch_token

    async def create_for_ladder(
        self,
        match_id: str,
        settings: Settings,
        seats: Sequence[Registration],
        ladder: str,
        ladder_epoch: int | None,
    ) -> MatchRunner:
        """The match and its seats are stored together. Nobody gets its watch token."""
        stored = self._new_row(match_id, settings, new_token(), ladder)
        runner = self._new_runner(stored)
        runner.place_seats(seats)
        await self.services.store.fenced_ladder(ladder, ladder_epoch).add_match(stored, seats)
        log.info("match created", match=match_id, rules=settings.rules, ladder=ladder)
        self._launch(runner)
        return runner

    async def recover(self) -> None:
        """Bring back every unfinished match. One that cannot be read stays in the store."""
        runners = []
        for match_id in await self.services.store.unfinished():
            try:
                if stored := await self.services.store.match_with_scenario(match_id):
                    runners.append(await self._load(stored))
            except StoreError as error:
                log.error("the match cannot be recovered", match=match_id, cause=str(error))
        # Launched only now, so that no deadline passes before the server accepts connections.
        for runner in runners:
            self._resume(runner)

    async def take_over(self, match_id: str, epoch: int) -> None:
        """Continue a match that this node has claimed, unless it has lost it again."""
        stored = await self.services.store.match_with_scenario(match_id)
        if stored and stored.epoch == epoch and stored.result is None:
            self._resume(await self._load(stored))

    async def stored(self, match_id: str) -> StoredMatch:
        """Raises `ApiError` for an unknown id."""
        found = is_match_id(match_id) and await self.services.store.match(match_id)
        if not found:
            raise _unknown(match_id)
        return found

    async def entry(self, match_id: str) -> MatchEntry:
        """Like `stored`, but also for a match that cannot be read, or whose id is damaged."""
        found = match_id.isprintable() and await self.services.store.entry(match_id)
        if not found:
            raise _unknown(match_id)
        return found

    async def unfinished(self, match_id: str) -> MatchRunner:
        """Raises `ApiError` unless the match is in its lobby or running here."""
        runner = self.runner(match_id)
        if runner and not runner.is_finished():
            return runner
        if (await self.stored(match_id)).result:
            raise conflict("MATCH_FINISHED", "the match has finished")
        raise conflict("MATCH_UNAVAILABLE", "the match could not be recovered; see the log")

    async def delete(self, match_id: str) -> None:
        await self.entry(match_id)
        if runner := self.runner(match_id):
            try:
                await runner.stop_for_deletion()
            except StoreError:
                # On a full disk, deleting may be the only write that succeeds.
                await self.services.store.delete(match_id)
            await runner.close_for_deletion()
        # After the runner has closed, so that none of its writes can follow.
        await self.services.store.delete(match_id)
        log.info("match deleted", match=match_id)

    async def close(self) -> None:
        self.is_closing = True
        closing = [self.bots.close(), *(runner.close() for runner in self.runners())]
        await asyncio.gather(*closing, return_exceptions=True)

    def _new_row(
        self, match_id: str, settings: Settings, watch_token: str, ladder: str | None = None
    ) -> StoredMatch:
        return StoredMatch(
            id=match_id,
            created_ms=time.time_ns() // 10**6,
            revision=settings.ruleset().revision,
            watch_token_hash=hash_token(watch_token),
            paused=False,
            first_tick=settings.first_tick,
            settings=settings,
            result=None,
            owner=self.node_id,
            ladder=ladder,
        )

    def _new_runner(self, stored: StoredMatch) -> MatchRunner:
        return MatchRunner(stored, replace(self.services, store=self.services.store.fenced(stored)))

    async def _load(self, stored: StoredMatch) -> MatchRunner:
        with self.services.store.unreadable.noting(stored.id):
            runner = self._new_runner(stored)
            await runner.recover()
        return runner

    def _resume(self, runner: MatchRunner) -> None:
        if not self.is_closing:
            self._launch(runner)
            self.bots.restart_in(runner)
            log.info("match recovered", match=runner.id, ticks=runner.progress().ticks_played)

    def _launch(self, runner: MatchRunner) -> None:
        if not self.is_closing:
            self._runners[runner.id] = runner
            runner.launch().add_done_callback(lambda _: self._forget(runner))

    def _forget(self, runner: MatchRunner) -> None:
        self._runners.pop(runner.id, None)
        for notify in self.on_match_gone:
            notify(runner.stored)


def _unknown(match_id: str) -> ApiError:
    return not_found("UNKNOWN_MATCH", f"there is no match {quote(match_id)}")


def new_match_id() -> str:
    return secrets.token_hex(5)


def is_match_id(text: str) -> bool:
    return _MATCH_ID.fullmatch(text) is not None
