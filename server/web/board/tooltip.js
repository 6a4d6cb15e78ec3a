import { keyOf, sameCell } from "../grid.js";
import { ownerOf } from "../protocol/frames.js";
import { groundOf } from "../protocol/terrain.js";
import { plain } from "../text/status.js";
import { hasZone, scoresAt } from "./zone.js";

/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Piece } from "../protocol/types.js" */

/**
 * Lines that say what is in a cell.
 * @param {Scene} scene
 * @param {Cell} cell
 */
export function describeCell(scene, cell) {
  const ground = groundOf(scene.rules, scene.terrain.code(cell));
  const notes = ground
    ? [ground.base, ...ground.features].map(plain)
    : [scene.visible ? "Unexplored" : "Not shown"];
  if (ground && scene.rules.bases) notes.push(ground.cost ? `cost ${ground.cost}` : "impassable");
  if (scene.terrain.resources.has(keyOf(cell))) notes.push("resource");
  if (sameCell(cell, scene.beacon.position)) notes.push("the Beacon");
  if (hasZone(scene.rules) && scoresAt(scene, cell)) notes.push("in the zone");
  if (ground && scene.visible && !scene.visible.has(keyOf(cell))) notes.push("as remembered");
  const here = scene.pieces.filter((piece) => sameCell(piece.position, cell));
  return [
    ...here.map((piece) => describePiece(scene, piece)),
    `[${cell.join(", ")}] ${notes.join(", ")}`,
  ];
}

/**
 * @param {Scene} scene
 * @param {Piece} piece
 */
export function describePiece(scene, piece) {
  const { type, hp, shield, cargo, migration } = piece;
  const notes = [
    `${hp}/${scene.rules.kinds[type].hp} HP`,
    type === "CORE" && `shield ${shield ?? 0}`,
    cargo && `carrying ${cargo}`,
    migration &&
      `moving ${plain(migration.direction).toLowerCase()} (${migration.progress}/${scene.rules.migration_ticks})`,
  ];
  return `${plain(type)} of ${ownerOf(scene, piece) ?? "an enemy"}: ${notes.filter(Boolean).join(", ")}`;
}
