"""A bot that names no server, as many public ones do."""

import os
from urllib.parse import urlsplit

from arena_hero import ArenaHeroClient

with ArenaHeroClient(api_key=os.environ["ARENA_HERO_API_KEY"]) as client:
    # Nothing has been sent yet, and nothing may be unless it stays on this machine.
    for address in (client._config.command_url, client._config.websocket_url):
        if urlsplit(address).hostname != "127.0.0.1":
            raise SystemExit(f"not redirected: {address}")
    for turn in client.turns():
        turn.workers[0].deposit()
        turn.submit()
