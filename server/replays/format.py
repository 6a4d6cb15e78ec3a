"""The replay file: a gzip stream of msgpack values.

First a header, then entries: one checkpoint, each tick's record with checksums in between,
the result, and a seal: the SHA-256 of everything before it.
"""

import zlib
from hashlib import sha256

import msgspec
from msgspec import Struct

from fogline.protocol.server_messages import End
from fogline.server.match.records import Checkpoint, TickRecord
from fogline.server.match.settings import Settings

NAME = "fogline-replay"
VERSION = 2
_GZIP = 16 + zlib.MAX_WBITS


class Header(Struct):
    format: str
    version: int
    match: str
    revision: int
    settings: Settings


class _Entry(Struct, array_like=True):
    pass


class StartEntry(_Entry, tag="start"):
    checkpoint: Checkpoint


class TickEntry(_Entry, tag="tick"):
    record: TickRecord


class ChecksumEntry(_Entry, tag="checksum"):
    """Of the world at the start of the next recorded tick."""

    checksum: str


class ResultEntry(_Entry, tag="trailer"):
    result: End | None
    """None if the match was still going on."""


class SealEntry(_Entry, tag="seal"):
    digest: bytes


Entry = StartEntry | TickEntry | ChecksumEntry | ResultEntry | SealEntry


class Sealer:
    """Makes a file's bytes: `add` the header and each entry, and then `finish`."""

    def __init__(self) -> None:
        self._compressor, self._digest = zlib.compressobj(wbits=_GZIP), sha256()

    def add(self, value: Header | Entry) -> bytes:
        # Readers check the seal on values encoded anew. msgspec gives a Struct that omits fields
        # a longer length prefix than the same map would get.
        plain = msgspec.to_builtins(value) if isinstance(value, Header) else value
        packed = msgspec.msgpack.encode(plain)
        self._digest.update(packed)
        return self._compressor.compress(packed)

    def finish(self) -> bytes:
        return self.add(SealEntry(self._digest.digest())) + self._compressor.flush()
