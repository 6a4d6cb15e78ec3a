"""The players' connections to one match, and what each of them is sent."""

from collections.abc import Iterator
from typing import Protocol

from msgspec.structs import replace

from fogline.engine.model.standings import Standing
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.views.player_view import View
from fogline.protocol.codec import Close
from fogline.protocol.messages import End, Received, Source
from fogline.server.match.pacing import Slot
from fogline.server.match.state import Match, Submission
from fogline.server.services import Services

_STANDINGS_AT_THE_END = 100


class Follower(Protocol):
    """One connection of a player."""

    slot: Slot
    shown_tick: int

    def show(self, view: View, left_ms: int) -> None: ...

    def tell(self, message: object) -> None: ...

    def close(self, code: Close, reason: str = "") -> None: ...


class Table:
    def __init__(self, match: Match, services: Services) -> None:
        self.followers: dict[str, list[Follower]] = {}
        """Has no entry for a player without a connection."""
        self._match, self._clock, self._monitor = match, services.clock, services.monitor
        self._fog: ViewBuilder | None = None
        self._stored: dict[str, dict[Source, Submission]] = {}

    def everyone(self) -> list[Follower]:
        return [follower for followers in self.followers.values() for follower in followers]

    def add(self, follower: Follower) -> None:
        self.followers.setdefault(follower.slot[0], []).append(follower)
        self._match.pacer.connected(follower.slot)
        if self._monitor:
            self._monitor.players[follower.slot[0]].has_connected = True

    def remove(self, follower: Follower) -> None:
        name = follower.slot[0]
        self.followers[name].remove(follower)
        if not self.followers[name]:
            del self.followers[name]
        self._match.pacer.disconnected(follower.slot, self._clock())

    def open(self, fog: ViewBuilder) -> None:
        self._fog, self._stored = fog, {}

    def close(self) -> None:
        """The world is about to change, or the match to end: show nothing until `open`."""
        self._fog, self._stored = None, {}

    def publish(self) -> Iterator[None]:
        """Send the open tick to everyone, a player at a time."""
        for name in list(self.followers):
            self._show(name, self.followers.get(name, []))
            yield

    def catch_up(self, follower: Follower) -> None:
        """Send the open tick, and the plans that are stored for it."""
        name = follower.slot[0]
        self._show(name, [follower])
        for submission in self._stored.get(name, {}).values():
            follower.tell(_receipt(submission))

    def note_stored(self, submission: Submission, sender: Follower | None) -> None:
        self._stored.setdefault(submission.name, {})[submission.source] = submission
        for follower in self.followers.get(submission.name, ()):
            if follower is not sender:
                follower.tell(_receipt(submission))

    def tell_end(self, result: End) -> Iterator[None]:
        rows = {row.name: row for row in result.standings}
        for follower in self.everyone():
            follower.tell(trim_standings(result, rows.get(follower.slot[0])))
            yield

    def _show(self, name: str, followers: list[Follower]) -> None:
        view = None
        for follower in followers:
            # One who connects while a tick is being published has it already.
            if self._fog and follower.shown_tick != self._fog.world.tick:
                view = view or self._fog.view(self._match.player(name))
                follower.shown_tick = view.tick
                follower.show(view, self._match.left_ms(self._clock()))


def trim_standings(result: End, own: Standing | None = None) -> End:
    """The top of the table and the client's own row: thousands cannot each be sent all of it."""
    top = result.standings[:_STANDINGS_AT_THE_END]
    is_below = own and len(top) < len(result.standings) and all(row is not own for row in top)
    return replace(result, standings=[*top, own] if own and is_below else top)


def _receipt(submission: Submission) -> Received:
    return Received(submission.tick, submission.source, submission.plan, submission.final)
