import random

from fogline.engine.phases.movement import take_steps
from fogline.engine.terrain.ground import OBSTACLE
from tests.boards import act, board, crowded_world, piece, plan, play, uid


def by_the_book(world, steps):
    """The failures, by the rules page word for word, with no thought for speed."""
    failed = {}
    for entity, cell in steps.items():
        is_obstacle = world.terrain.ground(cell) == OBSTACLE
        if entity.is_core and (is_obstacle or world.terrain.has_resource(cell)):
            failed[entity] = "CORE_DESTINATION_TERRAIN_BLOCKED"
        elif is_obstacle:
            failed[entity] = "MOVE_BLOCKED_TERRAIN"
    movers = {entity: cell for entity, cell in steps.items() if entity not in failed}
    for mover, cell in movers.items():
        enemies = [other for other in movers if other.owner is not mover.owner]
        if any(movers[enemy] == cell for enemy in enemies):
            failed[mover] = "MOVE_CONTESTED"
        elif any((enemy.position, movers[enemy]) == (cell, mover.position) for enemy in enemies):
            failed[mover] = "MOVE_SWAP_BLOCKED"
    entrants = [mover for mover in movers if mover not in failed]

    def reason(entrant, leaving):
        cell = movers[entrant]
        occupants = [e for e in world.entities.values() if e.position == cell]
        stayers = [e for e in occupants if e not in leaving]
        ahead = sum(movers[other] == cell and other.id < entrant.id for other in entrants)
        if any(stayer.owner is not entrant.owner for stayer in stayers):
            return "MOVE_DESTINATION_OCCUPIED"
        if ahead + sum(e not in movers for e in occupants) >= 2:
            return "CELL_UNIT_LIMIT"
        return "MOVE_DEPENDENCY_FAILED" if ahead + len(stayers) >= 2 else None

    leaving = set(entrants)
    while stopped := {entrant for entrant in leaving if reason(entrant, leaving)}:
        leaving -= stopped
    return failed | {e: reason(e, leaving) for e in entrants if e not in leaving}


def test_movement_on_crowded_boards_follows_the_rules_to_the_letter():
    reasons = set()
    for seed in range(200):
        rng = random.Random(seed)
        world = crowded_world(rng)
        everyone, eagerness = list(world.entities.values()), rng.uniform(0.5, 1)
        steps = {
            entity: rng.choice(world.rules.grid.neighbours(entity.position))
            for entity in everyone
            if rng.random() < eagerness
        }
        failed = by_the_book(world, steps)
        ends = [e.position if e in failed else steps.get(e, e.position) for e in everyone]
        assert take_steps(world, steps.items()) == failed, seed
        assert [entity.position for entity in everyone] == ends, seed
        reasons |= set(failed.values())
    assert len(reasons) == 7


def test_a_cores_last_step_is_told_among_the_units_moves_in_id_order():
    core = piece(2, "CORE", (5, 5), migration={"direction": "UP", "progress": 3})
    world = board({"red": [piece(3, "WORKER", (0, 0)), core, piece(1, "WORKER", (2, 0))]})
    up = act("MOVE", direction="UP")
    events = play(world, {"red": plan({3: up, 1: up})})["red"].events
    assert [event.actor_id for event in events] == [uid(1), uid(2), uid(3)]
