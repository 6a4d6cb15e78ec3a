"""Putting a server together."""

import secrets
import time
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from starlette.applications import Starlette
from starlette.types import ASGIApp
from websockets import http11

from fogline.server.api.callers import Callers
from fogline.server.api.hand_ins import HandInApi
from fogline.server.api.json_io import ERROR_HANDLERS
from fogline.server.api.ladders import LadderApi
from fogline.server.api.pages import page_routes
from fogline.server.api.proof import proof_route
from fogline.server.api.routes import Api
from fogline.server.arena_hero.routes import ArenaHeroApi
from fogline.server.cluster.cluster import Cluster
from fogline.server.cluster.node import Node
from fogline.server.hosting.hosted_bots import BotLauncher, HostedBots
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.ladder.hosting import HandInRunner, Hosting
from fogline.server.ladder.scheduler import LadderScheduler
from fogline.server.limits import Limits
from fogline.server.listener.port import bind, listen
from fogline.server.logs import make_default_logging_lossy
from fogline.server.metrics import Metrics
from fogline.server.services import Services
from fogline.server.sockets.routes import SocketRoutes
from fogline.server.sockets.transport import Accepted, Handshake
from fogline.server.storage.database import Database, StoreError, is_database_address
from fogline.server.storage.group_commit import GroupCommitter
from fogline.server.storage.leases import Leases
from fogline.server.storage.sqlite import IN_MEMORY, Sqlite
from fogline.server.storage.store import Store
from fogline.server.tokens import hash_token, new_token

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
) -> AsyncIterator[Server]:
    """Host matches for as long as the `async with` block lasts. Port 0 takes any free port.

    `db` is a SQLite file or a PostgreSQL address. Raises `OSError` if the port cannot be
    had, and `StoreError` if the database cannot.
    """
    starting = start_server(host, port, db, admin_token, advertise, node_url, limits, bots)
    async with starting as (server, _):
        yield server


@asynccontextmanager
async def start_server(
    host: str = "127.0.0.1",
    port: int = 0,
    db: str = IN_MEMORY,
    admin_token: str | None = None,
    advertise: str | None = None,
    node_url: str | None = None,
    limits: Limits | None = None,
    bots: Mapping[str, BotLauncher] | None = None,
    house_bots: Mapping[str, BotLauncher] | None = None,
    hand_ins: HandInRunner | None = None,
) -> AsyncIterator[tuple[Server, MatchRegistry]]:
    """`serve`, with the server's matches. `house_bots` start `bots` in a ladder's matches."""
    make_default_logging_lossy()
    async with AsyncExitStack() as stack:
        metrics, limits = Metrics(), limits or Limits()
        is_cluster = is_database_address(db)
        database = _postgres(db, limits) if is_cluster else Sqlite(db)
        worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="store")
        committer = GroupCommitter(database, worker, metrics.commit_seconds.observe)
        stack.push_async_callback(committer.close)
        listening = stack.enter_context(bind(host, port))
        url = _local_url(host, listening.getsockname()[1])
        server = Server(url, admin_token or new_token())
        admin_token_hash = hash_token(server.admin_token)
        services = Services(Store(committer), limits, metrics, time.monotonic, admin_token_hash)
        node_id = secrets.token_hex(8) if is_cluster else None
        registry = MatchRegistry(services, HostedBots(bots or {}, url, house_bots), node_id)
        node_url, hosting = (node_url or advertise or url).rstrip("/"), None
        if hand_ins:
            reached_at = node_url if hand_ins.is_remote else url
            hosting = Hosting(hand_ins, services, reached_at)
        ladders = LadderScheduler(registry, hosting)
        cluster = None
        if node_id:
            cluster = Cluster(
                Node(node_id, node_url, registry, ladders, Leases(committer)), advertise
            )
            stack.push_async_callback(cluster.http_proxy.close)
        else:
            await registry.recover()
        app, handshake = _routes(registry, ladders, advertise, cluster)
        socket_proxy = cluster.socket_proxy if cluster else None
        stop_accepting = await stack.enter_async_context(
            listen(listening, services, app, handshake, socket_proxy)
        )
        stack.push_async_callback(registry.close)
        stack.push_async_callback(ladders.close)
        if cluster:
            await stack.enter_async_context(cluster.joined())
        else:
            await ladders.recover()
        # The first step of stopping. Clients reconnect as soon as their sockets close, and the
        # Arena Hero SDK survives a refused connection, but not one dropped in its handshake.
        stack.callback(stop_accepting)
        yield server, registry


def _routes(
    registry: MatchRegistry,
    ladders: LadderScheduler,
    advertise: str | None,
    cluster: Cluster | None,
) -> tuple[ASGIApp, Handshake]:
    """What answers HTTP requests, and what answers websocket handshakes."""
    arena_hero, sockets = ArenaHeroApi(registry), SocketRoutes(registry, ladders)
    callers = Callers(registry.services, advertise, is_cluster=cluster is not None)
    api = Api(registry, callers, cluster.http_proxy.summary if cluster else None)
    ladder_api = LadderApi(registry, ladders, callers)
    routes = [*api.routes(), *ladder_api.routes(), *arena_hero.routes(), *page_routes(advertise)]
    routes += HandInApi(registry.services, ladders, callers).routes()
    routes.insert(0, proof_route(registry.services.admin_token_hash, advertise))
    app = Starlette(routes=routes, exception_handlers=ERROR_HANDLERS)

    async def handshake(request: http11.Request) -> Accepted | http11.Response | None:
        return sockets.route(request) or await arena_hero.handshake(request)

    return cluster.http_proxy.wrap(app) if cluster else app, handshake


def _local_url(host: str, port: int) -> str:
    name = _LOOPBACK_FOR.get(host, host)
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def _postgres(url: str, limits: Limits) -> Database:
    try:
        from fogline.server.storage.postgres import Postgres
    except ImportError:
        raise StoreError("PostgreSQL needs its driver: pip install '.[postgres]'") from None
    return Postgres(url, limits.lease_seconds)
