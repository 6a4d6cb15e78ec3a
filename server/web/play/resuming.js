// Whether a goal still holds after ticks, or plans, that were not this page's.

import { sameCell } from "../grid.js";
import { isFailure } from "../text/events.js";
import { isWork, sameAction, standingOrderOf } from "./plans.js";

/** @import { Action } from "../text/events.js" */
/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Piece } from "../protocol/types.js" */

/**
 * How the page left an object when it last planned for it.
 * @typedef {object} Left
 * @property {number} tick
 * @property {Cell} from
 * @property {Cell} to Where `action`, or a migration, takes it.
 * @property {Action | null} action
 * @property {number} [cargo]
 * @property {boolean} wasOffline The player gave the order without seeing the present position.
 */

/**
 * @param {Scene} scene
 * @param {Piece} piece
 * @param {Action | null} action
 * @param {boolean} wasOffline
 * @returns {Left}
 */
export function leftAs({ tick, grid }, { position, migration, cargo }, action, wasOffline) {
  const direction =
    action?.type === "CANCEL_MOVE" ? null : (action?.direction ?? migration?.direction);
  const to = direction ? grid.step(position, direction) : position;
  return { tick, from: position, to, action, cargo, wasOffline };
}

/** @type {(left: Left, order: Action) => boolean} */
export const isLastStep = ({ to }, { target }) => Boolean(target) && sameCell(to, target);

/**
 * After ticks that the page did not see: whether nothing but its own order has moved or used it.
 * @param {Scene} scene
 * @param {Piece} piece
 * @param {Action} order
 * @param {Left} left
 * @param {boolean} isInDoubt Whether the server may never have had the action.
 */
export function isAsLeft({ tick, events }, piece, order, left, isInDoubt) {
  const isAt = (/** @type {Cell} */ cell) => sameCell(piece.position, cell);
  if (sameAction(standingOrderOf(piece), order)) return true;
  const deeds = events.filter(({ actor_id }) => actor_id === piece.id);
  const mayBeBack = tick > left.tick + 1 && (deeds.length > 0 || isLastStep(left, order));
  if (isInDoubt && isAt(left.from) && !mayBeBack) return true;
  // The server kept this order, and keeps it no longer.
  if (sameAction(left.action ?? order, order)) return Boolean(order.target) && isAt(order.target);
  if (piece.type === "CORE") return isAt(piece.migration ? left.from : left.to);
  if (tick === left.tick + 1) return isAt(deeds.some(isFailure) ? left.from : left.to);
  return isAt(left.to) && !deeds.length && (isWork(left.action) || piece.cargo === left.cargo);
}
