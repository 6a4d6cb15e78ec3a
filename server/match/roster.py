"""Who has a seat in a match."""

import re
from collections.abc import Collection, Iterable

from msgspec import Struct

from fogline.engine.text import quote
from fogline.server.errors import conflict, invalid, not_found
from fogline.server.tokens import hash_token

HAND_IN = "hand-in"
NAME_RULE = "a name is 3 to 24 of a-z, 0-9 and _"
_NAME = re.compile(r"[a-z0-9_]{3,24}")


def is_player_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def check_player_name(name: str) -> None:
    if not is_player_name(name):
        raise invalid("INVALID_NAME", f"{quote(name)} will not do: {NAME_RULE}")


def numbered(name: str, taken: Collection[str]) -> str:
    """`name`, or the first of name_2, name_3, ... that is free."""
    candidates = (f"{name[:19]}_{n}" if n > 1 else name for n in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


class Registration(Struct, frozen=True):
    number: int
    name: str
    token_hash: bytes
    bot: str | None
    """The built-in bot that the server runs in this seat, or `HAND_IN`."""

    def is_servers_fault(self, cause: str) -> bool:
        """Whether a forfeit of this seat would be. The server connects a hand-in, but no more."""
        return cause in ("LEFT", "NO_SHOW") if self.bot == HAND_IN else bool(self.bot)


class Roster:
    def __init__(self, most: int, scenario_players: Iterable[str]) -> None:
        self.registrations: dict[str, Registration] = {}
        """In the order of registration."""
        self._scenario_players = list(scenario_players)
        self.unclaimed = list(self._scenario_players)
        """A scenario's players that nobody has registered as."""
        self._most = most
        self._by_token: dict[bytes, str] = {}

    def has_player(self, name: str) -> bool:
        return name in self.registrations or name in self.unclaimed

    def registration_of(self, name: str) -> Registration:
        if name not in self.registrations:
            raise not_found("UNKNOWN_PLAYER", f"the match has no player {quote(name)}")
        return self.registrations[name]

    def next_number(self) -> int:
        """Higher than any in use, since a removed seat leaves a gap."""
        last = next(reversed(self.registrations.values()), None)
        return last.number + 1 if last else 0

    def check_newcomer(self, name: str, in_lobby: bool) -> None:
        check_player_name(name)
        if name in self.registrations:
            raise conflict("NAME_TAKEN", f"{name} has a seat in this match already")
        if len(self.registrations) >= self._most:
            raise conflict("MATCH_FULL", f"all {self._most} seats are taken")
        if in_lobby and self.unclaimed and name not in self.unclaimed:
            free = ", ".join(self.unclaimed[:10])
            raise invalid("INVALID_NAME", f"the scenario has no {name}; claim one of {free}")

    def add(self, registration: Registration) -> None:
        """Add a player, or replace its token."""
        if old := self.registrations.get(registration.name):
            del self._by_token[old.token_hash]
        elif registration.name in self.unclaimed:
            self.unclaimed.remove(registration.name)
        self.registrations[registration.name] = registration
        self._by_token[registration.token_hash] = registration.name

    def remove(self, name: str) -> None:
        del self._by_token[self.registrations.pop(name).token_hash]
        self.unclaimed = [n for n in self._scenario_players if n not in self.registrations]

    def holder_of(self, token: str | None) -> str | None:
        # Safe from timing attacks: the look-up's time depends only on the token's hash.
        return self._by_token.get(hash_token(token)) if token else None
