"""Ladders, entrants and results as values, and how they are read from rows."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct

from fogline.server.match.settings import Settings
from fogline.server.match.settings_request import with_random_seed
from fogline.server.ratings import Skill, of_new_version
from fogline.server.storage.database import StoreError

LadderStatus = Literal["running", "paused", "closed"]
Outcome = Literal["win", "loss", "draw", "void"]
RankedBy = Literal["cautious_rating", "rating"]

REMOVED, DISQUALIFIED = 1, 2
"""An entrant that is removed after its ladder has closed is disqualified."""

LADDER_COLUMNS = "name, created_ms, status, config, rated, ranked_by"
ENTRANT_COLUMNS = """name, token_hash, bot, version, version_ms, rated_version, rating, uncertainty,
    wins, losses, draws, forfeits, hand_in, earlier_matches, seen_ms, removed"""
HAS_REPLAY = "EXISTS (SELECT 1 FROM checkpoints WHERE match_id = results.match_id)"
SEAT_COLUMNS = "name, place, outcome, forfeit, version, rating, uncertainty, change"


class LadderConfig(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A stored format, which grows as `Settings` does."""

    settings: Settings
    """With an empty seed, if each match draws its own."""
    open: bool
    invitation_hash: bytes | None
    house_bots: list[str]
    max_matches: int
    """At once."""
    max_entrants: int
    hosted: bool = False
    hand_in_until: datetime | None = None
    matches_per_hour: float | None = None
    """Of an entrant whose rating has settled. None is full speed."""
    keep_days: float | None = None


class Ladder(Struct, frozen=True):
    name: str
    created_ms: int
    status: LadderStatus
    config: LadderConfig
    rated: int = 0
    """How many matches have been rated."""
    ranked_by: RankedBy = "cautious_rating"
    """Ladders that an older release closed keep their final ranking, which went by `rating`."""

    @property
    def seats(self) -> int:
        return self.config.settings.max_players

    def match_settings(self) -> Settings:
        """For one new match."""
        settings = self.config.settings
        return settings if settings.seed else with_random_seed(settings)


class StoredEntrant(Struct, frozen=True):
    name: str
    token_hash: bytes
    bot: str | None
    """The built-in bot that the server runs, if this is a house bot."""
    version: int
    version_ms: int
    """When that version was marked."""
    rated_version: int
    """The version that played the last rated match, after which the skill was `rated_skill`."""
    rated_skill: Skill
    wins: int
    losses: int
    draws: int
    forfeits: int
    hand_in: int | None
    """The number of the hand-in that plays for it."""
    earlier_matches: int
    """Those before its rating was last made uncertain."""
    seen_ms: int | None
    """When its bot last connected or disconnected."""
    removed: int
    """0, `REMOVED` or `DISQUALIFIED`."""

    @property
    def matches(self) -> int:
        return self.wins + self.losses + self.draws

    @property
    def skill(self) -> Skill:
        return self.skill_of(self.version)

    def ranked_as(self, ranked_by: RankedBy) -> float:
        """Higher is better, and an entrant without a rated match is below all others."""
        if not self.matches:
            return -math.inf
        return self.skill.rating if ranked_by == "rating" else self.skill.cautious_rating

    def skill_of(self, version: int) -> Skill:
        is_new = version > self.rated_version
        return of_new_version(self.rated_skill) if is_new else self.rated_skill

    def version_at(self, time_ms: int) -> int:
        """A match that was made before a version was marked is played by the one before."""
        return max(self.rated_version, self.version - (time_ms < self.version_ms))


class RosterRow(Struct, frozen=True):
    """What the organiser's list says of an entrant. It is stored, and never public."""

    login: str
    columns: dict[str, str]
    salt: str
    """For the entrant's first token, which can then be worked out again from the admin's."""


class SeatResult(Struct, frozen=True):
    """One entrant's part in a result, with its skill afterwards."""

    name: str
    place: int | None
    outcome: Outcome
    forfeit: str | None
    """Why it forfeited, if it did."""
    version: int
    rating: float
    uncertainty: float
    change: float


class LadderResult(Struct, frozen=True):
    number: int
    """Rises in the order in which a ladder's matches were rated, with gaps."""
    match: str
    finished_ms: int
    reason: str
    void: bool
    void_cause: str | None
    replay: bool
    seats: list[SeatResult]


class RatingPoint(Struct, frozen=True):
    matches: int
    finished_ms: int
    rating: float
    uncertainty: float
    version: int


class HeadToHead(Struct, frozen=True):
    """An entrant's record against the rival `name`."""

    name: str
    wins: int
    losses: int
    draws: int


class UnreadableLadder(StoreError):
    """The database works, but this ladder's row cannot be read."""


def read_ladder(row: Sequence[Any]) -> Ladder:
    """From `LADDER_COLUMNS`."""
    name, created_ms, status, packed, rated, ranked_by = row
    try:
        config = msgspec.msgpack.decode(packed, type=LadderConfig)
        config.settings.ruleset()
    except (msgspec.DecodeError, TypeError, ValueError) as error:
        public = f"the stored ladder {name} is damaged, or needs a newer Fogline"
        raise UnreadableLadder(f"{public}: {error}", public) from error
    return Ladder(name, created_ms, status, config, rated, ranked_by)


def read_entrant(row: Sequence[Any]) -> StoredEntrant:
    """From `ENTRANT_COLUMNS`."""
    fields: list[Any] = [*row[:6], Skill(*row[6:8]), *row[8:]]
    return StoredEntrant(*fields)
