import { ladderPath } from "../links.js";
import { call } from "../lobby/api.js";

/** @import { Message } from "../protocol/types.js" */
/** @import { Ladder, Result } from "./types.js" */

/** @typedef {{ladder: Ladder, live: Message[], results: Result[]}} Overview Lists are newest first. */

const MOST_LISTED = 10;

/**
 * A ladder, with the matches that it is playing and its latest results.
 * @param {string} name
 * @returns {Promise<Overview>}
 */
export async function fetchOverview(name) {
  // In turn, because a whole class may share one address, and with it the limit on listings at once.
  const ladder = await call(ladderPath(name));
  const inPlay = `ladder=${ladder.name}&finished=false&started=true`;
  const { matches } = await call(`matches?${inPlay}&limit=${MOST_LISTED}`);
  const { results } = await call(`${ladderPath(name, "results")}?limit=${MOST_LISTED}`);
  return { ladder, live: matches, results };
}
