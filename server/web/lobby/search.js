// What the list shows, as its address holds it, and fetching that.

import { call } from "./api.js";

/** @import { Message } from "../protocol/types.js" */

/**
 * @typedef {object} Place
 * @property {string} search
 * @property {string} state A key of `STATES`.
 * @property {string} from Empty on the first page, or else `live.CURSOR` or `finished.CURSOR`.
 */

/** @typedef {{matches: Message[], next: string, total: number, isCapped: boolean}} Page */

const PAGE_SIZE = 20;
/** Where the API's `total` stops. */
const MOST_COUNTED = 1000;

/** @type {Record<string, string>} */
export const STATES = { "": "All", waiting: "Waiting", playing: "In play", finished: "Finished" };

/** @returns {Place} */
export function placeInUrl() {
  const query = new URLSearchParams(location.search);
  const [state, from] = [query.get("state") ?? "", query.get("from") ?? ""];
  return {
    search: query.get("search") ?? "",
    state: Object.hasOwn(STATES, state) ? state : "",
    from: /^(live|finished)\.(\d+-\w+)?$/.test(from) ? from : "",
  };
}

/** @param {Place} place */
export function urlOfPlace(place) {
  const query = String(new URLSearchParams(Object.entries(place).filter(([, value]) => value)));
  return location.pathname + (query && `?${query}`);
}

/**
 * Live matches come before finished ones, so that a long match does not sink under short ones.
 * @param {Place} place
 * @returns {Promise<Page>}
 */
export async function fetchPage({ search, state, from }) {
  const [firstPart, cursor] = from.split(".");
  const parts = state === "finished" ? ["finished"] : state ? ["live"] : ["live", "finished"];
  /** @type {Page} */
  const page = { matches: [], next: "", total: 0, isCapped: false };
  for (const part of parts) {
    const isPassed = part === "live" && firstPart === "finished";
    const room = isPassed || page.next ? 0 : PAGE_SIZE - page.matches.length;
    const query = new URLSearchParams({
      search,
      finished: String(part === "finished"),
      // A part with no room is still asked for its count.
      limit: String(room || 1),
      ...(state && part === "live" && { started: String(state === "playing") }),
      ...(cursor && part === firstPart && { cursor }),
    });
    const { matches, next, total } = await call(`matches?${query}`);
    page.total += total;
    page.isCapped ||= total >= MOST_COUNTED;
    if (room) page.matches.push(...matches);
    if (room && next) page.next = `${part}.${next}`;
    else if (!room && !isPassed && total) page.next ||= `${part}.`;
  }
  return page;
}
