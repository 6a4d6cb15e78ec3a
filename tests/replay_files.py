"""Replay files made by hand, as a forger would."""

import gzip
import zlib
from hashlib import sha256

import msgpack
from msgspec import to_builtins

from fogline.engine.model.serialization import checksum_of
from fogline.server.match.settings_request import read_settings

pack = msgpack.packb
SETTINGS = to_builtins(read_settings({"seed": "x"}))


def sealed(*entries, result=None, **settings):
    """Entries are values, or bytes that are packed already."""
    header = {"format": "fogline-replay", "version": 1, "match": "x", "revision": 1}
    values = [header | {"settings": SETTINGS | settings}, *entries, ["trailer", result]]
    body = b"".join(value if type(value) is bytes else pack(value) for value in values)
    return gzip.compress(body + pack(["seal", sha256(body).digest()]), 6)


def start(*players, rules="classic", extra=(), tick=1):
    """A checkpoint that fits its checksum. Each player is its objects' cells."""
    state = [pack([1, rules, 1, tick, [0, 0], None, *extra])]
    explored = [[], []] if rules == "frontier" else []
    for number, cells in enumerate(players):
        objects = [
            [f"{number}-{n}", n, "WORKER" if n else "CORE", cell, 1, 0, 0, None]
            for n, cell in enumerate(cells)
        ]
        state.append(pack([f"p{number}", None, 0, len(cells), [0] * 4, objects, *explored]))
    rows = b"".join(map(pack, state + [pack([])] * len(players)))
    return ["start", [tick, checksum_of(state), zlib.compress(rows)]]
