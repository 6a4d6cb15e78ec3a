// A plan as it is sent, and as a map of actions by object.

/** @import { Plan } from "../board/orders.js" */
/** @import { Action } from "../text/events.js" */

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
