"""The HTTP API of ladders."""

import asyncio
from collections.abc import Sequence
from functools import partial
from http import HTTPStatus
from typing import Annotated, Any

from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fogline.engine.geometry.grid import INT64_MAX
from fogline.engine.rules_toml import rules_as_toml
from fogline.server.api.callers import Callers, Endpoint
from fogline.server.api.json_io import json_response, read_body, token_of
from fogline.server.api.ladder_requests import (
    find_entrant,
    find_ladder,
    require_not_closed,
    unknown_entrant,
)
from fogline.server.api.ladder_summaries import (
    last_seen_ms,
    ranking,
    results_page,
    summarise_ladder,
)
from fogline.server.api.queries import Flag, Limit, Text, read_query
from fogline.server.errors import ApiError, conflict
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.ladder.roster import Person, first_token, rows_by_name
from fogline.server.ladder.scheduler import LadderScheduler
from fogline.server.ladder.settings import (
    LadderRequest,
    changed_ladder,
    hash_invitation,
    new_ladder,
)
from fogline.server.match.roster import check_player_name, numbered
from fogline.server.storage.ladder_rows import Ladder, LadderStatus, StoredEntrant
from fogline.server.tokens import new_token, token_matches

_RESULTS_OF_AN_ENTRANT = 20
_Count = Annotated[int, Meta(ge=0, le=INT64_MAX)]


class _SignUp(Struct, forbid_unknown_fields=True):
    name: str
    invitation: str | None = None


class _Roster(Struct, forbid_unknown_fields=True):
    entrants: Annotated[list[Person], Meta(max_length=10_000)]


class _Prune(Struct, forbid_unknown_fields=True):
    keep: _Count = 1000


class _ResultsQuery(Struct):
    limit: Limit = 50
    before: Annotated[_Count | None, Meta(description="an earlier page's `next`")] = None
    entrant: Text = None


class _EntrantQuery(Struct):
    removed: Flag = None


