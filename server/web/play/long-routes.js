// The way that the server takes for a standing order: a port of `distant_route` in
// engine/navigation/long_routes.py. tests/browser/test_python_parity.py compares the two.

import { keyOf, sameCell } from "../grid.js";
import { UNEXPLORED } from "../protocol/terrain.js";
import { Heap } from "./heap.js";

/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Search } from "./astar.js" */

const CHUNK_SIDE = 32;
const WINDOW_REACH_CHUNKS = 2;
const WINDOW_WIDTH = (2 * WINDOW_REACH_CHUNKS + 1) * CHUNK_SIDE;
/** An enclosure with more cells than this is taken for open country. */
const LARGEST_ENCLOSURE = 2000;

/**
 * The cheapest known way, or else the one that would be cheapest if all fog were open.
 * @param {Search} search One that takes all fog for open ground.
 * @param {Cell} target
 * @returns {Cell[] | null} The cells entered; null if there is no way.
 */
export function distantPath(search, target) {
  const { terrain } = search.scene;
  const isExplored = (/** @type {Cell} */ cell) => terrain.code(cell) !== UNEXPLORED;
  const flood = new Flood(search, () => true);
  if (!flood.holds(target)) return flood.pathOut(target);
  const path = flood.pathWithin(target);
  if (!path || !isExplored(target) || path.every(isExplored)) return path;
  return new Flood(search, isExplored).pathWithin(target) ?? path;
}

/**
 * Whether known ground shuts the cell off from the mover, whatever the objects do.
 * @param {Search} search One that takes all fog for open ground.
 * @param {Cell} target
 */
export function isWalledIn(search, target) {
  const { grid } = search.scene;
  const inside = new Map([[keyOf(target), target]]);
  for (const cell of inside.values()) {
    if (inside.size > LARGEST_ENCLOSURE) return false;
    for (const direction of Object.keys(grid.directions)) {
      const near = grid.step(cell, direction);
      if (sameCell(near, search.mover.position)) return false;
      if (search.entryCost(near)) inside.set(keyOf(near), near);
    }
  }
  return true;
}

/** Dijkstra over the window around a mover. */
class Flood {
  /** @type {Map<string, number>} */
  #costs = new Map();
  #search;
  #canEnter;
  #spans;

  /**
   * @param {Search} search
   * @param {(cell: Cell) => boolean} canEnter
   */
  constructor(search, canEnter) {
    this.#search = search;
    this.#canEnter = canEnter;
    this.#spans = windowAround(search.scene, search.mover.position);
  }

  /** @param {Cell} cell */
  holds(cell) {
    return this.#spans.every(([first, last], axis) => first <= cell[axis] && cell[axis] <= last);
  }

  /** @param {Cell} target */
  pathWithin(target) {
    const { blocked, scene } = this.#search;
    const slack = blocked.has(keyOf(target)) ? 1 : 0;
    for (const [, cell] of this.#expand()) {
      if (scene.grid.distance(cell, target) <= slack) return this.#pathTo(cell, target);
    }
    return null;
  }

  /**
   * By the exit from the window with the least cost so far plus distance left, then straight on.
   * @param {Cell} target
   */
  pathOut(target) {
    const { grid, mapRadius } = this.#search.scene;
    const gaps = this.#spans.flatMap(([first, last], n) => [first - target[n], target[n] - last]);
    const exits = new Heap();
    let least = Infinity;
    for (const [spent, cell] of this.#expand()) {
      if (spent + Math.max(...gaps) > least) break;
      if (!cell.some((n, axis) => this.#spans[axis].includes(n) && Math.abs(n) !== mapRadius))
        continue;
      const left = grid.distance(cell, target);
      least = Math.min(least, spent + left);
      exits.push([spent + left, left, ...cell]);
    }
    const best = exits.pop();
    if (!best) return null;
    /** @type {Cell} */
    let cell = [best[2], best[3]];
    const path = this.#pathTo(cell, target);
    while (!sameCell(cell, target)) {
      cell = this.#nearest(this.#neighbours(cell), target);
      path.push(cell);
    }
    return path;
  }

  /** @returns {Generator<[number, Cell]>} Each reachable cell, in order of (cost, x, y). */
  *#expand() {
    const search = this.#search;
    const frontier = new Heap();
    frontier.push([0, ...search.mover.position]);
    this.#costs.set(keyOf(search.mover.position), 0);
    for (let row = frontier.pop(); row; row = frontier.pop()) {
      const [spent, x, y] = row;
      yield [spent, [x, y]];
      for (const near of this.#neighbours([x, y])) {
        const key = keyOf(near);
        // A cost is that of the cell entered, so the first way to a cell is its cheapest.
        if (this.#costs.has(key) || search.blocked.has(key)) continue;
        const cost = this.holds(near) && this.#canEnter(near) && search.entryCost(near);
        if (!cost) continue;
        this.#costs.set(key, spent + cost);
        frontier.push([spent + cost, ...near]);
      }
    }
  }

  /**
   * @param {Cell} end
   * @param {Cell} target
   */
  #pathTo(end, target) {
    const path = [];
    let [cell, spent] = [end, this.#costs.get(keyOf(end)) ?? 0];
    while (spent) {
      path.push(cell);
      spent -= this.#search.entryCost(cell);
      const before = this.#neighbours(cell).filter((c) => this.#costs.get(keyOf(c)) === spent);
      cell = this.#nearest(before, target);
    }
    return path.reverse();
  }

  /** @param {Cell} cell */
  #neighbours(cell) {
    const { grid } = this.#search.scene;
    return Object.keys(grid.directions).map((direction) => grid.step(cell, direction));
  }

  /**
   * @param {Cell[]} cells
   * @param {Cell} target
   */
  #nearest(cells, target) {
    const away = (/** @type {Cell} */ cell) => this.#search.scene.grid.distance(cell, target);
    return cells.sort((a, b) => away(a) - away(b) || a[0] - b[0] || a[1] - b[1])[0];
  }
}

/**
 * The first and last coordinate of the searched window, on each axis.
 * @param {Scene} scene
 * @param {Cell} cell
 */
function windowAround({ terrain, mapRadius = Infinity }, cell) {
  const chunks = [...terrain.chunks.keys()].map((key) => key.split(",").map(Number));
  return cell.map((middle, axis) => {
    const places = chunks.map((chunk) => chunk[axis]);
    const low = Math.max(-mapRadius, Math.min(...places) * CHUNK_SIDE - 1);
    const high = Math.min(mapRadius, (Math.max(...places) + 1) * CHUNK_SIDE);
    const centred = (Math.floor(middle / CHUNK_SIDE) - WINDOW_REACH_CHUNKS) * CHUNK_SIDE;
    const first = Math.max(low, Math.min(centred, high + 1 - WINDOW_WIDTH));
    return [first, Math.min(first + WINDOW_WIDTH - 1, high)];
  });
}
