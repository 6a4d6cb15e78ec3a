import { drawPlan } from "../board/orders.js";
import { drawLabel, drawRing } from "../board/shapes.js";
import { isFailedOrMissed, isMissed, playedPlan, subjectOf } from "./player-tick.js";

/** @import { Board } from "../board/board.js" */
/** @import { PlayerTick } from "./player-tick.js" */

const FAILURE_COLOUR = "#ff9a8a";

/**
 * A player's orders, with a cross on each object whose order comes to nothing.
 * @param {CanvasRenderingContext2D} context
 * @param {Board} board
 * @param {PlayerTick} playerTick
 * @param {string} colour
 */
export function drawPlayerTick(context, board, playerTick, colour) {
  const plan = playedPlan(playerTick);
  const standing = playerTick.objects.flatMap(({ id, order }) => (order ? [[id, order]] : []));
  const unit_actions = { ...Object.fromEntries(standing), ...plan.unit_actions };
  drawPlan(context, board, { ...plan, unit_actions }, colour, playerTick.name);
  const [failed, sizePx] = [
    playerTick.events.filter(isFailedOrMissed).map(subjectOf),
    board.camera.cellPx,
  ];
  for (const piece of playerTick.objects) {
    const [x, y] = board.pixelOf(piece.position);
    if (failed.includes(piece.id)) {
      drawRing(context, [x, y], sizePx * 0.55, FAILURE_COLOUR, 1.5);
      drawLabel(context, "✕", [x + sizePx * 0.45, y - sizePx * 0.45], FAILURE_COLOUR);
    }
    if (piece.type === "CORE" && isMissed(playerTick)) {
      drawLabel(context, "No plan", [x, y + sizePx * 0.75 + 8], FAILURE_COLOUR);
    }
  }
}
