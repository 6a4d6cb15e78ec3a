"""Who sent a request: what they may do, and the address by which they know the server."""

from collections.abc import Awaitable, Callable, Iterable
from functools import lru_cache
from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fogline.server.api.json_io import FORWARDED, token_of
from fogline.server.errors import ApiError, unauthorized
from fogline.server.limits import TokenBucket
from fogline.server.services import Services

Endpoint = Callable[[Request], Awaitable[Response]]

_ADDRESSES_REMEMBERED = 10_000


class Callers:
    def __init__(self, services: Services, advertise: str | None, is_cluster: bool) -> None:
        self._services, self._advertise, self._is_cluster = services, advertise, is_cluster
        self._join_rate_of: Callable[[str], TokenBucket] = lru_cache(_ADDRESSES_REMEMBERED)(
            lambda _address: TokenBucket(services.limits.joins_per_second, burst_seconds=10)
        )

    def routes(self, table: Iterable[tuple[str, str, Endpoint]]) -> list[Route]:
        """From methods, paths and endpoints."""
        return [Route(path, endpoint, methods=[method]) for method, path, endpoint in table]

    def is_admin(self, request: Request) -> bool:
        return self._services.is_admin(token_of(request))

    def require_admin(self, request: Request, needed: str = "the admin token") -> None:
        if not self.is_admin(request):
            raise unauthorized(needed)

    def check_join(self, request: Request, is_open: bool) -> None:
        """The admin may always add a player. Others may if it is open, within a rate limit."""
        if not is_open:
            self.require_admin(request)
        elif not self.is_admin(request):
            address = request.client.host if request.client else ""
            if not self._join_rate_of(address).take(self._services.clock()):
                too_many = "too many joins from this address; try again in a moment"
                raise ApiError(HTTPStatus.TOO_MANY_REQUESTS, "RATE_LIMITED", too_many)

    def base_url(self, request: Request) -> str:
        asked = request.headers.get(FORWARDED) if self._is_cluster else None
        return (asked or self._advertise or str(request.base_url)).rstrip("/")
