"""The browser's pages: one HTML file, and the modules that it loads."""

import mimetypes
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

_FOLDER = Path(__file__).parents[1] / "web"
_PAGES = (
    *("/", "/matches", "/ladders"),
    *(f"/matches/{{id}}{page}" for page in ("", "/watch", "/play", "/replay")),
    *(f"/ladders/{{name}}{page}" for page in ("", "/join", "/wall", "/entrants/{entrant}")),
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


class _StaticFilesWithHeaders(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


def _page_route(path: str, advertise: str | None) -> Route:
    # A proxy may serve the pages under a path of its own, so the way to the root is relative.
    root = "../" * (path.count("/") - 1)
    template = Template((_FOLDER / "page.html").read_text(encoding="utf-8"))
    html = template.substitute(root=root, advertise=escape(advertise or ""))

    async def page(_request: Request) -> Response:
        return HTMLResponse(html, headers=_HEADERS)

    return Route(path, page)


async def _drop_final_slash(request: Request) -> Response:
    # Starlette's own redirect is absolute, and so would lose a proxy's path.
    return RedirectResponse("../" + quote(request.scope["path"].split("/")[-2]))


def page_routes(advertise: str | None) -> list[BaseRoute]:
    # Windows' registry may call .js text/plain, and browsers refuse to run such a module.
    mimetypes.add_type("text/javascript", ".js")
    static = Mount("/static", _StaticFilesWithHeaders(directory=_FOLDER))
    redirects = [Route(f"{path}/", _drop_final_slash) for path in _PAGES if path != "/"]
    return [*(_page_route(path, advertise) for path in _PAGES), *redirects, static]
