"""What a replay file may cost to read: an allowance, and more for each byte of the file.

The seal is no signature, so anyone can make a small file that expands or claims without end.
"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from typing import Self

import msgpack

from fogline.engine.too_large import TooLarge

_READ_BYTES = 2**16
_FREE_VALUES, _FREE_OBJECTS, _FREE_CHUNKS = 500_000, 110_000, 4096
_VALUES_PER_BYTE, _BYTES_PER_CHUNK = 8, 16
_STARTS_ARRAY = frozenset([*range(0x90, 0xA0), 0xDC, 0xDD])
_STARTS_MAP = frozenset([*range(0x80, 0x90), 0xDE, 0xDF])


@dataclass(frozen=True)
class ReplayLimits:
    """The defaults limit nothing."""

    entry_bytes: int = sys.maxsize
    entry_values: int = sys.maxsize
    joining_objects: int = sys.maxsize
    """The Cores and Units of all who join after the start."""
    chunks: int = sys.maxsize
    """Of new terrain, at the start or in one tick."""

    @classmethod
    def for_file(cls, size: int) -> Self:
        return cls(
            entry_bytes=2**24 + 128 * size,
            entry_values=_FREE_VALUES + _VALUES_PER_BYTE * size,
            joining_objects=_FREE_OBJECTS + size,
            chunks=_FREE_CHUNKS + size // _BYTES_PER_CHUNK,
        )

    def split(self, stream: BufferedIOBase) -> Iterator[bytes]:
        """Each msgpack value of the stream, still packed, once it is known to be safe to unpack."""
        unpacker, pending, start = msgpack.Unpacker(max_buffer_size=2**30), bytearray(), 0
        while piece := stream.read1(_READ_BYTES):
            unpacker.feed(piece)
            pending += piece
            while _skip(unpacker):
                length, start = unpacker.tell() - start, unpacker.tell()
                packed = bytes(pending[:length])
                del pending[:length]
                if length > self.entry_values:  # A value takes at least a byte.
                    self.check_values([packed], "an entry")
                yield packed
            if len(pending) > self.entry_bytes:
                raise TooLarge("an entry expands to", self.entry_bytes, "bytes")

    def check_values(self, parts: Iterable[bytes], what: str) -> int:
        """Count the values in packed parts without building any. Returns the number of parts."""
        claimed = seen = size = count = 0
        unpacker = msgpack.Unpacker(max_buffer_size=2**30)
        for packed in parts:
            unpacker.feed(packed)
            start, size, claimed = size, size + len(packed), claimed + 1
            count += 1
            while seen < claimed:
                first, seen = packed[unpacker.tell() - start], seen + 1
                if first in _STARTS_ARRAY:
                    claimed += unpacker.read_array_header()
                elif first in _STARTS_MAP:
                    claimed += 2 * unpacker.read_map_header()
                else:
                    unpacker.skip()
                if claimed > self.entry_values:
                    raise TooLarge(f"{what} holds", self.entry_values, "values")
            if unpacker.tell() != size:
                raise ValueError(f"{what} has bytes left over")
        return count


def least_file_size(entry_bytes: int, joining_objects: int, chunks: int) -> int:
    """The size from which `for_file` allows all of this. A value takes at least a byte."""
    return max(
        (entry_bytes - _FREE_VALUES) // _VALUES_PER_BYTE + 1,
        joining_objects - _FREE_OBJECTS,
        (chunks - _FREE_CHUNKS) * _BYTES_PER_CHUNK,
    )


def _skip(unpacker: msgpack.Unpacker) -> bool:
    """Pass over one value, if all of it has been fed."""
    try:
        unpacker.skip()
    except msgpack.OutOfData:
        return False
    return True
