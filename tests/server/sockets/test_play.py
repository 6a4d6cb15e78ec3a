import pytest

from tests.boards import act, plan, uid
from tests.live import step

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def steps_in_next_diff(wire):
    return [tuple(row[1:3]) for row in (await wire.next("diff")).get("moved", [])]


@pytest.mark.parametrize("text", [False, True])
async def test_a_plan_is_acknowledged_and_played(live, text):
    red = await (await live.duel()).play("red", text=text)
    welcome, snapshot = red.heard
    assert (welcome["player"], welcome["rules"]["name"], snapshot["tick"]) == ("red", "classic", 1)
    assert await red.plan(1, step("DOWN"), ref="a") == {"type": "ack", "tick": 1, "ref": "a"}
    assert await steps_in_next_diff(red) == [(0, 1)]


async def test_a_match_starts_when_all_its_players_are_connected(live):
    match = await live.match("red", "blue")
    red = await match.play("red", until="status")
    assert red.heard[-1]["status"] == "lobby"
    assert (await red.plan(1))["error"] == "COMMAND_WINDOW_CLOSED"
    await match.play("blue")
    assert (await red.next("snapshot"))["tick"] == 1


async def test_a_plan_that_is_not_final_keeps_the_tick_open_for_its_replacement(live):
    red = await (await live.duel()).play("red")
    await red.plan(1, step("DOWN") | {"core_action": act("SPAWN", unit_type="WORKER")}, final=False)
    assert (await red.plan(1, step("LEFT")))["type"] == "ack"
    assert await steps_in_next_diff(red) == [(-1, 0)]
    assert "objects" not in red.heard[-1]


async def test_an_invalid_plan_is_rejected_and_the_earlier_one_stands(live):
    match = await live.duel()
    red, blue = await match.play("red"), await match.play("blue")
    await red.plan(1, step("DOWN"))
    answer = await red.plan(1, step("UP", unit=4), ref=7)
    assert (answer["error"], answer["ref"]) == ("INVALID_COMMAND", 7)
    assert answer["details"] == [{"unit_id": uid(4), "reason": "UNIT_NOT_OWNED"}]
    await blue.plan(1)
    assert await steps_in_next_diff(red) == [(0, 1)]


async def test_a_late_or_early_plan_is_not_played(live):
    red = await (await live.duel()).play("red")
    await red.plan(1)
    await red.next("diff")
    for tick in (1, 3):
        assert (await red.plan(tick, step("DOWN")))["error"] == "TICK_MISMATCH"
    await red.plan(2)
    assert await steps_in_next_diff(red) == []


async def test_the_65th_plan_of_a_source_in_a_tick_is_refused_counting_invalid_ones(live):
    match = await live.duel()
    red, blue = await match.play("red"), await match.play("blue")
    for _ in range(63):
        await red.plan(1, step("NOWHERE"))
    assert (await red.plan(1, step("DOWN")))["type"] == "ack"
    again, manual = await match.play("red"), await match.play("red", source="MANUAL")
    assert (await again.plan(1, step("LEFT")))["error"] == "COMMAND_RATE_LIMITED"
    assert (await manual.plan(1))["type"] == "ack"
    await blue.plan(1)
    assert await steps_in_next_diff(red) == [(0, 1)]
    assert (await red.plan(2))["type"] == "ack"


async def test_manual_beats_agent_object_by_object(live):
    match = await live.duel()
    agent, manual = await match.play("red"), await match.play("red", source="MANUAL")
    await manual.plan(1, step("LEFT"))
    await agent.plan(1, plan({2: act("MOVE", direction="DOWN")}, act("SPAWN", unit_type="RANGER")))
    assert await steps_in_next_diff(agent) == [(-1, 0)]
    assert [fields["type"] for _, fields in agent.heard[-1]["objects"]] == ["RANGER"]


async def test_a_stored_plan_is_shown_to_the_players_other_connections_alone(live):
    match = await live.duel()
    red, other, blue = [await match.play(name) for name in ("red", "red", "blue")]
    await red.plan(1, step("DOWN"))
    receipt = {
        "type": "received",
        "tick": 1,
        "source": "AGENT",
        "plan": step("DOWN"),
        "final": True,
    }
    assert await other.next() == receipt
    assert await (await match.play("red")).next() == receipt
    await blue.plan(1)
    assert [(await wire.next())["type"] for wire in (red, blue)] == ["diff", "diff"]


@pytest.mark.parametrize("pacing", ["deadline", "lockstep"])
@pytest.mark.parametrize("vanishes", [False, True])
async def test_a_silent_or_vanished_player_holds_nobody_past_the_deadline(live, pacing, vanishes):
    match = await live.match(
        "red", "blue", pacing=pacing, tick_seconds=0.03, ticks=3, absent_seconds=600
    )
    red, blue = await match.play("red", until="welcome"), await match.play("blue")
    if vanishes:
        blue.socket.transport.abort()
    assert await red.closed() == (1000, "")
    assert [message["tick"] for message in red.heard if "tick" in message] == [1, 2, 3]


async def test_the_late_close_of_an_old_socket_does_not_affect_the_new_one(live):
    match = await live.duel(absent_seconds=0)
    old, new, blue = [await match.play(name) for name in ("red", "red", "blue")]
    await old.socket.close()
    await blue.plan(1)
    await match.summary()
    assert (await new.plan(1, step("DOWN")))["type"] == "ack"
    assert await steps_in_next_diff(new) == [(0, 1)]


