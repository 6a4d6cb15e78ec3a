"""Messages as bytes: msgpack, or JSON for a client that said hello in JSON."""

from enum import IntEnum
from typing import Any

import msgpack
import msgspec

from fogline.engine.documents import UnreadableDocument, build_map, read_json
from fogline.engine.validation import malformed, require_map

VERSION = 1

_to_msgpack = msgspec.msgpack.Encoder().encode
_to_json = msgspec.json.Encoder().encode
# No message of a client has a long list, and an entry of unit_actions is longer than this.
_LONGEST_LIST = 64
_BYTES_PER_MAP_ENTRY = 32


class Close(IntEnum):
    FINISHED = 1000
    SHUTDOWN = 1001
    REFUSED = 1008
    TOO_LARGE = 1009
    SERVER_ERROR = 1011
    TRY_AGAIN = 1013


def pack(message: object, text: bool = False) -> bytes:
    return _to_json(message) if text else _to_msgpack(message)


def unpack_from_client(frame: bytes, text: bool) -> dict[str, Any]:
    """Read a frame that nobody vouches for, or raise `PlanRejected` as `MALFORMED`."""
    try:
        message = read_json(frame) if text else _read_msgpack(frame)
    except UnreadableDocument as error:
        raise malformed(f"the frame is not JSON: {error}") from None
    except msgpack.exceptions.StackError:
        raise malformed("the frame is nested too deeply") from None
    except (ValueError, OverflowError, msgpack.UnpackException) as error:
        cause = "it has a byte that starts no value" if not str(error) else str(error)[:100]
        raise malformed(f"the frame is not msgpack: {cause}") from None
    return require_map(message, "a frame")


def _read_msgpack(frame: bytes) -> Any:
    # Declared lengths are bounded, because the reader allocates before it reads.
    most_entries = _LONGEST_LIST + len(frame) // _BYTES_PER_MAP_ENTRY
    return msgpack.unpackb(
        frame, object_pairs_hook=build_map, max_array_len=_LONGEST_LIST, max_map_len=most_entries
    )
