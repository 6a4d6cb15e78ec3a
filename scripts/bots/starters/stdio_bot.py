"""A Fogline bot that needs only the standard library: one JSON line in, one out, each tick.

    fogline run --rules contest "mine=stdio:python stdio_bot.py" raider

Workers bring in resources, and Vanguards take the Beacon and guard it.
Standard output is for plans, so log with `print(..., file=sys.stderr)`.
"""

import json
import sys
from collections import Counter, deque
from typing import Any

Cell = tuple[int, int]
Json = dict[str, Any]

SEARCH_CELLS = 2000

params: Json = {"workers": 4}  # `--param mine.workers=3` sets it.
rules: Json = {}
obstacles: set[Cell] = set()  # The state shows only what is in sight, so remember these.
mines: set[Cell] = set()


def make_plan(state: Json) -> Json:
    own, enemies, core = [], set(), None
    for item in state["objects"]:
        if item["kind"] in ("OBSTACLE", "RESOURCE"):
            known = obstacles if item["kind"] == "OBSTACLE" else mines
            known.update(map(tuple, item["positions"]))
        elif item.get("controlled"):
            own.append(item)
            core = item if item["kind"] == "CORE" else core
        elif "id" in item:
            enemies.add(cell_of(item))
    if core is None:  # Destroyed, and waiting to respawn.
        return {}

    crowd = Counter(map(cell_of, own))
    actions = {}
    for unit in own:
        if gives_way(unit, state["events"]):
            continue
        if unit.get("unit_type") == "WORKER":
            actions[unit["id"]] = work(unit, cell_of(core), crowd, enemies)
        elif unit is not core:
            actions[unit["id"]] = fight(unit, state["champion_beacon"], crowd, enemies)

    count = Counter(unit.get("unit_type") for unit in own)
    wanted = "WORKER" if count["VANGUARD"] and count["WORKER"] < params["workers"] else "VANGUARD"
    has_room = crowd[cell_of(core)] < rules["cell_capacity"]
    if has_room and state["resources"] >= rules["kinds"][wanted]["cost"]:
        return {"unit_actions": actions, "core_action": {"type": "SPAWN", "unit_type": wanted}}
    return {"unit_actions": actions}


def gives_way(unit: Json, events: list[Json]) -> bool:
    """Rivals who step into the same cell both fail, for ever unless one of them pauses."""
    return any(
        event.get("actor_id") == unit["id"]
        and event.get("reason_code") == "MOVE_CONTESTED"
        and unit["id"][event["tick"] % 8] < "8"  # A coin toss that is the same in every run.
        for event in events
    )


def work(worker: Json, home: Cell, crowd: Counter[Cell], enemies: set[Cell]) -> Json:
    here = cell_of(worker)
    if worker["cargo"]:
        return {"type": "DEPOSIT"} if here == home else step(here, {home}, crowd, enemies)
    if here in mines:
        return {"type": "HARVEST"}
    return step(here, mines or {(0, 0)}, crowd, enemies)


def fight(unit: Json, beacon: Json, crowd: Counter[Cell], enemies: set[Cell]) -> Json:
    here = cell_of(unit)
    if here == cell_of(beacon) and beacon.get("status") == "GROUND":
        return {"type": "PICKUP_BEACON"}
    for direction, cell in neighbours(here):
        if cell in enemies and unit["unit_type"] == "VANGUARD":
            return {"type": "SWEEP", "direction": direction}
    # Under `contest` the Beacon scores only near the centre, so its carrier goes there.
    goal = (0, 0) if unit["id"] == beacon.get("carrier_id") else cell_of(beacon)
    return step(here, {goal}, crowd, enemies)


def step(start: Cell, goals: set[Cell], crowd: Counter[Cell], enemies: set[Cell]) -> Json:
    """One step towards the nearest goal, by breadth-first search. Fog counts as open ground."""
    first_steps: dict[Cell, tuple[str, Cell] | None] = {start: None}
    queue = deque([start])
    while queue and queue[0] not in goals and len(first_steps) < SEARCH_CELLS:
        here = queue.popleft()
        for direction, cell in neighbours(here):
            is_taken = cell in enemies or crowd[cell] >= rules["cell_capacity"]
            if not (cell in first_steps or cell in obstacles or (is_taken and cell not in goals)):
                first_steps[cell] = first_steps[here] or (direction, cell)
                queue.append(cell)
    first = first_steps[queue[0]] if queue and queue[0] in goals else None
    if first is None or crowd[first[1]] >= rules["cell_capacity"]:
        return {"type": "WAIT"}
    crowd[start] -= 1
    crowd[first[1]] += 1
    return {"type": "MOVE", "direction": first[0]}


def neighbours(cell: Cell) -> list[tuple[str, Cell]]:
    return [(name, (cell[0] + dx, cell[1] + dy)) for name, (dx, dy) in rules["directions"].items()]


def cell_of(item: Json) -> Cell:
    x, y = item["position"]
    return x, y


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        # Only the first line has the rules and the parameters.
        rules = message.get("rules", rules)
        params |= message.get("params", {})
        print(json.dumps({"tick": message["tick"], **make_plan(message["state"])}), flush=True)
