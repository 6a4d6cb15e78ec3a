"""Making the bytes of a replay file, which is padded until the reader's limits allow it."""

import zlib
from hashlib import sha256

import msgspec

from fogline.engine.geometry.chunks import AROUND, chunk_of
from fogline.engine.terrain.terrain import BoundedMap
from fogline.server.match.records import checkpoint_rows
from fogline.server.replays import format as file
from fogline.server.replays.limits import least_file_size

_GZIP = 16 + zlib.MAX_WBITS
_EMPTY_DEFLATE_BLOCK = b"\x00\x00\x00\xff\xff"
_CHUNKS_PER_PLAYER = 2
"""More than placing a Core generates, on average."""


class Sealer:
    """`add` the header and each entry, and then `finish`."""

    def __init__(self) -> None:
        self._compressor, self._digest = zlib.compressobj(wbits=_GZIP), sha256()
        self._size = self._largest_entry = self._joins = self._chunks = 0

    def add(self, value: file.Header | file.Entry) -> bytes:
        # Readers check the seal on values encoded anew. msgspec gives a Struct that omits fields
        # a longer length prefix than the same map would get.
        plain = msgspec.to_builtins(value) if isinstance(value, file.Header) else value
        packed = msgspec.msgpack.encode(plain)
        self._digest.update(packed)
        self._largest_entry = max(self._largest_entry, len(packed))
        match value:
            case file.Header():
                self._setup = value.settings.setup(value.revision)
            case file.StartEntry(checkpoint):
                rows = list(checkpoint_rows(checkpoint))
                self._largest_entry = max(self._largest_entry, sum(map(len, rows)))
                self._chunks = self._chunks_at_start(rows[0], rows[1 : len(rows) // 2 + 1])
            case file.TickEntry(record):
                self._joins += len(record.joins)
        compressed = self._compressor.compress(packed)
        self._size += len(compressed)
        return compressed

    def finish(self) -> bytes:
        end = self.add(file.SealEntry(self._digest.digest()))
        objects = self._joins * (1 + self._setup.starting_units)
        chunks = self._chunks + _CHUNKS_PER_PLAYER * self._joins
        flushed = self._compressor.copy().flush()
        short = least_file_size(self._largest_entry, objects, chunks) - self._size - len(flushed)
        if short <= 0:
            return end + flushed
        # Every gzip reader passes over empty blocks, which may follow a flush to a byte's edge.
        end += self._compressor.flush(zlib.Z_SYNC_FLUSH)
        padding = _EMPTY_DEFLATE_BLOCK * (short // len(_EMPTY_DEFLATE_BLOCK) + 1)
        return end + padding + self._compressor.flush()

    def _chunks_at_start(self, header_row: bytes, player_rows: list[bytes]) -> int:
        """No fewer than loading the checkpoint and playing a tick generate."""
        fleets = (msgspec.msgpack.decode(row)[5] for row in player_rows)
        occupied = {chunk_of(cell) for fleet in fleets for _, _, _, cell, *_ in fleet}
        near = len({(x + dx, y + dy) for x, y in occupied for dx, dy in AROUND})
        if isinstance(self._setup.rules.map, BoundedMap):
            # Placing a Core searches the land between it and the Beacon.
            furthest = max((max(abs(x), abs(y)) for x, y in occupied), default=0)
            near += 2 * furthest**2
        # The header has four bytes or more for each chunk whose resources have changed.
        return 2 * near + len(header_row) // 4 + _CHUNKS_PER_PLAYER * len(player_rows)
