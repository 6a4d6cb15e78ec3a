"""The HTTP API."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import Any

from msgspec import Struct
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from fogline.engine.custom_rules import rules_as_spec
from fogline.engine.geometry.grid import INT64_MAX
from fogline.engine.model.rule_keys import RulesError
from fogline.engine.rules_toml import LARGEST_FILE_BYTES, rules_from_toml
from fogline.engine.rulesets import RULESETS
from fogline.server.api.callers import Callers, Endpoint
from fogline.server.api.health import health
from fogline.server.api.json_io import json_response, read_body, read_bytes, read_document, token_of
from fogline.server.api.overview import overview
from fogline.server.api.queries import Flag, Limit, Text, read_query
from fogline.server.api.summaries import summarise, summarise_entry
from fogline.server.errors import invalid, unauthorized
from fogline.server.hosting.hosted_bots import socket_url
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.hosting.runner import MatchRunner
from fogline.server.match.settings_request import read_settings
from fogline.server.replays.exporter import export_replay
from fogline.server.storage.match_filter import MatchFilter
from fogline.server.storage.rows import MatchEntry

_STANDINGS_IN_A_LIST = 10


class _NewPlayer(Struct, forbid_unknown_fields=True):
    name: str


class _NewBot(Struct, forbid_unknown_fields=True):
    bot: str


class _ListQuery(Struct):
    limit: Limit = 50
    cursor: Text = None
    finished: Flag = None
    started: Flag = None
    player: Text = None
    search: Text = None
    ladder: Text = None

    def before(self) -> tuple[int, str] | None:
        """The cursor's time of creation and match id."""
        if self.cursor is None:
            return None
        created_ms, _, match_id = self.cursor.rpartition("-")
        with suppress(ValueError):
            if match_id and abs(int(created_ms)) <= INT64_MAX:
                return int(created_ms), match_id
        raise invalid("MALFORMED", "cursor is an earlier page's `next`")


