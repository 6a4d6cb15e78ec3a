"""A match with a bounded number of its seats and standings, for clients that poll."""

from typing import Any

from msgspec import Struct
from starlette.requests import Request

from fogline.engine.model.standings import Standing
from fogline.server.api.json_io import token_of
from fogline.server.api.queries import Flag, Limit, Text, read_query
from fogline.server.api.summaries import summarise, summarise_entry
from fogline.server.hosting.access import SeatStatus
from fogline.server.hosting.registry import MatchRegistry


class _Query(Struct):
    limit: Limit = 20
    search: Text = None
    connected: Flag = None


async def overview(registry: MatchRegistry, request: Request) -> dict[str, Any]:
    match_id, token = request.path_params["id"], token_of(request)
    query = read_query(request, _Query)
    most, search = query.limit, query.search or ""
    # A search needs the whole table, and two rows tell a win from a draw.
    most_ranked = None if search else max(most, 2)
    viewer: dict[str, Any] = {
        "admin": registry.services.is_admin(token),
        "live": False,
        "player": None,
    }
    if runner := registry.runner(match_id):
        summary, seats = summarise(runner, token, most_ranked), runner.access.seats()
        unclaimed = runner.unclaimed_players()
        viewer["live"] = registry.services.may_watch_live(runner.stored, token)
        viewer["player"] = runner.player_with_token(token)
    else:
        summary = summarise_entry(registry, await registry.entry(match_id), token, most_ranked)
        seats, unclaimed = [SeatStatus(name) for name in summary["players"]], []
    del summary["players"]
    ranked: list[Standing] = summary["standings"]
    found = [s for s in seats if search in s.name and query.connected in (None, s.connected)]
    return summary | {
        "standings": [row for row in ranked if search in row.name][:most],
        "leaders": ranked[:2],
        "seats": found[:most],
        "seats_found": len(found),
        "seated": len(seats),
        "connected": sum(seat.connected for seat in seats),
        "unclaimed": unclaimed[:most],
        "viewer": viewer,
    }
