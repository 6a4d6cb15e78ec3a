"""Proving to a command that this server has the admin token, before the command sends it."""

import hmac

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fogline.server.api.json_io import json_response
from fogline.server.errors import unauthorized
from fogline.server.tokens import signature


def proof_route(admin_token_hash: bytes, advertise: str | None) -> Route:
    async def prove(request: Request) -> Response:
        nonce, signed = (request.query_params.get(key, "") for key in ("nonce", "signature"))
        # The caller signs first. Otherwise anyone could get a proof, and guess the token offline.
        if not hmac.compare_digest(signed.encode(), signature(admin_token_hash, nonce).encode()):
            raise unauthorized("a signature made with the admin token")
        # A proof names an address of this server, so that another server cannot pass it on.
        host, port = request.scope["server"]
        addresses = filter(None, [f"{host}:{port}", (advertise or "").rstrip("/")])
        proofs = [signature(admin_token_hash, f"{nonce} {address}") for address in addresses]
        return json_response({"proofs": proofs})

    return Route("/api/server/proof", prove)
