"""From an API key, which is a player's token, to that player and its match."""

from dataclasses import dataclass
from weakref import WeakValueDictionary

from fogline.engine.rulesets import RULESETS
from fogline.server.arena_hero.errors import ArenaHeroError
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.hosting.runner import MatchRunner
from fogline.server.storage.store import StoredMatch
from fogline.server.tokens import bearer_token, hash_token

_BASES = ("modern", "classic")


@dataclass(frozen=True)
class AuthorizedPlayer:
    stored: StoredMatch
    name: str
    runner: MatchRunner | None
    """None if the match has finished, or could not be recovered."""


class Authorizer:
    def __init__(self, registry: MatchRegistry) -> None:
        self._registry, self._store = registry, registry.services.store
        # A cache, so that a running match's commands need no query. The runner checks each hit.
        self._runner_by_token: WeakValueDictionary[bytes, MatchRunner] = WeakValueDictionary()

    async def authorize(self, authorization: str | None, match_id: str | None) -> AuthorizedPlayer:
        """`match_id` is the one in the path, if any. Raises `ArenaHeroError` or `StoreError`."""
        token = bearer_token(authorization)
        player = await self._holder_of(token) if token else None
        if player is None or match_id not in (None, player.stored.id):
            raise ArenaHeroError("UNAUTHORIZED")
        return player

    async def _holder_of(self, token: str) -> AuthorizedPlayer | None:
        hashed = hash_token(token)
        cached = self._runner_by_token.pop(hashed, None)
        runner = self._live_runner(cached.id) if cached else None
        if runner is None:
            holder = await self._store.token_holder(token)
            if holder is None:
                return None
            if (runner := self._live_runner(holder.match_id)) is None:
                stored = await self._store.match(holder.match_id)
                return AuthorizedPlayer(stored, holder.name, None) if stored else None
        if name := runner.player_with_token(token):
            self._runner_by_token[hashed] = runner
            # Open the player's CPU account, so that its address is not charged for its requests.
            self._registry.services.scheduler.of_player(token)
            return AuthorizedPlayer(runner.stored, name, runner)
        return None

    def _live_runner(self, match_id: str) -> MatchRunner | None:
        runner = self._registry.runner(match_id)
        return runner if runner and not runner.is_finished() else None


def _base_of(stored: StoredMatch) -> str:
    """The name of the match's base ruleset. Building its `Rules` for each command would be slow."""
    if custom := stored.settings.custom_rules:
        return str(custom.get("base"))
    name = stored.settings.rules
    return RULESETS[name].base if name in RULESETS else name


def require_known_rules(stored: StoredMatch) -> None:
    if (base := _base_of(stored)) not in _BASES:
        served = f"rules that are based on {' or '.join(_BASES)}"
        cause = f"the Arena Hero API serves {served}, and this match's are based on {base}"
        raise ArenaHeroError("UNSUPPORTED_RULES", message=cause)
