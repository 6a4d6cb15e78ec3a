"""The ranking of players by their scores."""

from heapq import nlargest
from operator import attrgetter

from msgspec import Struct

from fogline.engine.model.world import Player, World

_score = attrgetter("beacon_ticks", "cores_destroyed", "damage", "deposited")


class Scores(Struct, frozen=True, gc=False):
    """What a player has scored so far. Players are ranked by these, in this order."""

    beacon_ticks: int = 0
    cores_destroyed: int = 0
    damage: int = 0
    deposited: int = 0


class Standing(Struct, frozen=True):
    """One player's place. The four scores rank in this order, and equals share a rank."""

    rank: int
    name: str
    beacon_ticks: int
    cores_destroyed: int
    damage: int
    deposited: int


def scores_of(player: Player) -> Scores:
    return Scores(*_score(player))


def standings(world: World, most: int | None = None) -> list[Standing]:
    """The table from the top, with equals in the order in which they joined."""
    table: list[Standing] = []
    for player in nlargest(most or len(world.players), world.players.values(), key=_score):
        is_tied = table and _score(table[-1]) == _score(player)
        rank = table[-1].rank if is_tied else len(table) + 1
        table.append(Standing(rank, player.name, *_score(player)))
    return table
