"""Reading untrusted JSON, in a way that lets its checkers see repeated keys."""

import json
import re
import reprlib
from collections import Counter
from collections.abc import Iterable
from typing import Any

_TRAILING_COMMA = re.compile(r",\s*[]}]")


class UnreadableDocument(ValueError):
    pass


class RepeatedKey(dict[str, Any]):
    """A map that named `key` twice. Checkers refuse it by testing for exactly `dict`."""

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
    """Parse JSON. Bytes may be UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    try:
        return json.loads(source, object_pairs_hook=build_map)
    except json.JSONDecodeError as error:
        comma = error.doc.rfind(",", 0, error.pos + 1)
        found = _TRAILING_COMMA.match(error.doc, comma) if comma >= 0 else None
        if found and found.end() > error.pos:
            error = json.JSONDecodeError("JSON allows no trailing comma", error.doc, comma)
        place = f"line {error.lineno}, column {error.colno}"
        raise UnreadableDocument(f"{place}: {error.msg}") from None
    except UnicodeDecodeError as error:
        raise UnreadableDocument(f"byte {error.start}: not {error.encoding} text") from None
    except RecursionError:
        raise UnreadableDocument("nested too deeply") from None
    except ValueError:
        raise UnreadableDocument("a number has too many digits") from None


def find_repeated_key(document: Any) -> str | None:
    """Say where the first repeated key is, if there is one."""
    pending = [("$", document)]
    for place, value in pending:
        if isinstance(value, RepeatedKey):
            return f"the key {quote(value.key)} is repeated - at `{place}`"
        if isinstance(value, dict | list):
            children = value.items() if isinstance(value, dict) else enumerate(value)
            pending += [
                (f"{place}[{quote(key)}]", child)
                for key, child in children
                if isinstance(child, dict | list)
            ]
    return None


_QUOTER = reprlib.Repr()
_QUOTER.maxstring, _QUOTER.maxlevel = 60, 2


def quote(value: object) -> str:
    """Someone else's value, short and printable, for an error message."""
    return _QUOTER.repr(value)
