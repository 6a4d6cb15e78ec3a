import asyncio

import pytest

from fogline.protocol import connect
from fogline.server import Replay
from tests.boards import scenario
from tests.live import DUEL, running

pytestmark = pytest.mark.asyncio(loop_scope="module")
CONTROLS = ["start", "pause", "resume", "stop", "players", "players/red/token", "bots"]
CONTROLS += ["watch-token"]


def refusal(response):
    assert set(response.json()) == {"error", "message"}
    return response.status_code, response.json()["error"]


async def test_a_match_without_settings_has_the_defaults(live):
    created = (await live.admin.post("/api/matches")).json()
    shown = (await live.public.get(f"/api/matches/{created['id']}")).json()
    assert created.keys() - shown.keys() == {"watch_token", "watch_url"}
    assert (shown["status"], shown["tick"], shown["players"]) == ("lobby", 0, [])
    assert shown["settings"] == {
        **{"rules": "classic", "ticks": 1000, "tick_seconds": 1, "pacing": "deadline"},
        **{"absent_seconds": 10, "grace_seconds": 0, "min_players": 2, "max_players": 5000},
        **{
            "starting_units": 1,
            "open": False,
            "spectator_delay": None,
            "keep_ticks": None,
            "public_standings": True,
            "forfeits": False,
            "time_bank_seconds": None,
            "time_increment_seconds": None,
        },
        "map_radius": None,
    }


@pytest.mark.parametrize(
    ("body", "error", "cause"),
    [
        ("{", "MALFORMED", "line 1"),
        ("[" * 5000, "MALFORMED", "nested"),
        ("[]", "INVALID_SETTINGS", "map"),
        ('{"tick": 5}', "INVALID_SETTINGS", "tick"),
        ('{"ticks": true}', "INVALID_SETTINGS", "ticks"),
        ('{"ticks": 18446744073709551616}', "INVALID_SETTINGS", "ticks"),
        ('{"ticks": 1, "ticks": 2}', "INVALID_SETTINGS", "repeated"),
        ('{"tick_seconds": NaN}', "INVALID_SETTINGS", "tick_seconds"),
        ('{"seed": "\\ud800"}', "MALFORMED", "surrogate"),
        ('{"rules": "chess"}', "INVALID_SETTINGS", "classic"),
        ('{"min_players": 3, "max_players": 2}', "INVALID_SETTINGS", "exceeds"),
        ('{"scenario": {}}', "INVALID_SCENARIO", "players"),
    ],
    ids=lambda value: value[:20],
)
async def test_bad_settings_are_refused_with_their_cause(live, body, error, cause):
    response = await live.admin.post("/api/matches", content=body)
    assert refusal(response) == (400, error)
    assert cause in response.json()["message"]


async def test_admin_routes_refuse_everyone_else(live):
    match = await live.duel()
    one = f"/api/matches/{match.id}"
    routes = [("POST", "/api/matches"), ("DELETE", one), ("GET", f"{one}/replay")]
    routes.append(("DELETE", f"{one}/players/red"))
    for method, path in routes + [("POST", f"{one}/{action}") for action in CONTROLS]:
        for token in (None, match.watch_token, match.tokens["red"]):
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            response = await live.public.request(method, path, headers=headers)
            assert refusal(response) == (401, "UNAUTHORIZED")


async def test_a_finished_match_takes_no_orders_and_a_deleted_one_is_unknown(live):
    match = await live.duel()
    one = f"/api/matches/{match.id}"
    await match.post("stop")
    for action in CONTROLS:
        assert refusal(await live.admin.post(f"{one}/{action}")) == (409, "MATCH_FINISHED")
    assert (await live.admin.delete(one)).status_code == 204
    routes = [("GET", one), ("DELETE", one), ("GET", f"{one}/replay")]
    for method, path in routes + [("POST", f"{one}/{action}") for action in CONTROLS]:
        assert refusal(await live.admin.request(method, path)) == (404, "UNKNOWN_MATCH")


async def test_deleting_a_running_match_ends_it_for_its_players(live):
    match = await live.duel()
    red = await match.play("red")
    await live.admin.delete(f"/api/matches/{match.id}")
    assert (await red.closed(), red.heard[-1]["reason"]) == ((1000, ""), "STOPPED")


async def test_unknown_routes_and_methods_answer_in_json(live):
    assert refusal(await live.public.get("/api/nothing")) == (404, "NOT_FOUND")
    assert refusal(await live.public.put("/api/matches")) == (405, "METHOD_NOT_ALLOWED")


