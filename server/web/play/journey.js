import { keyOf } from "../grid.js";
import { headFor } from "./routes.js";

/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Piece } from "../protocol/types.js" */
/** @import { Route } from "./routes.js" */

/** A mover that comes to a cell more often than this, no nearer its target, is going in circles. */
const MOST_VISITS = 3;

/** What one mover has met on the way to its target, so that it does not walk to and fro. */
export class Journey {
  /** @type {Piece[]} Enemies where they were last seen. Forgotten, one would lure the mover back. */
  #enemies = [];
  /** @type {Map<string, number>} By cell and cost left. */
  #visits = new Map();
  #cell = "";

  /**
   * @param {Scene} scene
   * @param {Piece} mover
   * @param {Cell} target
   * @returns {Route}
   */
  plan(scene, mover, target) {
    const seen = scene.pieces.filter((piece) => !piece.controlled);
    const unseen = this.#enemies.filter(
      ({ id, position }) => !scene.visible?.has(keyOf(position)) && !seen.some((e) => e.id === id),
    );
    // The server, which plans a standing order, remembers none.
    const isByServer = scene.rules.kinds[mover.type].actions.includes("MOVE_TO");
    this.#enemies = isByServer ? [] : [...seen, ...unseen];
    let found = headFor({ ...scene, pieces: [...scene.pieces, ...unseen] }, mover, target);
    if (found.reason && unseen.length) found = headFor(scene, mover, target);
    const [cell, last] = [keyOf(mover.position), found.steps.at(-1)];
    const place = `${cell} ${last?.cost}`;
    const visits = (this.#visits.get(place) ?? 0) + Number(cell !== this.#cell);
    this.#visits.set(place, visits);
    this.#cell = cell;
    return last && visits > MOST_VISITS ? { steps: [], reason: "TURNED_BACK" } : found;
  }
}
