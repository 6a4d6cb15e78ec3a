"""What the server sends on a ladder's socket, apart from `Status` and `Pong`."""

from typing import Any

from fogline.protocol.codec import Message


class LadderWelcome(Message, tag="ladder_welcome"):
    version: int
    ladder: str
    entrant: str
    status: str
    """`running`, `paused` or `closed`."""
    rules: dict[str, Any]
    """As in a match's welcome, so that a client can decline rules before it forfeits a match."""
    repeats: list[str] | None = None
    """The matches whose `result` or `match` follows. The server has no other for the entrant."""


class MatchAssigned(Message, tag="match"):
    """A seat for the entrant. It is sent again after each welcome, until the match ends."""

    match: str
    token: str
    """It opens this one seat."""
    player: str
    opponents: list[str]


class MatchResult(Message, tag="result"):
    """How a ladder's match ended for one entrant, and the entrant's rating after it."""

    match: str
    outcome: str
    """`win`, `loss`, `draw` or `void`."""
    opponents: list[str]
    forfeits: dict[str, str]
    """As in `End`."""
    rating: float
    uncertainty: float
