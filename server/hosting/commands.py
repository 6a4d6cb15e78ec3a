"""What can be done to a live match from outside. Each change is stored before it takes effect."""

from collections.abc import Callable

from msgspec.structs import replace

from fogline.engine.strict_json import quote
from fogline.protocol.codec import Close
from fogline.server.errors import conflict, not_found
from fogline.server.hosting.runner import MatchRunner
from fogline.server.match.roster import Registration, numbered
from fogline.server.storage.database import StoreError
from fogline.server.tokens import hash_token, new_token


async def register(host: MatchRunner, name: str) -> str:
    """Give `name` a seat, and return its token."""
    async with host.changing:
        return await _add_seat(host, name, bot=None)


async def register_bot(host: MatchRunner, bot: str) -> tuple[str, str]:
    """Find a built-in bot a seat, and return its name and token."""
    async with host.changing:
        roster = host.match.roster
        name = roster.unclaimed[0] if roster.unclaimed else numbered(bot, roster.seats)
        return name, await _add_seat(host, name, bot)


async def renew_token(host: MatchRunner, name: str) -> str:
    async with host.changing:
        seat = host.match.roster.seats.get(name)
        if seat is None:
            raise not_found("UNKNOWN_PLAYER", f"the match has no player {quote(name)}")
        token = await _save_with_new_token(host, seat)
    for follower in host.table.followers.get(name, ()):
        follower.close(Close.REFUSED, "UNAUTHORIZED")
    return token


async def start(host: MatchRunner) -> None:
    match = host.match
    if not (match.roster.seats or match.settings.scenario):
        raise conflict("NO_PLAYERS", "register at least one player first")
    host.start_wanted = True
    await _until(host, lambda: bool(match.world or match.result))


async def stop(host: MatchRunner) -> None:
    host.stop_wanted = True
    await _until(host, lambda: bool(host.match.result))


async def pause(host: MatchRunner) -> None:
    await _set_paused(host, True)


async def resume(host: MatchRunner) -> None:
    await _set_paused(host, False)


async def _set_paused(host: MatchRunner, paused: bool) -> None:
    if host.match.world is None:
        raise conflict("MATCH_NOT_STARTED", "the match is still in its lobby")
    async with host.changing:
        await host.services.store.save_pause(host.id, paused)
        host.pause("ADMIN", paused)


async def _add_seat(host: MatchRunner, name: str, bot: str | None) -> str:
    roster = host.match.roster
    roster.check_newcomer(name, in_lobby=host.match.world is None)
    return await _save_with_new_token(host, Registration(len(roster.seats), name, b"", bot))


async def _save_with_new_token(host: MatchRunner, seat: Registration) -> str:
    token = new_token()
    seat = replace(seat, token_hash=hash_token(token))
    await host.services.store.save_seat(host.id, seat)
    host.match.seat(seat)
    host.wake()
    return token


async def _until(host: MatchRunner, is_done: Callable[[], bool]) -> None:
    host.wake()
    while not is_done():
        if "STORAGE" in host.match.pauses:
            raise StoreError("the match will do as asked once writing works again")
        if not await host.status_changed():
            raise StoreError("the match has left this server")
