"""A whole server in virtual time: the real registry, store and sessions, with no sockets."""

import asyncio
import functools
import selectors
from collections import deque
from concurrent.futures import Executor, Future

import msgpack
from structlog.testing import capture_logs

from fogline.protocol.codec import VERSION, pack
from fogline.protocol.diffs.player import ViewDecoder
from fogline.protocol.server_messages import rules_from_data
from fogline.server.connection import ClientConnection
from fogline.server.hosting.hosted_bots import HostedBots
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.limits import Limits
from fogline.server.match.settings_request import read_settings
from fogline.server.metrics import Metrics
from fogline.server.replays.exporter import export_replay
from fogline.server.services import Services
from fogline.server.sockets.hello import PlayerHello, SpectatorHello
from fogline.server.storage.database import StoreError
from fogline.server.storage.group_commit import GroupCommitter
from fogline.server.storage.sqlite import IN_MEMORY, Sqlite
from fogline.server.storage.store import Store
from fogline.server.tokens import hash_token
from tests.boards import piece, scenario

ADMIN_TOKEN = "admin"
DUEL = scenario(
    {
        "red": [piece(1, "CORE", (0, 0)), piece(2, "WORKER", (0, 1))],
        "blue": [piece(3, "CORE", (3, 0)), piece(4, "WORKER", (3, 1))],
    }
)
_LONGEST_RUN_SECONDS = 20_000


class VirtualLoop(asyncio.SelectorEventLoop):
    """Jumps to its next timer instead of sleeping. Add to `now` to make some work slow."""

    def __init__(self):
        self.now = 0.0
        self.early_seconds = 0.0
        """Timers fire this much too soon, as uvloop's can."""
        super().__init__(_JumpingSelector(self))

    def time(self):
        return self.now

    def call_at(self, when, callback, *args, context=None):
        early = min(self.early_seconds, max(0, when - self.now) / 2)
        return super().call_at(when - early, callback, *args, context=context)

    def call_soon_threadsafe(self, callback, *args, context=None):
        return self.call_soon(callback, *args, context=context)


class _JumpingSelector(selectors.SelectSelector):
    def __init__(self, loop):
        super().__init__()
        self._loop = loop

    def select(self, timeout=None):
        assert timeout is not None, "every task waits, and no timer is set"
        self._loop.now += timeout
        assert self._loop.now < _LONGEST_RUN_SECONDS, "the simulation does not end"
        return []


def simulated(test):
    """Run an async function on a `VirtualLoop`, with its logs silenced."""

    @functools.wraps(test)
    def run(*args, **kwargs):
        with capture_logs(), asyncio.Runner(loop_factory=VirtualLoop) as runner:
            return runner.run(test(*args, **kwargs))

    return run


def now():
    return asyncio.get_running_loop().time()


def slow_down(monkeypatch, owner, method, seconds_for):
    """Make each call of a method take `seconds_for(*its_arguments)`."""
    work = getattr(owner, method)

    def slowly(self, *args):
        asyncio.get_running_loop().now += seconds_for(*args)
        return work(self, *args)

    monkeypatch.setattr(owner, method, slowly)


async def settle():
    """Let everything happen that takes no time."""
    await asyncio.sleep(1e-5)


class InlineExecutor(Executor):
    """Runs jobs in order on the loop's own thread, each `seconds()` after it is handed in."""

    def __init__(self, seconds=lambda: 0):
        self._seconds, self._jobs = seconds, deque()

    def submit(self, function, /, *args):
        self._jobs.append((future := Future(), function, args))
        asyncio.get_running_loop().call_later(self._seconds(), self._run_next)
        return future

    def _run_next(self):
        future, function, args = self._jobs.popleft()
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function(*args))
            except Exception as error:
                future.set_exception(error)


class FaultyDatabase:
    """One server's hold on a database that outlives it.

    `fault(statements)` gives each commit's fate: None, "fail", "crash", or either with " landed".
    """

    def __init__(self, database, fault, on_crash):
        self.is_dead = False
        self.rows_read = []
        self._database, self._fault, self._on_crash = database, fault, on_crash

    def commit(self, statements):
        fate = "fail" if self.is_dead else self._fault(statements)
        if fate is None or fate.endswith("landed"):
            self._database.commit(statements)
        if fate:
            if fate.startswith("crash"):
                self._on_crash()
            raise StoreError("the disk is broken")

    def query(self, sql, values=()):
        rows = self._database.query(sql, values)
        self.rows_read += [sql] * len(rows)
        return rows

    def reader(self):
        return None

    def warning(self):
        return None

    def close(self):
        pass


