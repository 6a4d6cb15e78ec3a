"""Numbering the objects of a scenario that is written in Python, where ids may be left out."""

from collections.abc import Mapping
from itertools import count
from typing import Any
from uuid import UUID


def with_ids(scenario: Any) -> Any:
    """A copy in which objects without an id have the lowest free ones, in the order written.

    Whatever has the wrong shape is left as it is, for `scenario_from` to refuse.
    """
    if not isinstance(scenario, Mapping) or not isinstance(scenario.get("players"), Mapping):
        return scenario
    players, objects = dict(scenario["players"]), []
    for name, player in players.items():
        if isinstance(player, Mapping) and isinstance(player.get("objects"), list | tuple):
            fleet = [
                dict(spec) if isinstance(spec, Mapping) else spec for spec in player["objects"]
            ]
            players[name] = {**player, "objects": fleet}
            objects += [spec for spec in fleet if isinstance(spec, dict)]
    taken = {str(spec["id"]).lower() for spec in objects if "id" in spec}
    free = (text for number in count(1) if (text := str(UUID(int=number))) not in taken)
    for spec in objects:
        if "id" not in spec:
            spec["id"] = next(free)
    return {**scenario, "players": players}
