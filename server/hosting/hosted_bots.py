"""The bots that a server runs itself. Each plays over a socket, like any other client."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Mapping

import structlog

from fogline.engine.text import quote
from fogline.server.errors import invalid
from fogline.server.hosting.runner import MatchRunner
from fogline.server.storage.database import StoreError

log = structlog.get_logger()

BotLauncher = Callable[[str, str], Awaitable[object]]
"""Plays one seat to the end, given the play socket's address and a token."""

_RETRY_SECONDS = 0.25


class HostedBots:
    def __init__(
        self,
        launchers: Mapping[str, BotLauncher],
        server_url: str,
        house_launchers: Mapping[str, BotLauncher] | None = None,
    ) -> None:
        """`house_launchers` start the same bots in a ladder's matches, off the event loop."""
        self._house_launchers = house_launchers or launchers
        self._launchers, self._server_url = launchers, server_url
        self._tasks: set[asyncio.Task[None]] = set()

    def names(self) -> list[str]:
        return list(self._launchers)

    def check_known(self, bot: str) -> None:
        if bot not in self._launchers:
            known = ", ".join(self._launchers) or "none"
            raise invalid("UNKNOWN_BOT", f"there is no bot {quote(bot)}; this server has {known}")

    async def add_to(self, runner: MatchRunner, bot: str) -> str:
        """Seat a bot and start it. Returns the name that it plays under."""
        self.check_known(bot)
        name, token = await runner.access.register_bot(bot)
        self.start(runner, name, bot, token)
        return name

    def restart_in(self, runner: MatchRunner) -> None:
        """Start the bots of a match that has just been recovered."""
        for registration in runner.registrations():
            if registration.bot and registration.bot in self._launchers:
                self.start(runner, registration.name, registration.bot, token=None)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def start(self, runner: MatchRunner, name: str, bot: str, token: str | None) -> None:
        async def play() -> None:
            try:
                # Only a token's hash is stored, so after a restart the bot needs a new token.
                own_token = token or await _new_token(runner, name)
                url = socket_url(self._server_url, runner.id, "play")
                launchers = self._house_launchers if runner.stored.ladder else self._launchers
                await launchers[bot](url, own_token)
            except Exception as error:
                log.warning(
                    "a built-in bot stopped", match=runner.id, player=name, cause=str(error)
                )

        task = asyncio.create_task(play())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


async def _new_token(runner: MatchRunner, name: str) -> str:
    while not (runner.is_closed() or runner.is_finished()):
        with contextlib.suppress(StoreError):
            return await runner.access.renew_token(name)
        await asyncio.sleep(_RETRY_SECONDS)
    raise StoreError("the match has left this server")


def socket_url(base_url: str, match_id: str, role: str) -> str:
    return f"ws{base_url.removeprefix('http')}/matches/{match_id}/{role}"
