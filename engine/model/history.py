"""How a game came to its position: enough to play it again, as for a replay."""

from collections.abc import Iterator, Mapping
from typing import Self

import msgspec
from msgspec import Struct

from fogline.engine.model.plans import Plan
from fogline.engine.model.serialization import event_rows, state_rows
from fogline.engine.model.world import World

_BLOCK_BYTES = 2**14
_encode = msgspec.json.Encoder().encode
_decode_lines = msgspec.json.Decoder(dict[str, Plan | str]).decode_lines


class History(Struct, frozen=True):
    """Immutable, so that clones share it. Each tick's plans are a line of JSON."""

    first_state: tuple[bytes, ...]
    first_events: tuple[bytes, ...]
    full_blocks: tuple[bytes, ...] = ()
    last_block: bytes = b""
    """Kept short, since adding a tick copies it."""

    @classmethod
    def starting_at(cls, world: World) -> Self:
        return cls(tuple(state_rows(world)), tuple(event_rows(world)))

    def with_tick(self, plans: Mapping[str, Plan | str]) -> "History":
        full, last = self.full_blocks, self.last_block + _encode(plans) + b"\n"
        if len(last) >= _BLOCK_BYTES:
            full, last = (*full, last), b""
        return History(self.first_state, self.first_events, full, last)

    def ticks(self) -> Iterator[dict[str, Plan | str]]:
        """For each tick, by player name: the plan that was played, or why it was refused."""
        for block in (*self.full_blocks, self.last_block):
            yield from _decode_lines(block)