class LadderApi:
    def __init__(self, matches: MatchRegistry, live: LadderScheduler, callers: Callers) -> None:
        self._bots, self._live, self._callers = matches.bots, live, callers
        self._limits, self._store = matches.services.limits, matches.services.store
        self._ladders, self._changing = self._store.ladders, asyncio.Lock()

    def routes(self) -> list[Route]:
        one = "/api/ladders/{ladder}"
        entrant = f"{one}/entrants/{{name}}"
        table: list[tuple[str, str, Endpoint]] = [
            ("POST", "/api/ladders", self._create),
            ("GET", "/api/ladders", self._list),
            ("GET", one, self._show),
            ("PATCH", one, self._change),
            ("GET", f"{one}/contest.toml", self._contest_file),
            ("POST", f"{one}/roster", self._add_roster),
            ("GET", f"{one}/roster", self._show_roster),
            ("POST", f"{one}/pause", partial(self._set_status, "paused")),
            ("POST", f"{one}/resume", partial(self._set_status, "running")),
            ("POST", f"{one}/close", partial(self._set_status, "closed")),
            ("POST", f"{one}/prune", self._prune),
            ("GET", f"{one}/results", self._results),
            ("POST", f"{one}/entrants", self._sign_up),
            ("GET", entrant, self._show_entrant),
            ("DELETE", entrant, self._remove_entrant),
            ("POST", f"{entrant}/token", self._renew_token),
            ("POST", f"{entrant}/version", self._mark_version),
        ]
        return self._callers.routes(table)

    async def _create(self, request: Request) -> Response:
        self._callers.require_admin(request)
        asked = await read_body(request, LadderRequest, self._limits.admin_body_bytes)
        ladder = await asyncio.to_thread(new_ladder, asked)  # Its checks may generate maps.
        await self._check_hosting(ladder)
        if not await self._ladders.add(ladder, self._house_bots(ladder)):
            raise conflict("NAME_TAKEN", f"there is a ladder {ladder.name} already")
        await self._live.refresh(ladder.name)
        return await self._ladder_response(request, ladder, HTTPStatus.CREATED)

    async def _change(self, request: Request) -> Response:
        self._callers.require_admin(request)
        changes = await read_body(request, dict[str, Any], self._limits.admin_body_bytes)
        async with self._changing:
            old = await self._ladder(request)
            require_not_closed(old)
            new = await asyncio.to_thread(changed_ladder, old, changes)
            if not old.config.hosted:
                await self._check_hosting(new)
            entrants = {e.name: e.bot for e in await self._ladders.entrants(old.name)}
            house_bots = {name: bot for name, bot in entrants.items() if bot}
            if "house_bots" in changes:
                house_bots = self._house_bots(new, [n for n, bot in entrants.items() if not bot])
            has_new_rules = new.config.settings.ruleset() != old.config.settings.ruleset()
            await self._ladders.save_config(new, house_bots, resets_ratings=has_new_rules)
        await self._live.refresh(new.name)
        return await self._ladder_response(request, new)

    def _house_bots(self, ladder: Ladder, taken: Sequence[str] = ()) -> dict[str, str]:
        """By the name that each plays under."""
        house_bots: dict[str, str] = {}
        for bot in ladder.config.house_bots:
            self._bots.check_known(bot)
            house_bots[numbered(bot, [*house_bots, *taken])] = bot
        return house_bots

    async def _check_hosting(self, ladder: Ladder) -> None:
        if ladder.config.hosted:
            hosting, cause = self._live.hosting, "only `fogline serve` runs hand-ins"
            if why := await hosting.runner.why_unusable() if hosting else cause:
                raise conflict("NO_SANDBOX", f"this server cannot host a ladder: {why}")

    async def _contest_file(self, request: Request) -> Response:
        settings = (await self._ladder(request)).config.settings
        text = f"{rules_as_toml(settings.ruleset(), settings.public())}\n"
        return Response(text, headers={"Cache-Control": "no-store"}, media_type="application/toml")

    async def _list(self, request: Request) -> Response:
        ladders, counts = await self._ladders.all(), await self._ladders.entrant_counts()
        base_url = self._callers.base_url(request)
        summaries = [
            summarise_ladder(one, counts.get(one.name, 0), base_url, self._limits)
            for one in ladders
        ]
        return json_response({"ladders": summaries})

    async def _show(self, request: Request) -> Response:
        return await self._ladder_response(request, await self._ladder(request))

    async def _set_status(self, status: LadderStatus, request: Request) -> Response:
        self._callers.require_admin(request)
        ladder = await self._ladder(request)
        if status != "closed":
            require_not_closed(ladder)
        await self._ladders.save_status(ladder.name, status)
        await self._live.refresh(ladder.name)
        return await self._show(request)

    async def _prune(self, request: Request) -> Response:
        self._callers.require_admin(request)
        ladder = await self._ladder(request)
        keep = (await read_body(request, _Prune, self._limits.hello_bytes)).keep
        return json_response({"pruned": await self._store.prune(ladder.name, keep)})

    async def _results(self, request: Request) -> Response:
        query = read_query(request, _ResultsQuery)
        if query.entrant is not None:
            check_player_name(query.entrant)
        name = (await self._ladder(request)).name
        found = await self._ladders.results(name, query.limit + 1, query.before, query.entrant)
        return json_response(results_page(found, query.limit))

    async def _sign_up(self, request: Request) -> Response:
        ladder = await self._ladder(request)
        self._callers.check_join(request, ladder.config.open)
        asked = await read_body(request, _SignUp, self._limits.hello_bytes)
        require_not_closed(ladder)
        is_admin = self._callers.is_admin(request)
        if not is_admin:
            _check_invitation(ladder, asked.invitation)
        check_player_name(asked.name)
        if await self._ladders.is_name_taken(ladder.name, asked.name):
            raise _name_taken(asked.name)
        token = new_token()
        if not await self._ladders.add_entrant(ladder, asked.name, token, even_if_full=is_admin):
            require_not_closed(await self._ladder(request))
            if await self._ladders.is_name_taken(ladder.name, asked.name):
                raise _name_taken(asked.name)
            raise conflict("LADDER_FULL", f"all {ladder.config.max_entrants} places are taken")
        await self._live.refresh(ladder.name)
        return self._token_response(request, ladder, asked.name, token, HTTPStatus.CREATED)

    async def _add_roster(self, request: Request) -> Response:
        self._callers.require_admin(request)
        people = (await read_body(request, _Roster, self._limits.admin_body_bytes)).entrants
        async with self._changing:
            ladder = await self._ladder(request)
            require_not_closed(ladder)
            stored = await self._ladders.roster(ladder.name)
            house = [e.name for e in await self._ladders.entrants(ladder.name) if e.bot]
            rows = await asyncio.to_thread(rows_by_name, people, stored, house)
            tokens = {name: first_token(token_of(request) or "", row) for name, row in rows.items()}
            await self._ladders.save_roster(ladder.name, rows, tokens)
        await self._live.refresh(ladder.name)
        hashes = {e.name: e.token_hash for e in await self._ladders.entrants(ladder.name)}
        entrants = [
            self._links(request, ladder, name, token)
            if token_matches(token, hashes.get(name, b""))
            else {"name": name, "token": None, "url": None, "link": None}
            for name, token in tokens.items()
        ]
        return json_response({"added": len(rows.keys() - stored), "entrants": entrants})

    async def _show_roster(self, request: Request) -> Response:
        self._callers.require_admin(request)
        rows = await self._ladders.roster((await self._ladder(request)).name)
        return json_response({name: row.columns for name, row in rows.items() if row})

    async def _show_entrant(self, request: Request) -> Response:
        stored, name = await self._ladder(request), request.path_params["name"]
        ladder, ranked_by = stored.name, stored.ranked_by
        with_removed = bool(read_query(request, _EntrantQuery).removed)
        entrants = await self._ladders.entrants(ladder, ranked_by, with_removed)
        rows = ranking(entrants, ranked_by, self._live.online(ladder))
        for entrant, row in zip(entrants, rows, strict=True):
            if entrant.name == name:
                found = await self._ladders.results(ladder, _RESULTS_OF_AN_ENTRANT + 1, None, name)
                row["last_seen_ms"] = last_seen_ms(entrant, found)
                row["history"] = await self._ladders.history(ladder, entrant)
                row["head_to_head"] = await self._ladders.head_to_head(ladder, name)
                return json_response(row | results_page(found, _RESULTS_OF_AN_ENTRANT))
        raise unknown_entrant(name)

    async def _remove_entrant(self, request: Request) -> Response:
        self._callers.require_admin(request)
        ladder, entrant = await self._entrant(request)
        await self._ladders.remove_entrant(ladder.name, entrant.name)
        await self._live.refresh(ladder.name)
        return Response(status_code=HTTPStatus.NO_CONTENT)

    async def _renew_token(self, request: Request) -> Response:
        self._callers.require_admin(request)
        ladder, entrant = await self._entrant(request)
        _require_changeable(ladder, entrant)
        token = new_token()
        await self._ladders.save_token(ladder.name, entrant.name, token)
        await self._live.refresh(ladder.name)
        return self._token_response(request, ladder, entrant.name, token, HTTPStatus.OK)

    async def _mark_version(self, request: Request) -> Response:
        ladder, entrant = await self._entrant(request)
        if not token_matches(token_of(request), entrant.token_hash):
            self._callers.require_admin(request, f"{entrant.name}'s token or the admin's")
        _require_changeable(ladder, entrant)
        version = await self._ladders.mark_version(ladder.name, entrant)
        await self._live.refresh(ladder.name)
        return json_response({"name": entrant.name, "version": version})

    async def _ladder(self, request: Request) -> Ladder:
        return await find_ladder(self._ladders, request)

    async def _entrant(self, request: Request) -> tuple[Ladder, StoredEntrant]:
        ladder = await self._ladder(request)
        return ladder, await find_entrant(self._ladders, ladder, request.path_params["name"])

    async def _ladder_response(
        self, request: Request, ladder: Ladder, status: HTTPStatus = HTTPStatus.OK
    ) -> Response:
        entrants = await self._ladders.entrants(ladder.name, ladder.ranked_by, with_removed=True)
        rows = list(ranking(entrants, ladder.ranked_by, self._live.online(ladder.name)))
        ranked, base_url = [r for r in rows if not r["removed"]], self._callers.base_url(request)
        summary = summarise_ladder(ladder, len(ranked), base_url, self._limits)
        summary["disqualified"] = [row for row in rows if row["removed"] == "disqualified"]
        return json_response(summary | {"ranking": ranked}, status)

    def _token_response(
        self, request: Request, ladder: Ladder, name: str, token: str, status: HTTPStatus
    ) -> Response:
        return json_response(self._links(request, ladder, name, token), status)

    def _links(self, request: Request, ladder: Ladder, name: str, token: str) -> dict[str, str]:
        page = f"{self._callers.base_url(request)}/ladders/{ladder.name}"
        url, link = f"ws{page.removeprefix('http')}/play", f"{page}/entrants/{name}#token={token}"
        return {"name": name, "token": token, "url": url, "link": link}


def _check_invitation(ladder: Ladder, code: str | None) -> None:
    needed = ladder.config.invitation_hash
    if needed and hash_invitation(code or "") != needed:
        cause = "that is not the invitation code" if code else "this needs an invitation code"
        raise ApiError(HTTPStatus.FORBIDDEN, "WRONG_INVITATION", cause)


def _require_changeable(ladder: Ladder, entrant: StoredEntrant) -> None:
    require_not_closed(ladder)
    if entrant.bot:
        raise conflict("HOUSE_BOT", f"{entrant.name} is a house bot, which the server runs itself")


def _name_taken(name: str) -> ApiError:
    advice = "if it is yours and you have lost its token, ask the organiser for a new link"
    return conflict("NAME_TAKEN", f"the name {name} is taken on this ladder; {advice}")
