"""All the matches of a server: unfinished ones in memory, finished ones in the store alone."""

import asyncio
import contextlib
import re
import secrets
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace

import structlog

from fogline.engine.strict_json import quote
from fogline.server.errors import ApiError, conflict, invalid, not_found
from fogline.server.hosting import commands as controls
from fogline.server.hosting.runner import MatchRunner
from fogline.server.match.settings import Settings
from fogline.server.services import Services
from fogline.server.storage.database import StoreError
from fogline.server.storage.store import StoredMatch
from fogline.server.tokens import hash_token, new_token, token_matches

log = structlog.get_logger()

BotLauncher = Callable[[str, str], Awaitable[object]]
"""Plays one seat to the end, given the play socket's address and a token."""

_MATCH_ID = re.compile(r"[a-z0-9]{1,32}")
_RETRY_SECONDS = 0.25


class MatchRegistry:
    def __init__(
        self, services: Services, admin_token: str, bots: Mapping[str, BotLauncher], own_url: str
    ) -> None:
        self.services, self.bots = services, bots
        self.hosts: dict[str, MatchRunner] = {}
        self.is_closing = False
        self.node_id: str | None = None
        """Set in a cluster."""
        self.admin_token_hash = hash_token(admin_token)
        self._own_url = own_url
        self._bot_tasks: set[asyncio.Task[None]] = set()
        services.metrics.matches.set_function(lambda: len(self.hosts))

    def is_admin(self, token: str | None) -> bool:
        return token_matches(token, self.admin_token_hash)

    async def create(self, settings: Settings) -> tuple[MatchRunner, str]:
        """Returns the match's host and its watch token."""
        watch_token = new_token()
        stored = StoredMatch(
            id=secrets.token_hex(5),
            created_ms=time.time_ns() // 10**6,
            revision=settings.setup().rules.revision,
            watch_token_hash=hash_token(watch_token),
            paused=False,
            first_tick=settings.first_tick,
            settings=settings,
            result=None,
            owner=self.node_id,
        )
        await self.services.store.add_match(stored)
        log.info("match created", match=stored.id, rules=settings.rules)
        host = self._new_host(stored)
        self._admit(host)
        return host, watch_token

    async def recover(self) -> None:
        """Bring back every unfinished match. One that cannot be read stays in the store."""
        hosts = []
        for match_id in await self.services.store.unfinished():
            try:
                if stored := await self.services.store.match_with_scenario(match_id):
                    hosts.append(await self._recovered(stored))
            except Exception:
                log.exception("the match cannot be recovered", match=match_id)
        # Only now, so that no window runs while the server is not yet answering.
        for host in hosts:
            self._resume(host)

    async def take_over(self, match_id: str, epoch: int) -> None:
        """Go on with a match that this node has claimed, unless it has lost it again."""
        stored = await self.services.store.match_with_scenario(match_id)
        if stored and stored.epoch == epoch and stored.result is None:
            self._resume(await self._recovered(stored))

    async def stored(self, match_id: str) -> StoredMatch:
        """Raises `ApiError` for an unknown id."""
        found = is_match_id(match_id) and await self.services.store.match(match_id)
        if not found:
            raise unknown_match(match_id)
        return found

    async def unfinished(self, match_id: str) -> MatchRunner:
        host = self.hosts.get(match_id)
        if host and not host.match.result:
            return host
        if (await self.stored(match_id)).result:
            raise conflict("MATCH_FINISHED", "the match has finished")
        raise conflict("MATCH_UNAVAILABLE", "the match could not be recovered; see the log")

    async def seat_bot(self, host: MatchRunner, bot: str) -> str:
        """Returns the name that it plays under."""
        if bot not in self.bots:
            known = ", ".join(self.bots) or "none"
            raise invalid("UNKNOWN_BOT", f"there is no bot {quote(bot)}; this server has {known}")
        name, token = await controls.register_bot(host, bot)
        self._run_bot(host, name, bot, token)
        return name

    async def delete(self, match_id: str) -> None:
        await self.stored(match_id)
        if host := self.hosts.get(match_id):
            try:
                await controls.stop(host)
            except StoreError:
                # A full disk may have room for nothing but the deletion.
                await self.services.store.delete(match_id)
            await host.leave(farewell=host.match.result or host.match.ending("STOPPED", None))
        # After the match has left, so that none of its writes can follow.
        await self.services.store.delete(match_id)
        log.info("match deleted", match=match_id)

    async def close(self) -> None:
        self.is_closing = True
        for task in self._bot_tasks:
            task.cancel()
        leaving = [host.leave() for host in self.hosts.values()]
        await asyncio.gather(*leaving, *self._bot_tasks, return_exceptions=True)

    def _new_host(self, stored: StoredMatch) -> MatchRunner:
        return MatchRunner(stored, replace(self.services, store=self.services.store.fenced(stored)))

    async def _recovered(self, stored: StoredMatch) -> MatchRunner:
        host = self._new_host(stored)
        await host.recover()
        return host

    def _resume(self, host: MatchRunner) -> None:
        self._admit(host)
        for seat in host.match.roster.seats.values():
            if seat.bot and seat.bot in self.bots and not self.is_closing:
                self._run_bot(host, seat.name, seat.bot, token=None)
        log.info("match recovered", match=host.id, ticks=host.match.ticks_played)

    def _admit(self, host: MatchRunner) -> None:
        if not self.is_closing:
            self.hosts[host.id] = host
            host.launch().add_done_callback(lambda _: self.hosts.pop(host.id, None))

    def _run_bot(self, host: MatchRunner, name: str, bot: str, token: str | None) -> None:
        async def play() -> None:
            try:
                # Only the hash of a token survives a restart, so then the bot needs a new one.
                own_token = token or await self._new_bot_token(host, name)
                await self.bots[bot](socket_url(self._own_url, host.id, "play"), own_token)
            except Exception as error:
                log.warning("a built-in bot stopped", match=host.id, player=name, cause=str(error))

        task = asyncio.create_task(play())
        self._bot_tasks.add(task)
        task.add_done_callback(self._bot_tasks.discard)

    async def _new_bot_token(self, host: MatchRunner, name: str) -> str:
        while self.hosts.get(host.id) is host:
            with contextlib.suppress(StoreError):
                return await controls.renew_token(host, name)
            await asyncio.sleep(_RETRY_SECONDS)
        raise StoreError("the match has left this server")


def is_match_id(text: str) -> bool:
    return _MATCH_ID.fullmatch(text) is not None


def unknown_match(match_id: str) -> ApiError:
    return not_found("UNKNOWN_MATCH", f"there is no match {quote(match_id)}")


def socket_url(base_url: str, match_id: str, role: str) -> str:
    return f"ws{base_url.removeprefix('http')}/matches/{match_id}/{role}"