async def test_an_empty_lobby_refuses_what_needs_players(live):
    one = f"/api/matches/{(await live.match()).id}"
    for action, expected in {
        "start": (409, "NO_PLAYERS"),
        "pause": (409, "MATCH_NOT_STARTED"),
        "resume": (409, "MATCH_NOT_STARTED"),
        "players/red/token": (404, "UNKNOWN_PLAYER"),
    }.items():
        assert refusal(await live.admin.post(f"{one}/{action}")) == expected


async def test_anyone_may_join_an_open_match_under_a_free_and_valid_name(live):
    match = await live.match("red", open=True, max_players=2)

    def join(name):
        return live.public.post(f"/api/matches/{match.id}/players", json={"name": name})

    for name in ("ab", "Red", "red\n", "x" * 25):
        assert refusal(await join(name)) == (400, "INVALID_NAME")
    assert refusal(await join(5)) == (400, "MALFORMED")
    assert refusal(await join("red")) == (409, "NAME_TAKEN")
    joined = await join("blue")
    assert (joined.status_code, joined.json()["url"]) == (201, match.url())
    assert refusal(await join("green")) == (409, "MATCH_FULL")


async def test_a_scenario_has_only_its_own_players_to_claim(live):
    path = f"/api/matches/{(await live.match('blue', scenario=DUEL)).id}/players"
    assert refusal(await live.admin.post(path, json={"name": "green"})) == (400, "INVALID_NAME")
    unclaimable = await live.admin.post("/api/matches", json={"scenario": scenario({"R": []})})
    assert refusal(unclaimable) == (400, "INVALID_SCENARIO")


async def test_the_pages_of_the_list_hold_every_match_once(live):
    made, listed, query = {(await live.match()).id for _ in range(5)}, [], {"limit": 3}
    while query.get("cursor", True):
        page = (await live.public.get("/api/matches", params=query)).json()
        listed += [match["id"] for match in page["matches"]]
        query["cursor"] = page["next"]
    assert made <= set(listed)
    assert len(listed) == len(set(listed))
    for bad in ("limit=0", "limit=201", "limit=x", "cursor=x", f"cursor={2**64}-a"):
        assert refusal(await live.public.get(f"/api/matches?{bad}")) == (400, "MALFORMED")


async def test_the_list_can_be_of_finished_or_of_unfinished_matches():
    async with running() as live:
        waiting, stopped = await live.match(), await live.match()
        await stopped.post("stop")
        for finished, match in ("true", stopped), ("false", waiting):
            page = (await live.public.get(f"/api/matches?finished={finished}")).json()
            assert [listed["id"] for listed in page["matches"]] == [match.id]
        assert refusal(await live.public.get("/api/matches?finished=x")) == (400, "MALFORMED")


async def test_built_in_bots_play_a_match_whose_replay_is_then_public(tmp_path):
    async def idle(url, token):
        async with connect(url, token) as seat:
            async for _ in seat:
                await seat.submit({})

    async with running(bots={"idle": idle}) as live:
        match = await live.match(ticks=3, pacing="lockstep", tick_seconds=600, min_players=3)
        one = f"/api/matches/{match.id}"
        unknown = await live.admin.post(f"{one}/bots", json={"bot": "genius"})
        assert refusal(unknown) == (400, "UNKNOWN_BOT")
        spectator = await match.watch(until="welcome")
        await asyncio.gather(*(match.post("bots", bot="idle") for _ in range(3)))
        await spectator.closed()
        assert (await match.summary())["players"] == ["idle", "idle_2", "idle_3"]
        (tmp_path / "replay").write_bytes((await live.public.get(f"{one}/replay")).content)
    assert len(list(Replay(tmp_path / "replay"))) >= 3


async def test_links_use_the_advertised_address():
    async with running(advertise="https://fogline.example/") as live:
        match = await live.match()
        url = (await match.post("players", name="red"))["url"]
    assert url == f"wss://fogline.example/matches/{match.id}/play"


async def test_health_and_metrics_are_public(live):
    assert (await live.public.get("/healthz")).json()["status"] == "ok"
    red, before = await (await live.duel()).play("red"), await live.metric('"TICK_MISMATCH"')
    await red.plan(9)
    assert await live.metric('"TICK_MISMATCH"') == before + 1
