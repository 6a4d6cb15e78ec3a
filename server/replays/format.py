"""The replay file: a gzip stream of msgpack values.

First a header, then entries: one checkpoint, each tick's record with checksums in between,
the result, and a seal: the SHA-256 of everything before it.
"""

from msgspec import Struct

from fogline.protocol.server_messages import End
from fogline.server.match.records import Checkpoint, TickRecord
from fogline.server.match.settings import Settings

NAME = "fogline-replay"
VERSION = 2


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
