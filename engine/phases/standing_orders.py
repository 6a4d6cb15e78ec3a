"""Standing orders: given and cancelled, planned through the owner's fog, and ended."""

from fogline.engine.model.pieces import Order
from fogline.engine.model.plans import Action
from fogline.engine.model.world import Entity
from fogline.engine.navigation.standing_orders import plan_orders
from fogline.engine.phases.tick import Tick
from fogline.engine.views.fog import ViewBuilder

_STANDING = ("MOVE_TO", "EXPLORE")


def take_orders(tick: Tick) -> None:
    """Any action replaces a Unit's order. Repeating the order changes nothing, not even a wait."""
    for action_type in tick.rules.unit_actions:
        for unit, action in tick.doing(action_type):
            if not _repeats(unit.order, action):
                _assign(
                    unit, Order(action_type, action.target) if action_type in _STANDING else None
                )


def plan_routes(tick: Tick) -> None:
    """The planner gets each owner's view, so a route cannot reveal what the fog hides."""
    world = tick.world
    owners = [p for p in world.players.values() if any(u.order for u in p.units.values())]
    if not owners:
        return
    fog = ViewBuilder(world)
    for player in owners:
        planned = plan_orders(fog.view(player))
        for unit in player.units.values():
            if unit.order:
                guidance = tick.guidance[unit] = planned[unit.id]
                unit.order = Order(unit.order.type, guidance.target)


def end_orders(tick: Tick) -> None:
    for unit, guidance in tick.guidance.items():
        if unit.removed:
            continue
        if guidance.failure:
            tick.report(unit, "ROUTE_FAILED", guidance.failure)
            _assign(unit, None)
        elif unit.position == guidance.ends_at:
            tick.report(unit, "ROUTE_COMPLETED")
            _assign(unit, None)


def _repeats(order: Order | None, action: Action) -> bool:
    return order is not None and order.type == action.type and action.target in (None, order.target)


def _assign(unit: Entity, order: Order | None) -> None:
    unit.order, unit.contests, unit.waits_through_tick = order, 0, 0
