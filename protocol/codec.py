"""Messages as bytes: msgpack, or JSON for a client that said hello in JSON."""

from enum import IntEnum
from typing import Any, NoReturn

import msgpack
import msgspec

from fogline.engine.model.plan_validation import malformed, require_map
from fogline.engine.strict_json import UnreadableDocument, build_map, read_json

VERSION = 1

_to_msgpack = msgspec.msgpack.Encoder().encode
_to_json = msgspec.json.Encoder().encode
_LONGEST_LIST = 64
# Every entry of unit_actions is longer than this, and no other map of a client's is large.
_BYTES_PER_MAP_ENTRY = 32
# Decoding costs time per value, so a frame may hold only one value per few bytes, with a map or
# a list counting as several. That is more than any plan needs.
_BYTES_PER_VALUE = 5
_VALUES_PER_CONTAINER = 4
_FREE_VALUES = 512


class Message(msgspec.Struct, tag_field="type", omit_defaults=True):
    """A socket message. Each subclass spells out its `tag`, which is its `type` on the wire."""


class Close(IntEnum):
    """Websocket close codes."""

    FINISHED = 1000
    SHUTDOWN = 1001
    INVALID_TEXT = 1007
    REFUSED = 1008
    TOO_LARGE = 1009
    SERVER_ERROR = 1011
    TRY_AGAIN = 1013


def pack(message: object, text: bool = False) -> bytes:
    return _to_json(message) if text else _to_msgpack(message)


def unpack_from_client(frame: bytes, text: bool) -> dict[str, Any]:
    """Decode an untrusted frame, or raise `PlanRejected` as `MALFORMED`."""
    try:
        message = read_json_message(frame) if text else _read_msgpack(frame)
    except UnreadableDocument as error:
        raise malformed(f"the frame is not JSON: {error}") from None
    except msgpack.OutOfData:
        raise malformed("the frame is not msgpack: it is incomplete") from None
    except msgpack.exceptions.StackError:
        raise malformed("the frame is nested too deeply") from None
    except (ValueError, OverflowError, msgpack.UnpackException) as error:
        cause = "it has a byte that starts no value" if not str(error) else str(error)[:100]
        raise malformed(f"the frame is not msgpack: {cause}") from None
    return require_map(message, "a frame")


def read_json_message(source: bytes) -> Any:
    """A client's JSON. Raises `UnreadableDocument`."""
    containers = source.count(b"[") + source.count(b"{")
    if source.count(b",") + _VALUES_PER_CONTAINER * containers > _most_values(source):
        raise UnreadableDocument("it holds more values than any message of its size")
    return read_json(source)


def _most_values(message: bytes) -> int:
    return _FREE_VALUES + len(message) // _BYTES_PER_VALUE


def _refuse_extension(_code: int, _data: bytes) -> NoReturn:
    raise malformed("no message holds a msgpack extension type")


def _read_msgpack(frame: bytes) -> Any:
    # Skipping allocates nothing, and finds deep nesting and lengths that the frame cannot fill.
    outline = msgpack.Unpacker(max_buffer_size=len(frame) + 1)
    outline.feed(frame)
    outline.skip()
    values_left = _most_values(frame)

    def counted(items: Any) -> Any:
        nonlocal values_left
        values_left -= _VALUES_PER_CONTAINER + len(items)
        if values_left < 0:
            raise malformed("the frame holds more values than any message of its size")
        return items

    return msgpack.unpackb(
        frame,
        object_pairs_hook=lambda pairs: build_map(counted(list(pairs))),
        list_hook=counted,
        ext_hook=_refuse_extension,
        max_ext_len=0,
        # Declared lengths are bounded, because the reader allocates before it reads.
        max_array_len=_LONGEST_LIST,
        max_map_len=_LONGEST_LIST + len(frame) // _BYTES_PER_MAP_ENTRY,
    )
