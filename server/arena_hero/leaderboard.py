"""A match's standings as Arena Hero's three rankings."""

from collections.abc import Sequence
from typing import Any

from fogline.engine.model.standings import Standing

_SCORE_OF = {
    "beacon_ticks_held": "beacon_ticks",
    "damage_dealt": "damage",
    "core_destruction_participations": "cores_destroyed",
}
_LONGEST_RANKING = 100


def leaderboard(table: Sequence[Standing]) -> dict[str, list[dict[str, Any]]]:
    return {
        title: _ranking({row.name: getattr(row, score) for row in table})
        for title, score in _SCORE_OF.items()
    }


def _ranking(scores: dict[str, int]) -> list[dict[str, Any]]:
    names = sorted(filter(scores.get, scores), key=lambda name: (-scores[name], name))
    rank_of: dict[int, int] = {}
    return [
        {"rank": rank_of.setdefault(scores[name], place), "username": name, "score": scores[name]}
        for place, name in enumerate(names[:_LONGEST_RANKING], 1)
    ]
