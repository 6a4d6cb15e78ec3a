"""The browser's pages: one HTML file, and the modules that it loads."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from fogline.server.errors import not_found

_FOLDER = Path(__file__).parents[1] / "web"
_PAGES = ("/", "/matches/{id}/watch", "/matches/{id}/play", "/matches/{id}/replay")
# Not left to the platform, which may call a module text/plain, and browsers then refuse it.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def page_routes() -> list[Route]:
    files = {
        file.relative_to(_FOLDER).as_posix(): file
        for file in _FOLDER.rglob("*")
        if file.suffix in _MEDIA_TYPES
    }

    async def page(_request: Request) -> Response:
        return FileResponse(_FOLDER / "page.html", headers=_HEADERS, media_type="text/html")

    async def static(request: Request) -> Response:
        file = files.get(request.path_params["name"])
        if file is None:
            raise not_found("NOT_FOUND", "there is no such file")
        return FileResponse(file, headers=_HEADERS, media_type=_MEDIA_TYPES[file.suffix])

    return [*(Route(path, page) for path in _PAGES), Route("/static/{name:path}", static)]
