// A port of engine/navigation/astar.py. tests/browser/test_python_parity.py compares the two.

import { keyOf } from "../grid.js";
import { groundOf, UNEXPLORED } from "../protocol/terrain.js";
import { Heap } from "./heap.js";

/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Piece } from "../protocol/types.js" */

/** Unexplored cells this near the mover count as passable, at cost 1. */
export const FOG_REACH = 3;
const BUDGET_CELLS = 10_000;

/** Which cells one mover may enter, and the cheapest paths that `expand` has found. */
export class Search {
  ranOut = false;
  /** @type {Map<string, Cell>} */
  #previous = new Map();

  /**
   * @param {Scene} scene
   * @param {Piece} mover
   */
  constructor(scene, mover, { fogReach = FOG_REACH, budgetCells = BUDGET_CELLS } = {}) {
    this.scene = scene;
    this.mover = mover;
    this.fogReach = fogReach;
    this.budgetCells = budgetCells;
    this.blocked = blockedCells(scene, mover);
  }

  /** @param {Cell} cell */
  isInBounds(cell) {
    return this.scene.grid.distance(cell, [0, 0]) <= (this.scene.mapRadius ?? Infinity);
  }

  /** @param {Cell} cell */
  isDeepInFog(cell) {
    const { terrain, grid } = this.scene;
    const isFar = grid.distance(cell, this.mover.position) > this.fogReach;
    return isFar && terrain.code(cell) === UNEXPLORED;
  }

  /**
   * The cost of the cell's ground to this mover, objects aside; 0 if it may not enter.
   * @param {Cell} cell
   */
  entryCost(cell) {
    const { terrain, rules } = this.scene;
    const ground = groundOf(rules, terrain.code(cell));
    if (!ground) return Number(this.isInBounds(cell) && !this.isDeepInFog(cell));
    const isBarred = this.mover.type === "CORE" && terrain.resources.has(keyOf(cell));
    return isBarred ? 0 : (ground.cost ?? 0);
  }

  /**
   * A*: yields each reachable cell once its cheapest way is known. Cells are taken in order of
   * (cost + distance left, distance left, x, y), and each keeps its first cheapest predecessor.
   * @param {Cell} towards
   * @returns {Generator<Cell>}
   */
  *expand(towards) {
    const { grid } = this.scene;
    const costs = new Map([[keyOf(this.mover.position), 0]]);
    const frontier = new Heap();
    frontier.push([0, 0, ...this.mover.position]);
    for (let row = frontier.pop(); row; row = frontier.pop()) {
      /** @type {Cell} */
      const cell = [row[2], row[3]];
      const spent = row[0] - row[1];
      if (spent !== costs.get(keyOf(cell))) continue;
      yield cell;
      this.ranOut = this.budgetCells-- <= 0;
      if (this.ranOut) return;
      for (const direction of Object.keys(grid.directions)) {
        const near = grid.step(cell, direction);
        const key = keyOf(near);
        const cost = this.blocked.has(key) ? 0 : this.entryCost(near);
        if (!cost || spent + cost >= (costs.get(key) ?? Infinity)) continue;
        costs.set(key, spent + cost);
        this.#previous.set(key, cell);
        const left = grid.distance(near, towards);
        frontier.push([spent + cost + left, left, ...near]);
      }
    }
  }

  /** @param {Cell} end One that `expand` has yielded. */
  pathTo(end) {
    const path = [];
    /** @type {Cell | undefined} */
    let cell = end;
    for (; cell; cell = this.#previous.get(keyOf(cell))) path.push(cell);
    return path.reverse().slice(1);
  }
}

/**
 * The cells that enemies hold, and those filled by own objects that have no order to move.
 * @param {Scene} scene
 * @param {Piece} mover
 */
function blockedCells({ pieces, rules }, mover) {
  const [blocked, parked] = [new Set(), new Map()];
  for (const { id, controlled, order, position } of pieces) {
    const key = keyOf(position);
    if (controlled && !order && id !== mover.id) parked.set(key, (parked.get(key) ?? 0) + 1);
    if (!controlled || parked.get(key) >= rules.cell_capacity) blocked.add(key);
  }
  return blocked;
}
