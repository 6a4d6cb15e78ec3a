import asyncio
import json

import pytest

from fogline.server.arena_hero.idempotency import KEYS_PER_PLAYER
from fogline.server.hosting.runner import MatchRunner
from tests.boards import act, piece, plan, scenario, shoot, uid
from tests.live import eventually, running, step
from tests.server.arena_hero.agent import Agent, not_accepted, outcome

pytestmark = pytest.mark.asyncio(loop_scope="module")

WORKER, VANGUARD, RANGER, ENEMY = 1, 2, 3, 4
KINDS = {WORKER: "WORKER", VANGUARD: "VANGUARD", RANGER: "RANGER"}
ARMIES = scenario(
    {
        "red": [piece(number, kind, (number, 5)) for number, kind in KINDS.items()],
        "blue": [piece(ENEMY, "WORKER", (9, 9))],
    }
)
KEY = {"idempotency_key": "tick-0001"}


async def red_of(live, **settings):
    """Nobody is connected, so the first tick stays open."""
    return Agent(await live.duel(**settings), "red")


async def test_an_accepted_plan_is_confirmed_and_sent_to_each_socket(live):
    match = await live.duel()
    await match.play("blue")
    red = Agent(match, "red")
    wires = [await red.connect(), await red.connect()]
    status, body = outcome(await red.post(1, step("UP"), content_type="Application/JSON; a=b"))
    receipt = {"tick": 1, "source": "AGENT", "received_at": body["received_at"]}
    assert (status, body) == (202, {"accepted": True} | receipt)
    for wire in wires:
        assert (await wire.next())["data"] == receipt | {"plan": {"tick": 1} | step("UP")}


@pytest.mark.parametrize(
    "body",
    [
        "",
        "{",
        "[]",
        b"\xff",
        '{"tick": 9} {}',
        '{"tick": 9, "tick": 9}',
        '{"tick": 9, "final": false}',
        '{"tick": 9, "\\ud800": 1}',
        '{"tick": 9.0}',
        '{"tick": true}',
        json.dumps({"tick": 2**63}),
        '{"tick": 9, "unit_actions": []}',
        '{"tick": 9, "core_action": {"type": "WAIT", "colour": "red"}}',
        '{"tick": 9, "core_action": {"type": 1}}',
        json.dumps({"tick": 9, "unit_actions": {uid(0xA).upper(): act("WAIT")}}),
        json.dumps({"tick": 9} | plan({2: act("SHOOT", target_id="7", expected_cell=[0, 0])})),
        json.dumps({"tick": 9} | plan({2: act("SHOOT", expected_cell=[0])})),
    ],
)
async def test_a_body_of_the_wrong_shape_is_invalid_json_whatever_its_tick(live, body):
    status, answer = outcome(await (await red_of(live)).send(body))
    assert (status, answer["error"], set(answer)) == (400, "INVALID_JSON", {"error", "message"})


@pytest.mark.parametrize("key", [None, "7 chars", "x" * 7, "x" * 129, "with a space", b"\xe9" * 8])
async def test_a_key_is_8_to_128_visible_characters(live, key):
    response = await (await red_of(live)).post(1, idempotency_key=key)
    assert outcome(response) == (400, {"error": "IDEMPOTENCY_KEY_INVALID"})


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer wrong", "Basic {token}"])
async def test_a_command_needs_a_players_token(live, header):
    red = await red_of(live)
    response = await red.post(1, authorization=header and header.format(token=red.token))
    assert outcome(response) == (401, {"error": "UNAUTHORIZED"})


async def test_a_token_is_good_under_its_own_match_only_and_until_it_is_replaced(live):
    match, other = await live.duel(), await live.duel()
    assert (await Agent(match, "red", f"/matches/{match.id}").post(1)).status_code == 202
    assert (await Agent(match, "red", f"/matches/{other.id}").post(1)).status_code == 401
    await match.post("players/red/token")
    assert (await Agent(match, "red").post(1)).status_code == 401


