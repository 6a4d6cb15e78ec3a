"""The players' connections to one match, and what each of them is sent."""

from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Protocol

from msgspec.structs import replace

from fogline.engine.model.standings import Standing
from fogline.engine.views.player_view import View
from fogline.protocol.client_messages import Source
from fogline.protocol.codec import Close
from fogline.protocol.server_messages import End, Received
from fogline.server.match.pacing import Slot
from fogline.server.match.state import Match, Submission

_STANDINGS_AT_THE_END = 100
_BATCH_SECONDS = 0.003
"""How long views are built for one batch."""


class PlayerConnection(Protocol):
    """One socket of a player, in Fogline's protocol or Arena Hero's."""

    slot: Slot

    def pack_view(self, view: View, left_ms: int) -> Callable[[], None]:
        """Returns the call that sends it."""

    def send_final_view(self, view: View) -> None: ...

    def send_message(self, message: object) -> None: ...

    def close(self, code: Close, reason: str = "") -> None: ...


class PlayerFeed:
    """A player who has forfeited stays connected for the result, but gets no more views."""

    def __init__(self, match: Match, clock: Callable[[], float]) -> None:
        self._match, self._clock = match, clock
        self._connections: dict[str, list[PlayerConnection]] = {}
        """Has no entry for a player without a connection."""
        self._sent_tick: dict[PlayerConnection, int] = {}
        self._stored_plans: dict[str, dict[Source, Submission]] = {}
        """Of the open tick."""

    @property
    def connected_players(self) -> int:
        return len(self._connections)

    @property
    def connected_names(self) -> Container[str]:
        return self._connections.keys()

    def connections_of(self, name: str) -> list[PlayerConnection]:
        return self._connections.get(name, [])

    def all_connections(self) -> list[PlayerConnection]:
        return list(self._sent_tick)

    def add(self, connection: PlayerConnection) -> None:
        self._connections.setdefault(connection.slot[0], []).append(connection)
        self._match.connected(connection.slot, self._clock())
        self.resend(connection)

    def remove(self, connection: PlayerConnection) -> None:
        name = connection.slot[0]
        del self._sent_tick[connection]
        self._connections[name].remove(connection)
        if not self._connections[name]:
            del self._connections[name]
        self._match.pacer.disconnected(connection.slot, self._clock())

    def resend(self, connection: PlayerConnection) -> None:
        """Send the open tick's view, and the plans that are stored for it."""
        self._sent_tick[connection] = 0
        if self._match.has_views:
            self._send_views([self._match.view(connection.slot[0])])

    def send_status(self, names: Iterable[str] | None = None) -> None:
        """To these players, or to all. Each has its own time left."""
        for name in self._connections if names is None else names:
            for connection in self.connections_of(name):
                connection.send_message(self._match.status(self._clock(), name))

    def start_tick(self) -> None:
        self._stored_plans = {}

    def publish(self) -> Iterator[None]:
        """Send the open tick to everyone, yielding after each batch of players.

        A batch's views are all built, then all packed, then all written. Doing the three player
        by player is slower, since each pushes the others' code out of the CPU's caches.
        """
        names = deque(self._connections)
        while names:
            batch_ends = self._clock() + _BATCH_SECONDS
            views = [self._match.view(names.popleft())]
            while names and self._clock() < batch_ends:
                views.append(self._match.view(names.popleft()))
            self._send_views(views)
            yield

    def share_stored_plan(self, submission: Submission, sender: PlayerConnection | None) -> None:
        """Show a plan to its player's other connections, and to those that open later."""
        self._stored_plans.setdefault(submission.name, {})[submission.source] = submission
        for connection in self.connections_of(submission.name):
            # One that has yet to get this tick's view is sent the plan after it.
            if connection is not sender and self._sent_tick[connection] == submission.tick:
                connection.send_message(_received(submission))

    def send_result(self, result: End) -> Iterator[None]:
        rows = {row.name: row for row in result.standings}
        views = self._match.views if result.reason == "COMPLETED" else None
        for connection in self.all_connections():
            name, source = connection.slot
            # A person wants to see how the last tick came out. A bot has nothing left to decide.
            if views and source == "MANUAL":
                connection.send_final_view(views.view(views.world.player_or_stand_in(name)))
            connection.send_message(trim_standings(result, rows.get(name)))
            yield

    def _send_views(self, views: list[View]) -> None:
        """To each connection of their players, unless it has had this tick already."""
        match, now = self._match, self._clock()
        packed = [
            (connection, view.tick, connection.pack_view(view, match.left_ms(now, view.player)))
            for view in views
            if view.player not in match.forfeits.players
            for connection in self.connections_of(view.player)
            if self._sent_tick[connection] != view.tick
        ]
        for connection, tick, send in packed:
            self._sent_tick[connection] = tick
            send()
            if stored := self._stored_plans.get(connection.slot[0]):
                for submission in stored.values():
                    connection.send_message(_received(submission))


def trim_standings(result: End, own: Standing | None = None) -> End:
    """Keep the best rows and the client's own: all rows for all players would be quadratic."""
    top = result.standings[:_STANDINGS_AT_THE_END]
    is_below = own and len(top) < len(result.standings) and all(row is not own for row in top)
    return replace(result, standings=[*top, own] if own and is_below else top)


def _received(submission: Submission) -> Received:
    return Received(submission.tick, submission.source, submission.plan, submission.final)