async def test_a_refused_hello_is_told_its_reason_and_nothing_else(live):
    match, another = await live.duel(), await live.duel()
    wrong = [None, "", "wrong", match.watch_token, live.server.admin_token, another.tokens["red"]]
    cases = [(token, {}, "UNAUTHORIZED") for token in wrong] + [
        (match.tokens["red"], {"version": 2}, "UNSUPPORTED_VERSION"),
        (match.tokens["red"], {"version": True}, "MALFORMED"),
        (match.tokens["red"], {"source": "GHOST"}, "MALFORMED"),
        (match.tokens["red"], {"type": "plan"}, "HELLO_EXPECTED"),
    ]
    for token, fields, reason in cases:
        wire = await match.hello("play", token, **fields)
        assert (await wire.closed(), wire.heard) == ((1008, reason), [])


async def test_the_seed_is_in_no_frame_or_answer_before_the_end(live):
    seed = "keep this to yourself"
    match = await live.match("red", "blue", seed=seed, spectator_delay=0, tick_seconds=600)
    await match.post("start")
    wires = [await match.play("red"), await match.watch(), await match.watch(public=True)]
    answers = [await match.post("pause"), await match.post("resume"), await match.summary()]
    answers += [(await live.admin.get(path)).text for path in ("/api/matches", "/metrics")]
    assert (await match.post("stop"))["seed"] == seed
    for wire in wires:
        assert (await wire.next("end"))["seed"] == seed
        assert seed not in repr(wire.heard[:-1])
    assert seed not in repr(answers)


async def test_a_late_joiner_waits_one_tick_for_its_core(live):
    match = await live.duel()
    await match.join("green")
    green = await match.play("green")
    assert (green.heard[-1]["respawn_at_tick"], green.heard[-1].get("objects")) == (1, None)
    await green.plan(1)
    diff = await green.next("diff")
    assert (diff["respawn_at_tick"], diff["objects"][0][1]["type"]) == (None, "CORE")


async def test_a_paused_match_stores_plans_and_plays_them_after_resuming(live):
    match = await live.duel()
    red = await match.play("red")
    await match.post("pause")
    assert await red.next() == {"type": "status", "status": "paused", "reason": "ADMIN"}
    assert (await red.plan(1, step("DOWN")))["type"] == "ack"
    assert (await match.summary())["tick"] == 1
    await match.post("resume")
    assert (await red.next())["status"] == "running"
    assert await steps_in_next_diff(red) == [(0, 1)]


async def test_a_stopped_match_tells_those_present_and_those_who_come_later(live):
    match = await live.duel()
    red = await match.play("red")
    await match.post("stop")
    late, stranger = await match.play("red", until="welcome"), await match.hello("play", "wrong")
    assert [await red.closed(), await late.closed()] == [(1000, "")] * 2
    assert red.heard[-1] == late.heard[-1]
    assert (red.heard[-1]["reason"], len(red.heard[-1]["standings"])) == ("STOPPED", 2)
    assert (await stranger.closed(), stranger.heard) == ((1008, "UNAUTHORIZED"), [])


async def test_a_new_token_closes_the_old_ones_sockets(live):
    match = await live.duel()
    old = await match.play("red")
    token = (await match.post("players/red/token"))["token"]
    again = await match.hello("play", match.tokens["red"])
    assert [await old.closed(), await again.closed()] == [(1008, "UNAUTHORIZED")] * 2
    assert (await (await match.hello("play", token)).next())["player"] == "red"


async def test_resync_gives_the_same_snapshot_as_a_new_connection(live):
    match = await live.duel()
    red = await match.play("red")
    await red.plan(1, step("DOWN"))
    await red.next("diff")
    await red.send("resync")
    fresh = (await match.play("red")).heard[-1]
    assert await red.next() | {"left_ms": 0} == fresh | {"left_ms": 0}


async def test_a_player_may_not_look(live):
    red = await (await live.duel()).play("red")
    await red.send("look", player="blue")
    assert (await red.closed(), len(red.heard)) == ((1008, "FORBIDDEN_FRAME"), 2)


async def test_the_end_of_a_large_match_gives_the_top_and_ones_own_row(live):
    names = [f"player_{number}" for number in range(102)]
    match = await live.match(*names, ticks=1, tick_seconds=0.01)
    await match.post("start")
    end = await (await match.play(names[-1], until="welcome")).next("end")
    assert [row["name"] for row in end["standings"]] == [*names[:100], names[-1]]


async def test_a_pong_tells_how_much_of_the_welcomes_limit_is_left(live):
    match = await live.duel()
    red = await match.play("red")
    await red.plan(1, step("DOWN"), final=False)
    again = await match.play("red")
    await again.send("ping")
    pong = await again.next("pong")
    assert again.heard[0]["limits"] == {"plans_per_tick": 64, "frame_bytes": 256 * 1024}
    assert [message["type"] for message in again.heard[-2:]] == ["received", "pong"]
    assert pong["plans_left"] == 63


async def test_a_spectator_may_ping(live):
    match = await live.duel()
    await match.play("red")
    spectator = await match.watch()
    await spectator.send("ping")
    assert await spectator.next("pong") == {"type": "pong"}
