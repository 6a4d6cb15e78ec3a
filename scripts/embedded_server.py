"""Starting a server from a command."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any

from fogline.scripts.bots import BUILT_IN
from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.house_process import HouseProcess
from fogline.scripts.players.open_bot import play_built_in
from fogline.server import Server, StoreError
from fogline.server.app import start_server
from fogline.server.hosting.registry import MatchRegistry


@asynccontextmanager
async def serving(
    port: int, host: str = "127.0.0.1", **options: Any
) -> AsyncIterator[tuple[Server, MatchRegistry]]:
    """A server that can seat the built-in bots. One that cannot start is a `Failure`."""
    bots = {name: partial(play_built_in, name) for name in BUILT_IN}
    house = HouseProcess()
    house_bots = {name: partial(house.play, name) for name in BUILT_IN}
    async with AsyncExitStack() as stack:
        stack.push_async_callback(house.close)
        try:
            started = await stack.enter_async_context(
                start_server(host, port, bots=bots, house_bots=house_bots, **options)
            )
        except StoreError as error:
            raise Failure(str(error)) from None
        except OSError as error:
            raise Failure(f"cannot listen on {host}, port {port}: {_cause_of(error)}") from None
        yield started


def _cause_of(error: OSError) -> str | None:
    """Without the address that Python adds. `os.strerror` knows no socket error of Windows."""
    if error.errno and error.errno > 0 and sys.platform != "win32":
        return os.strerror(error.errno)
    return error.strerror
