// The cheapest way to a cell. `route` is a port of the one in engine/navigation/routes.py.

import { keyOf, sameCell } from "../grid.js";
import { UNEXPLORED } from "../protocol/terrain.js";
import { FOG_REACH, Search } from "./astar.js";
import { distantPath, isWalledIn } from "./long-routes.js";

/** The budget of the short search that the server tries first for a standing order. */
const NEARBY_CELLS = 40;

/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Piece } from "../protocol/types.js" */

/**
 * @typedef {object} Step
 * @property {Cell} cell
 * @property {number} cost Of the route up to and including this step.
 * @property {number} tick On which it is taken, counting this one as 1.
 */

/**
 * Either a `reason`, or steps: none if the mover is already where it can get.
 * @typedef {{steps: Step[], reason?: string}} Route
 */

/**
 * The cheapest route to `target`, or to its cheapest neighbour if objects block it.
 * @param {Scene} scene
 * @param {Piece} mover
 * @param {Cell} target
 * @param {{fogReach?: number, budgetCells?: number}} [limits]
 * @returns {Route}
 */
export function route(scene, mover, target, limits) {
  const search = new Search(scene, mover, limits);
  const reason = reasonUnreachable(search, target);
  if (reason) return { steps: [], reason };
  const slack = search.blocked.has(keyOf(target)) ? 1 : 0;
  for (const cell of search.expand(target)) {
    if (scene.grid.distance(cell, target) <= slack) return routeAlong(search, search.pathTo(cell));
  }
  return { steps: [], reason: search.ranOut ? "SEARCH_LIMIT" : "NO_ROUTE" };
}

/**
 * The known route, or else the one that would be cheapest if all fog were open.
 * @param {Scene} scene
 * @param {Piece} mover
 * @param {Cell} target
 * @returns {Route}
 */
export function headFor(scene, mover, target) {
  const isByServer = scene.rules.kinds[mover.type].actions.includes("MOVE_TO");
  if (!isByServer) {
    // A limit that depends on where the mover stands would lose this route again on the way.
    const known = route(scene, mover, target, { fogReach: 0, budgetCells: Infinity });
    if (!known.reason) return known;
  } else if (scene.grid.distance(mover.position, target) <= NEARBY_CELLS / 2) {
    const near = route(scene, mover, target, { budgetCells: NEARBY_CELLS });
    if (!near.reason && !straysFromItsFog(scene, near)) return near;
  }
  const search = new Search(scene, mover, { fogReach: Infinity });
  const reason = reasonUnreachable(search, target) ?? (isWalledIn(search, target) && "WALLED_IN");
  if (reason) return { steps: [], reason };
  if (!isByServer) return route(scene, mover, target, { fogReach: Infinity });
  const path = distantPath(search, target);
  return path ? routeAlong(search, path) : { steps: [], reason: "NO_ROUTE" };
}

/**
 * What rules the target out before any search.
 * @param {Search} search
 * @param {Cell} target
 */
function reasonUnreachable(search, target) {
  if (!search.isInBounds(target)) return "OUT_OF_BOUNDS";
  if (search.isDeepInFog(target)) return "UNKNOWN_DESTINATION";
  return sameCell(target, search.mover.position) || search.entryCost(target) ? null : "IMPASSABLE";
}

/**
 * @param {Search} search
 * @param {Cell[]} path
 * @returns {Route}
 */
function routeAlong(search, path) {
  const { scene, mover } = search;
  const points = scene.rules.movement_points ?? 1;
  let [cost, tick, affordable] = [0, 0, 0];
  if (mover.migration && path.length) {
    const next = scene.grid.step(mover.position, mover.migration.direction);
    // A migration that leads elsewhere takes a tick to cancel.
    tick = sameCell(next, path[0]) ? -mover.migration.progress : 1;
  }
  const steps = path.map((cell) => {
    const paid = cost;
    cost += search.entryCost(cell);
    if (mover.type === "CORE") tick += scene.rules.migration_ticks;
    else if (cost > affordable) [tick, affordable] = [tick + 1, paid + points];
    return { cell, cost, tick };
  });
  return { steps };
}

/**
 * Whether the route leads away from an unexplored cell that it later crosses. Once that cell is
 * beyond `FOG_REACH` the route is no longer found, and the mover would walk to and fro for ever.
 * @param {Scene} scene
 * @param {Route} found
 */
function straysFromItsFog({ terrain, grid }, { steps }) {
  return steps.some(
    ({ cell }, place) =>
      terrain.code(cell) === UNEXPLORED &&
      steps.slice(0, place).some((earlier) => grid.distance(earlier.cell, cell) > FOG_REACH),
  );
}
