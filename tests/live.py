"""A real server in this process, and raw sockets that hide nothing of the protocol."""

import asyncio
import contextlib
import json
from dataclasses import dataclass

import httpx
import msgpack
import websockets

from fogline.server import Limits
from fogline.server.app import start_server
from fogline.server.replays.importer import import_replay
from tests.boards import act, piece, plan, scenario

PATIENCE_SECONDS = 20
"""Only a failing test waits this long."""
DUEL = scenario(
    {
        "red": [piece(1, "CORE", (10, 10)), piece(2, "WORKER", (10, 11))],
        "blue": [piece(3, "CORE", (40, 40)), piece(4, "WORKER", (40, 41))],
    }
)


def step(direction, unit=2):
    """A plan that moves one Unit: by default red's Worker in `DUEL`."""
    return plan({unit: act("MOVE", direction=direction)})


async def eventually(is_true):
    """Wait until the coroutine function `is_true` returns something true."""
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not (found := await is_true()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return found


class Wire:
    """One websocket. `heard` holds every message that has been read from it."""

    def __init__(self, socket, text):
        self.socket, self.text, self.heard = socket, text, []

    async def send(self, message_type, **fields):
        message = {"type": message_type, **fields}
        await self.socket.send(json.dumps(message) if self.text else msgpack.packb(message))

    async def next(self, *types):
        """The next message of one of `types`, or of any type."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            while True:
                frame = await self.socket.recv()
                assert isinstance(frame, str) == self.text
                self.heard.append(json.loads(frame) if self.text else msgpack.unpackb(frame))
                if not types or self.heard[-1]["type"] in types:
                    return self.heard[-1]

    async def plan(self, tick, body=None, **fields):
        """Send a plan, and return its `ack` or `rejected`."""
        await self.send("plan", tick=tick, **(body or {}), **fields)
        return await self.next("ack", "rejected")

    async def closed(self):
        """Read to the end, and return the close code and reason."""
        with contextlib.suppress(websockets.ConnectionClosed):
            await self.next("no such type")
        return self.socket.close_code, self.socket.close_reason


@dataclass
class LiveMatch:
    live: "Live"
    id: str
    watch_token: str
    tokens: dict

    def url(self, role="play"):
        return f"ws{self.live.server.url.removeprefix('http')}/matches/{self.id}/{role}"

    async def post(self, action, **body):
        response = await self.live.admin.post(f"/api/matches/{self.id}/{action}", json=body)
        assert response.is_success, response.text
        return response.json()

    async def summary(self):
        return (await self.live.public.get(f"/api/matches/{self.id}")).json()

    async def join(self, name):
        self.tokens[name] = (await self.post("players", name=name))["token"]

    async def hello(self, role, token, text=False, **fields):
        wire = await self.live.open(self.url(role), text)
        await wire.send("hello", **{"version": 1, "token": token} | fields)
        return wire

    async def play(self, name, until="snapshot", **options):
        wire = await self.hello("play", self.tokens[name], **options)
        await wire.next(until)
        return wire

    async def watch(self, until="snapshot", public=False, **options):
        wire = await self.hello("watch", None if public else self.watch_token, **options)
        await wire.next(until)
        return wire


class Live:
    def __init__(self, server, admin, public):
        self.server, self.admin, self.public = server, admin, public
        self.port = httpx.URL(server.url).port
        self.wires = []

    async def match(self, *names, **settings):
        """A match in its lobby, with `names` registered."""
        response = await self.admin.post("/api/matches", json=settings)
        assert response.status_code == 201, response.text
        match = LiveMatch(self, response.json()["id"], response.json()["watch_token"], {})
        for name in names:
            await match.join(name)
        return match

    async def duel(self, **settings):
        """`DUEL`, started. A tick lasts until everyone connected has sent a final plan."""
        defaults = {"scenario": DUEL, "pacing": "lockstep", "tick_seconds": 600}
        match = await self.match("red", "blue", **defaults | settings)
        await match.post("start")
        return match

    async def open(self, url, text=False, **options):
        """A socket that has not said hello."""
        defaults = {"compression": None, "proxy": None, "max_size": None, "max_queue": None}
        self.wires.append(Wire(await websockets.connect(url, **defaults | options), text))
        return self.wires[-1]

    async def metric(self, name):
        """The value of the one sample whose line holds `name`; 0 if there is none."""
        lines = (await self.public.get("/metrics")).text.splitlines()
        samples = [x for x in lines if name in x and x[0] != "#" and "_created" not in x]
        assert len(samples) <= 1, samples
        return float(samples[0].split()[-1]) if samples else 0


@contextlib.asynccontextmanager
async def clients_of(server):
    """A `Live` for anything with a `url` and an `admin_token`."""
    options = {"base_url": server.url, "trust_env": False, "verify": False, "timeout": 20}
    bearer = {"Authorization": f"Bearer {server.admin_token}"}
    async with (
        httpx.AsyncClient(headers=bearer, **options) as admin,
        httpx.AsyncClient(**options) as public,
    ):
        live = Live(server, admin, public)
        try:
            yield live
        finally:
            for wire in live.wires:
                wire.socket.transport.abort()


@contextlib.asynccontextmanager
async def running(limits=None, replay=None, **options):
    """A server on a free port. `limits` are fields of `Limits`; `options` go to `serve`."""
    async with (
        start_server(limits=Limits(**limits or {}), **options) as (server, registry),
        clients_of(server) as live,
    ):
        if replay:
            await import_replay(registry.services, replay)
        yield live
