// What the rules let each kind of object be told, and on which key.

import { sameCell } from "../grid.js";
import { OBSTACLE } from "../protocol/terrain.js";
import { describeAction } from "../text/events.js";
import { plain } from "../text/status.js";
import { directionTo } from "./orders.js";

/** @import { Action } from "../text/events.js" */
/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Piece, Rules } from "../protocol/types.js" */

/**
 * @typedef {object} Command
 * @property {string} type The action's.
 * @property {string} key
 * @property {string} label
 * @property {string} [aim] The field that a cell must be picked for.
 */

/** @type {Record<string, string>} In the order of their buttons. */
const KEYS = {
  MOVE_TO: "G",
  MOVE: "M",
  START_MOVE: "M",
  CANCEL_MOVE: "K",
  EXPLORE: "O",
  HARVEST: "H",
  DEPOSIT: "U",
  SWEEP: "F",
  SHOOT: "F",
  REPAIR_SHIELD: "R",
  HEAL: "L",
  PICKUP_BEACON: "B",
  DROP_BEACON: "V",
  WAIT: "X",
  SELF_DESTRUCT: "Delete",
};
/** @type {Record<string, string>} */
const AIMED_LABELS = { MOVE_TO: "Go to", MOVE: "Step", START_MOVE: "Migrate" };
const AIMS = ["direction", "target", "expected_cell"];

/** @type {Record<string, string>} */
export const DIRECTION_KEYS = {
  UP_LEFT: "Q",
  UP: "W",
  UP_RIGHT: "E",
  LEFT: "A",
  DOWN_LEFT: "A",
  DOWN: "S",
  RIGHT: "D",
  DOWN_RIGHT: "D",
};

/**
 * All but `SPAWN`. Where the server knows no `MOVE_TO`, the page walks the route.
 * @param {Rules} rules
 * @param {string} kind
 * @returns {Command[]}
 */
export function commandsOf(rules, kind) {
  const fields = { MOVE_TO: ["target"], ...rules.action_fields };
  return Object.keys(KEYS)
    .filter((type) => type === "MOVE_TO" || rules.kinds[kind].actions.includes(type))
    .map((type) => {
      const aim = AIMS.find((field) => fields[type].includes(field));
      const label = aim ? `${AIMED_LABELS[type] ?? plain(type)}…` : describeAction({ type });
      return { type, key: KEYS[type], label, aim };
    });
}

/** @param {Rules} rules The first is built with the key 1. */
export const unitTypesOf = (rules) => Object.keys(rules.kinds).filter((kind) => kind !== "CORE");

/**
 * The cells to mark while a command is aimed.
 * @param {Scene} scene
 * @param {Piece} piece
 * @param {Command} command
 * @returns {Cell[]}
 */
export function reachOf({ grid, rules }, { position: [x, y] }, { aim }) {
  if (aim === "direction") return Object.keys(grid.directions).map((way) => grid.step([x, y], way));
  if (aim !== "expected_cell") return [];
  const ranges = Array.from({ length: rules.shot_range }, (_, index) => index + 1);
  return rules.shot_directions.flatMap((/** @type {Cell} */ [dx, dy]) =>
    ranges.map((range) => [x + dx * range, y + dy * range]),
  );
}

/**
 * @param {Scene} scene
 * @param {Cell} cell
 */
function enemiesNearest({ pieces, grid }, cell) {
  const away = (/** @type {Piece} */ piece) => grid.distance(piece.position, cell);
  return pieces.filter((p) => !p.controlled).sort((a, b) => away(a) - away(b) || a.hp - b.hp);
}

/**
 * Whether a shot from the piece would reach the cell, if nothing moved.
 * @param {Scene} scene
 * @param {Piece} piece
 * @param {Cell} cell
 */
export function isInLine({ rules, terrain, pieces }, { position: [x, y] }, cell) {
  /** @param {Cell} between */
  const stopsShots = (between) =>
    terrain.code(between) === OBSTACLE ||
    (rules.objects_block_shots && pieces.some(({ position }) => sameCell(position, between)));
  return rules.shot_directions.some((/** @type {Cell} */ [dx, dy]) => {
    for (let range = 1; range <= rules.shot_range; range++) {
      /** @type {Cell} */
      const reached = [x + dx * range, y + dy * range];
      if (sameCell(reached, cell)) return true;
      if (stopsShots(reached)) break;
    }
    return false;
  });
}

/**
 * The enemies in sight: those in line first, and among equals the nearest.
 * @param {Scene} scene
 * @param {Piece} piece
 */
export function enemiesToShoot(scene, piece) {
  const enemies = enemiesNearest(scene, piece.position);
  const inLine = enemies.filter(({ position }) => isInLine(scene, piece, position));
  return [...new Set([...inLine, ...enemies])];
}

/**
 * @param {Scene} scene
 * @param {Piece} piece
 * @param {Command} command One that takes a direction or a cell to shoot at.
 * @param {Cell} cell
 * @param {string} [chosenId] The enemy that the player picked to shoot at.
 * @returns {Action | null} Null if the cell gives no direction.
 */
export function aimedAction(scene, piece, { type, aim }, cell, chosenId) {
  if (aim === "direction") {
    const direction = directionTo(scene, piece.position, cell);
    return direction ? { type, direction } : null;
  }
  const enemies = enemiesNearest(scene, cell);
  const away = (/** @type {Piece} */ enemy) => scene.grid.distance(enemy.position, cell);
  const nearest = enemies.filter((enemy) => away(enemy) === away(enemies[0]));
  const chosen = nearest.find(({ id }) => id === chosenId);
  // A shot that names nobody hits whoever is in the cell, so it is best unless there is a choice.
  const isBlind = scene.rules.optional_fields.includes("target_id");
  if (isBlind && !(chosen && nearest.length > 1 && away(chosen) === 0))
    return { type, expected_cell: cell };
  return { type, target_id: (chosen ?? nearest.at(0))?.id, expected_cell: cell };
}
