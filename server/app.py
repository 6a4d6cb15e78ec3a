"""Putting a server together."""

import socket
import time
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from starlette.applications import Starlette

from fogline.server.api.json_io import ERROR_HANDLERS
from fogline.server.api.pages import page_routes
from fogline.server.api.routes import Api
from fogline.server.arena_hero.routes import Gateway
from fogline.server.cluster.cluster import Cluster
from fogline.server.cluster.node import Node
from fogline.server.hosting.registry import BotLauncher, MatchRegistry
from fogline.server.limits import Limits
from fogline.server.listener import bind, listen
from fogline.server.metrics import Metrics
from fogline.server.player_stats import StatsRecorder
from fogline.server.replays.importer import import_replay
from fogline.server.replays.reader import Replay
from fogline.server.services import Services
from fogline.server.storage.database import Database, StoreError
from fogline.server.storage.group_commit import Committer
from fogline.server.storage.leases import Leases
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
    node_url: str | None = None,
    limits: Limits | None = None,
    bots: Mapping[str, BotLauncher] | None = None,
    _monitor: StatsRecorder | None = None,
    _replay: Replay | None = None,
) -> AsyncIterator[Server]:
    """Host matches for as long as the `async with` block lasts. Port 0 takes any free port.

    `db` is a SQLite file or a `postgresql://` address. Raises `OSError` if the port cannot be
    had, and `StoreError` if the database cannot.
    """
    async with AsyncExitStack() as stack:
        metrics = Metrics()
        limits = limits or Limits()
        is_shared = db.startswith(("postgresql://", "postgres://"))
        database = _postgres(db, limits) if is_shared else Sqlite(db)
        worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="store")
        committer = Committer(database, worker, metrics.commit_seconds.observe)
        stack.push_async_callback(committer.close)
        listening = stack.enter_context(bind(host, port))
        name = _LOOPBACK_FOR.get(host, host)
        url = f"http://{f'[{name}]' if ':' in name else name}:{listening.getsockname()[1]}"
        server = Server(url, admin_token or new_token())
        services = Services(Store(committer), limits, metrics, time.monotonic, _monitor)
        if _replay:
            await import_replay(services, _replay)
        hall = MatchRegistry(services, server.admin_token, bots or {}, url)
        cluster = None
        if is_shared:
            node = Node(hall, Leases(committer), (node_url or advertise or url).rstrip("/"))
            cluster = Cluster(node, advertise)
            stack.push_async_callback(cluster.forwarder.close)
        else:
            await hall.recover()
        answering = _answer(listening, hall, advertise, cluster)
        stop_accepting = await stack.enter_async_context(answering)
        if cluster:
            await stack.enter_async_context(cluster.joined())
        # The first step of stopping. Clients reconnect as soon as their sockets close, and the
        # Arena Hero SDK survives a refused connection, but not one dropped in its handshake.
        stack.callback(stop_accepting)
        yield server


def _answer(
    listening: socket.socket, hall: MatchRegistry, advertise: str | None, cluster: Cluster | None
) -> AbstractAsyncContextManager[Callable[[], None]]:
    gateway = Gateway(hall)
    api = Api(hall, advertise, cluster.forwarder.summary if cluster else None)
    routes = api.routes() + gateway.routes() + page_routes()
    app = Starlette(routes=routes, exception_handlers=ERROR_HANDLERS)
    if cluster is None:
        return listen(listening, app, hall, gateway.handshake)
    return listen(
        listening, cluster.forwarder.around(app), hall, gateway.handshake, cluster.switchboard
    )


def _postgres(url: str, limits: Limits) -> Database:
    try:
        from fogline.server.storage.postgres import Postgres
    except ImportError:
        raise StoreError("PostgreSQL needs its driver: pip install '.[postgres]'") from None
    return Postgres(url, limits.lease_seconds)
