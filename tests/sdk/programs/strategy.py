"""A bot whose plan depends on nothing but the JSON state and the tick."""

DIRECTIONS = ("UP", "RIGHT", "DOWN", "LEFT")


def decide(state, tick):
    units = [item for item in state["objects"] if item["kind"] == "UNIT" and item["controlled"]]
    moves = {
        unit["id"]: {"type": "MOVE", "direction": DIRECTIONS[(sum(unit["position"]) + tick) % 4]}
        for unit in units
    }
    spawn = {"core_action": {"type": "SPAWN", "unit_type": "WORKER"}}
    return {"unit_actions": moves} | (spawn if len(state["events"]) % 2 else {})
