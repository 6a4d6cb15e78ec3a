"""The baseline: a plain `websockets` server with no game.

It unpacks each plan and acknowledges it, and each tick awaits `send` of a frame of a given size.
"""

import asyncio
import time
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import cast
from uuid import uuid4

import msgpack
from websockets.asyncio.server import ServerConnection, serve

from fogline.engine.rulesets import CLASSIC
from fogline.protocol.codec import pack
from fogline.protocol.compact_plans import numbered_actions
from fogline.protocol.server_messages import rules_as_data
from fogline.scripts.common.runtime import loop_factory
from fogline.server.listener.port import raise_file_limit

_FLEET = ("WORKER", "VANGUARD", "WORKER", "RANGER", "WORKER") * 2
_ENVELOPE_BYTES = 36
# With `actions` on offer, clients send the same compact plans as to the real server.
_WELCOME = pack(
    {
        "type": "welcome",
        "rules": rules_as_data(CLASSIC),
        "words": [],
        "actions": numbered_actions(CLASSIC),
    }
)


@dataclass(frozen=True)
class BareServer:
    clients: int
    ticks: int
    tick_seconds: float
    frame_bytes: int

    def serve(self, pipe: Connection) -> None:
        """Sends its port through `pipe`, and at the end the CPU seconds that the ticks took."""
        raise_file_limit()
        with asyncio.Runner(loop_factory=loop_factory()) as runner:
            runner.run(self._serve(pipe))

    async def _serve(self, pipe: Connection) -> None:
        sockets: list[ServerConnection] = []
        all_came = asyncio.Event()

        async def handle(socket: ServerConnection) -> None:
            await socket.recv()
            await socket.send(_WELCOME)
            sockets.append(socket)
            if len(sockets) == self.clients:
                all_came.set()
            async for data in socket:
                _, tick, _, ref = msgpack.unpackb(cast(bytes, data))
                await socket.send(msgpack.packb({"type": "ack", "tick": tick, "ref": ref}))

        async with serve(handle, "127.0.0.1", 0, compression=None, backlog=4096) as server:
            pipe.send(server.sockets[0].getsockname()[1])
            await all_came.wait()
            began = time.process_time()
            await self._play(sockets)
            pipe.send(time.process_time() - began)

    async def _play(self, sockets: list[ServerConnection]) -> None:
        # Clients get Units to command, so that their plans are as large as in a real match.
        unit = {"position": [0, 0], "hp": 1, "controlled": True}
        objects = [[n, unit | {"id": str(uuid4()), "type": kind}] for n, kind in enumerate(_FLEET)]
        body: dict[str, object] = {"type": "snapshot", "objects": objects}
        deadline = time.monotonic()
        for tick in range(1, self.ticks + 1):
            deadline += self.tick_seconds
            frame = msgpack.packb(body | {"tick": tick, "left_ms": int(1000 * self.tick_seconds)})
            for socket in sockets:
                await socket.send(frame)
            body = {"type": "diff", "pad": bytes(max(0, self.frame_bytes - _ENVELOPE_BYTES))}
            await asyncio.sleep(deadline - time.monotonic())
        for socket in sockets:
            await socket.send(msgpack.packb({"type": "end"}))
        await asyncio.gather(*(socket.close() for socket in sockets))
