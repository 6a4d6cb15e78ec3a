"""Standing orders: given and cancelled, planned from the owner's view, and ended."""

from fogline.engine.model.pieces import Order
from fogline.engine.model.plans import Action
from fogline.engine.model.world import Entity
from fogline.engine.navigation.standing_orders import plan_orders
from fogline.engine.phases.context import TickContext
from fogline.engine.views.fog import ViewBuilder

_STANDING = ("MOVE_TO", "EXPLORE")


def take_orders(tick: TickContext) -> None:
    """Any action replaces a Unit's order. Repeating the order keeps it and its wait."""
    for action_type in tick.rules.unit_actions:
        for unit, action in tick.with_action(action_type):
            if not _repeats(unit.order, action):
                _assign(
                    unit, Order(action_type, action.target) if action_type in _STANDING else None
                )


def plan_routes(tick: TickContext) -> None:
    """The planner gets each owner's view, so a route cannot reveal what the fog hides."""
    world = tick.world
    owners = [p for p in world.players.values() if any(u.order for u in p.units.values())]
    if not owners:
        return
    view_builder = ViewBuilder(world)
    for player in owners:
        planned = plan_orders(view_builder.view(player))
        for unit in player.units.values():
            if unit.order:
                order_steps = tick.order_steps[unit] = planned[unit.id]
                unit.order = Order(unit.order.type, order_steps.target)


def end_orders(tick: TickContext) -> None:
    for unit, order_steps in tick.order_steps.items():
        if unit.removed:
            continue
        if order_steps.failure:
            tick.report(unit, "ROUTE_FAILED", order_steps.failure)
            _assign(unit, None)
        elif unit.position == order_steps.ends_at:
            tick.report(unit, "ROUTE_COMPLETED")
            _assign(unit, None)


def _repeats(order: Order | None, action: Action) -> bool:
    return order is not None and order.type == action.type and action.target in (None, order.target)


def _assign(unit: Entity, order: Order | None) -> None:
    unit.order, unit.contests, unit.waits_through_tick = order, 0, 0
