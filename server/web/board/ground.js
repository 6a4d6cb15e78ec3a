// The layer under the objects: ground, resources and fog.

import { cellsIn, keyOf } from "../grid.js";
import { groundOf } from "../protocol/terrain.js";
import { CRYSTAL, drawShape, trace } from "./shapes.js";

/** @import { Grid, Point } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Rules } from "../protocol/types.js" */
/** @import { Camera } from "./camera.js" */

/** @type {Record<string, number[]>} Muted, so that the players' colours stand out. */
export const BASES = {
  OPEN: [43, 53, 68],
  OBSTACLE: [98, 110, 130],
  GRASSLAND: [68, 98, 62],
  PLAINS: [97, 107, 66],
  COAST: [128, 124, 96],
  DESERT: [143, 117, 72],
  TUNDRA: [98, 109, 106],
  WETLANDS: [56, 94, 90],
  SNOW: [158, 168, 180],
  OCEAN: [24, 47, 82],
  LAKE: [37, 74, 118],
  MOUNTAIN: [58, 52, 54],
};
const DARKENING_PER_FEATURE = 0.86;
const REMEMBERED = "rgb(9 12 18 / 0.58)";
const SMALLEST_DETAILED_CELL_PX = 13;

/** @type {Record<string, {colour: string, outlines: Point[][]}>} */
const MARKS = {
  MOUNTAIN: {
    colour: "#9a918f",
    outlines: [
      [
        [-0.34, 0.26],
        [-0.04, -0.32],
        [0.12, -0.02],
        [0.2, -0.1],
        [0.36, 0.26],
      ],
    ],
  },
  HILLS: {
    colour: "rgb(255 235 200 / 0.22)",
    outlines: [
      [
        [-0.32, 0.32],
        [-0.16, 0.13],
        [0, 0.08],
        [0.16, 0.13],
        [0.32, 0.32],
      ],
    ],
  },
  FOREST: {
    colour: "rgb(10 40 20 / 0.6)",
    outlines: [
      [
        [-0.3, 0.08],
        [-0.16, -0.28],
        [-0.02, 0.08],
      ],
      [
        [0.02, 0.14],
        [0.16, -0.2],
        [0.3, 0.14],
      ],
    ],
  },
  JUNGLE: {
    colour: "rgb(0 55 25 / 0.7)",
    outlines: [
      [
        [0, 0.16],
        [-0.32, -0.14],
        [-0.08, -0.08],
        [0, -0.32],
        [0.08, -0.08],
        [0.32, -0.14],
      ],
    ],
  },
  WETLANDS: {
    colour: "rgb(130 200 220 / 0.35)",
    outlines: [
      [
        [-0.28, 0.16],
        [0.1, 0.16],
        [0.1, 0.22],
        [-0.28, 0.22],
      ],
      [
        [-0.08, -0.02],
        [0.28, -0.02],
        [0.28, 0.04],
        [-0.08, 0.04],
      ],
    ],
  },
};

/**
 * One cell, for the legend.
 * @param {CanvasRenderingContext2D} context
 * @param {Grid} grid
 * @param {string} base
 * @param {string} mark The base again, or a feature on it.
 * @param {number} sizePx
 */
export function drawSample(context, grid, base, mark, sizePx) {
  const layers = [{ colour: `rgb(${BASES[base]})`, outlines: [grid.corners] }, MARKS[mark]];
  for (const layer of layers.filter(Boolean)) {
    fill(context, [[sizePx / 2, sizePx / 2]], layer.outlines, sizePx * 0.86, layer.colour);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point[]} pixels
 * @param {Point[][]} outlines
 * @param {number} sizePx
 * @param {string} colour
 */
function fill(context, pixels, outlines, sizePx, colour) {
  context.beginPath();
  for (const pixel of pixels) {
    for (const outline of outlines) trace(context, outline, pixel, sizePx);
  }
  context.fillStyle = colour;
  context.fill();
}

/**
 * @param {Rules} rules
 * @param {number} code
 * @returns {number[] | null} Red, green and blue; null for unknown ground.
 */
export function colourOf(rules, code) {
  const ground = groundOf(rules, code);
  return (
    ground && BASES[ground.base].map((n) => n * DARKENING_PER_FEATURE ** ground.features.length)
  );
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Camera} camera
 */
export function drawGround(context, { grid, terrain, visible, rules }, camera) {
  /** @type {Map<number, Point[]>} */
  const byCode = new Map();
  const remembered = [];
  for (const cell of cellsIn(camera.region(grid))) {
    const [pixel, code] = [camera.toScreen(grid.centreOf(cell)), terrain.code(cell)];
    if (!camera.shows(pixel)) continue;
    if (!byCode.has(code)) byCode.set(code, []);
    byCode.get(code)?.push(pixel);
    if (visible && groundOf(rules, code) && !visible.has(keyOf(cell))) remembered.push(pixel);
  }
  const isDetailed = camera.cellPx >= SMALLEST_DETAILED_CELL_PX;
  for (const [code, pixels] of byCode) {
    const ground = groundOf(rules, code);
    if (!ground) continue;
    // A gap between cells draws the grid.
    fill(
      context,
      pixels,
      [grid.corners],
      camera.cellPx + (isDetailed ? -0.8 : 0.5),
      `rgb(${colourOf(rules, code)})`,
    );
    for (const mark of isDetailed
      ? [ground.base, ...ground.features].map((name) => MARKS[name])
      : []) {
      if (mark) fill(context, pixels, mark.outlines, camera.cellPx, mark.colour);
    }
  }
  for (const cell of terrain.resources.values()) {
    const pixel = camera.toScreen(grid.centreOf(cell));
    if (camera.shows(pixel)) drawShape(context, "RESOURCE", pixel, camera.cellPx, CRYSTAL);
  }
  fill(context, remembered, [grid.corners], camera.cellPx, REMEMBERED);
}
