"""A server on loopback that answers any hello with the messages that a test gives it."""

import contextlib

import websockets

from fogline.engine.rulesets import CLASSIC
from fogline.protocol.codec import VERSION, pack
from fogline.protocol.server_messages import Welcome, rules_as_data


def welcome(words=(), **rules):
    return Welcome(VERSION, "match", rules_as_data(CLASSIC) | rules, {}, words)


@contextlib.asynccontextmanager
async def sending(*messages):
    """Yields the address of a match, without the final `/play` or `/watch`."""

    async def answer(socket):
        await socket.recv()
        with contextlib.suppress(websockets.ConnectionClosed):
            for message in messages:
                await socket.send(pack(message))
        await socket.wait_closed()

    async with websockets.serve(answer, "127.0.0.1", 0) as server:
        yield f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}/matches/match"
