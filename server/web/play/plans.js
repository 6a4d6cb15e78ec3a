// A plan as it is sent, and as a map of actions by object.

/** @import { Plan } from "../board/orders.js" */
/** @import { Action } from "../text/events.js" */
/** @import { Piece } from "../protocol/types.js" */

/** Given during a route, these run on arrival. A route given after one starts a tick later. */
const WORK = ["HARVEST", "DEPOSIT", "PICKUP_BEACON", "SPAWN", "HEAL", "REPAIR_SHIELD"];

/** @param {Action | null} action */
export const isWork = (action) => WORK.includes(action?.type ?? "");

/**
 * As it was given: without the target that an explorer has picked.
 * @param {Piece} piece
 * @returns {Action | null}
 */
export const standingOrderOf = ({ order = null }) =>
  order?.type === "EXPLORE" ? { type: order.type } : order;

/** The Core's key in a map of actions. A Unit's key is its id. */
export const CORE = "core";

/** @param {Plan} plan */
export function actionsOf({ unit_actions, core_action }) {
  const actions = new Map(Object.entries(unit_actions ?? {}));
  return core_action ? actions.set(CORE, core_action) : actions;
}

/** @param {Map<string, Action>} actions */
export function planOf(actions) {
  const { [CORE]: core_action, ...unit_actions } = Object.fromEntries(actions);
  return { unit_actions, core_action };
}

/** @param {Action | null} [action] The server's copy may order or leave out fields differently. */
const textOf = (action) =>
  JSON.stringify(
    Object.entries(action ?? {})
      .filter(([, value]) => value !== null && value !== undefined)
      .sort(),
  );

/** @type {(a?: Action | null, b?: Action | null) => boolean} */
export const sameAction = (a, b) => textOf(a) === textOf(b);

/** @param {Map<string, Action>} actions Equal plans give equal text. */
export const fingerprintOf = (actions) =>
  [...actions]
    .map(([key, action]) => key + textOf(action))
    .sort()
    .join();