class Api:
    def __init__(
        self,
        registry: MatchRegistry,
        callers: Callers,
        remote_summary: Callable[[str, str | None], Awaitable[Any]] | None,
    ) -> None:
        """In a cluster, `remote_summary` asks another node about its match."""
        self._remote_summary = remote_summary
        self._registry, self._callers = registry, callers
        self._services = registry.services
        self._limits, self._store = registry.services.limits, registry.services.store

    def routes(self) -> list[Route]:
        one = "/api/matches/{id}"
        table: list[tuple[str, str, Endpoint]] = [
            ("POST", "/api/matches", self._create),
            ("GET", "/api/matches", self._list),
            ("GET", one, self._show),
            ("DELETE", one, self._delete),
            ("GET", f"{one}/overview", self._overview),
            ("POST", f"{one}/watch-token", self._renew_watch_token),
            ("POST", f"{one}/players", self._join),
            ("DELETE", f"{one}/players/{{name}}", self._remove_seat),
            ("POST", f"{one}/players/{{name}}/token", self._renew_token),
            ("POST", f"{one}/crash", self._report_crash),
            ("POST", f"{one}/bots", self._add_bot),
            ("POST", f"{one}/start", partial(self._control, MatchRunner.start)),
            ("POST", f"{one}/stop", partial(self._control, MatchRunner.stop)),
            ("POST", f"{one}/pause", partial(self._control, MatchRunner.pause)),
            ("POST", f"{one}/resume", partial(self._control, MatchRunner.resume)),
            ("GET", f"{one}/replay", self._replay),
            ("POST", "/api/rules", self._read_rules_file),
            ("GET", "/api/server", self._server_info),
            ("GET", "/healthz", self._health),
            ("GET", "/metrics", self._metrics),
        ]
        return self._callers.routes(table)

    async def _create(self, request: Request) -> Response:
        self._callers.require_admin(request)
        document = await read_document(request, self._limits.admin_body_bytes)
        # Checking a scenario that names many cells takes seconds.
        settings = await asyncio.to_thread(read_settings, document)
        runner, watch_token = await self._registry.create(settings)
        summary = summarise(runner, token_of(request))
        links = self._watch_links(request, runner.id, watch_token)
        return json_response(summary | links, HTTPStatus.CREATED)

    async def _list(self, request: Request) -> Response:
        query = read_query(request, _ListQuery)
        only = MatchFilter(query.finished, query.started, query.player, query.search, query.ladder)
        most, token = query.limit, token_of(request)
        found, total = await self._store.entries(query.before(), most + 1, only)
        remote = await self._remote_entries(token, found[:most])
        page = [
            remote.get(match.id)
            or summarise_entry(self._registry, match, token, _STANDINGS_IN_A_LIST)
            for match in found[:most]
        ]
        last = found[most - 1] if len(found) > most else None
        cursor = last and f"{last.created_ms}-{last.id}"
        return json_response({"matches": page, "next": cursor, "total": total})

    async def _remote_entries(self, token: str | None, page: list[MatchEntry]) -> dict[str, Any]:
        """Only these get tasks of their own, because a task's work is charged to nobody."""
        if (ask := self._remote_summary) is None:
            return {}
        ids = [match.id for match in page if not match.is_finished]
        summaries = await asyncio.gather(*(ask(match_id, token) for match_id in ids))
        return {
            match_id: summary | {"standings": summary["standings"][:_STANDINGS_IN_A_LIST]}
            for match_id, summary in zip(ids, summaries, strict=True)
            if summary
        }

    async def _show(self, request: Request) -> Response:
        match_id, token = request.path_params["id"], token_of(request)
        if runner := self._registry.runner(match_id):
            return json_response(summarise(runner, token))
        entry = await self._registry.entry(match_id)
        return json_response(summarise_entry(self._registry, entry, token))

    async def _overview(self, request: Request) -> Response:
        return json_response(await overview(self._registry, request))

    async def _delete(self, request: Request) -> Response:
        self._callers.require_admin(request)
        await self._registry.delete(request.path_params["id"])
        return Response(status_code=HTTPStatus.NO_CONTENT)

    async def _join(self, request: Request) -> Response:
        runner = await self._registry.unfinished(request.path_params["id"])
        self._callers.check_join(request, runner.stored.settings.open)
        name = (await read_body(request, _NewPlayer, self._limits.hello_bytes)).name
        return self._seat_response(
            request, name, await runner.access.register(name), HTTPStatus.CREATED
        )

    async def _renew_token(self, request: Request) -> Response:
        runner, name = await self._runner_for_admin(request), request.path_params["name"]
        token = await runner.access.renew_token(name)
        await self._void_if_rated(runner, "TOKEN_RENEWED")
        return self._seat_response(request, name, token, HTTPStatus.OK)

    async def _remove_seat(self, request: Request) -> Response:
        runner = await self._runner_for_admin(request)
        await runner.access.remove_seat(request.path_params["name"])
        await self._void_if_rated(runner, "SEAT_REMOVED")
        return Response(status_code=HTTPStatus.NO_CONTENT)

    async def _void_if_rated(self, runner: MatchRunner, cause: str) -> None:
        """A ladder's bot that the organiser throws out must not lose for that."""
        if runner.stored.ladder:
            await self._store.ladders.mark_void(runner.id, cause)
            await runner.stop()

    async def _report_crash(self, request: Request) -> Response:
        runner = await self._registry.unfinished(request.path_params["id"])
        if (name := runner.player_with_token(token_of(request))) is None:
            raise unauthorized("the token of a seat in this match")
        runner.report_crash(name)
        return Response(status_code=HTTPStatus.NO_CONTENT)

    async def _renew_watch_token(self, request: Request) -> Response:
        runner = await self._runner_for_admin(request)
        token = await runner.access.renew_watch_token()
        return json_response(self._watch_links(request, runner.id, token))

    async def _add_bot(self, request: Request) -> Response:
        runner = await self._runner_for_admin(request)
        bot = (await read_body(request, _NewBot, self._limits.hello_bytes)).bot
        name = await self._registry.bots.add_to(runner, bot)
        return json_response({"name": name, "bot": bot}, HTTPStatus.CREATED)

    async def _control(
        self, act: Callable[[MatchRunner], Awaitable[None]], request: Request
    ) -> Response:
        await act(await self._runner_for_admin(request))
        return await self._show(request)

    async def _replay(self, request: Request) -> Response:
        stored = await self._registry.stored(request.path_params["id"])
        if stored.result is None:
            self._callers.require_admin(request)
        return StreamingResponse(
            await export_replay(self._store, stored.id),
            media_type="application/gzip",
            headers={"Content-Disposition": f'attachment; filename="{stored.id}.fogline"'},
        )

    async def _read_rules_file(self, request: Request) -> Response:
        """For the lobby, since a browser reads no TOML."""
        self._callers.require_admin(request)
        source = await read_bytes(request, LARGEST_FILE_BYTES)
        try:
            rules, match = rules_from_toml(source.decode(json.detect_encoding(source)))
        except UnicodeDecodeError:
            raise invalid("INVALID_SETTINGS", "the file is not text; save it as UTF-8") from None
        except RulesError as error:
            raise invalid("INVALID_SETTINGS", str(error)) from None
        return json_response({"rules": rules_as_spec(rules), **match})

    async def _server_info(self, request: Request) -> Response:
        admin = self._callers.is_admin(request)
        return json_response(
            {"rulesets": list(RULESETS), "bots": self._registry.bots.names(), "admin": admin}
        )

    async def _health(self, _request: Request) -> Response:
        return await health(self._registry)

    async def _metrics(self, _request: Request) -> Response:
        report = generate_latest(self._services.metrics.registry)
        return Response(report, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def _runner_for_admin(self, request: Request) -> MatchRunner:
        self._callers.require_admin(request)
        return await self._registry.unfinished(request.path_params["id"])

    def _seat_response(
        self, request: Request, name: str, token: str, status: HTTPStatus
    ) -> Response:
        url = socket_url(self._callers.base_url(request), request.path_params["id"], "play")
        return json_response({"name": name, "token": token, "url": url}, status)

    def _watch_links(self, request: Request, match_id: str, token: str) -> dict[str, str]:
        url = f"{self._callers.base_url(request)}/matches/{match_id}/watch"
        return {"watch_token": token, "watch_url": url}