async def test_the_checks_come_in_the_published_order(live):
    red, large = await red_of(live), "[" * 300_000
    faults = {"authorization": None, "content_type": "text/plain", "idempotency_key": None}
    responses = [await red.send(large, **dict(list(faults.items())[n:])) for n in range(4)]
    responses += [await red.send("["), await red.post(2, step("IN")), await red.post(1, step("IN"))]
    assert [(response.status_code, response.json()["error"]) for response in responses] == [
        (401, "UNAUTHORIZED"),
        (415, "UNSUPPORTED_MEDIA_TYPE"),
        (400, "IDEMPOTENCY_KEY_INVALID"),
        (413, "REQUEST_BODY_TOO_LARGE"),
        (400, "INVALID_JSON"),
        (409, "TICK_MISMATCH"),
        (422, "INVALID_COMMAND"),
    ]
    assert set(responses[1].json()) == {"error"}
    assert set(responses[3].json()) == {"error", "message"}
    assert responses[5].json() == not_accepted("TICK_MISMATCH", tick=2, current_tick=1)


async def test_no_tick_is_ready_in_the_lobby(live):
    red = Agent(await live.match("red"), "red")
    assert outcome(await red.post(1)) == (503, not_accepted("TICK_NOT_READY"))


async def test_the_window_is_closed_once_the_match_is_over(live):
    match = await live.duel()
    await match.post("stop")
    response = await Agent(match, "red").post(1)
    assert outcome(response) == (409, not_accepted("COMMAND_WINDOW_CLOSED"))


async def test_a_fifth_body_at_once_is_refused_before_its_headers_are_checked(live):
    red, release = await red_of(live), asyncio.Event()

    async def slowly():
        yield b'{"tick"'
        await release.wait()
        yield b": 1}"

    posts = [asyncio.create_task(red.send(slowly())) for _ in range(4)]

    async def refused():
        response = await red.post(1, content_type=None)
        return response.status_code != 415 and response

    response = await eventually(refused)
    release.set()
    assert outcome(response) == (429, {"error": "COMMAND_CONCURRENCY_LIMIT"})
    assert response.headers["Retry-After"] == "1"
    assert [done.status_code for done in await asyncio.gather(*posts)] == [202] * 4
    assert (await red.post(1)).status_code == 202


async def test_invalid_commands_count_toward_the_rate_limit_and_retries_do_not(live):
    red = await red_of(live)
    first = await red.post(1, **KEY)
    assert outcome(await red.post(1, **KEY)) == outcome(first)
    assert {(await red.post(1, step("IN"))).status_code for _ in range(63)} == {422}
    response = await red.post(1)
    assert outcome(response) == (429, not_accepted("COMMAND_RATE_LIMITED"))
    assert response.headers["Retry-After"] == "1"
    assert outcome(await red.post(1, **KEY)) == outcome(first)


async def test_a_fault_of_the_server_is_an_internal_error(live, monkeypatch):
    red = await red_of(live)
    monkeypatch.setattr(MatchRunner, "submit_plan", None)
    assert outcome(await red.post(1)) == (500, {"error": "INTERNAL_ERROR"})


@pytest.mark.parametrize("rules", ["modern", "classic"])
@pytest.mark.parametrize(
    ("unit", "action", "reason"),
    [
        (ENEMY, act("WAIT"), "UNIT_NOT_OWNED"),
        (WORKER, act("SPAWN"), "UNKNOWN_ACTION_TYPE"),
        (None, act("MOVE"), "UNKNOWN_CORE_ACTION_TYPE"),
        (WORKER, act("HARVEST", target_id=None), "UNEXPECTED_ACTION_FIELDS"),
        (None, act("SPAWN", unit_type="WORKER", direction=""), "UNEXPECTED_ACTION_FIELDS"),
        (WORKER, act("MOVE"), "INVALID_DIRECTION"),
        (VANGUARD, act("SWEEP", direction="up"), "INVALID_DIRECTION"),
        (None, act("START_MOVE", direction="IN"), "INVALID_DIRECTION"),
        (None, act("SPAWN", unit_type="CORE"), "INVALID_UNIT_TYPE"),
        (RANGER, shoot(0, (0, 0)), "TARGET_ID_REQUIRED"),
        (RANGER, act("SHOOT", target_id=uid(ENEMY)), "EXPECTED_CELL_REQUIRED"),
        (VANGUARD, act("HARVEST"), "VANGUARD_CANNOT_HARVEST"),
        (RANGER, act("HARVEST"), "RANGER_CANNOT_HARVEST"),
        (VANGUARD, act("DEPOSIT"), "VANGUARD_CANNOT_DEPOSIT"),
        (RANGER, act("DEPOSIT"), "RANGER_CANNOT_DEPOSIT"),
        (WORKER, act("SWEEP", direction="UP"), "WORKER_CANNOT_SWEEP"),
        (RANGER, act("SWEEP", direction="UP"), "RANGER_CANNOT_SWEEP"),
        (WORKER, shoot(ENEMY, (0, 0)), "WORKER_CANNOT_SHOOT"),
        (VANGUARD, shoot(ENEMY, (0, 0)), "VANGUARD_CANNOT_SHOOT"),
    ],
)
async def test_an_invalid_action_gets_its_published_reason(live, rules, unit, action, reason):
    red = await red_of(live, scenario=ARMIES, rules=rules)
    response = await red.post(1, plan({unit: action}) if unit else plan(core=action))
    problem = ({"unit_id": uid(unit)} if unit else {}) | {"reason": reason}
    assert outcome(response) == (422, not_accepted("INVALID_COMMAND", details=[problem]))


