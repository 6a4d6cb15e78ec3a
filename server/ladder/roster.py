"""Turning an organiser's list of logins into entrants."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from msgspec import Struct

from fogline.engine.text import quote
from fogline.server.errors import invalid
from fogline.server.match.roster import numbered
from fogline.server.storage.ladder_rows import RosterRow
from fogline.server.tokens import new_token, signature


class Person(Struct, forbid_unknown_fields=True):
    login: str
    columns: dict[str, str] = {}


def rows_by_name(
    people: Sequence[Person], stored: Mapping[str, RosterRow | None], house: Sequence[str]
) -> dict[str, RosterRow]:
    """In the order of `people`. A login keeps its name, and so does one who signed up under it."""
    known = {row.login.casefold(): name for name, row in stored.items() if row}
    known = {name: name for name, row in stored.items() if not row and name not in house} | known
    logins = [person.login.strip().casefold() for person in people]
    # A login that is a valid name gets it, wherever it stands in the list.
    taken = {*stored, *(login for login in logins if login == _name_for(login))}
    rows: dict[str, RosterRow] = {}
    for person, login in zip(people, logins, strict=True):
        if not login or (login in known and known[login] in rows):
            problem = f"the login {quote(person.login)} twice" if login else "an empty login"
            raise invalid("INVALID_NAME", f"the roster has {problem}")
        is_free = login == _name_for(login) and login not in stored
        name = known.get(login) or (login if is_free else numbered(_name_for(login), taken))
        known[login], before = name, stored.get(name)
        taken.add(name)
        rows[name] = RosterRow(
            person.login.strip(), person.columns, before.salt if before else new_token()
        )
    return rows


def first_token(admin_token: str, row: RosterRow) -> str:
    """The same each time, so that adding a roster again gives the same links."""
    return signature(row.salt.encode(), admin_token)[:40]


def _name_for(login: str) -> str:
    """Names are public, so an address loses its domain."""
    letters = unicodedata.normalize("NFKD", login.partition("@")[0])
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return (re.sub(r"[^a-z0-9_]+", "_", plain).strip("_")[:24] or "entrant").ljust(3, "_")
