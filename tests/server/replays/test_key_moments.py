from fogline.engine.model.events import Event
from fogline.server.replays.key_moments import KeyMoment, key_moments


def test_events_of_one_tick_and_cause_make_one_moment_and_routine_ones_make_none():
    events = [
        Event(4, "UNIT_MOVE_SUCCEEDED", position=(0, 0)),
        Event(4, "UNIT_MOVE_FAILED", "MOVE_CONTESTED", position=(1, 1)),
        Event(4, "UNIT_MOVE_FAILED", "MOVE_CONTESTED", position=(2, 2)),
        Event(5, "SHOT_MISSED"),
        Event(5, "CORE_DESTROYED", "ATTACK", position=(3, 3)),
        Event(5, "BEACON_DROPPED_ON_DEATH", position=(4, 4)),
    ]
    assert key_moments("red", events) == [
        KeyMoment(4, "FAILURE", "red", "MOVE_CONTESTED", 2, (1, 1)),
        KeyMoment(5, "FAILURE", "red", "SHOT_MISSED", 1, None),
        KeyMoment(5, "CORE_LOST", "red", "CORE_DESTROYED", 1, (3, 3)),
        KeyMoment(5, "BEACON", "red", "BEACON_DROPPED_ON_DEATH", 1, (4, 4)),
    ]
