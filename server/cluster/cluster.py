"""The parts that a server gains in a cluster."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fogline.server.cluster.http_proxy import HttpProxy
from fogline.server.cluster.node import Node
from fogline.server.cluster.socket_proxy import SocketProxy


class Cluster:
    def __init__(self, node: Node, advertise: str | None) -> None:
        self._node = node
        self.http_proxy = HttpProxy(node, advertise)
        self.socket_proxy = SocketProxy(node)

    @asynccontextmanager
    async def joined(self) -> AsyncIterator[None]:
        try:
            async with self._node.membership():
                yield
        finally:
            self.socket_proxy.abort_all()
