// Finds the player's own Units that stand in the way of its orders.

import { keyOf, sameCell } from "../grid.js";
import { Search } from "./astar.js";
import { planKeyOf } from "./orders.js";
import { headFor } from "./routes.js";

/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Piece } from "../protocol/types.js" */
/** @import { Game } from "./game.js" */

/**
 * @typedef {object} Jam
 * @property {Piece} stuck A Unit that cannot get on, or the Core that cannot build.
 * @property {Piece} blocker
 * @property {Cell[]} keepClear Where the blocker would still be in the way.
 */

const LEAVING = ["MOVE", "MOVE_TO", "EXPLORE", "SELF_DESTRUCT"];

/**
 * The first jam that no order given so far will clear.
 * @param {Scene} scene
 * @param {Game} game
 * @param {Piece | undefined} selected
 * @returns {Jam | undefined}
 */
export function findJam(scene, game, selected) {
  const { own, core, orders } = game;
  if (!core) return;
  const ordered = (/** @type {Piece} */ piece) =>
    game.outbox.actionOf(planKeyOf(piece)) ?? orders.bot.get(planKeyOf(piece)) ?? piece.order;
  /** @param {Piece} piece */
  const isLeaving = (piece) => {
    const type = ordered(piece)?.type ?? "";
    // A route may start after this tick's work, but a Unit that waits on its route is held up.
    const setsOutLater = piece !== core && orders.targetOf(piece) && type !== "WAIT";
    return LEAVING.includes(type) || setsOutLater;
  };
  /** @type {Map<string, Piece[]>} By cell. */
  const staying = new Map();
  for (const piece of own.filter((piece) => !isLeaving(piece))) {
    staying.set(keyOf(piece.position), [...(staying.get(keyOf(piece.position)) ?? []), piece]);
  }
  /** @type {(stuck: Piece, way: Cell[]) => Jam | undefined} */
  const jamOn = (stuck, way) => {
    const blocker = way
      .map((cell) => staying.get(keyOf(cell)) ?? [])
      .find((here) => here.length >= scene.rules.cell_capacity)
      ?.findLast((piece) => piece.type !== "CORE");
    return blocker && { stuck, blocker, keepClear: way };
  };
  /** @param {Piece} piece */
  const jamOf = (piece) => {
    const target = orders.targetOf(piece);
    if (piece === core && ordered(core)?.type === "SPAWN") return jamOn(core, [core.position]);
    if (piece === core || sameCell(piece.position, target ?? core.position)) return;
    if (target) {
      const isBarred = orders.routes.get(piece.id)?.reason;
      return jamOn(piece, isBarred ? wayIgnoringObjects(scene, piece, target) : [target]);
    }
    const isAtTheDoor = !ordered(piece) && scene.grid.distance(piece.position, core.position) === 1;
    if (piece.cargo && (piece === selected || isAtTheDoor)) return jamOn(piece, [core.position]);
  };
  for (const piece of own) {
    const jam = jamOf(piece);
    if (jam) return jam;
  }
}

/**
 * @param {Scene} scene
 * @param {Piece} mover
 * @param {Cell} target
 */
function wayIgnoringObjects(scene, mover, target) {
  return headFor({ ...scene, pieces: [mover] }, mover, target).steps.map(({ cell }) => cell);
}

/**
 * The emptiest neighbouring cell that has room, if there is one.
 * @param {Scene} scene
 * @param {Jam} jam
 */
export function cellAside(scene, { blocker, keepClear }) {
  const search = new Search(scene, blocker);
  const steps = Object.keys(scene.grid.directions).flatMap((direction) => {
    const cell = scene.grid.step(blocker.position, direction);
    if (search.blocked.has(keyOf(cell)) || !search.entryCost(cell)) return [];
    const load = scene.pieces.filter((piece) => sameCell(piece.position, cell)).length;
    return { cell, load: load + Number(keepClear.some((kept) => sameCell(kept, cell))) };
  });
  return steps.sort((a, b) => a.load - b.load).at(0)?.cell;
}

/**
 * @param {Scene} scene
 * @param {Jam} jam
 * @param {(id: string) => string} nameOf
 */
export function describeJam({ rules }, { stuck, blocker }, nameOf) {
  const problem =
    stuck.type === "CORE" ? "The Core cannot build" : `${nameOf(stuck.id)} cannot get through`;
  const limit = `a cell holds only ${rules.cell_capacity} objects, a Core included`;
  return `${problem}: ${nameOf(blocker.id)} is in the way, and ${limit}. Move it off its cell.`;
}
