"""A client for the admin routes of the HTTP API."""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import httpx
import msgspec

from fogline.protocol.client.reconnecting import is_loopback, split_links
from fogline.scripts.common.files import file_errors, read_text_file
from fogline.scripts.common.options import with_flags
from fogline.scripts.common.programs import join_command
from fogline.scripts.common.runtime import Failure
from fogline.server.tokens import hash_token, new_token, signature

TOKEN_FILE = Path("fogline.admin-token")
_LARGEST_TOKEN_FILE_BYTES = 2**14
_TIMEOUT_SECONDS = 120
_CRASH_REPORT_SECONDS = 5


def saved_token() -> str | None:
    with file_errors(TOKEN_FILE):
        if not TOKEN_FILE.exists():
            return None
    return read_text_file(TOKEN_FILE, _LARGEST_TOKEN_FILE_BYTES).strip()


def play_link(seat: dict[str, str]) -> str:
    """The link to a registered player's play page, which has the same path as its socket."""
    return f"http{seat['url'].removeprefix('ws')}#token={seat['token']}"


def bot_command(seat: dict[str, str]) -> str:
    """What plays a match's seat, or as a ladder's entrant, with BOT for the user to fill in."""
    words = ["fogline", "bot", "BOT", "--url", seat["url"]]
    return command_with_token("FOGLINE_TOKEN", seat["token"], words)


def command_with_token(variable: str, token: str, words: list[str]) -> str:
    """The token is in the environment, since anyone on the machine can list a command's words."""
    if sys.platform == "win32":
        quoted = token.replace("'", "''")
        return f"$env:{variable}='{quoted}'; {join_command(words)}"
    return f"{variable}={join_command([token])} {join_command(words)}"


class Refused(Failure):
    """The server answered with an error."""

    def __init__(self, code: str, message: str) -> None:
        cause = with_flags(message) if code == "INVALID_SETTINGS" else message
        super().__init__(f"{code}: {cause}")
        self.code = code


class Admin:
    def __init__(self, server_url: str, token: str | None, needs_token: bool = True) -> None:
        self._saved_token = saved_token() if needs_token and not token else None
        """Sent only once the server has proved that it has this token too."""
        if needs_token and not (token or self._saved_token):
            raise Failure(f"no admin token: give --admin-token, or run this beside {TOKEN_FILE}")
        self.url = server_url if "://" in server_url else f"http://{server_url}"
        try:
            self._http = httpx.AsyncClient(
                base_url=self.url,
                headers={b"Authorization": f"Bearer {token}".encode()} if token else None,
                timeout=_TIMEOUT_SECONDS,
                trust_env=not is_loopback(self.url),
            )
        except UnicodeEncodeError:
            raise Failure("the admin token or the server's address is not valid text") from None
        except (httpx.InvalidURL, ValueError) as error:
            raise Failure(f"{server_url} is not a server's address: {error}") from None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def create(self, settings: dict[str, Any]) -> Any:
        return (await self.request("POST", "/api/matches", settings)).json()

    async def register(self, match_id: str, name: str) -> Any:
        path = f"/api/matches/{match_id}/players"
        return (await self.request("POST", path, {"name": name})).json()

    async def control(self, match_id: str, verb: str) -> Any:
        """`start`, `pause`, `resume` or `stop`."""
        return (await self.request("POST", f"/api/matches/{match_id}/{verb}")).json()

    async def summary(self, match_id: str) -> Any:
        return (await self.request("GET", f"/api/matches/{match_id}")).json()

    async def replay(self, match_id: str) -> bytes:
        return (await self.request("GET", f"/api/matches/{match_id}/replay")).content

    async def ladder(self, method: str, *path: str, body: object = None) -> Any:
        """`path` follows `/api/ladders`. A name in it stays one part, whatever was typed."""
        if not all(part.strip(".") and "/" not in part for part in path):
            raise Failure("a name cannot be empty, or only dots, or have a slash in it")
        parts = (quote(part, errors="replace") for part in path)
        response = await self.request(method, "/".join(["/api/ladders", *parts]), body)
        return response.json() if response.content else None

    async def request(self, method: str, path: str, body: object = None) -> httpx.Response:
        try:
            if self._saved_token and "Authorization" not in self._http.headers:
                await self._use_saved_token(self._saved_token)
            content = body if isinstance(body, bytes | None) else msgspec.json.encode(body)
            response = await self._http.request(method, path, content=content)
        except (httpx.HTTPError, OverflowError) as error:
            raise Failure(f"no answer from {self.url} ({error}); is it running?") from None
        except UnicodeError:
            raise Failure("an argument is not valid text") from None
        if response.is_success:
            return response
        try:
            api_error = response.json()
            raise Refused(api_error["error"], api_error["message"])
        except (ValueError, KeyError, TypeError):
            raise Failure(f"{self.url} answered {response.status_code}, unlike Fogline") from None

    async def _use_saved_token(self, token: str) -> None:
        """The server's proof must name the address that was reached, or it may be another's."""
        key, nonce = hash_token(token), new_token()
        query = {"nonce": nonce, "signature": signature(key, nonce)}
        async with self._http.stream("GET", "/api/server/proof", params=query) as response:
            peer = response.extensions["network_stream"].get_extra_info("server_addr")
            await response.aread()
        addresses = [self.url.rstrip("/"), *([f"{peer[0]}:{peer[1]}"] if peer else [])]
        if not any(signature(key, f"{nonce} {address}") in response.text for address in addresses):
            cause = f"{self.url} has not proved that it is the server of this folder's {TOKEN_FILE}"
            raise Failure(f"{cause}; put its admin token in FOGLINE_ADMIN_TOKEN")
        self._http.headers.update({b"Authorization": f"Bearer {token}".encode()})


async def report_crash(seat_url: str, token: str | None) -> None:
    """Tell a match that a seat's bot has ended. A match that does not hear it will miss the bot."""
    addresses, linked_token = split_links(seat_url)
    for address in addresses:
        server, _, seat_path = f"http{address.removeprefix('ws')}".rpartition("/matches/")
        with suppress(Failure, TimeoutError):
            async with (
                asyncio.timeout(_CRASH_REPORT_SECONDS),
                Admin(server, token or linked_token, needs_token=False) as api,
            ):
                await api.request("POST", f"/api/matches/{seat_path.partition('/')[0]}/crash")
                return
