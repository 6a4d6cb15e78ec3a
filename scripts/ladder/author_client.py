"""What `fogline submit` and `fogline logs` share: an author's way to its own hand-ins."""

import re
import time
from typing import Any
from urllib.parse import urlencode

import click

from fogline.protocol import ConnectionFailed
from fogline.protocol.client.reconnecting import split_links
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.options import Command
from fogline.scripts.common.runtime import Failure, run, say

_LADDER_LINK = re.compile(r"ws(s?://.*?)/ladders/([^/?]+).*")
_URL = click.option(
    "--url",
    envvar="FOGLINE_URL",
    show_envvar=True,
    required=True,
    help="The ladder's address, or your personal link.",
)
_TOKEN = click.option(
    "--token", envvar="FOGLINE_TOKEN", show_envvar=True, help="Unless the link has one."
)


def author_flags(command: Command) -> Command:
    return _URL(_TOKEN(command))


class Author:
    def __init__(self, url: str, token: str | None) -> None:
        try:
            addresses, linked_token = split_links(url)
        except ConnectionFailed:
            addresses, linked_token = [""], None
        if not (found := _LADDER_LINK.fullmatch(addresses[0])):
            raise Failure("--url is a ladder's address, such as https://HOST/ladders/NAME")
        self._server, self._ladder, self._token = f"http{found[1]}", found[2], token or linked_token
        if not self._token:
            raise Failure("no token: set FOGLINE_TOKEN, or give your personal link as --url")

    def ladder(self) -> Any:
        return self._ask("GET", "")

    def hand_ins(self, entrant: str | None = None) -> Any:
        return self._ask("GET", f"/hand-ins?{urlencode({'entrant': entrant}) if entrant else ''}")

    def hand_in(self, file_name: str, archive: bytes) -> Any:
        query = urlencode({"name": file_name}, errors="replace")
        return self._ask("POST", f"/hand-ins?{query}", archive)

    def _ask(self, method: str, path: str, body: bytes | None = None) -> Any:
        async def request() -> Any:
            async with Admin(self._server, self._token, needs_token=False) as api:
                return (
                    await api.request(method, f"/api/ladders/{self._ladder}{path}", body)
                ).json()

        return run(request())


def local_time(milliseconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(milliseconds / 1000))


def print_indented(text: str | None) -> None:
    for line in (text or "").splitlines():
        say(f"  | {line}")
