"""The query of `GET /api/matches`."""

from collections.abc import Mapping
from typing import NamedTuple

from fogline.engine.geometry.grid import INT64_MAX
from fogline.server.errors import invalid
from fogline.server.storage.match_filter import MatchFilter

_PAGE, _LARGEST_PAGE, _LONGEST_TEXT = 50, 200, 64


class ListQuery(NamedTuple):
    most: int
    before: tuple[int, str] | None
    only: MatchFilter


def read_list_query(query: Mapping[str, str]) -> ListQuery:
    """Raises `ApiError`."""
    try:
        most = int(query.get("limit", _PAGE))
        before = _position(query["cursor"]) if "cursor" in query else None
        if not 1 <= most <= _LARGEST_PAGE:
            raise ValueError
    except ValueError:
        rule = f"limit is 1 to {_LARGEST_PAGE}, and cursor is an earlier page's `next`"
        raise invalid("MALFORMED", rule) from None
    only = MatchFilter(
        finished=_boolean(query, "finished"),
        started=_boolean(query, "started"),
        player=_text(query, "player"),
        search=_text(query, "search"),
        ladder=_text(query, "ladder"),
    )
    return ListQuery(most, before, only)


def _position(cursor: str) -> tuple[int, str]:
    """A match's time of creation and id. Raises `ValueError`."""
    created_ms, _, match_id = cursor.rpartition("-")
    if abs(int(created_ms)) > INT64_MAX or not (match_id and match_id.isprintable()):
        raise ValueError
    return int(created_ms), match_id


def _boolean(query: Mapping[str, str], name: str) -> bool | None:
    if name not in query:
        return None
    if query[name] not in ("true", "false"):
        raise invalid("MALFORMED", f"{name} is true or false")
    return query[name] == "true"


def _text(query: Mapping[str, str], name: str) -> str | None:
    """In lower case, as names and ids are."""
    if name not in query:
        return None
    text = query[name].strip().lower()
    if len(text) > _LONGEST_TEXT or not text.isprintable():
        raise invalid("MALFORMED", f"{name} is up to {_LONGEST_TEXT} printable characters")
    return text
