"""Reading untrusted JSON, with clear errors and with repeated keys marked for validators."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import msgspec

from fogline.engine.text import quote

_DEEPEST = 64
_TOO_DEEP = f"nested too deeply: more than {_DEEPEST} levels"
_TRAILING_COMMA = re.compile(r",\s*[]}]")


class UnreadableDocument(ValueError):
    pass


class RepeatedKey(dict[str, Any]):
    """A map that named `key` twice. Validators refuse it by requiring exactly `dict`."""

    key: object


def build_map(pairs: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    """The `object_pairs_hook` for JSON and msgpack."""
    pairs = list(pairs)
    plain = dict(pairs)
    if len(plain) == len(pairs):
        return plain
    marked = RepeatedKey(plain)
    [(marked.key, _)] = Counter(key for key, _ in pairs).most_common(1)
    return marked


def read_json(source: bytes | str) -> Any:
    """Parse JSON. Lone surrogates are refused, so every string in it can be encoded as UTF-8."""
    try:
        document = json.loads(source, object_pairs_hook=build_map)
        encoded = msgspec.json.encode(document)
    except json.JSONDecodeError as error:
        comma = error.doc.rfind(",", 0, error.pos + 1)
        found = _TRAILING_COMMA.match(error.doc, comma) if comma >= 0 else None
        if found and found.end() > error.pos:
            error = json.JSONDecodeError("JSON allows no trailing comma", error.doc, comma)
        place = f"line {error.lineno}, column {error.colno}"
        raise UnreadableDocument(f"{place}: {error.msg}") from None
    except UnicodeDecodeError as error:
        raise UnreadableDocument(f"byte {error.start}: not {error.encoding} text") from None
    except UnicodeEncodeError as error:
        raise UnreadableDocument(f"{quote(error.object)} holds half of a surrogate pair") from None
    except RecursionError:
        raise UnreadableDocument(_TOO_DEEP) from None
    except ValueError:
        raise UnreadableDocument("a number has too many digits") from None
    if encoded.count(b"[") + encoded.count(b"{") > _DEEPEST:
        _check_depth(document)
    return document


def _check_depth(document: Any) -> None:
    level = [document]
    for _ in range(_DEEPEST + 1):
        containers = [value for value in level if isinstance(value, dict | list)]
        level = [v for one in containers for v in (one.values() if isinstance(one, dict) else one)]
    if containers:
        raise UnreadableDocument(_TOO_DEEP)


def find_repeated_key(document: Any) -> str | None:
    """Say where the first repeated key is, if there is one."""
    # Each entry links to its parent's, so that only the place that is reported is spelt out.
    pending: list[tuple[Any, Any, Any]] = [(document, None, None)]
    for entry in pending:
        value = entry[0]
        if isinstance(value, RepeatedKey):
            return f"the key {quote(value.key)} is repeated - at `{_place_of(entry)}`"
        if isinstance(value, dict | list):
            children = value.items() if isinstance(value, dict) else enumerate(value)
            pending += [
                (child, key, entry) for key, child in children if isinstance(child, dict | list)
            ]
    return None


def _place_of(entry: tuple[Any, Any, Any]) -> str:
    steps = []
    while entry[2]:
        _, key, entry = entry
        steps.append(f"[{quote(key)}]")
    return "$" + "".join(reversed(steps))
