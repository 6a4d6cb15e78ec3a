// A bot's notes and drawings, on the board.

import { drawLabel, drawLine, drawRing, LABEL_FONT, trace } from "../board/shapes.js";
import { keyOf, sameCell } from "../grid.js";
import { cellOfNote } from "./player-tick.js";

/** @import { Board } from "../board/board.js" */
/** @import { Cell, Grid } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { PlayerTick } from "./player-tick.js" */

// The plans panel has every note whole.
const LONGEST_LABEL = 24;
const MOST_LABELS_PER_CELL = 3;
const LINE_PX = 14;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Board} board
 * @param {Scene} scene
 * @param {PlayerTick} playerTick
 * @param {string} playerColour
 */
export function drawNotes(context, board, scene, playerTick, playerColour) {
  const sizePx = board.camera.cellPx;
  const notes = (playerTick.notes ?? []).map((note) => ({
    ...note,
    cell: cellOfNote(note, playerTick, scene),
    colour: knownColour(context, note.colour, playerColour),
  }));
  /** @type {Map<string, {cell: Cell, labels: {text: string, colour: string}[]}>} */
  const labelled = new Map();
  for (const { text, cell, colour, cells } of notes) {
    if (!cell) continue;
    if (cells) drawCells(context, board, scene.grid, cells, colour);
    else drawRing(context, board.pixelOf(cell), sizePx * 0.5, colour, 1.5);
    if (!text) continue;
    const labels = labelled.get(keyOf(cell))?.labels ?? [];
    labelled.set(keyOf(cell), { cell, labels: [...labels, { text, colour }] });
  }
  for (const { cell, labels } of labelled.values()) {
    const [x, y] = board.pixelOf(cell);
    if (!board.camera.shows([x, y])) continue;
    // Above the cell, since orders are written below it, and above a Core's name.
    const hasCore = scene.pieces.some((p) => p.type === "CORE" && sameCell(p.position, cell));
    let row = y - (hasCore ? sizePx * 0.95 + LINE_PX : sizePx * 0.5) - 0.6 * LINE_PX;
    for (const { text, colour } of labels.slice(0, MOST_LABELS_PER_CELL).reverse()) {
      const words = shortened(text);
      context.font = LABEL_FONT;
      const reach = context.measureText(words).width / 2 + 2;
      const middle = Math.min(Math.max(x, reach), board.camera.width - reach);
      drawLabel(context, words, [middle, row], `color-mix(in srgb, ${colour} 45%, white)`);
      row -= LINE_PX;
    }
  }
}

/**
 * Each cell is tinted, and joined to the one before it if they are neighbours.
 * @param {CanvasRenderingContext2D} context
 * @param {Board} board
 * @param {Grid} grid
 * @param {Cell[]} cells
 * @param {string} colour
 */
function drawCells(context, board, grid, cells, colour) {
  const [pixels, sizePx] = [cells.map((cell) => board.pixelOf(cell)), board.camera.cellPx];
  context.beginPath();
  for (const pixel of pixels) trace(context, grid.corners, pixel, sizePx * 0.86);
  Object.assign(context, { fillStyle: colour, strokeStyle: colour, lineWidth: 1 });
  context.globalAlpha = 0.22;
  context.fill();
  context.globalAlpha = 0.7;
  context.stroke();
  context.globalAlpha = 1;
  for (let i = 1; i < cells.length; i++) {
    if (grid.distance(cells[i - 1], cells[i]) !== 1) continue;
    drawLine(context, pixels.slice(i - 1, i + 1), colour, Math.max(1, sizePx / 14));
  }
}

/**
 * A canvas ignores a colour that it does not know, and keeps the one before.
 * @param {CanvasRenderingContext2D} context
 * @param {string | undefined} wanted
 * @param {string} fallback
 */
function knownColour(context, wanted, fallback) {
  context.fillStyle = fallback;
  context.fillStyle = wanted ?? fallback;
  return `${context.fillStyle}`;
}

/** @param {string} text */
function shortened(text) {
  const characters = [...text];
  if (characters.length <= LONGEST_LABEL) return text;
  return `${characters.slice(0, LONGEST_LABEL - 1).join("")}…`;
}
