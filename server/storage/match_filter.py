"""Which matches a listing asks for, as SQL that SQLite and PostgreSQL both take."""

from typing import NamedTuple

_HAS_STARTED = "EXISTS (SELECT 1 FROM checkpoints WHERE match_id = matches.id)"
_HAS_PLAYER = "EXISTS (SELECT 1 FROM players WHERE match_id = matches.id AND {})"


class MatchFilter(NamedTuple):
    """A match must pass every part that is given."""

    finished: bool | None = None
    started: bool | None = None
    player: str | None = None
    search: str | None = None
    """Part of an id, of a ladder's name, or of a player's name."""
    ladder: str | None = None

    def sql(self) -> tuple[str, list[str]]:
        """A condition on `matches`, and its parameters."""
        conditions, values = ["TRUE"], []
        if self.finished is not None:
            conditions.append("result IS NOT NULL" if self.finished else "result IS NULL")
        if self.started is not None:
            conditions.append(_HAS_STARTED if self.started else f"NOT {_HAS_STARTED}")
        if self.player is not None:
            conditions.append(_HAS_PLAYER.format("name = ?"))
            values.append(self.player)
        if self.ladder is not None:
            conditions.append("ladder = ?")
            values.append(self.ladder)
        if self.search:
            # Unlike LIKE, this has no wildcards, and `_` is common in names.
            in_a_name = _HAS_PLAYER.format("replace(name, ?, '') <> name")
            in_own = "replace(id, ?, '') <> id OR replace(ladder, ?, '') <> ladder"
            conditions.append(f"({in_own} OR {in_a_name})")
            values += [self.search] * 3
        return " AND ".join(conditions), values
