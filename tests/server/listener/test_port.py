import asyncio
from unittest.mock import patch

import pytest

from tests.live import running


@pytest.mark.asyncio
async def test_on_windows_a_reset_before_accept_leaves_the_port_open():
    loop, failures = asyncio.get_running_loop(), [ConnectionResetError()]
    accept = loop.sock_accept

    async def fail_once(listening):
        if failures:
            raise failures.pop()
        return await accept(listening)

    with (
        patch("fogline.server.listener.port.BaseProactorEventLoop", type(loop)),
        patch.object(loop, "sock_accept", fail_once),
    ):
        async with running() as live:
            red = await (await live.duel()).play("red")
            assert ((await red.plan(1))["type"], failures) == ("ack", [])
