"""Finding the ladder and the entrant that a request names. Each raises `ApiError`."""

from starlette.requests import Request

from fogline.engine.text import quote
from fogline.server.errors import ApiError, conflict, not_found
from fogline.server.ladder.settings import is_ladder_name
from fogline.server.match.roster import is_player_name
from fogline.server.storage.ladder_rows import Ladder, StoredEntrant
from fogline.server.storage.ladders import LadderStore


async def find_ladder(store: LadderStore, request: Request) -> Ladder:
    name = request.path_params["ladder"]
    ladder = is_ladder_name(name) and await store.ladder(name)
    if not ladder:
        raise not_found("UNKNOWN_LADDER", f"there is no ladder {quote(name)}")
    return ladder


async def find_entrant(store: LadderStore, ladder: Ladder, name: str) -> StoredEntrant:
    entrant = is_player_name(name) and await store.entrant(ladder.name, name)
    if not entrant:
        raise unknown_entrant(name)
    return entrant


def unknown_entrant(name: str) -> ApiError:
    return not_found("UNKNOWN_ENTRANT", f"the ladder has no entrant {quote(name)}")


def require_not_closed(ladder: Ladder) -> None:
    if ladder.status == "closed":
        raise conflict("LADDER_CLOSED", f"the ladder {ladder.name} is closed")
