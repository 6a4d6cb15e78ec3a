"""The client that watches."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from fogline.protocol.client.match_client import MatchClient
from fogline.protocol.client.reconnecting import ConnectionFailed, split_links
from fogline.protocol.client_messages import Hello, Look, Region
from fogline.protocol.codec import VERSION
from fogline.protocol.diffs.skipping import with_skipped
from fogline.protocol.diffs.spectator import Scene, SceneDecoder


class Spectator(MatchClient[Scene]):
    """Iterating yields a `Scene` per tick, until the match ends. A slow reader skips ticks."""

    def __init__(self, addresses: Sequence[str], hello: Hello, reconnect_seconds: float) -> None:
        super().__init__(addresses, hello, reconnect_seconds)
        self._look: Look | None = None
        self._received_tick = 0

    @property
    def delay_ticks(self) -> int:
        """How far the scenes lag behind the match."""
        return self._welcome.delay_ticks or 0

    async def look(self, *, region: Region | None = None, player: str | None = None) -> None:
        """From now on see `region`, as (x0, y0, x1, y1), or what one player sees.

        If the server refuses, the iteration raises `ConnectionFailed`.
        """
        self._look = Look(region, player)
        await self._send(self._look)

    async def _resume(self) -> None:
        if self._look:
            await self._send(self._look)

    def _handle_frame(self, frame: dict[str, Any]) -> None:
        if frame["type"] == "snapshot":
            self._decoder = SceneDecoder(self._rules, self._welcome.words)
        scene, skipped = self._decoder.scene(frame), self._newest
        if scene.tick != self._received_tick:
            if skipped and skipped.tick < scene.tick:  # Ticks go back after a restore.
                events = with_skipped(skipped.events, scene.events)
                news = with_skipped(skipped.news, scene.news)
                scene = replace(scene, events=events, news=news)
            self._received_tick, self._newest = scene.tick, scene
        elif skipped:
            self._newest = replace(scene, events=skipped.events, news=skipped.news)

    def _handle_answer(self, message: dict[str, Any]) -> None:
        raise ConnectionFailed(message["error"], message["message"])


def watch(
    url: str | Sequence[str], token: str | None = None, *, reconnect_seconds: float = 300
) -> Spectator:
    """Watch a match: `async with watch(url) as match`.

    The watch or admin token, given here or in the link's fragment, shows it live. Without one
    the match must have a `spectator_delay`.
    """
    addresses, linked_token = split_links(url)
    return Spectator(addresses, Hello(VERSION, token or linked_token), reconnect_seconds)
