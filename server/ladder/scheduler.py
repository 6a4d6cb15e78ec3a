"""The ladders that this server runs."""

from collections.abc import Collection


class LadderScheduler:
    def online(self, ladder: str) -> Collection[str]:
        """The entrants that are connected."""
        return ()

    async def refresh(self, ladder: str) -> None:
        """The stored ladder, or one of its entrants, has changed."""
