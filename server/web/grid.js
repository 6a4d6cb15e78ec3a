/** @typedef {[number, number]} Cell */
/** @typedef {[number, number]} Point In the plane, where neighbouring cells are 1 apart. */

const HEX_COLUMN = Math.sqrt(3) / 2;

/** @param {Cell} cell */
export const keyOf = ([x, y]) => `${x},${y}`;

/**
 * @param {Cell} a
 * @param {Cell} b
 */
export const sameCell = (a, b) => a[0] === b[0] && a[1] === b[1];

/** Squares, or flat-top hexes in axial coordinates. */
export class Grid {
  /** @type {Map<number, Cell[]>} */
  #discs = new Map();

  /** @param {{grid: string, directions: Record<string, Cell>}} rules */
  constructor(rules) {
    this.isHex = rules.grid === "hex";
    this.directions = rules.directions;
    /** @type {Point[]} A cell's corners, from its centre. */
    this.corners = this.isHex
      ? [0, 1, 2, 3, 4, 5].map((n) => [
          Math.cos((n * Math.PI) / 3) / Math.sqrt(3),
          Math.sin((n * Math.PI) / 3) / Math.sqrt(3),
        ])
      : [
          [-0.5, -0.5],
          [0.5, -0.5],
          [0.5, 0.5],
          [-0.5, 0.5],
        ];
  }

  /**
   * @param {Cell} a
   * @param {Cell} b
   */
  distance(a, b) {
    const [dx, dy] = [a[0] - b[0], a[1] - b[1]];
    const manhattan = Math.abs(dx) + Math.abs(dy);
    return this.isHex ? (manhattan + Math.abs(dx + dy)) / 2 : manhattan;
  }

  /**
   * @param {Cell} cell
   * @param {string} direction
   * @returns {Cell}
   */
  step([x, y], direction) {
    const [dx, dy] = this.directions[direction];
    return [x + dx, y + dy];
  }

  /**
   * The offsets within a radius, sorted by x and then y.
   * @param {number} radius
   */
  disc(radius) {
    let offsets = this.#discs.get(radius);
    if (!offsets) {
      offsets = [...cellsIn([-radius, -radius, radius, radius])].filter(
        (offset) => this.distance(offset, [0, 0]) <= radius,
      );
      this.#discs.set(radius, offsets);
    }
    return offsets;
  }

  /**
   * @param {Cell} cell
   * @returns {Point}
   */
  centreOf([x, y]) {
    return this.isHex ? [x * HEX_COLUMN, y + x / 2] : [x, y];
  }

  /**
   * @param {Point} point
   * @returns {Cell}
   */
  cellAt([across, down]) {
    const x = this.isHex ? across / HEX_COLUMN : across;
    const y = this.isHex ? down - x / 2 : down;
    // Adding 0 turns -0 into 0.
    const [q, r, s] = [x, y, -x - y].map((n) => Math.round(n) + 0);
    if (!this.isHex) return [q, r];
    const [offQ, offR, offS] = [q - x, r - y, s + x + y].map(Math.abs);
    if (offQ > offR && offQ > offS) return [0 - r - s, r];
    return offR > offS ? [q, 0 - q - s] : [q, r];
  }
}

/**
 * @param {number[]} region [x0, y0, x1, y1], bounds included.
 * @returns {Generator<Cell>}
 */
export function* cellsIn([x0, y0, x1, y1]) {
  // Counting, because beyond 2^53 adding 1 to a coordinate changes nothing.
  for (let dx = 0; dx <= x1 - x0; dx++) {
    for (let dy = 0; dy <= y1 - y0; dy++) yield [x0 + dx, y0 + dy];
  }
}
