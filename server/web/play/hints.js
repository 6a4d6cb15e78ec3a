// One line that says what to do next.

import { keyOf, sameCell } from "../grid.js";
import { UNEXPLORED } from "../protocol/terrain.js";
import { describeReason } from "../text/events.js";

/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Piece } from "../protocol/types.js" */
/** @import { Controls } from "./controls.js" */
/** @import { Game } from "./game.js" */
/** @import { Route } from "./routes.js" */

/** @type {Record<string, string>} By what the pending command is aimed with. */
const AIMING = {
  direction: "Click a marked cell, or press a direction key. Esc cancels.",
  target: "Click a cell to go to, or pick it with the arrow keys. Esc cancels.",
  expected_cell:
    "Click the cell where the enemy will be after it moves. Or: F for the next enemy, Enter to shoot.",
};

/** @param {number} ticks */
export const inTicks = (ticks) => `${ticks} ${ticks === 1 ? "tick" : "ticks"}`;

/**
 * @param {Scene} scene
 * @param {Game} game
 * @param {Controls} controls
 */
export function hint(scene, game, { selected, pending, preview, cursor }) {
  if (!game.core) {
    const ticks = Math.max(1, (scene.respawnAtTick ?? 0) - scene.tick + 1);
    return `You have no Core. A new one comes in ${inTicks(ticks)}.`;
  }
  if (!selected) return "Hold the Beacon ★ longest to win. Click one of your objects, or press N.";
  if (preview && cursor) return describePreview(scene, preview, cursor);
  if (pending)
    return AIMING[pending.aim ?? ""] ?? "Really self-destruct? Say it again, or press Esc.";
  if (game.orders.routes.get(selected.id)?.steps.length && selected.type !== "CORE") {
    return selected.type === "WORKER"
      ? "On its way. Harvest, Deposit or Pick up now, and it does so on arrival."
      : "On its way. Pick up the Beacon now, and it does so on arrival.";
  }
  return advice(scene, selected, game.core);
}

/**
 * @param {Scene} scene
 * @param {Route} preview
 * @param {Cell} target
 */
function describePreview({ terrain }, { steps, reason }, target) {
  const [name, last] = [`[${target.join(", ")}]`, steps.at(-1)];
  if (reason) return `No route to ${name}: ${describeReason(reason)}.`;
  if (!last) return `It is as near to ${name} as it can get.`;
  const isGuess = steps.some(({ cell }) => terrain.code(cell) === UNEXPLORED);
  const price = `cost ${last.cost}, ${inTicks(last.tick)}${isGuess ? " if the fog is clear" : ""}`;
  const where = sameCell(last.cell, target) ? "To" : "Next to";
  return `${where} ${name}: ${price}. Click again, or press Enter, to go.`;
}

/**
 * @param {Scene} scene
 * @param {Piece} piece
 * @param {Piece} core
 */
function advice({ terrain, beacon }, { type, position, cargo }, core) {
  if (beacon.status === "GROUND" && sameCell(position, beacon.position)) {
    return "The Beacon lies here. Pick it up, and you score in every tick.";
  }
  if (type === "CORE")
    return "The Core builds Units, if no Unit stands on its cell. Do not lose it.";
  if (type !== "WORKER")
    return "Click a cell to see the way there. The Beacon ★ is worth guarding.";
  if (cargo) {
    const isHome = sameCell(position, core.position);
    return isHome
      ? "Deposit the cargo, to spend it."
      : "Click the Core twice to bring the cargo home.";
  }
  return terrain.resources.has(keyOf(position))
    ? "There is a resource here: Harvest it."
    : "Click a cell to see the way there, and again to go. Look for a resource ◆ to harvest.";
}
