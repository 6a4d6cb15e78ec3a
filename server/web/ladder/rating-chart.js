import { drawLine } from "../board/shapes.js";
import { clearedContext, el } from "../dom.js";
import { PLAYER_COLOURS } from "../palette.js";
import { points } from "../text/ladder.js";

/** @import { Point } from "../grid.js" */
/** @import { Rating } from "./types.js" */

const [LEFT, TOP, BOTTOM, RIGHT] = [30, 18, 22, 8];
const [LINE, GRID, LABEL] = [PLAYER_COLOURS[0], "#2c3646", "#93a0b4"];
const GRID_STEP = 5;
const VERSION_LABEL_PX = 28;

/** An entrant's rating from match to match, in a band of its uncertainty, with its versions marked. */
export class RatingChart {
  element = el("canvas", { className: "rating-chart", role: "img" });
  /** @type {Rating[]} */
  #history = [];

  constructor() {
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** @param {Rating[]} history Oldest first. A line needs two points, so with fewer it is hidden. */
  show(history) {
    this.#history = history;
    this.element.hidden = history.length < 2;
    this.#draw();
  }

  #draw() {
    const [history, { clientWidth: width, clientHeight: height }] = [this.#history, this.element];
    if (history.length < 2) return;
    const [first, last] = [history[0], history[history.length - 1]];
    this.element.ariaLabel = `Rating over time, from ${points(first.rating)} to ${points(last.rating)}`;
    const bounds = history.flatMap((at) => [
      at.rating - at.uncertainty,
      at.rating + at.uncertainty,
    ]);
    const low = Math.floor(Math.min(...bounds) / GRID_STEP) * GRID_STEP;
    const high = Math.ceil(Math.max(...bounds) / GRID_STEP) * GRID_STEP;
    /** @type {(at: Rating, rating: number) => Point} */
    const pixelOf = ({ matches }, rating) => [
      LEFT + ((width - LEFT - RIGHT) * (matches - first.matches)) / (last.matches - first.matches),
      TOP + ((height - TOP - BOTTOM) * (high - rating)) / (high - low),
    ];
    /** @param {number} deviations */
    const lineAt = (deviations) =>
      history.map((at) => pixelOf(at, at.rating + deviations * at.uncertainty));
    const context = clearedContext(this.element, width, height);
    /** @type {(text: string, pixel: Point, textAlign: CanvasTextAlign) => void} */
    const label = (text, pixel, textAlign) => {
      Object.assign(context, { font: "11px system-ui, sans-serif", fillStyle: LABEL, textAlign });
      context.fillText(text, ...pixel);
    };

    for (let rating = low; rating <= high; rating += GRID_STEP) {
      drawLine(context, [pixelOf(first, rating), pixelOf(last, rating)], GRID, 1);
      label(`${rating}`, [LEFT - 6, pixelOf(first, rating)[1] + 4], "right");
    }
    label(`match ${first.matches}`, [LEFT, height - 4], "left");
    label(`match ${last.matches}`, [width - RIGHT, height - 4], "right");

    let labelledX = Number.NEGATIVE_INFINITY;
    for (const at of history.filter((at, i) => i && at.version !== history[i - 1].version)) {
      const [x] = pixelOf(at, high);
      drawLine(context, [pixelOf(at, high), pixelOf(at, low)], LABEL, 1, [3, 4]);
      if (x - labelledX < VERSION_LABEL_PX) continue;
      label(`v${at.version}`, [x, TOP - 6], "center");
      labelledX = x;
    }

    context.beginPath();
    for (const pixel of [...lineAt(1), ...lineAt(-1).reverse()]) context.lineTo(...pixel);
    context.fillStyle = `${LINE}30`;
    context.fill();
    drawLine(context, lineAt(0), LINE, 2);
  }
}
