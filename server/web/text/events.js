// Text about one player's objects: their actions, their events, and why an action failed.

import { plain } from "./status.js";

/** @import { GameEvent, Message } from "../protocol/types.js" */

/** @typedef {{type: string} & Record<string, any>} Action */

/** @param {string} code */
const lower = (code) => plain(code).toLowerCase();
/** @param {number[]} cell */
const at = (cell) => `[${cell.join(", ")}]`;

/** @type {Record<string, (action: Action) => string>} */
const ACTIONS = {
  MOVE: (action) => `Step ${lower(action.direction)}`,
  MOVE_TO: (action) => `Go to ${at(action.target)}`,
  START_MOVE: (action) => `Migrate ${lower(action.direction)}`,
  CANCEL_MOVE: () => "Stop migrating",
  SWEEP: (action) => `Sweep ${lower(action.direction)}`,
  SHOOT: (action) => `Shoot at ${at(action.expected_cell)}`,
  SPAWN: (action) => `Build a ${plain(action.unit_type)}`,
  PICKUP_BEACON: () => "Pick up the Beacon",
  DROP_BEACON: () => "Drop the Beacon",
  SELF_DESTRUCT: () => "Self-destruct",
};

/** @param {Action} action Or a standing order. */
export const describeAction = (action) => ACTIONS[action.type]?.(action) ?? plain(action.type);

/** @type {Record<string, string>} */
const REASONS = {
  ALREADY_CARRIED: "the Beacon is being carried already",
  BEACON_NOT_PRESENT: "the Beacon does not lie on its cell",
  CARGO_FULL: "it is carrying something already",
  CELL_UNIT_LIMIT: "the cell is full. Move one of your Units out of it first",
  CORE_ALREADY_MOVING: "it is migrating",
  CORE_DESTINATION_OCCUPIED: "an enemy is there",
  CORE_DESTINATION_OUT_OF_BOUNDS: "the world ends there",
  CORE_DESTINATION_TERRAIN_BLOCKED: "a Core cannot stand there",
  CORE_MOVING: "the Core is migrating",
  CORE_NOT_MOVING: "it is not migrating",
  CORE_NOT_PRESENT: "it is not on the Core's cell",
  CORE_RESOURCE_FULL: "the Core's storage is full. Build a Unit to make room",
  HP_FULL: "it is not hurt",
  IMPASSABLE: "that ground is impassable",
  INSUFFICIENT_RESOURCES: "there are not enough resources",
  MOVE_BLOCKED_TERRAIN: "that ground is impassable",
  MOVE_CONTESTED: "an enemy wanted the same cell",
  MOVE_DEPENDENCY_FAILED: "the object in its way did not leave",
  MOVE_DESTINATION_OCCUPIED: "an enemy is there",
  MOVE_OUT_OF_BOUNDS: "the world ends there",
  MOVE_SWAP_BLOCKED: "an enemy came the other way",
  NO_LEGAL_SPAWN: "there is no room",
  NO_ROUTE: "no known way leads there",
  NOT_AT_OWN_CORE: "it is not on the Core's cell",
  NOT_BEACON_CARRIER: "it does not carry the Beacon",
  NOT_RESOURCE_CELL: "there is no resource on its cell",
  OUT_OF_BOUNDS: "that is outside the world",
  RESOURCE_DEPLETED: "another Worker took the resource",
  SEARCH_LIMIT: "the way is too long to plan",
  SHIELD_FULL: "the shield is full",
  TARGET_ID_REQUIRED: "a shot needs an enemy to aim at",
  TURNED_BACK: "objects in its way keep turning it back",
  UNIT_NOT_OWNED: "it is not one of your living Units",
  UNKNOWN_DESTINATION: "that cell is unexplored",
  WALLED_IN: "impassable ground shuts it off",
  WORKER_EMPTY: "it carries nothing",
};

/** @param {string} code A reason code. The result is a clause that can follow a colon. */
export const describeReason = (code) => REASONS[code] ?? lower(code);

/**
 * @param {GameEvent} failure
 */
const describeCause = ({ event_type: type, reason_code: reason }) =>
  type === "CORE_SPAWN_FAILED" && reason === "CELL_UNIT_LIMIT"
    ? "a Unit stands on its cell. Move that Unit off, and build again"
    : describeReason(reason ?? type);

/** @type {Record<string, string>} What could not be done. */
const FAILURES = {
  BEACON_DROP_FAILED: "drop the Beacon",
  BEACON_PICKUP_FAILED: "pick up the Beacon",
  CORE_ACTION_FAILED: "act",
  CORE_HEAL_FAILED: "heal",
  CORE_MOVE_FAILED: "migrate",
  CORE_MOVE_START_FAILED: "migrate",
  CORE_REPAIR_FAILED: "repair its shield",
  CORE_SPAWN_FAILED: "build",
  DEPOSIT_FAILED: "deposit",
  HARVEST_FAILED: "harvest",
  ROUTE_FAILED: "follow its order",
  UNIT_HEAL_FAILED: "heal",
  UNIT_MOVE_FAILED: "move",
};

/**
 * @typedef {object} Facts
 * @property {string} actor
 * @property {string} target
 * @property {Record<string, any>} values
 * @property {string} [reason]
 */

