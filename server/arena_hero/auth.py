"""From an API key to a seat in a match."""

from dataclasses import dataclass
from weakref import WeakValueDictionary

from fogline.server.arena_hero.errors import GatewayError
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.hosting.runner import MatchRunner
from fogline.server.storage.store import StoredMatch
from fogline.server.tokens import hash_token, token_matches

_RULES = ("modern", "classic")


@dataclass(frozen=True)
class Seat:
    stored: StoredMatch
    name: str
    host: MatchRunner | None
    """None if the match has finished, or could not be recovered."""


class Seats:
    def __init__(self, hall: MatchRegistry) -> None:
        self._hall, self._store = hall, hall.services.store
        # Spares a running match's commands the store. The roster has the last word.
        self._hosts: WeakValueDictionary[bytes, MatchRunner] = WeakValueDictionary()

    async def find(self, authorization: str, match_id: str | None) -> Seat:
        """`match_id` is the one in the path, if any. Raises `GatewayError` or `StoreError`."""
        scheme, _, token = authorization.partition(" ")
        seat = await self._holder(token.strip()) if scheme.lower() == "bearer" else None
        if seat is None or match_id not in (None, seat.stored.id):
            raise GatewayError("UNAUTHORIZED")
        return seat

    async def _holder(self, token: str) -> Seat | None:
        hashed = hash_token(token)
        known = self._hosts.pop(hashed, None)
        match_id = known.id if known else await self._store.match_of(hashed)
        if match_id is None:
            return None
        host = self._hall.hosts.get(match_id)
        if host is None or host.match.result:
            return await self._stored_holder(match_id, token)
        if name := host.match.roster.holder_of(token):
            self._hosts[hashed] = host
            return Seat(host.stored, name, host)
        return None

    async def _stored_holder(self, match_id: str, token: str) -> Seat | None:
        stored, seats = await self._store.match(match_id), await self._store.seats(match_id)
        name = next((seat.name for seat in seats if token_matches(token, seat.token_hash)), None)
        return Seat(stored, name, None) if stored and name else None


def require_known_rules(stored: StoredMatch) -> None:
    if (rules := stored.settings.rules) not in _RULES:
        cause = f"the Arena Hero API serves {' and '.join(_RULES)}, and this match is {rules}"
        raise GatewayError("UNSUPPORTED_RULES", message=cause)
