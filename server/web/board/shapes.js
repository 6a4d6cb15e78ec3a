// The outlines of things, shared by the board and its legend.

/** @import { Point } from "../grid.js" */

export const LABEL_FONT = "600 12px system-ui, sans-serif";
const LABEL_HALF_HEIGHT_PX = 7;

export const INK = "#0b0e14";
export const GOLD = "#ffd75e";
export const CRYSTAL = "#c9fff1";

/**
 * @param {number} corners
 * @param {number} turn In radians, from straight up.
 * @param {(corner: number) => number} reach
 * @returns {Point[]}
 */
function around(corners, turn, reach) {
  return Array.from({ length: corners }, (_, n) => {
    const angle = turn + (2 * Math.PI * n) / corners;
    return [reach(n) * Math.sin(angle), -reach(n) * Math.cos(angle)];
  });
}

/** @type {Record<string, Point[]>} In cells, from the centre. */
export const SHAPES = {
  CORE: around(8, Math.PI / 8, () => 0.47),
  WORKER: around(20, 0, () => 0.27),
  VANGUARD: around(4, Math.PI / 4, () => 0.43),
  RANGER: around(3, 0, () => 0.44).map(([x, y]) => [x, y + 0.08]),
  RESOURCE: around(4, 0, (n) => (n % 2 ? 0.17 : 0.27)),
  BEACON: around(10, 0, (n) => (n % 2 ? 0.2 : 0.48)),
  ARROW: [
    [0.5, 0],
    [0, 0.4],
    [0, 0.14],
    [-0.5, 0.14],
    [-0.5, -0.14],
    [0, -0.14],
    [0, -0.4],
  ],
};

/**
 * @param {CanvasPath} path
 * @param {Point[]} outline
 * @param {Point} pixel
 * @param {number} sizePx
 */
export function trace(path, outline, [x, y], sizePx) {
  path.moveTo(x + outline[0][0] * sizePx, y + outline[0][1] * sizePx);
  // Back to the start by hand: closePath gets slower with every shape that a path holds.
  for (const [dx, dy] of [...outline.slice(1), ...outline.slice(0, 2)]) {
    path.lineTo(x + dx * sizePx, y + dy * sizePx);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} shape
 * @param {Point} pixel
 * @param {number} sizePx
 * @param {string} colour
 */
export function drawShape(context, shape, pixel, sizePx, colour) {
  context.beginPath();
  trace(context, SHAPES[shape], pixel, sizePx);
  Object.assign(context, { fillStyle: colour, strokeStyle: INK, lineJoin: "round" });
  context.lineWidth = Math.max(1.5, sizePx / 8);
  context.stroke();
  context.fill();
  if (shape === "CORE") {
    context.beginPath();
    trace(context, SHAPES.CORE, pixel, sizePx * 0.45);
    context.fillStyle = INK;
    context.fill();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point[]} pixels
 * @param {string} colour
 * @param {number} widthPx
 * @param {number[]} [dashes]
 */
export function drawLine(context, pixels, colour, widthPx, dashes = []) {
  context.beginPath();
  for (const pixel of pixels) context.lineTo(...pixel);
  Object.assign(context, {
    strokeStyle: colour,
    lineWidth: widthPx,
    lineCap: "round",
    lineJoin: "round",
  });
  context.setLineDash(dashes);
  context.stroke();
  context.setLineDash([]);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point} pixel
 * @param {number} radiusPx
 * @param {string} colour
 * @param {number} widthPx
 * @param {number} [share] Of the full circle, clockwise from the top.
 */
export function drawRing(context, [x, y], radiusPx, colour, widthPx, share = 1) {
  context.beginPath();
  context.arc(x, y, radiusPx, -Math.PI / 2, (2 * share - 0.5) * Math.PI);
  Object.assign(context, { strokeStyle: colour, lineWidth: widthPx, lineCap: "butt" });
  context.stroke();
}

/**
 * Centred, and readable on any ground.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {Point} pixel
 * @param {string} colour
 */
export function drawLabel(context, text, pixel, colour) {
  Object.assign(context, {
    font: LABEL_FONT,
    textAlign: "center",
    textBaseline: "middle",
  });
  Object.assign(context, { fillStyle: colour, strokeStyle: INK, lineWidth: 4, lineJoin: "round" });
  context.strokeText(text, ...pixel);
  context.fillText(text, ...pixel);
}

/**
 * Above a piece or below it, wherever its label meets the fewest other pieces.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {Point} pixel
 * @param {number} sizePx Of a piece.
 * @param {{pixel: Point}[]} pieces
 * @returns {Point}
 */
export function freePlaceForLabel(context, text, [x, y], sizePx, pieces) {
  context.font = LABEL_FONT;
  const reach = (context.measureText(text).width + sizePx) / 2;
  const inLine = pieces.filter(({ pixel }) => Math.abs(pixel[0] - x) < reach);
  /** @param {number} row */
  const crowdAt = (row) =>
    inLine.filter(({ pixel }) => Math.abs(pixel[1] - row) < sizePx / 2 + LABEL_HALF_HEIGHT_PX)
      .length;
  const gap = sizePx * 0.75 + LABEL_HALF_HEIGHT_PX + 1;
  const rows = [y - gap, y + gap, y - gap - sizePx, y + gap + sizePx];
  return [x, rows.reduce((best, row) => (crowdAt(row) < crowdAt(best) ? row : best))];
}
