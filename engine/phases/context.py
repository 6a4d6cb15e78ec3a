"""What the phases of one tick share: the world, everyone's actions, and ways to emit events."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import Any, NamedTuple

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.events import Event
from fogline.engine.model.plans import Action, Plan
from fogline.engine.model.world import Entity, Player, World
from fogline.engine.navigation.standing_orders import OrderSteps


class DestroyedCore(NamedTuple):
    """A Core destroyed in combat."""

    core: Entity
    stock: int
    attackers: list[Entity]
    """For each hit, the Core of the player who dealt it."""


class TickContext:
    """Making one starts a tick: it clears the events of the tick before."""

    def __init__(self, world: World, plans: Mapping[str, Plan]) -> None:
        self.world = world
        self.rules = world.rules
        self.number = world.tick
        self.busy_cores: set[Entity] = set()
        self.arriving_cores: dict[Entity, Cell] = {}
        """Cores whose migration ends now, and where to."""
        self.order_steps: dict[Entity, OrderSteps] = {}
        """What was planned for each Unit with a standing order: per player, in id order."""
        self.beacon_just_dropped = False
        self.lost_objects: set[Player] = set()
        """The players who have lost an object since storage was last checked."""
        self.destroyed_cores: list[DestroyedCore] = []
        """In id order."""
        self._actions: dict[str, dict[Entity, Action]] = defaultdict(dict)
        for name, player in world.players.items():
            player.events = []
            player.newly_explored.clear()
            if player.core and player.core.migration:
                self.busy_cores.add(player.core)
            if plan := plans.get(name):
                self._collect(player, plan)

    def _collect(self, player: Player, plan: Plan) -> None:
        if player.core and plan.core_action:
            self._actions[plan.core_action.type][player.core] = plan.core_action
        actions, action_of = self._actions, plan.unit_actions.get
        for unit_id, unit in player.units.items():
            if action := action_of(unit_id):
                actions[action.type][unit] = action

    def with_action(self, action_type: str) -> Iterable[tuple[Entity, Action]]:
        """The living objects with this action: per player the Core, then Units in id order.

        A phase that removes objects must loop over a copy.
        """
        actions = self._actions.get(action_type)
        return actions.items() if actions else ()

    def actors(self, action_type: str) -> list[Entity]:
        """The living objects with this action, in id order."""
        actions = self._actions.get(action_type)
        return sorted(actions, key=attrgetter("id")) if actions else []

    def remove(self, entity: Entity) -> None:
        """Take an object off the board, and cancel its action."""
        self.world.remove(entity)
        self.lost_objects.add(entity.owner)
        for actions in self._actions.values():
            actions.pop(entity, None)

    def report(
        self,
        actor: Entity,
        event_type: str,
        reason: str | None = None,
        *,
        target: str | None = None,
        at: Cell | None = None,
        **values: Any,
    ) -> None:
        """Tell an object's owner what came of its action."""
        position = at or actor.position
        event = Event(self.number, event_type, reason, actor.id, target, position, values or None)
        actor.owner.events.append(event)

    def notify(
        self,
        player: Player,
        target: Entity,
        event_type: str,
        reason: str | None = None,
        **values: Any,
    ) -> None:
        """Tell a player what happened to an object."""
        player.events.append(
            Event(self.number, event_type, reason, None, target.id, target.position, values or None)
        )
