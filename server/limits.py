"""The limits of a server. Each field is also a flag of `fogline serve`."""

from typing import Annotated

from msgspec import Meta, Struct, ValidationError, convert, structs

KIB, MIB = 2**10, 2**20


def _about(description: str) -> Meta:
    return Meta(gt=0, description=description)


class Limits(Struct, frozen=True, kw_only=True):
    frame_bytes: Annotated[int, _about("A player's frame.")] = 256 * KIB
    hello_bytes: Annotated[int, _about("Any other frame, and an open join.")] = 4 * KIB
    admin_body_bytes: Annotated[int, _about("An admin's request body.")] = 16 * MIB
    hand_in_bytes: Annotated[int, _about("A zip or a file that is handed in.")] = 16 * MIB
    hand_ins_per_hour: Annotated[float, _about("Hand-ins per entrant.")] = 20
    unsent_bytes: Annotated[int, _about("Unsent data per socket, beyond a snapshot.")] = MIB
    read_bytes_per_second: Annotated[int, _about("How fast one socket is read.")] = 4 * MIB
    player_cpu_share: Annotated[float, _about("CPU share for one player's prompt input.")] = 0.02
    public_cpu_share: Annotated[float, _about("CPU share for all other clients' requests.")] = 0.3
    plans_per_tick: Annotated[int, _about("Plans per player, source and tick.")] = 64
    messages_per_second: Annotated[float, _about("Other messages per socket.")] = 10
    refusals_per_second: Annotated[float, _about("Refusals and pings until a socket closes.")] = 200
    joins_per_second: Annotated[float, _about("Open joins per client address.")] = 5
    player_connections: Annotated[int, _about("Sockets per player.")] = 8
    address_connections: Annotated[int, _about("Anonymous spectators per address.")] = 1000
    replay_connections: Annotated[int, _about("Replay sockets in all.")] = 64
    connections: Annotated[int, _about("Sockets in all; kept below the file limit.")] = 50_000
    look_cells: Annotated[int, _about("The side of a spectator's region.")] = 256
    hello_seconds: Annotated[float, _about("The wait for hello, or for a request.")] = 5
    ping_seconds: Annotated[float, _about("The time between pings.")] = 20
    silence_seconds: Annotated[float, _about("Silence until a socket is dropped.")] = 60
    lobby_seconds: Annotated[float, _about("How long a lobby lasts with no player in it.")] = 3600
    checkpoint_ticks: Annotated[int, _about("Ticks between checkpoints.")] = 100
    lease_seconds: Annotated[float, _about("PostgreSQL: silence until a node's matches move.")] = 5

    def __post_init__(self) -> None:
        for field in structs.fields(self):
            value = getattr(self, field.name)
            try:
                convert(value, field.type)
            except ValidationError as error:
                raise ValueError(f"{field.name} cannot be {value!r}: {error}") from None
            if field.name.endswith("_share") and value > 1:
                rule = f"is a share of one core, so at most 1, not {value}"
                raise ValueError(f"`{field.name}` {rule}")


class TokenBucket:
    """A rate limit: `rate` a second, with a burst of `burst_seconds` times that."""

    __slots__ = ("_capacity", "_rate", "_tokens", "_updated_at")

    def __init__(self, rate: float, burst_seconds: float = 3) -> None:
        self._rate = rate
        self._tokens = self._capacity = max(1.0, rate * burst_seconds)
        self._updated_at = 0.0

    def take(self, now: float) -> bool:
        """Take one, if there is one."""
        if self.overdraw(now, 0) or self._tokens < 1:
            return False
        self._tokens -= 1
        return True

    def overdraw(self, now: float, amount: float) -> float:
        """Take `amount` in any case, and return the seconds until the debt is paid."""
        self._tokens = (
            min(self._capacity, self._tokens + (now - self._updated_at) * self._rate) - amount
        )
        self._updated_at = now
        return -self._tokens / self._rate if self._tokens < 0 else 0.0
