// Where a camera that nobody steers should look.

/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Board } from "./board.js" */

const MOST_CORES_FRAMED = 8;
const MARGIN_CELLS = 2;

/**
 * A player's own objects, or the Beacon and the Cores nearest to it: as many as fit on screen.
 * @param {Scene} scene
 * @param {Board} board
 */
export function actionIn({ pieces, beacon, grid, player }, { camera }) {
  /** @param {Cell[]} cells */
  function fitting([first, ...others]) {
    const kept = [first];
    for (const cell of others) {
      if (camera.canFrame([...kept, cell].map((each) => grid.centreOf(each)))) kept.push(cell);
    }
    return kept;
  }
  const own = pieces.filter((piece) => piece.controlled).map((piece) => piece.position);
  if (player && own.length) return own;
  const cores = pieces
    .filter((piece) => piece.type === "CORE")
    .map((piece) => piece.position)
    .sort((a, b) => grid.distance(a, beacon.position) - grid.distance(b, beacon.position))
    .slice(0, MOST_CORES_FRAMED);
  const withBeacon = fitting([beacon.position, ...cores]);
  const isBeaconDeserted = withBeacon.length === 1 && !beacon.carrier_id && cores.length > 0;
  return isBeaconDeserted ? fitting(cores) : withBeacon;
}

/**
 * @param {Board} board
 * @param {Cell} cell
 */
export const isWellOnScreen = (board, cell) =>
  board.camera.shows(board.pixelOf(cell), -MARGIN_CELLS * board.camera.cellPx);

/**
 * Whether the Beacon is off screen, or there are Cores to be had and too few are on it.
 * @param {Scene} scene
 * @param {Board} board
 */
export function isActionMissing({ pieces, beacon, standings }, board) {
  const cores = pieces.filter((p) => p.type === "CORE" && isWellOnScreen(board, p.position));
  const wanted = standings.length > MOST_CORES_FRAMED ? 2 : Math.max(standings.length, 1);
  return cores.length < wanted || !isWellOnScreen(board, beacon.position);
}
