"""`fogline demo --ladder`: built-in bots on a ladder that anyone may join."""

import asyncio
from itertools import cycle, islice
from typing import Any

from fogline.protocol import enter
from fogline.scripts.bots import HOUSE_BOTS
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.runtime import print_json, say
from fogline.scripts.embedded_server import serving
from fogline.scripts.ladder.playing import play_matches, result_line
from fogline.scripts.ladder.ranking import print_ranking
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.specs import BotSpec

_NAME = "demo"
# Otherwise built-in bots would finish matches far faster than the wall can play them.
_WATCHABLE = {"grace_seconds": 0.04}
_LINEUP = ("veteran", "champion", "raider", "farmer", "random")


async def demo_ladder(bots: int, settings: dict[str, Any], port: int, as_json: bool) -> None:
    """Until it is cancelled. It then closes the ladder, and prints the final ranking."""
    async with serving(port) as (server, _), Admin(server.url, server.admin_token) as admin:
        request = {
            "name": _NAME,
            "settings": _WATCHABLE | settings,
            "open": True,
            "house_bots": HOUSE_BOTS,
        }
        page = (await admin.ladder("POST", body=request))["url"]
        lineup = list(enumerate(islice(cycle(_LINEUP), bots), 1))
        entrants = [
            await admin.ladder("POST", _NAME, "entrants", body={"name": f"{bot}_{number}"})
            for number, bot in lineup
        ]
        say("The ranking:", f"  {page}", "The latest matches, for a classroom's wall:", err=True)
        say(f"  {page}/wall", "Sign up a bot of your own:", f"  {page}/join", err=True)
        say("Ctrl-C closes the ladder, and prints the final ranking.", "", err=True)
        try:
            await asyncio.gather(
                *(_play(bot, entrant) for (_, bot), entrant in zip(lineup, entrants, strict=True))
            )
        except asyncio.CancelledError:
            (print_json if as_json else print_ranking)(await admin.ladder("POST", _NAME, "close"))


async def _play(built_in: str, signed_up: dict[str, str]) -> None:
    name = signed_up["name"]
    spec = BotSpec(name, built_in, seed=name)
    async with enter(signed_up["url"], signed_up["token"]) as entrant:
        async for match, result in play_matches(spec, ProcessOptions(), entrant):
            say(f"{name}: {result_line(match, result)}", err=True)
