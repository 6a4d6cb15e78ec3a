import pytest

from tests.boards import act, plan, uid
from tests.live import running, step
from tests.server.arena_hero.agent import Agent, outcome

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_lobby_is_silent_until_native_and_gateway_players_start_one_game(live):
    match = await live.match("red", "blue", pacing="lockstep", tick_seconds=600, ticks=2)
    red = Agent(match, "red", f"/matches/{match.id}")
    wire = await red.connect(until=None)
    blue = await match.play("blue")
    for tick in (1, 2):
        await wire.next("state")
        assert wire.heard[-2] == {"type": "tick", "data": tick}
        assert (await red.post(tick)).status_code == 202
        assert (await blue.plan(tick))["type"] == "ack"
        await blue.next("diff", "end")
    assert await wire.closed() == (1000, "")
    assert [message["type"] for message in wire.heard] == ["tick", "state", "received"] * 2
    assert await (await red.connect(until=None)).closed() == (1000, "")


@pytest.mark.parametrize("base", ["classic", "modern"])
async def test_a_walled_map_is_served_over_either_base(live, base):
    walled = {"radius": 8, "start_distance": 6, "home_resources": 1}
    rules = {"name": "small", "base": base, "map": walled, "zone_radius": 2}
    match = await live.match("red", rules=rules, min_players=1, tick_seconds=600)
    red = Agent(match, "red")
    state = (await red.connect()).heard[-1]["data"]
    [obstacles] = [item["positions"] for item in state["objects"] if item["kind"] == "OBSTACLE"]
    assert [-9, 0] in obstacles
    assert (await red.post(1)).status_code == 202


async def test_a_pause_is_silent_and_plans_are_taken_meanwhile(live):
    match = await live.duel()
    red = Agent(match, "red")
    wire = await red.connect()
    await match.post("pause")
    assert (await red.post(1)).status_code == 202
    await match.post("resume")
    assert [(await wire.next())["type"] for _ in range(3)] == ["received", "tick", "state"]


async def test_a_reconnect_gets_the_tick_the_state_and_the_agents_receipt_first(live):
    match = await live.duel()
    await match.play("blue")
    red = Agent(match, "red")
    first = await red.connect()
    await (await match.play("red", source="MANUAL")).plan(1, plan(core=act("WAIT")))
    await red.post(1, step("UP"))
    manual, agent = await first.next(), await first.next()
    assert manual["data"]["plan"] == {"tick": 1, "unit_actions": {}, "core_action": act("WAIT")}
    second = await red.connect(until=None)
    assert [await second.next() for _ in range(4)] == [*first.heard[:2], agent, manual]


async def test_event_ids_are_distinct_and_survive_a_restart(tmp_path):
    async def events_after_a_move(match):
        wire = await Agent(match, "red").connect()
        await Agent(match, "red").post(1, plan({2: act("HARVEST")}, act("CANCEL_MOVE")))
        return wire, (await wire.next("state"))["data"]["events"]

    async with running(db=str(tmp_path / "db")) as live:
        match = await live.duel()
        wire, events = await events_after_a_move(match)
        _, under_another_seed = await events_after_a_move(await live.duel())
    assert len({event["event_id"] for event in events + under_another_seed}) == 4
    assert {event["actor_id"] for event in events} == {uid(1), uid(2)}
    async with running(db=str(tmp_path / "db")) as live:
        wire = await Agent(match, "red", live=live).connect()
        assert wire.heard[-1]["data"]["events"] == events


@pytest.mark.parametrize("header", [None, "Bearer wrong"])
async def test_a_handshake_needs_a_players_token(live, header):
    response = await Agent(await live.duel(), "red").declined(authorization=header)
    assert outcome(response) == (401, {"error": "UNAUTHORIZED"})


async def test_an_origin_must_be_the_servers_own(live):
    red = Agent(await live.duel(), "red")
    await red.connect(origin=live.server.url)
    response = await red.declined(origin="https://elsewhere.invalid")
    assert outcome(response) == (403, {"error": "WEBSOCKET_ORIGIN_INVALID"})


async def test_one_socket_too_many_is_told_to_retry(live):
    red = Agent(await live.duel(), "red")
    for _ in range(8):
        await red.connect()
    response = await red.declined()
    assert outcome(response) == (429, {"error": "REALTIME_CONNECTION_LIMIT"})
    assert response.headers["Retry-After"] == "1"


async def test_a_match_that_could_not_be_recovered_is_not_ready(tmp_path, monkeypatch):
    async with running(db=str(tmp_path / "db")) as live:
        match = await live.duel()
    monkeypatch.setattr("fogline.server.hosting.runner.MatchRunner.recover", None)
    async with running(db=str(tmp_path / "db")) as live:
        red = Agent(match, "red", live=live)
        assert outcome(await red.declined()) == (409, {"error": "PLAYER_NOT_READY"})
        assert (await red.post(1)).status_code == 503


async def test_frontier_is_refused_by_name(live):
    match = await live.match("red", rules="frontier")
    red = Agent(match, "red")
    board = await live.public.get(f"/matches/{match.id}/api/v1/leaderboard")
    for status, body in map(outcome, [await red.declined(), await red.post(1), board]):
        assert (status, body["error"]) == (400, "UNSUPPORTED_RULES")
        assert "frontier" in body["message"]


async def test_a_frame_from_the_client_or_a_new_token_closes_with_1008(live):
    match = await live.duel()
    red, blue = await Agent(match, "red").connect(), await Agent(match, "blue").connect()
    await red.send("heartbeat")
    await match.post("players/blue/token")
    assert (await red.closed(), await blue.closed()) == (
        (1008, "FORBIDDEN_FRAME"),
        (1008, "UNAUTHORIZED"),
    )


async def test_a_failed_heartbeat_closes_with_1001():
    async with running({"ping_seconds": 0.05, "silence_seconds": 0.001}) as live:
        wire = await Agent(await live.duel(), "red").connect()
        assert await wire.closed() == (1001, "SILENT")
