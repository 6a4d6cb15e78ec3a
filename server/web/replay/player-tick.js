// One player's part in a tick, as the `plans` message tells it.

import { isFailure } from "../text/events.js";

/** @import { Plan } from "../board/orders.js" */
/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { GameEvent, Piece } from "../protocol/types.js" */

/** @typedef {{text?: string, at?: Cell, unit?: string, cells?: Cell[], colour?: string}} Note */

/**
 * @typedef {object} PlayerTick
 * @property {string} name
 * @property {Piece[]} objects
 * @property {{AGENT?: Plan, MANUAL?: Plan}} sent
 * @property {GameEvent[]} events
 * @property {{reason: string, detail: string} | null} missed
 * @property {Note[]} [notes]
 * @property {string[]} [log] The lines that its bot printed.
 */

/**
 * Per object, a Manual action beats the Agent's.
 * @param {PlayerTick} playerTick
 * @returns {Plan}
 */
export const playedPlan = ({ sent: { AGENT, MANUAL } }) => ({
  unit_actions: { ...AGENT?.unit_actions, ...MANUAL?.unit_actions },
  core_action: MANUAL?.core_action ?? AGENT?.core_action,
});

/**
 * @param {Plan | undefined} plan
 * @param {Piece} piece
 */
export const actionOf = (plan, piece) =>
  piece.type === "CORE" ? plan?.core_action : plan?.unit_actions?.[piece.id];

/** @param {PlayerTick} playerTick A player without a Core has nothing to plan. */
export const isMissed = ({ missed, objects }) => Boolean(missed) && objects.length > 0;

/** @param {GameEvent} event */
export const isFailedOrMissed = (event) => isFailure(event) || event.event_type === "SHOT_MISSED";

/** @param {GameEvent} event The id of the object that it is about. */
export const subjectOf = (event) => event.actor_id ?? event.target_id;

/** @param {PlayerTick} playerTick */
export const hasNotes = ({ notes, log }) => Boolean(notes || log);

/**
 * The cell that a note is about: its object's, its own, or the last of its drawing.
 * @param {Note} note
 * @param {PlayerTick} playerTick
 * @param {Scene | null} scene
 */
export function cellOfNote({ unit, at, cells }, { objects }, scene) {
  const isTheUnit = (/** @type {Piece} */ piece) => piece.id === unit;
  const piece = unit ? (objects.find(isTheUnit) ?? scene?.pieces.find(isTheUnit)) : undefined;
  return piece?.position ?? at ?? cells?.at(-1);
}
