// Marks for what objects have been told to do.

import { describeAction } from "../text/events.js";
import { drawLabel, drawLine, drawRing, INK } from "./shapes.js";

/** @import { Action } from "../text/events.js" */
/** @import { Cell, Point } from "../grid.js" */
/** @import { Board } from "./board.js" */

/** @typedef {{unit_actions?: Record<string, Action> | null, core_action?: Action | null}} Plan */

const ATTACK = "#ff8080";

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Board} board
 * @param {Plan} plan
 * @param {string} colour
 * @param {string} [player] Whose Core is meant, in a scene without fog.
 */
export function drawPlan(context, board, plan, colour, player) {
  /** @type {Set<string>} */
  const labelled = new Set();
  for (const piece of board.scene?.pieces ?? []) {
    const isOwn = piece.controlled || (player && piece.owner === player);
    const action =
      piece.type === "CORE" && isOwn ? plan.core_action : plan.unit_actions?.[piece.id];
    if (!action || drawAim(context, board, piece.position, action, colour)) continue;
    const [x, y] = board.pixelOf(piece.position);
    // Two in a cell get a line each.
    const belowPx = board.camera.cellPx * 0.6 + (labelled.has(`${piece.position}`) ? 22 : 8);
    labelled.add(`${piece.position}`);
    drawLabel(context, describeAction(action), [x, y + belowPx], colour);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Board} board
 * @param {Cell} cell
 * @param {Action} action
 * @param {string} colour
 * @returns {boolean} Whether the action points anywhere.
 */
function drawAim(context, board, cell, action, colour) {
  const { direction, target, expected_cell, type } = action;
  const aim = direction ? board.scene?.grid.step(cell, direction) : (target ?? expected_cell);
  if (!aim) return false;
  const [from, to, sizePx] = [board.pixelOf(cell), board.pixelOf(aim), board.camera.cellPx];
  const isAttack = type === "SWEEP" || type === "SHOOT";
  if (direction) drawArrow(context, from, to, isAttack ? ATTACK : colour, sizePx);
  else drawLine(context, [from, to], isAttack ? ATTACK : colour, 1.5, [2, 6]);
  if (isAttack || target) drawRing(context, to, sizePx * 0.4, isAttack ? ATTACK : colour, 2);
  return true;
}

/**
 * The arrow starts at the object's edge, so that it does not cover the object.
 * @param {CanvasRenderingContext2D} context
 * @param {Point} from
 * @param {Point} to
 * @param {string} colour
 * @param {number} sizePx
 */
function drawArrow(context, from, to, colour, sizePx) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  /** @type {(along: number, aside: number) => Point} */
  const point = (along, aside) => [
    from[0] + dx * along - dy * aside,
    from[1] + dy * along + dx * aside,
  ];
  const strokes = [point(0.42, 0), point(1, 0), point(0.8, 0.17), point(1, 0), point(0.8, -0.17)];
  drawLine(context, strokes, INK, sizePx / 10 + 3);
  drawLine(context, strokes, colour, Math.max(1.5, sizePx / 10));
}
