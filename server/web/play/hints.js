// One line that says what to do next.

import { describePiece } from "../board/tooltip.js";
import { hasZone, scoresAt } from "../board/zone.js";
import { keyOf, sameCell } from "../grid.js";
import { UNEXPLORED } from "../protocol/terrain.js";
import { describeReason } from "../text/events.js";
import { isInLine } from "./commands.js";
import { capacity } from "./economy.js";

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

/** @param {Scene} scene Empty unless the player carries the Beacon outside the zone. */
export function zoneWarning(scene) {
  const carrier = scene.pieces.find(({ id }) => id === scene.beacon.carrier_id);
  if (!carrier?.controlled || scoresAt(scene, carrier.position)) return "";
  const distance = scene.rules.beacon_return_distance;
  const loss = distance ? ` At ${distance} cells from the zone, you lose it and its carrier.` : "";
  return `Your Beacon ★ scores nothing here. Carry it into the gold zone at [0, 0].${loss}`;
}

/** @param {number} ticks */
export const inTicks = (ticks) => `${ticks} ${ticks === 1 ? "tick" : "ticks"}`;

/**
 * @param {Scene} scene
 * @param {Game} game
 * @param {Controls} controls
 */
export function hint(scene, game, { selected, pending, preview, cursor, targetId }) {
  if (!game.core) {
    const ticks = Math.max(1, (scene.respawnAtTick ?? 0) - scene.tick + 1);
    return `You have no Core. A new one comes in ${inTicks(ticks)}.`;
  }
  const where = hasZone(scene.rules) ? " in the gold zone" : "";
  if (!selected) {
    const period = scene.rules.basic_income_ticks;
    const hasWorker = scene.pieces.some(({ controlled, type }) => controlled && type === "WORKER");
    if (period && !hasWorker) {
      return `You have no Worker: build one. Until you can pay for it, you get 1 resource every ${inTicks(period)}.`;
    }
    return `Hold the Beacon ★${where} longest to win. Click one of your objects, or press N.`;
  }
  if (preview && cursor) return describePreview(scene, preview, cursor);
  const enemy = scene.pieces.find(({ id }) => id === targetId);
  if (enemy && cursor && sameCell(enemy.position, cursor)) {
    const line = isInLine(scene, selected, cursor) ? "" : ", out of the line of fire";
    return `Aiming at ${describePiece(scene, enemy)}${line}. Enter shoots, and F picks the next enemy.`;
  }
  if (pending) return AIMING[pending.aim ?? ""] ?? "Enter confirms the self-destruct. Esc cancels.";
  const reason = game.orders.routes.get(selected.id)?.reason;
  if (reason) return `It is held up: ${describeReason(reason)}.`;
  if (game.orders.routes.get(selected.id)?.steps.length && selected.type !== "CORE") {
    if (game.orders.goals.get(selected.id)?.onArrival) return "On its way.";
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
function advice(
  { terrain, beacon, rules, resources = 0, pieces },
  { type, position, cargo },
  core,
) {
  if (beacon.status === "GROUND" && sameCell(position, beacon.position)) {
    const where = hasZone(rules) ? " that it is in the gold zone" : "";
    return `The Beacon lies here. Pick it up, and you score in every tick${where}.`;
  }
  if (type === "CORE")
    return "The Core builds Units, if no Unit stands on its cell. Do not lose it.";
  if (type !== "WORKER")
    return "Click a cell to see the way there. The Beacon ★ is worth guarding.";
  if (cargo) {
    if (!sameCell(position, core.position)) return "Click the Core twice to bring the cargo home.";
    if (core.migration) return "The Core takes no cargo while it migrates. Stop it, or follow it.";
    const units = pieces.filter((piece) => piece.controlled && piece.type !== "CORE").length;
    return resources < (capacity(rules, units) ?? Infinity)
      ? "Deposit the cargo, to spend it."
      : "The Core's storage is full. Step off its cell, and build a Unit to make room.";
  }
  const step = rules.harvest_bonus_distance;
  const bonus = step ? ` It gives 1 more for every ${step} cells from your Core.` : "";
  return terrain.resources.has(keyOf(position))
    ? `There is a resource here: Harvest it.${bonus}`
    : `Click a cell to see the way there, and again to go. Look for a resource ◆ to harvest.${bonus}`;
}