@pytest.mark.parametrize("tick", [{}, {"tick": 0}, {"tick": -1}])
async def test_problems_are_listed_as_tick_then_units_by_id_then_core(live, tick):
    body = tick | plan({9: act("WAIT"), 2: act("MOVE")}, act("SPAWN"))
    details = (await (await red_of(live)).send(json.dumps(body))).json()["details"]
    reasons = ["TICK_MUST_BE_POSITIVE", "INVALID_DIRECTION", "UNIT_NOT_OWNED", "INVALID_UNIT_TYPE"]
    assert [problem["reason"] for problem in details] == reasons


async def test_a_retry_gets_the_first_answer_and_no_second_receipt_even_a_tick_later(live):
    match = await live.duel()
    blue, red = await match.play("blue"), Agent(match, "red")
    wire = await red.connect()
    answers = await asyncio.gather(red.post(1, **KEY), red.post(1, **KEY))
    await blue.plan(1)
    await wire.next("state")
    answers.append(await red.post(1, **KEY))
    assert {(answer.status_code, answer.text) for answer in answers} == {(202, answers[0].text)}
    assert [m["type"] for m in wire.heard] == ["tick", "state", "received", "tick", "state"]


async def test_a_key_belongs_to_the_exact_bytes_of_one_player_in_one_match(live):
    match = await live.duel()
    red = Agent(match, "red")
    await red.send('{"tick":1}', **KEY)
    conflict = await red.send('{"tick": 1}', **KEY)
    assert outcome(conflict) == (409, not_accepted("IDEMPOTENCY_CONFLICT"))
    for other in (Agent(match, "blue"), await red_of(live)):
        assert (await other.send('{"tick": 1}', **KEY)).status_code == 202


async def test_only_the_newest_keys_are_kept():
    async with running({"plans_per_tick": 1000}) as live:
        red = await red_of(live)
        await red.post(1, **KEY)
        for _ in range(KEYS_PER_PLAYER):
            assert (await red.post(1, step("UP"), **KEY)).status_code == 409
            await red.post(1)
        assert (await red.post(1, step("UP"), **KEY)).status_code == 202


async def test_each_refusal_of_a_known_player_is_counted():
    async with running() as live:
        red = await red_of(live)
        await red.post(1, content_type=None)
        await red.post(1, step("IN"))
        await red.post(1, authorization=None)
        errors = "UNSUPPORTED_MEDIA_TYPE", "INVALID_COMMAND", "UNAUTHORIZED"
        assert [await live.metric(error) for error in errors] == [1, 1, 0]


@pytest.mark.parametrize("ticks", [1, 5], ids=["the last tick", "an earlier tick"])
async def test_after_a_restart_a_retry_is_accepted_and_a_late_plan_is_not(tmp_path, ticks):
    async with running(db=str(tmp_path / "db")) as live:
        match = await live.duel(ticks=ticks)
        wire = await Agent(match, "blue").connect()
        await Agent(match, "blue").post(1, **KEY)
        await (wire.next("state") if ticks > 1 else wire.closed())
    async with running(db=str(tmp_path / "db")) as live:
        retry = await Agent(match, "blue", live=live).post(1, **KEY)
        assert (retry.status_code, retry.json()["tick"]) == (202, 1)
        assert (await Agent(match, "red", live=live).post(1, **KEY)).status_code == 409
