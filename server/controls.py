"""What can be done to a live match from outside. Each change is stored before it takes effect."""

from collections.abc import Callable

from msgspec.structs import replace

from fogline.engine.documents import quote
from fogline.protocol.wire import Close
from fogline.server.host import Host
from fogline.server.refusal import conflict, not_found
from fogline.server.roster import Registration, numbered
from fogline.server.storage.database import StoreError
from fogline.server.tokens import hash_token, new_token


async def register(host: Host, name: str) -> str:
    """Give `name` a seat, and return its token."""
    async with host.changing:
        return await _add_seat(host, name, bot=None)


async def register_bot(host: Host, bot: str) -> tuple[str, str]:
    """Find a built-in bot a seat, and return its name and token."""
    async with host.changing:
        roster = host.match.roster
        name = roster.unclaimed[0] if roster.unclaimed else numbered(bot, roster.seats)
        return name, await _add_seat(host, name, bot)


async def renew_token(host: Host, name: str) -> str:
    async with host.changing:
        seat = host.match.roster.seats.get(name)
        if seat is None:
            raise not_found("UNKNOWN_PLAYER", f"the match has no player {quote(name)}")
        token = await _save_with_new_token(host, seat)
    for follower in host.table.followers.get(name, ()):
        follower.close(Close.REFUSED, "UNAUTHORIZED")
    return token


async def start(host: Host) -> None:
    match = host.match
    if not (match.roster.seats or match.settings.scenario):
        raise conflict("NO_PLAYERS", "register at least one player first")
    host.start_wanted = True
    await _until(host, lambda: bool(match.world or match.result))


async def stop(host: Host) -> None:
    host.stop_wanted = True
    await _until(host, lambda: bool(host.match.result))


async def pause(host: Host) -> None:
    await _set_paused(host, True)


async def resume(host: Host) -> None:
    await _set_paused(host, False)


async def _set_paused(host: Host, paused: bool) -> None:
    if host.match.world is None:
        raise conflict("MATCH_NOT_STARTED", "the match is still in its lobby")
    async with host.changing:
        await host.services.store.save_pause(host.id, paused)
        host.pause("ADMIN", paused)


async def _add_seat(host: Host, name: str, bot: str | None) -> str:
    roster = host.match.roster
    roster.check_newcomer(name, in_lobby=host.match.world is None)
    return await _save_with_new_token(host, Registration(len(roster.seats), name, b"", bot))


async def _save_with_new_token(host: Host, seat: Registration) -> str:
    token = new_token()
    seat = replace(seat, token_hash=hash_token(token))
    await host.services.store.save_seat(host.id, seat)
    host.match.seat(seat)
    host.wake()
    return token


async def _until(host: Host, is_done: Callable[[], bool]) -> None:
    host.wake()
    while not is_done():
        if "STORAGE" in host.match.pauses:
            raise StoreError("the match will do as asked once writing works again")
        if not await host.status_changed():
            raise StoreError("the match has left this server")
