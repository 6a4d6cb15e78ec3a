// Objects and the Beacon.

import { CRYSTAL, drawLabel, drawLine, drawRing, drawShape, GOLD, INK } from "./shapes.js";

/** @import { Point } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Piece } from "../protocol/types.js" */
/** @import { Camera } from "./camera.js" */

export const SHIELD = "#dcecff";
const EDGE_PX = 22;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Piece} piece
 * @param {Point} pixel
 * @param {number} sizePx
 * @param {string} colour
 */
export function drawPiece(context, { rules, grid }, piece, pixel, sizePx, colour) {
  const [x, y] = pixel;
  if (piece.migration) {
    const [dx, dy] = grid.centreOf(grid.directions[piece.migration.direction]);
    const done = piece.migration.progress / rules.migration_ticks;
    /** @type {Point} */
    const goal = [x + dx * sizePx, y + dy * sizePx];
    drawLine(context, [pixel, goal], colour, 2, [3, 4]);
    drawRing(context, goal, sizePx * 0.25, colour, sizePx / 8, done);
  }
  drawShape(context, piece.type, pixel, sizePx, colour);
  if (piece.cargo) drawShape(context, "RESOURCE", pixel, sizePx * 0.65, CRYSTAL);
  // A full ring is a full shield. The Beacon's holder can have a second.
  const shield = piece.shield ?? 0;
  const rings = [
    { held: Math.min(shield, rules.shield), full: rules.shield },
    { held: shield - rules.shield, full: rules.beacon_shield - rules.shield },
  ];
  for (const [ring, { held, full }] of rings.entries()) {
    if (held <= 0) continue;
    const radiusPx = sizePx * (0.6 + 0.13 * ring);
    drawRing(context, pixel, radiusPx, SHIELD, Math.max(1, sizePx / 14), held / full);
  }
  const fullHp = rules.kinds[piece.type].hp;
  if (piece.hp < fullHp) {
    const [left, top, width] = [x - sizePx * 0.36, y + sizePx * 0.46, sizePx * 0.72];
    drawLine(
      context,
      [
        [left, top],
        [left + width, top],
      ],
      INK,
      sizePx / 5,
    );
    drawLine(
      context,
      [
        [left, top],
        [left + (width * piece.hp) / fullHp, top],
      ],
      "#ff6b6b",
      sizePx / 9,
    );
  }
}

/**
 * Off screen, an arrow points to it from the edge that it lies beyond.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Point} pixel
 * @param {boolean} isCarried
 * @param {HTMLElement[]} covers What lies over the board's right side.
 * @returns {Point | null} Where the arrow is.
 */
export function drawBeacon(context, camera, [x, y], isCarried, covers) {
  const sizePx = Math.max(camera.cellPx, 18);
  if (camera.shows([x, y], 0)) {
    const glow = context.createRadialGradient(x, y, 0, x, y, sizePx * 1.7);
    glow.addColorStop(0, "rgb(255 215 94 / 0.45)");
    glow.addColorStop(1, "rgb(255 215 94 / 0)");
    context.fillStyle = glow;
    // Behind the pieces, which would otherwise lose their owners' colours.
    context.globalCompositeOperation = "destination-over";
    context.fillRect(x - sizePx * 2, y - sizePx * 2, sizePx * 4, sizePx * 4);
    context.globalCompositeOperation = "source-over";
    drawShape(
      context,
      "BEACON",
      [x, y - (isCarried ? sizePx * 0.55 : 0)],
      sizePx * (isCarried ? 0.75 : 1),
      GOLD,
    );
    return null;
  }
  const [midX, midY] = [camera.width / 2, camera.height / 2];
  const share = Math.min(
    (midX - EDGE_PX * 1.5) / Math.abs(x - midX),
    (midY - EDGE_PX) / Math.abs(y - midY),
  );
  /** @type {Point} */
  const edge = [midX + (x - midX) * share, midY + (y - midY) * share];
  for (const { offsetLeft, offsetTop, offsetHeight } of covers) {
    const isBeside = edge[1] > offsetTop - EDGE_PX && edge[1] < offsetTop + offsetHeight + EDGE_PX;
    if (isBeside) edge[0] = Math.min(edge[0], offsetLeft - EDGE_PX * 1.5);
  }
  context.save();
  context.translate(...edge);
  context.rotate(Math.atan2(y - edge[1], x - edge[0]));
  drawShape(context, "ARROW", [0, 0], 28, GOLD);
  context.restore();
  drawLabel(context, "Beacon", [edge[0], edge[1] + (y > midY ? -22 : 22)], GOLD);
  return edge;
}
