// The zone around the centre, outside which the Beacon does not score.

import { GOLD, trace } from "./shapes.js";

/** @import { Cell, Grid, Point } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Rules } from "../protocol/types.js" */

const TINT_ALPHA = 0.14;

/** @param {Rules} rules */
export const hasZone = (rules) => typeof rules.zone_radius === "number";

/**
 * Whether a Beacon that is held on this cell scores.
 * @param {Pick<Scene, "rules" | "grid">} scene
 * @param {Cell} cell
 */
export const scoresAt = ({ rules, grid }, cell) =>
  grid.distance(cell, [0, 0]) <= (rules.zone_radius ?? Infinity);

/**
 * Tints the zone, and draws its border. Nothing under rules without one.
 * @param {CanvasRenderingContext2D} context
 * @param {{rules: Pick<Rules, "zone_radius">, grid: Grid}} scene
 * @param {(cell: Cell) => Point} pixelOf
 * @param {number} cellPx
 */
export function drawZone(context, { rules: { zone_radius: radius }, grid }, pixelOf, cellPx) {
  if (typeof radius !== "number") return;
  const [area, border] = [new Path2D(), new Path2D()];
  for (const cell of grid.disc(radius)) {
    const [x, y] = pixelOf(cell);
    trace(area, grid.corners, [x, y], cellPx);
    if (grid.distance(cell, [0, 0]) < radius) continue;
    const [midX, midY] = grid.centreOf(cell);
    grid.corners.forEach(([ax, ay], place) => {
      const [bx, by] = grid.corners[(place + 1) % grid.corners.length];
      // An edge's two corners add up to the offset of the neighbour beyond it.
      const beyond = grid.cellAt([midX + ax + bx, midY + ay + by]);
      if (grid.distance(beyond, [0, 0]) <= radius) return;
      border.moveTo(x + ax * cellPx, y + ay * cellPx);
      border.lineTo(x + bx * cellPx, y + by * cellPx);
    });
  }
  context.save();
  Object.assign(context, { fillStyle: GOLD, strokeStyle: GOLD, lineCap: "round" });
  context.lineWidth = Math.max(1, cellPx / 14);
  context.stroke(border);
  context.globalAlpha = TINT_ALPHA;
  context.fill(area);
  context.restore();
}
