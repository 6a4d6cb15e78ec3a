"""Reading untrusted JSON, with clear errors and with repeated keys marked for validators."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from fogline.engine.text import quote

_DEEPEST = 64
# The closing quote is optional, so that an unfinished string is not scanned again from each quote.
_ALL_BUT_BRACKETS = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++)++', re.DOTALL)
_DEPTH_CHANGE = {"[": 1, "{": 1, "]": -1, "}": -1}
_TRAILING_COMMA = re.compile(r",\s*[]}]")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
# Escaped backslashes and whole pairs are matched too, so that neither is taken for a lone half.
_LONE_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(?P<lone>ud[89a-f]..))", re.IGNORECASE)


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


def read_json(source: bytes | str, encoding: str | None = None) -> Any:
    """Parse JSON. Without an `encoding`, bytes may be UTF-8, UTF-16 or UTF-32, marked or not.

    Lone surrogates are refused, so every string in the result can be encoded as UTF-8.
    """
    try:
        # Given bytes, `json.loads` would let encoded surrogates through.
        text = (
            source
            if isinstance(source, str)
            else source.decode(encoding or json.detect_encoding(source))
        )
        _check_depth(text)
        document = json.loads(text, object_pairs_hook=build_map)
        if (index := _find_lone_surrogate(text)) is not None:
            raise json.JSONDecodeError("a string holds half of a surrogate pair", text, index)
        return document
    except json.JSONDecodeError as error:
        comma = error.doc.rfind(",", 0, error.pos + 1)
        found = _TRAILING_COMMA.match(error.doc, comma) if comma >= 0 else None
        if found and found.end() > error.pos:
            error = json.JSONDecodeError("JSON allows no trailing comma", error.doc, comma)
        place = f"line {error.lineno}, column {error.colno}"
        raise UnreadableDocument(f"{place}: {error.msg}") from None
    except UnicodeDecodeError as error:
        raise UnreadableDocument(f"byte {error.start}: not {error.encoding} text") from None
    except UnreadableDocument:
        raise
    except ValueError:
        raise UnreadableDocument("a number has too many digits") from None


def _check_depth(text: str) -> None:
    if text.count("[") + text.count("{") > _DEEPEST:
        changes = map(_DEPTH_CHANGE.__getitem__, _ALL_BUT_BRACKETS.sub("", text))
        if max(accumulate(changes), default=0) > _DEEPEST:
            raise UnreadableDocument(f"nested too deeply: more than {_DEEPEST} levels")


def _find_lone_surrogate(text: str) -> int | None:
    """The index of a lone surrogate in valid JSON, whether it is escaped or not."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return error.start
    if not _SURROGATE_ESCAPE.search(text):
        return None
    return next((match.start() for match in _LONE_ESCAPE.finditer(text) if match["lone"]), None)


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
