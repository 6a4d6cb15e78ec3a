import { keyOf } from "../grid.js";

/** @import { Cell } from "../grid.js" */
/** @import { Rules } from "./types.js" */

export const [EMPTY, OBSTACLE, UNEXPLORED, OUTSIDE] = [0, 1, 14, 15];
export const CHUNK_SIDE = 32;

/** @param {string} base64 */
export const bytesOf = (base64) => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));

/** @param {Cell} cell */
const chunkKeyOf = ([x, y]) => `${Math.floor(x / CHUNK_SIDE)},${Math.floor(y / CHUNK_SIDE)}`;
/** @param {Cell} cell */
const indexOf = ([x, y]) => (y & 31) * CHUNK_SIDE + (x & 31);

/** The ground and the resources that this page has been shown. */
export class Terrain {
  /** @type {Map<string, Uint8Array>} Ground codes by chunk. */
  chunks = new Map();
  /** @type {Map<string, Cell>} */
  resources = new Map();
  /** On a walled map, every cell beyond this x or y is an obstacle, seen or not. */
  wallRadius = Infinity;

  /** @param {Cell} cell */
  code(cell) {
    if (Math.max(Math.abs(cell[0]), Math.abs(cell[1])) > this.wallRadius) return OBSTACLE;
    return this.chunks.get(chunkKeyOf(cell))?.[indexOf(cell)] ?? UNEXPLORED;
  }

  /**
   * @param {Cell} cell
   * @param {number} code
   */
  setCode(cell, code) {
    const codes =
      this.chunks.get(chunkKeyOf(cell)) ?? new Uint8Array(CHUNK_SIDE ** 2).fill(UNEXPLORED);
    codes[indexOf(cell)] = code;
    this.chunks.set(chunkKeyOf(cell), codes);
  }

  /**
   * @param {Cell} chunk
   * @param {Cell[]} cells All of that chunk's resources.
   */
  setResources(chunk, cells) {
    for (const [key, cell] of this.resources) {
      if (chunkKeyOf(cell) === keyOf(chunk)) this.resources.delete(key);
    }
    for (const cell of cells) this.resources.set(keyOf(cell), cell);
  }
}

/**
 * What a ground code means. The cost is null where nothing can enter.
 * @param {Rules} rules
 * @param {number} code
 * @returns {{base: string, features: string[], cost: number | null} | null} Null if unknown.
 */
export function groundOf(rules, code) {
  if (code === UNEXPLORED || code === OUTSIDE) return null;
  if (!rules.bases) {
    return {
      base: code === OBSTACLE ? "OBSTACLE" : "OPEN",
      features: [],
      cost: code === OBSTACLE ? null : 1,
    };
  }
  const base = rules.bases[code & 15];
  const features = (rules.features ?? []).filter((_, bit) => code & (16 << bit));
  const cost = base.cost && features.reduce((sum, feature) => sum + feature.cost, base.cost);
  return { base: base.name, features: features.map((feature) => feature.name), cost };
}