/** @type {(facts: Facts) => string} */
const healed = ({ actor, values }) => `${actor} healed ${values.amount} HP`;

/** @type {Record<string, (facts: Facts) => string>} */
const OUTCOMES = {
  BASIC_INCOME_PAID: ({ actor, values }) => `${actor} got ${values.amount} towards a new Worker`,
  BEACON_DROPPED: ({ actor }) => `${actor} dropped the Beacon`,
  BEACON_DROPPED_ON_DEATH: ({ actor }) => `${actor} died and lost the Beacon`,
  BEACON_HARVEST_BONUS: ({ values }) => `The Beacon added ${values.amount} to the harvest`,
  BEACON_PICKED_UP: ({ actor }) => `${actor} picked up the Beacon`,
  BEACON_RETURNED: ({ actor }) =>
    `${actor} took the Beacon too far. It is back at [0, 0], and a Unit that does so is destroyed`,
  CORE_DAMAGED: ({ target, values, reason }) =>
    `${target} took ${values.damage} damage${reason === "ATTACK" ? "" : " from unpaid upkeep"}`,
  CORE_DESTROYED: ({ target, values }) =>
    `${target} was destroyed${values.destroyed_by ? ` by ${values.destroyed_by.join(", ")}` : ""}`,
  CORE_HEAL_SUCCEEDED: healed,
  CORE_MOVE_CANCELLED: ({ actor }) => `${actor} stopped migrating`,
  CORE_MOVE_PROGRESS: ({ actor, values }) =>
    `${actor} is migrating (${values.progress}/${values.required})`,
  CORE_MOVE_STARTED: ({ actor, values }) => `${actor} set out for ${at(values.destination)}`,
  CORE_MOVE_SUCCEEDED: ({ actor }) => `${actor} migrated`,
  CORE_REPAIR_SUCCEEDED: ({ actor, values }) => `${actor} repaired its shield to ${values.shield}`,
  CORE_RESOURCE_OVERFLOW_DESTROYED: ({ values }) =>
    `${values.amount} resources no longer fitted, and were lost`,
  CORE_RESOURCES_CAPTURED: ({ actor, values }) => `${actor} looted ${values.amount} resources`,
  CORE_RESPAWNED: () => "A new Core was placed",
  CORE_SPAWN_SUCCEEDED: ({ actor, values }) =>
    `${actor} built a ${plain(values.unit_type)} for ${values.cost}`,
  DEPOSIT_SUCCEEDED: ({ actor, values }) => `${actor} deposited ${values.amount}`,
  DESTRUCTION_PARTICIPATION: ({ reason }) => `An enemy ${plain(reason ?? "UNIT")} was destroyed`,
  HARVEST_SUCCEEDED: ({ actor, values }) => `${actor} harvested ${values.amount}`,
  RESPAWN_DELAYED: () => "There is no room for a new Core yet",
  ROUTE_COMPLETED: ({ actor }) => `${actor} finished its order`,
  SHOT_HIT: ({ actor, target }) => `${actor} hit ${target}`,
  SHOT_MISSED: ({ actor }) => `${actor} missed`,
  SWEEP_RESOLVED: ({ actor, values }) =>
    `${actor} swept and hit ${values.targets_hit || "nothing"}`,
  UNIT_DAMAGED: ({ target, values }) =>
    values.hp ? `${target} took ${values.damage} damage` : `${target} was killed`,
  UNIT_HEAL_SUCCEEDED: healed,
  UNIT_MOVE_SUCCEEDED: ({ actor }) => `${actor} moved`,
  UNIT_SELF_DESTRUCTED: ({ actor }) => `${actor} self-destructed`,
  UPKEEP_PAID: ({ values }) => `Upkeep: paid ${values.paid} of ${values.due}`,
  WORKER_CARGO_DROPPED: ({ actor, values }) => `${actor} left a pile of ${values.amount}`,
};

/** @param {GameEvent} event */
export const isFailure = (event) => event.event_type in FAILURES;

/**
 * Describe an event in one sentence.
 * @param {GameEvent} event
 * @param {(id: string) => string} nameOf
 */
export function describeEvent(event, nameOf) {
  const { event_type: type, reason_code: reason, values = {} } = event;
  const [actor, target] = [event.actor_id, event.target_id].map((id) => (id ? nameOf(id) : ""));
  const words = isFailure(event)
    ? `${actor} could not ${FAILURES[type]}: ${describeCause(event)}`
    : (OUTCOMES[type]?.({ actor, target, values, reason }) ?? plain(type));
  return `${words.charAt(0).toUpperCase()}${words.slice(1)}.`;
}

/** @type {Record<string, string>} */
const REJECTIONS = {
  COMMAND_RATE_LIMITED: "you have changed them too often in this tick",
  COMMAND_WINDOW_CLOSED: "no tick is open",
  TICK_MISMATCH: "the tick was over",
};

/**
 * @param {Message} rejection
 * @param {(id: string) => string} nameOf
 */
export function describeRejection({ error, message, details = [] }, nameOf) {
  const causes = details.map(
    (/** @type {Message} */ { unit_id, reason }) =>
      `${unit_id ? nameOf(unit_id) : "Core"}: ${describeReason(reason)}`,
  );
  return `The server refused your orders. ${causes.join("; ") || `Cause: ${REJECTIONS[error] ?? message}`}.`;
}
