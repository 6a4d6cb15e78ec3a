"""Nothing that the public can ask for depends on what happened within the delay.

Two servers play the same match, which differs only in its latest ticks. Whatever they answer
differently has leaked, whichever field holds it.
"""

import asyncio
import contextlib
import re
from types import SimpleNamespace

import pytest
import websockets
from starlette.routing import Route, Router

from fogline.server.sockets.routes import SocketRoutes
from tests.boards import act, piece, plan, scenario, uid
from tests.live import LiveMatch, running, step

DELAY = 2
POSITION = scenario(
    {
        "red": [
            piece(1, "CORE", (0, 0)),
            piece(2, "WORKER", (0, 0), cargo=1),
            piece(5, "WORKER", (3, 3)),
        ],
        "blue": [piece(3, "CORE", (40, 40)), piece(4, "WORKER", (40, 40), cargo=1)],
    }
)
SCORING = plan({2: act("DEPOSIT")}) | {"core_action": act("PICKUP_BEACON")}
RECENT_PLANS = {"busy": [SCORING, step("DOWN", 5)], "idle": [{}, {}]}
LOOKS = [{"region": [-100, -100, 100, 100]}, {"player": "red"}, {"player": "blue"}]
LEADERBOARD = "/api/v1/leaderboard"
CLOCKS_AND_ADDRESSES = re.compile(r"""(_ms['"]: ?)\d+|127\.0\.0\.1:\d+""")


@pytest.fixture
def routes(monkeypatch):
    """Every HTTP route's method and path, and the role of each of a match's sockets."""
    found = SimpleNamespace(http=set(), sockets=set())
    make_router, make_sockets = Router.__init__, SocketRoutes.__init__

    def note_http(self, *arguments, **options):
        make_router(self, *arguments, **options)
        endpoints = [route for route in self.routes if isinstance(route, Route)]
        found.http.update((method, route.path) for route in endpoints for method in route.methods)

    def note_sockets(self, *arguments):
        make_sockets(self, *arguments)
        paths = (path.split("/") for path in self._handlers)
        found.sockets.update(role for kind, role in paths if kind == "matches")

    monkeypatch.setattr(Router, "__init__", note_http)
    monkeypatch.setattr(SocketRoutes, "__init__", note_sockets)
    return found


async def play(live, recent_plans, **settings):
    """Blue scores in a tick that the public has seen. Then red sends `recent_plans`."""
    match = await live.duel(scenario=POSITION, seed="s", **{"spectator_delay": DELAY} | settings)
    red, blue = await match.play("red"), await match.play("blue")
    for tick, body in enumerate([{}, *recent_plans], 1):
        await red.plan(tick, body)
        await blue.plan(tick, plan({4: act("DEPOSIT")}) if tick == 1 else {})
        await red.next("diff")
    await match.post("pause")
    return match


async def over_http(match, routes, token):
    answers, headers = {}, {"Authorization": f"Bearer {token}"} if token else {}
    for method, template in sorted(routes.http):
        path = template.format(id=match.id, name="red", ladder="class", entrant="red", number=1)
        answer = await match.live.public.request(method, path, headers=headers)
        # Its samples measure the process, so only their names and labels can be compared.
        text = re.sub(r" \S+\n", "\n", answer.text) if path == "/metrics" else answer.text
        answers[method, template] = answer.status_code, text
    return answers


async def over_sockets(match, routes, token):
    answers = {}
    for role in routes.sockets:
        wire = await match.hello(role, token)
        with contextlib.suppress(websockets.ConnectionClosed):
            await wire.next("snapshot")
            for look in LOOKS:
                await wire.send("look", **look)
                await wire.next("snapshot")
        answers[role] = wire.heard, wire.socket.close_code
    try:
        headers = {"Authorization": f"Bearer {token}"}
        wire = await match.live.open(match.url("api/v1/game/ws"), True, additional_headers=headers)
        answers["gateway"] = await wire.next("state")
    except websockets.InvalidStatus as refusal:
        answers["gateway"] = refusal.response.status_code
    return answers


async def everything(match, routes):
    """What a stranger, the rival and the holder of the watch token can find out."""
    answers = {}
    tokens = {"stranger": None, "rival": match.tokens["blue"], "watcher": match.watch_token}
    for who, token in tokens.items():
        found = await over_http(match, routes, token) | await over_sockets(match, routes, token)
        for where, answer in found.items():
            text = repr(answer).replace(match.id, "ID")
            answers[who, where] = CLOCKS_AND_ADDRESSES.sub("", text)
    return answers


async def before_and_after_a_restart(db, recent_plans, routes):
    async with running(db=db) as live:
        match = await play(live, recent_plans)
        await shown(match, tick=2)
        before = await everything(match, routes)
    async with running(db=db) as live:
        match = LiveMatch(live, match.id, match.watch_token, match.tokens)
        await shown(match, tick=2)
        return before, await everything(match, routes)


async def shown(match, tick):
    wire = await match.watch(public=True)
    while wire.heard[-1].get("tick") != tick:
        await wire.next()
    return wire


async def test_no_public_route_or_socket_tells_what_is_newer_than_the_delay(routes, tmp_path):
    runs = [
        await before_and_after_a_restart(str(tmp_path / name), plans, routes)
        for name, plans in RECENT_PLANS.items()
    ]
    for busy, idle in zip(*runs, strict=True):
        assert {key for key in busy if busy[key] != idle[key]} == {
            ("watcher", ("GET", "/api/matches")),
            ("watcher", ("GET", "/api/matches/{id}")),
            ("watcher", ("GET", "/api/matches/{id}/overview")),
            ("watcher", ("GET", "/matches/{id}" + LEADERBOARD)),
            ("watcher", "watch"),
        }
        assert '"deposited":1' in busy["stranger", ("GET", "/api/matches/{id}")]
        assert uid(5) in busy["stranger", "watch"]


@pytest.mark.parametrize("delay", [None, 0, DELAY])
async def test_hidden_standings_are_for_the_admin_and_the_watch_token_until_the_end(delay):
    async def tables(client, **options):
        paths = f"/api/matches/{match.id}", "/api/matches", LEADERBOARD
        one, page, board = await asyncio.gather(*(client.get(path, **options) for path in paths))
        listed, held = page.json()["matches"][0], board.json()["beacon_ticks_held"]
        return [len(table) for table in (one.json()["standings"], listed["standings"], held)]

    async with running() as live:
        plans = RECENT_PLANS["busy"]
        match = await play(live, plans, spectator_delay=delay, public_standings=False)
        assert await tables(live.public) == [0, 0, 0]
        assert await tables(live.admin) == [2, 2, 1]
        assert (await live.admin.get(LEADERBOARD)).headers["Cache-Control"] == "no-store"
        assert len((await match.watch()).heard[-1]["standings"]) == 2
        await match.post("stop")
        assert len((await match.summary())["standings"]) == 2


@pytest.mark.parametrize("delay", [0, 1])
async def test_hidden_standings_are_in_no_public_frame_before_the_end(delay):
    async with running() as live:
        match = await live.duel(ticks=3, spectator_delay=delay, public_standings=False)
        trusted = await match.watch()
        region, follower = [await match.watch(until="welcome", public=True) for _ in range(2)]
        await follower.send("look", player="red")
        red = await match.play("red")
        for tick in (1, 2, 3):
            await red.plan(tick)
            await red.next("diff", "end")
        for wire, rows in [(trusted, 2), (region, 0), (follower, 0)]:
            await wire.closed()
            *frames, end = [len(m["standings"]) for m in wire.heard if "standings" in m]
            assert (set(frames), end) == ({rows}, 2)
