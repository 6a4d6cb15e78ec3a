from pathlib import Path
from typing import Any

import click

from fogline.scripts.common import options
from fogline.scripts.common.admin_client import Admin, bot_command, command_with_token, play_link
from fogline.scripts.common.files import scenario_setting
from fogline.scripts.common.runtime import Failure, print_json, run, say
from fogline.server.match.settings_request import SettingsRequest


@click.command(epilog="Example: fogline new --ticks 500 --pacing lockstep red blue")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@options.server
@options.admin_token
@options.rules
@options.seed
@options.scenario
@options.flags_of(SettingsRequest)
@options.as_json
def command(
    names: tuple[str, ...],
    server: str,
    admin_token: str | None,
    scenario: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Create a match, and print a token for each NAME."""
    settings = options.given(scenario=scenario_setting(scenario, flags["rules"]), **flags)
    match = run(_create(server, admin_token, settings, names))
    if as_json:
        return print_json(match)
    wanted = max(len(names), match["settings"]["min_players"])
    who = "its player is" if wanted == 1 else f"{wanted} players are"
    watch = ["fogline", "watch", match["watch_url"]]
    lines = [
        f"Match {match['id']} starts when {who} connected.",
        "",
        "Watch it live, in a browser or a terminal:",
        f"  {match['watch_link']}",
        f"  {command_with_token('FOGLINE_WATCH_TOKEN', match['watch_token'], watch)}",
    ]
    for seat in match["players"]:
        lines += ["", f"Play as {seat['name']}, in a browser or with a bot:"]
        lines += [f"  {seat['play_link']}", f"  {bot_command(seat)}"]
    return say(*lines)


async def _create(
    server: str, token: str | None, settings: dict[str, Any], names: tuple[str, ...]
) -> dict[str, Any]:
    async with Admin(server, token) as admin:
        match: dict[str, Any] = await admin.create(settings)
        try:
            players = [await admin.register(match["id"], name) for name in names]
        except Failure:
            await admin.request("DELETE", f"/api/matches/{match['id']}")
            raise
    players = [seat | {"play_link": play_link(seat)} for seat in players]
    link = f"{match['watch_url']}#token={match['watch_token']}"
    return match | {"players": players, "watch_link": link}
