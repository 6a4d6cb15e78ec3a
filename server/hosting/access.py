"""Who may play a match or watch it live: its seats and its tokens."""

import asyncio

from msgspec import Struct
from msgspec.structs import replace

from fogline.protocol.codec import Close
from fogline.server.connection import ClientConnection
from fogline.server.hosting.player_feed import PlayerFeed
from fogline.server.hosting.tick_loop import TickLoop
from fogline.server.match.roster import Registration, numbered
from fogline.server.match.state import Match
from fogline.server.storage.store import Store, StoredMatch
from fogline.server.tokens import hash_token, new_token


class SeatStatus(Struct, frozen=True):
    """What anyone may know of a seat."""

    name: str
    bot: str | None = None
    connected: bool = False


class Access:
    """A part of `MatchRunner`. A change is stored before it takes effect."""

    def __init__(
        self, stored: StoredMatch, store: Store, match: Match, players: PlayerFeed, loop: TickLoop
    ) -> None:
        self.stored = stored
        """With the present watch token."""
        self.watch_token_users: set[ClientConnection] = set()
        self.lock = asyncio.Lock()
        """Keeps the admin's changes in the same order in the store and in memory."""
        self._store, self._match, self._players, self._loop = store, match, players, loop
        self._roster = match.roster

    def seats(self) -> list[SeatStatus]:
        return [
            SeatStatus(name, registration.bot, bool(self._players.connections_of(name)))
            for name, registration in self._roster.registrations.items()
        ]

    async def register(self, name: str) -> str:
        """Give `name` a seat, and return its token."""
        async with self.lock:
            return await self._register(name, bot=None)

    async def register_bot(self, bot: str) -> tuple[str, str]:
        """Give a built-in bot a seat, and return its name and token."""
        async with self.lock:
            roster = self._roster
            name = roster.unclaimed[0] if roster.unclaimed else numbered(bot, roster.registrations)
            return name, await self._register(name, bot)

    async def renew_token(self, name: str) -> str:
        async with self.lock:
            token = await self._save_with_new_token(self._roster.registration_of(name))
        self._close_sockets_of(name)
        return token

    async def remove_seat(self, name: str) -> None:
        async with self.lock:
            self._roster.registration_of(name)
            with self._loop.holding_lobby():
                await self._store.delete_registration(self.stored.id, name)
                self._match.remove_seat(name)
                self._close_sockets_of(name)

    async def renew_watch_token(self) -> str:
        token = new_token()
        async with self.lock:
            await self._store.save_watch_token(self.stored.id, hash_token(token))
            self.stored = replace(self.stored, watch_token_hash=hash_token(token))
        for connection in self.watch_token_users:
            connection.close(Close.REFUSED, "UNAUTHORIZED")
        return token

    async def _register(self, name: str, bot: str | None) -> str:
        self._roster.check_newcomer(name, in_lobby=self._match.world is None)
        number = self._roster.next_number()
        return await self._save_with_new_token(Registration(number, name, b"", bot))

    async def _save_with_new_token(self, registration: Registration) -> str:
        token = new_token()
        registration = replace(registration, token_hash=hash_token(token))
        await self._store.save_registration(self.stored.id, registration)
        self._match.register(registration)
        self._loop.wake()
        return token

    def _close_sockets_of(self, name: str) -> None:
        for connection in self._players.connections_of(name):
            connection.close(Close.REFUSED, "UNAUTHORIZED")
