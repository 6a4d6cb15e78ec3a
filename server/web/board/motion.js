import { keyOf } from "../grid.js";

/** @import { Cell, Point } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Piece } from "../protocol/types.js" */

const SHARING_OFFSET = 0.19;
const SHARING_SIZE = 0.78;

/**
 * @typedef {object} Sprite
 * @property {Piece} piece
 * @property {Point[]} way From where it was drawn last, through the cells it entered.
 * @property {number} size
 */

/**
 * Where each object goes during a tick's animation.
 * @param {Scene} scene
 * @param {Map<string, Sprite>} before Of the tick before; empty after a jump.
 * @returns {Map<string, Sprite>}
 */
export function spritesOf({ pieces, events, grid }, before) {
  /** @type {Map<string | undefined, Cell[]>} */
  const steps = new Map(
    events.filter((e) => e.values?.steps).map((e) => [e.actor_id, e.values?.steps]),
  );
  /** @type {Map<string, Piece[]>} */
  const byCell = new Map();
  // Cores first, and then by id, so that two in a cell keep their sides.
  const order = (/** @type {Piece} */ piece) => (piece.type === "CORE" ? "" : piece.id);
  for (const piece of pieces.toSorted((a, b) => (order(a) < order(b) ? -1 : 1))) {
    byCell.set(keyOf(piece.position), [...(byCell.get(keyOf(piece.position)) ?? []), piece]);
  }
  const sprites = new Map();
  for (const sharing of byCell.values()) {
    sharing.forEach((piece, place) => {
      const shift = sharing.length > 1 ? (2 * place - 1) * SHARING_OFFSET : 0;
      const [x, y] = grid.centreOf(piece.position);
      const start = before.get(piece.id)?.way.slice(-1) ?? [];
      const through = start.length ? (steps.get(piece.id) ?? []).slice(0, -1) : [];
      const way = [...start, ...through.map((cell) => grid.centreOf(cell)), [x + shift, y + shift]];
      sprites.set(piece.id, {
        piece,
        way,
        size: shift && piece.type !== "CORE" ? SHARING_SIZE : 1,
      });
    });
  }
  return sprites;
}

/**
 * @param {Sprite} sprite
 * @param {number} progress From 0 to 1.
 * @returns {Point}
 */
export function pointOf({ way }, progress) {
  const along = progress * (way.length - 1);
  const [from, to, share] = [way[Math.floor(along)], way[Math.ceil(along)], along % 1];
  return [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share];
}