def on_writes_to(table, fate):
    """A fault that strikes each commit that adds to `table`."""
    return lambda statements: fate if any(f"INTO {table}" in s for s, _ in statements) else None


class Client(ClientConnection):
    """The far end of a socket. It keeps what it hears, and may react through `on_message`."""

    def __init__(self, registry, match_id, token, plays, source="AGENT"):
        self.messages, self.views, self.frames_at = [], {}, {}
        self.on_message = lambda message: None
        self.is_connected, self.close_code = True, None
        self.account = registry.services.scheduler.admin  # CPU time is not virtual.
        self._handler = (PlayerHello if plays else SpectatorHello)(registry, match_id, self)
        self.say(type="hello", version=VERSION, token=token, source=source)

    @property
    def tick(self):
        return max(self.frames_at)

    def heard(self, *types):
        return [message for message in self.messages if message["type"] in types]

    def say(self, **message):
        if self.is_connected:
            self._handler.receive(pack(message), False)

    def submit(self, plan=None, **fields):
        self.say(**{"type": "plan", "tick": self.tick} | (plan or {}) | fields)

    def hang_up(self):
        if self.is_connected:
            self.is_connected = False
            asyncio.get_running_loop().call_soon(self._handler.closed)
            self._handler = None

    def send(self, payload, is_snapshot=False):
        if not self.is_connected:
            return
        self.messages.append(message := msgpack.unpackb(payload, strict_map_key=False))
        if message["type"] in ("snapshot", "diff"):
            self.frames_at[message["tick"]] = now()
            self._decode(message)
        asyncio.get_running_loop().call_soon(self.on_message, message)

    def close(self, code, reason=""):
        if self.is_connected:
            self.close_code = code
        self.hang_up()

    def mark_authenticated(self):
        pass

    def count_bad_message(self):
        pass

    def _decode(self, frame):
        welcome = self.messages[0]
        if welcome.get("player"):
            if frame["type"] == "snapshot":
                self._decoder = ViewDecoder(rules_from_data(welcome["rules"]), welcome["words"])
            self.views[frame["tick"]] = self._decoder.view(frame)


class Simulation:
    """A server that can crash and boot again. Its methods concern the match created last."""

    def __init__(self, database=None, job_seconds=lambda: 0, **limits):
        self.database = database or Sqlite(IN_MEMORY)
        self.fault = lambda statements: None
        self.tokens, self._clients = {}, []
        self._limits, self._job_seconds = Limits(**limits), job_seconds

    @property
    def runner(self):
        return self.registry.runner(self.match_id)

    @property
    def match(self):
        """The runner's own state, for tests that read the world or break the engine."""
        return self.runner._match

    async def boot(self):
        self.disk = FaultyDatabase(self.database, lambda s: self.fault(s), self.crash)
        self.store = Store(
            GroupCommitter(self.disk, InlineExecutor(self._job_seconds), lambda _: None)
        )
        self.metrics = Metrics()
        services = Services(self.store, self._limits, self.metrics, now, hash_token(ADMIN_TOKEN))
        self.registry = MatchRegistry(services, HostedBots({}, "http://localhost"))
        await self.registry.recover()
        await settle()
        return self

    def crash(self):
        """From this instant, the server reaches neither the disk nor a client."""
        self.disk.is_dead = True
        while self._clients:
            self._clients.pop().hang_up()

    async def restart(self, down_seconds=0):
        self.crash()
        await self.registry.close()
        await asyncio.sleep(down_seconds)
        await self.boot()

    async def create(self, *names, **settings):
        runner, self.watch_token = await self.registry.create(
            read_settings({"seed": "s"} | settings)
        )
        self.match_id = runner.id
        for name in names:
            await self.register(name)

    async def register(self, name):
        self.tokens[name] = await self.runner.access.register(name)

    def connect(self, name, source="AGENT"):
        self._clients.append(Client(self.registry, self.match_id, self.tokens[name], True, source))
        return self._clients[-1]

    def watch(self, token=None):
        self._clients.append(Client(self.registry, self.match_id, token, False))
        return self._clients[-1]

    async def duel(self, **settings):
        """Start a match of `DUEL`, and return red's and blue's clients."""
        await self.create("red", "blue", **{"scenario": DUEL} | settings)
        clients = self.connect("red"), self.connect("blue")
        await settle()
        return clients

    def count(self, table):
        return self.database.query(f"SELECT count(*) FROM {table}")[0][0]

    async def result(self):
        return (await self.store.match(self.match_id)).result

    async def replay(self):
        return b"".join([part async for part in await export_replay(self.store, self.match_id)])
