"""A reader of frames that follows docs/clients/protocol.md, and shares no code with the client."""

import base64
import json

import msgpack
import msgspec

DEFAULTS = {
    "controlled": False,
    "cargo": 0,
    "shield": 0,
    "migration": None,
    "sight": b"",
    "order": None,
}


def parse(payload, text):
    return json.loads(payload) if text else msgpack.unpackb(payload)


def binary(value):
    return base64.b64decode(value) if isinstance(value, str) else value


def plain(value):
    return json.loads(msgspec.json.encode(value))


def by_id(objects):
    """Objects of the engine or of the wire, in a form that compares."""
    return {item["id"]: plain(DEFAULTS) | item for item in plain(list(objects))}


class Objects:
    def __init__(self, words):
        self.words, self.by_handle = words, {}

    def apply(self, part, tick):
        """Returns the events."""
        for handle, dx, dy, *sight in part.get("moved", []):
            item = self.by_handle[handle]
            item["position"] = [item["position"][0] + dx, item["position"][1] + dy]
            item["sight"] = sight[0] if sight else b""
        for handle, fields in part.get("objects", []):
            self.by_handle.setdefault(handle, {}).update(fields)
        events = [self._event(tick - 1, *row) for row in part.get("events", [])]
        for handle in part.get("gone", []):
            del self.by_handle[handle]
        return events

    def _event(self, tick, kind, actor=None, reason=None, values=None, target=None, position=None):
        if isinstance(actor, int) and position is None:
            position = self.by_handle[actor]["position"]
        kind, reason = (self.words[w] if isinstance(w, int) else w for w in (kind, reason))
        actor, target = (
            self.by_handle[h]["id"] if isinstance(h, int) else h for h in (actor, target)
        )
        event = {"tick": tick, "event_type": kind, "reason_code": reason, "values": values}
        event |= {"actor_id": actor, "target_id": target, "position": position}
        return {key: value for key, value in event.items() if value is not None}
