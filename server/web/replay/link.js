// The address's fragment, which holds all that decides the picture.

import { fragment } from "../dom.js";

/** @import { Point } from "../grid.js" */

/**
 * @typedef {object} Link
 * @property {number} tick
 * @property {string} player Whose fog is shown.
 * @property {string} follow
 * @property {string} plans Whose plans and failures are shown.
 * @property {string} marks
 * @property {string} notes "hidden", or empty.
 * @property {{centre: Point, cellPx: number} | null} camera
 */

// Far enough for any match, and near enough that a cell's neighbours are other numbers.
const FARTHEST = 2 ** 40;

/** @returns {Link} */
export function readLink() {
  const fields = fragment();
  const text = (/** @type {string} */ name) => fields.get(name) ?? "";
  const [x, y, cellPx] = text("camera").split("_").map(Number);
  const isCamera = cellPx > 0 && [x, y, cellPx].every((n) => Math.abs(n) < FARTHEST);
  return {
    tick: Math.round(Number(text("tick"))) || 0,
    player: text("player"),
    follow: text("follow"),
    plans: text("plans"),
    marks: text("marks"),
    notes: text("notes"),
    camera: isCamera ? { centre: [x, y], cellPx } : null,
  };
}

/** @param {Link} link */
export function writeLink({ camera, ...rest }) {
  const numbers = camera ? [...camera.centre, camera.cellPx] : [];
  const fields = Object.entries({ ...rest, camera: numbers.map((n) => +n.toFixed(2)).join("_") });
  const filled = fields.map(([name, value]) => [name, `${value}`]).filter(([, value]) => value);
  history.replaceState(null, "", `#${new URLSearchParams(filled)}`);
}
