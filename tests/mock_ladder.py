"""A scripted ladder on loopback, which can lose a socket at the worst moment."""

import asyncio
import contextlib

import msgpack
import websockets

from fogline.engine.rulesets import CONTEST
from fogline.protocol import MatchResult
from fogline.protocol.codec import VERSION, pack
from fogline.protocol.ladder_messages import LadderWelcome, MatchAssigned
from fogline.protocol.server_messages import rules_as_data
from tests.live import eventually

READY = "ready"
LOST, CLOSED = (1001, ""), (1000, "LADDER_CLOSED")


def assigned(match):
    return MatchAssigned(match, f"token of {match}", "ada", ["lin"])


def result(match, **forfeits):
    return MatchResult(match, "win", ["lin"], forfeits, 27.0, 8.0)


@contextlib.asynccontextmanager
async def scripted(*sockets):
    """Each socket is welcomed, takes its steps, and closes with the last.

    A step is a message to send, `READY` to wait for that, or a condition to wait for.
    """
    scripts = iter(sockets)

    async def answer(socket):
        await socket.recv()
        *steps, close = next(scripts)
        await socket.send(
            pack(LadderWelcome(VERSION, "cup", "ada", "running", rules_as_data(CONTEST)))
        )
        for step in steps:
            if step == READY:
                assert msgpack.unpackb(await socket.recv()) == {"type": "ready"}
            elif callable(step):
                await eventually(step)
            else:
                await socket.send(pack(step))
        await socket.close(*close)

    async with asyncio.timeout(20), websockets.serve(answer, "127.0.0.1", 0) as server:
        yield f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}/sub/ladders/cup/play"
