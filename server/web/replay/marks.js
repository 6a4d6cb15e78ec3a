import { drawPlan } from "../board/orders.js";
import { drawLabel, drawRing } from "../board/shapes.js";
import { isInVain, isMissed, playedPlan, subjectOf } from "./plays.js";

/** @import { Board } from "../board/board.js" */
/** @import { Play } from "./plays.js" */

const TROUBLE = "#ff9a8a";

/**
 * A player's orders, with a cross on each object whose order comes to nothing.
 * @param {CanvasRenderingContext2D} context
 * @param {Board} board
 * @param {Play} play
 * @param {string} colour
 */
export function drawPlay(context, board, play, colour) {
  const plan = playedPlan(play);
  const standing = play.objects.flatMap(({ id, order }) => (order ? [[id, order]] : []));
  const unit_actions = { ...Object.fromEntries(standing), ...plan.unit_actions };
  drawPlan(context, board, { ...plan, unit_actions }, colour, play.name);
  const [failed, sizePx] = [play.events.filter(isInVain).map(subjectOf), board.camera.cellPx];
  for (const piece of play.objects) {
    const [x, y] = board.pixelOf(piece.position);
    if (failed.includes(piece.id)) {
      drawRing(context, [x, y], sizePx * 0.55, TROUBLE, 1.5);
      drawLabel(context, "✕", [x + sizePx * 0.45, y - sizePx * 0.45], TROUBLE);
    }
    if (piece.type === "CORE" && isMissed(play)) {
      drawLabel(context, "No plan", [x, y + sizePx * 0.75 + 8], TROUBLE);
    }
  }
}
