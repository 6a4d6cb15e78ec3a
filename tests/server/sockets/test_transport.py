"""A socket's timers, on a fake clock. The client is `websockets`' own sans-I/O protocol."""

import asyncio
from asyncio import sleep
from unittest.mock import Mock

import pytest
from websockets.client import ClientProtocol
from websockets.uri import parse_uri

from fogline.server.sockets.transport import Accepted, WebSocket
from tests.simulation import Simulation, now, simulated


class Client(asyncio.Transport):
    """The transport of one `WebSocket`, with the client at its other end."""

    def __init__(self, services, says_hello):
        async def handshake(_request):
            return Accepted(lambda socket: (says_hello and socket.mark_authenticated()) or Mock())

        self.answers_pings, self.closed = True, None
        self._protocol = ClientProtocol(parse_uri("ws://localhost/"))
        self._socket = WebSocket(services, set(), Mock(), handshake, services.scheduler.admin)
        self._socket.connection_made(self)
        self._protocol.send_request(self._protocol.connect())
        self._send()

    def write(self, data):
        self._protocol.receive_data(data)
        if close := self._protocol.close_rcvd:
            self.closed = close.code, close.reason, pytest.approx(now(), abs=0.01)
        elif self.answers_pings:
            asyncio.get_running_loop().call_soon(self._send)

    def _send(self):
        if data := b"".join(self._protocol.data_to_send()):
            self._socket.data_received(data)

    set_write_buffer_limits = abort = is_closing = can_write_eof = lambda *_: False


async def connect(says_hello):
    return Client((await Simulation(silence_seconds=50).boot()).registry.services, says_hello)


@simulated
async def test_a_client_has_five_seconds_to_say_hello():
    client = await connect(says_hello=False)
    await sleep(10)
    assert client.closed == (1008, "HELLO_TIMEOUT", 5)


@simulated
async def test_answering_pings_keeps_a_socket_and_silence_loses_it():
    client = await connect(says_hello=True)
    await sleep(210)
    client.answers_pings = False
    await sleep(100)
    assert client.closed == (1013, "SILENT", 260)  # At the first ping 50 s after the last pong.
