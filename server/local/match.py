"""All that `fogline run` and its relatives need of the server."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager

from fogline.protocol.server_messages import End
from fogline.server.hosting.hosted_bots import HostedBots, socket_url
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.hosting.runner import MatchObserver, MatchRunner
from fogline.server.limits import Limits
from fogline.server.local.seat import LocalSeat, PausableClock
from fogline.server.match.settings import Settings
from fogline.server.metrics import Metrics
from fogline.server.replays.exporter import export_replay
from fogline.server.services import Services
from fogline.server.storage.group_commit import InlineCommitter
from fogline.server.storage.sqlite import IN_MEMORY, Sqlite
from fogline.server.storage.store import Store
from fogline.server.tokens import hash_token, new_token

_MATCH_ID = "local"


class LocalMatch:
    def __init__(self, registry: MatchRegistry, runner: MatchRunner, clock: PausableClock) -> None:
        self.tokens: dict[str, str] = {}
        self.gateway_url = ""
        self.report_crash, self.count_rejection = runner.report_crash, runner.count_rejection
        self._store, self._runner, self._clock = registry.services.store, runner, clock
        self.has_ended = asyncio.Event()
        registry.on_match_gone.append(lambda _: self.has_ended.set())

    @property
    def socket_url(self) -> str:
        return socket_url(self.gateway_url, _MATCH_ID, "play")

    def seat(self, name: str, is_timed: bool) -> LocalSeat:
        """Time stands still for everyone while a seat that is not timed has a view to answer."""
        return LocalSeat(self._runner, self._clock, name, is_timed)

    async def result(self) -> End:
        """Stops the match, if it is still going."""
        await self._runner.stop()
        result = self._runner.progress().result
        assert result
        return result

    async def replay(self) -> bytes | None:
        """None if the match was stopped in its lobby."""
        if not await self._store.checksums(_MATCH_ID):
            return None
        return b"".join([part async for part in await export_replay(self._store, _MATCH_ID)])


@asynccontextmanager
async def local_match(
    settings: Settings, names: Iterable[str], observer: MatchObserver, has_gateway: bool
) -> AsyncIterator[LocalMatch]:
    """A match in its lobby, with a seat for each name. A gateway lets programs connect to it."""
    async with AsyncExitStack() as stack:
        committer, clock = InlineCommitter(Sqlite(IN_MEMORY)), PausableClock()
        stack.push_async_callback(committer.close)
        services = Services(Store(committer), Limits(), Metrics(), clock, hash_token(new_token()))
        registry = MatchRegistry(services, HostedBots({}, ""))
        stack.push_async_callback(registry.close)
        runner, _ = await registry.create(settings, _MATCH_ID)
        runner.observe(observer)
        match = LocalMatch(registry, runner, clock)
        if has_gateway:
            # Imported here, because loading the web server costs as much as a match.
            from fogline.server.local.gateway import gateway

            match.gateway_url = await stack.enter_async_context(gateway(registry, _MATCH_ID))
        match.tokens = {name: await runner.access.register(name) for name in names}
        yield match
