"""Which node a request is for."""

import re

from fogline.server.cluster.node import Node

_NAMES_A_MATCH = re.compile(r"/(?:api/)?matches/([^/?]+)")
_NAMES_A_LADDER = re.compile(r"/(?:api/)?ladders/([^/?]+)")


async def owner_of(node: Node, path: str, token: str | None) -> str | None:
    """Another node's address, or None if this node should answer."""
    if named := _NAMES_A_MATCH.match(path):
        return await node.locate(named[1])
    if named := _NAMES_A_LADDER.match(path):
        return await node.ladders.locate(named[1])
    # The gateway's routes name no match. The token does.
    if token and path.startswith("/api/v1/"):
        holder = await node.registry.services.store.token_holder(token)
        if holder and (url := await node.locate(holder.match_id)):
            # Open the player's CPU account, so that its address is not charged for its requests.
            node.registry.services.scheduler.of_player(token)
            return url
    return None
