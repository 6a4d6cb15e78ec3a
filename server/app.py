"""Putting a server together."""

import time
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from starlette.applications import Starlette

from fogline.server.api import Api
from fogline.server.gateway.routes import Gateway
from fogline.server.hall import BotLauncher, Hall
from fogline.server.limits import Limits
from fogline.server.listener import bind, listen
from fogline.server.metrics import Metrics
from fogline.server.monitor import Monitor
from fogline.server.pages import page_routes
from fogline.server.playback.importing import import_replay
from fogline.server.replay import Replay
from fogline.server.requests import ERROR_HANDLERS
from fogline.server.services import Services
from fogline.server.storage.committer import Committer
from fogline.server.storage.sqlite import IN_MEMORY, Sqlite
from fogline.server.storage.store import Store
from fogline.server.tokens import new_token

_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}


@dataclass(frozen=True)
class Server:
    url: str
    """Where this machine reaches it."""
    admin_token: str


@asynccontextmanager
async def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 0,
    db: str = IN_MEMORY,
    admin_token: str | None = None,
    advertise: str | None = None,
    limits: Limits | None = None,
    bots: Mapping[str, BotLauncher] | None = None,
    _monitor: Monitor | None = None,
    _replay: Replay | None = None,
) -> AsyncIterator[Server]:
    """Host matches for as long as the `async with` block lasts. Port 0 takes any free port.

    Raises `OSError` if the port cannot be had, and `StoreError` if the database cannot.
    """
    async with AsyncExitStack() as stack:
        metrics = Metrics()
        worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="store")
        store = Store(Committer(Sqlite(db), worker, metrics.commit_seconds.observe))
        stack.push_async_callback(store.close)
        listening = stack.enter_context(bind(host, port))
        name = _LOOPBACK_FOR.get(host, host)
        url = f"http://{f'[{name}]' if ':' in name else name}:{listening.getsockname()[1]}"
        server = Server(url, admin_token or new_token())
        services = Services(store, limits or Limits(), metrics, time.monotonic, _monitor)
        if _replay:
            await import_replay(services, _replay)
        hall = Hall(services, server.admin_token, bots or {}, url)
        await hall.recover()
        gateway = Gateway(hall)
        routes = Api(hall, advertise).routes() + gateway.routes() + page_routes()
        app = Starlette(routes=routes, exception_handlers=ERROR_HANDLERS)
        await stack.enter_async_context(listen(listening, app, hall, gateway.handshake))
        yield server
