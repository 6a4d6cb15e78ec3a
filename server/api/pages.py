"""The browser's pages: one HTML file, and the modules that it loads."""

import mimetypes
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

_FOLDER = Path(__file__).parents[1] / "web"
_PAGES = ("/", "/matches/{id}/watch", "/matches/{id}/play", "/matches/{id}/replay")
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


async def _page(_request: Request) -> Response:
    return FileResponse(_FOLDER / "page.html", headers=_HEADERS, media_type="text/html")


def page_routes() -> list[BaseRoute]:
    # Windows' registry may call .js text/plain, and browsers refuse to run such a module.
    mimetypes.add_type("text/javascript", ".js")
    static = Mount("/static", _StaticFilesWithHeaders(directory=_FOLDER))
    return [*(Route(path, _page) for path in _PAGES), static]
