"""Everyone who is connected to one match: players, live spectators and delayed ones."""

from fogline.protocol.codec import Close
from fogline.server.hosting.delayed_feed import DelayedView
from fogline.server.hosting.player_feed import Table
from fogline.server.hosting.spectator_feed import Gallery


class Audience:
    def __init__(self, table: Table, live: Gallery, delayed: DelayedView | None) -> None:
        self._table = table
        self._galleries = [live, delayed.gallery] if delayed else [live]

    def tell(self, message: object) -> None:
        for follower in self._table.everyone():
            follower.tell(message)
        for gallery in self._galleries:
            gallery.tell(message)

    def close(self, code: Close) -> None:
        for follower in self._table.everyone():
            follower.close(code)
        for gallery in self._galleries:
            for watcher in gallery.watchers:
                watcher.link.close(code)
