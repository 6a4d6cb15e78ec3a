"""A raw client of the gateway."""

import json
from uuid import uuid4

import pytest
import websockets

COMMANDS, SOCKET = "/api/v1/game/commands", "/api/v1/game/ws"


class Agent:
    def __init__(self, match, name, prefix="", live=None):
        self.live, self.token, self.prefix = live or match.live, match.tokens[name], prefix

    def headers(self, **replaced):
        """A value of None leaves the header out."""
        headers = {
            "authorization": f"Bearer {self.token}",
            "content_type": "application/json",
            "idempotency_key": str(uuid4()),
        } | replaced
        return {name.replace("_", "-"): v for name, v in headers.items() if v is not None}

    async def send(self, content, **headers):
        url = self.prefix + COMMANDS
        return await self.live.public.post(url, content=content, headers=self.headers(**headers))

    async def post(self, tick, plan=None, **headers):
        return await self.send(json.dumps({"tick": tick, **(plan or {})}), **headers)

    async def connect(self, until="state", **headers):
        url = f"ws://127.0.0.1:{self.live.port}{self.prefix}{SOCKET}"
        wire = await self.live.open(url, text=True, additional_headers=self.headers(**headers))
        if until:
            await wire.next(until)
        return wire

    async def declined(self, **headers):
        """The response to a handshake that fails."""
        with pytest.raises(websockets.InvalidStatus) as caught:
            await self.connect(**headers)
        return caught.value.response


def outcome(response):
    body = response.json() if hasattr(response, "json") else json.loads(response.body)
    return response.status_code, body


def not_accepted(error, **fields):
    return {"accepted": False, "error": error, **fields}
