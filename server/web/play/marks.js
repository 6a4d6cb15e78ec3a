// What the play page draws on top of the board.

import { drawPlan } from "../board/orders.js";
import { drawLabel, drawLine, drawRing, GOLD, INK, trace } from "../board/shapes.js";
import { reachOf } from "./commands.js";
import { inTicks } from "./hints.js";
import { CORE, planOf } from "./plans.js";

/** @import { Board } from "../board/board.js" */
/** @import { Cell } from "../grid.js" */
/** @import { Piece } from "../protocol/types.js" */
/** @import { Controls } from "./controls.js" */
/** @import { Game } from "./game.js" */
/** @import { Route } from "./routes.js" */

const UNSAVED = "#ffb347";
const [OWN, BOT, STANDING, BARRED] = ["#ffffff", "#b79cff", "#9fd8ff", "#ff8080"];

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Board} board
 * @param {Game} game
 * @param {Controls} controls
 */
export function drawMarks(context, board, { scene, own, orders, outbox }, controls) {
  if (!scene) return;
  const [manual, standing] = [outbox.actions, new Map()];
  const bots = new Map([...orders.bot].filter(([key]) => !manual.has(key)));
  for (const piece of own) {
    // A migration goes on while the Core waits, so "Wait" would mislead.
    if (piece.migration && manual.get(CORE)?.type === "WAIT") manual.delete(CORE);
    const way = orders.routes.get(piece.id);
    if (way?.steps.length) {
      drawRoute(context, board, piece, way, STANDING);
      if (manual.get(piece.id)?.type === "MOVE_TO") manual.delete(piece.id);
    } else if (piece.order && !manual.has(piece.id) && !bots.has(piece.id)) {
      standing.set(piece.id, piece.order);
    }
  }
  drawPlan(context, board, planOf(standing), STANDING);
  drawPlan(context, board, planOf(bots), BOT);
  const stored = new Map([...manual].filter(([key]) => outbox.stateOf(key) === "stored"));
  const unsaved = new Map([...manual].filter(([key]) => !stored.has(key)));
  drawPlan(context, board, planOf(stored), OWN);
  drawPlan(context, board, planOf(unsaved), UNSAVED);

  const { selected, pending, preview, cursor } = controls;
  if (!selected) return;
  if (pending) outline(context, board, reachOf(scene, selected, pending), GOLD, 1);
  outline(context, board, [selected.position], OWN, 2);
  if (preview) drawRoute(context, board, selected, preview, GOLD);
  if (!cursor) return;
  outline(context, board, [cursor], preview?.reason ? BARRED : GOLD, 3);
  const [[x, y], last] = [board.pixelOf(cursor), preview?.steps.at(-1)];
  const above = y - board.camera.cellPx * 0.5 - 10;
  if (last) drawLabel(context, `cost ${last.cost} · ${inTicks(last.tick)}`, [x, above], GOLD);
}

/**
 * A dot marks where each tick ends.
 * @param {CanvasRenderingContext2D} context
 * @param {Board} board
 * @param {Piece} piece
 * @param {Route} route
 * @param {string} colour
 */
function drawRoute(context, board, piece, { steps }, colour) {
  const pixels = [piece.position, ...steps.map(({ cell }) => cell)].map((c) => board.pixelOf(c));
  drawLine(context, pixels, INK, 4, [4, 6]);
  drawLine(context, pixels, colour, 2, [4, 6]);
  steps.forEach(({ tick }, place) => {
    if (tick !== steps[place + 1]?.tick) drawRing(context, pixels[place + 1], 2, colour, 4);
  });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Board} board
 * @param {Cell[]} cells
 * @param {string} colour
 * @param {number} widthPx
 */
function outline(context, board, cells, colour, widthPx) {
  context.beginPath();
  for (const cell of cells) {
    trace(context, board.scene?.grid.corners ?? [], board.pixelOf(cell), board.camera.cellPx);
  }
  Object.assign(context, { strokeStyle: colour, lineWidth: widthPx });
  context.stroke();
}
