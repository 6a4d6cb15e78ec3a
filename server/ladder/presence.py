"""An entrant's socket to its ladder, and what it is told of its matches."""

import hmac
from collections.abc import Sequence
from dataclasses import dataclass

from fogline.protocol.ladder_messages import MatchAssigned, MatchResult
from fogline.server.connection import ClientConnection
from fogline.server.match.roster import Registration
from fogline.server.storage.ladder_rows import LadderResult, StoredEntrant
from fogline.server.tokens import token_matches


@dataclass(eq=False)
class Presence:
    connection: ClientConnection
    token: str
    waiting_since: float | None = None
    """When the entrant asked for a match. None if it is not waiting for one."""
    match_id: str | None = None
    """The match that it was sent, until it is sent the result."""

    @property
    def is_ready(self) -> bool:
        return self.waiting_since is not None

    def seat_token(self, match_id: str) -> str:
        """Derived from the entrant's, so that any node can send it again, yet none stores it."""
        return hmac.digest(self.token.encode(), match_id.encode(), "sha256")[:20].hex()

    def send_match(self, name: str, match_id: str, seats: Sequence[Registration]) -> None:
        """Sends nothing if the seat was given to a token that has since been renewed."""
        token = self.seat_token(match_id)
        if any(token_matches(token, seat.token_hash) for seat in seats):
            self.match_id, self.waiting_since = match_id, None
            opponents = [seat.name for seat in seats if seat.name != name]
            self.connection.send_message(MatchAssigned(match_id, token, name, opponents))

    def send_result(self, name: str, result: LadderResult) -> None:
        own = next(seat for seat in result.seats if seat.name == name)
        opponents = [seat.name for seat in result.seats if seat is not own]
        forfeits = {seat.name: seat.forfeit for seat in result.seats if seat.forfeit}
        self._send_end(
            MatchResult(result.match, own.outcome, opponents, forfeits, own.rating, own.uncertainty)
        )

    def send_deleted(self, entrant: StoredEntrant, match_id: str, names: Sequence[str]) -> None:
        """For a match that was deleted before it had a result, or whose seat was removed."""
        opponents = [name for name in names if name != entrant.name]
        self._send_end(MatchResult(match_id, "void", opponents, {}, *entrant.skill))

    def _send_end(self, message: MatchResult) -> None:
        self.match_id = None
        self.connection.send_message(message)
