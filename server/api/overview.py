"""A match with a bounded number of its seats and standings, for clients that poll."""

from typing import Any

from starlette.requests import Request

from fogline.engine.model.standings import Standing
from fogline.server.api.json_io import token_of
from fogline.server.api.summaries import summarise, summarise_entry
from fogline.server.errors import invalid
from fogline.server.hosting.access import SeatStatus
from fogline.server.hosting.registry import MatchRegistry

_ROWS, _MOST_ROWS = 20, 200


async def overview(registry: MatchRegistry, request: Request) -> dict[str, Any]:
    match_id, token, query = request.path_params["id"], token_of(request), request.query_params
    most, search = _limit(query.get("limit")), query.get("search", "").strip().lower()
    if query.get("connected") not in (None, "true", "false"):
        raise invalid("MALFORMED", "connected is true or false")
    # A search needs the whole table, and two rows tell a win from a draw.
    most_ranked = None if search else max(most, 2)
    viewer: dict[str, Any] = {
        "admin": registry.services.is_admin(token),
        "live": False,
        "player": None,
    }
    if runner := registry.runner(match_id):
        summary, seats = summarise(runner, token, most_ranked), runner.seats()
        unclaimed = runner.unclaimed_players()
        viewer["live"] = registry.services.may_watch_live(runner.stored, token)
        viewer["player"] = runner.player_with_token(token)
    else:
        summary = summarise_entry(registry, await registry.entry(match_id), token, most_ranked)
        seats, unclaimed = [SeatStatus(name) for name in summary["players"]], []
    del summary["players"]
    ranked: list[Standing] = summary["standings"]
    found = [seat for seat in seats if search in seat.name]
    if "connected" in query:
        found = [seat for seat in found if seat.connected == (query["connected"] == "true")]
    return summary | {
        "standings": [row for row in ranked if search in row.name][:most],
        "leaders": [row for row in ranked if row.name not in summary.get("forfeits", ())][:2],
        "seats": found[:most],
        "seats_found": len(found),
        "seated": len(seats),
        "connected": sum(seat.connected for seat in seats),
        "unclaimed": unclaimed[:most],
        "viewer": viewer,
    }


def _limit(given: str | None) -> int:
    try:
        most = _ROWS if given is None else int(given)
    except ValueError:
        most = 0
    if not 1 <= most <= _MOST_ROWS:
        raise invalid("MALFORMED", f"limit is 1 to {_MOST_ROWS}")
    return most
