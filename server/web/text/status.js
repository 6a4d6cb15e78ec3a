// Text about a match as a whole: its news, how it ended, and why a page was refused.

/** @import { GameEvent, Message, Standing } from "../protocol/types.js" */

/** @param {string} code Such as `REPAIR_SHIELD`. */
export function plain(code) {
  const words = code.toLowerCase().replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** @type {Record<string, string>} */
export const FORFEITS = {
  CRASHED: "crashed",
  HUNG: "hung",
  LEFT: "left",
  NO_SHOW: "did not come",
  OUT_OF_TIME: "ran out of time",
};

/** @type {Record<string, string>} */
const WHY_MISSED = {
  LATE: "no plan came in time",
  REJECTED: "its plan was rejected",
  DISCONNECTED: "it was not connected",
  ...Object.fromEntries(Object.entries(FORFEITS).map(([cause, words]) => [cause, `it ${words}`])),
};

/** @param {string} reason Why a player had no plan in a tick. */
export const describeMiss = (reason) => WHY_MISSED[reason] ?? "the replay does not say why";

/** @type {Record<string, string>} */
const HEADLINES = {
  ...FORFEITS,
  BEACON_PICKED_UP: "picks up the Beacon",
  BEACON_DROPPED: "drops the Beacon",
  BEACON_DROPPED_ON_DEATH: "loses the Beacon",
  BEACON_RETURNED: "takes the Beacon too far, so it returns to the centre",
  CORE_DESTROYED: "loses its Core",
  CORE_RESPAWNED: "has a new Core",
};

/**
 * What follows the player's name in the news, if the event is news.
 * @param {GameEvent} event
 */
export function headline(event) {
  const attackers = event.values?.destroyed_by;
  const what = HEADLINES[event.event_type];
  return what && attackers ? `${what} to ${attackers.join(", ")}` : what;
}

/** @type {Record<string, string>} */
const REFUSALS = {
  MATCH_NOT_FINISHED: "This match has not finished, so it has no replay yet.",
  MATCH_NOT_STARTED: "This match ended before it began, so it has no replay.",
  PRIVATE_MATCH:
    "This match is private: watching it live takes a link from its organiser. Anyone can see its replay once it has ended.",
  UNAUTHORIZED: "This link has no valid token. Ask the match's organiser for a new one.",
  UNKNOWN_MATCH: "This server has no such match.",
  UNSUPPORTED_VERSION: "The server has been updated. Reload the page.",
};

/** @param {string} reason From the socket's close frame. */
export const describeRefusal = (reason) =>
  REFUSALS[reason] ?? `The server refused this page: ${plain(reason)}.`;

/** @type {Record<string, string>} By a result's `void_cause`. */
export const VOID_CAUSES = {
  ENTRANT_REMOVED: "the organiser removed an entrant",
  HOSTING_FAILED: "the server could not run a hand-in",
  LADDER_CLOSED: "the ladder closed",
  SEAT_REMOVED: "the organiser removed a seat",
  TOKEN_RENEWED: "the organiser renewed a token",
};

/**
 * In the order in which they rank.
 * @type {{field: "beacon_ticks" | "cores_destroyed" | "damage" | "deposited", heading: string, title: string, words: string}[]}
 */
export const SCORES = [
  {
    field: "beacon_ticks",
    heading: "Beacon",
    title: "Ticks with the Beacon",
    words: "Beacon ticks",
  },
  {
    field: "cores_destroyed",
    heading: "Cores",
    title: "Cores destroyed",
    words: "Cores destroyed",
  },
  { field: "damage", heading: "Hits", title: "Damage dealt", words: "damage" },
  { field: "deposited", heading: "Mined", title: "Resources deposited", words: "deposits" },
];

/**
 * The score that puts the winner above the runner-up. None after a draw, or a win by forfeit.
 * @param {Message} end
 */
export function decidingScore({ standings: [first, second], forfeits = {} }) {
  if (!second || Object.hasOwn(forfeits, second.name)) return undefined;
  return SCORES.find(({ field }) => first[field] !== second[field]);
}

/** @param {Message} end */
function victory(end) {
  const [[first, second], score] = [end.standings, decidingScore(end)];
  if (!score) return `${first.name} wins.`;
  return `${first.name} wins on ${score.words}, ${first[score.field]} to ${second[score.field]}.`;
}

/** @param {Message} end An `end`, a replay's `timeline`, or a finished match's summary. */
export function ending({ reason, standings, deleted, forfeits = {}, void: isVoid, void_cause }) {
  if (deleted) return "The organiser deleted this match.";
  if (void_cause) return `Void, because ${VOID_CAUSES[void_cause]}. Nobody wins.`;
  if (reason === "ERROR") return "The match failed, and was stopped.";
  if (reason === "INTERRUPTED") return "The server interrupted the match, so nobody wins.";
  const winners = standings.filter((/** @type {Standing} */ { rank }) => rank === 1);
  if (winners.length === 0) return "The match ended before it began.";
  const winner = winners.length === 1 ? victory({ standings, forfeits }) : "It is a draw.";
  const outcome = isVoid ? "It is void, so nobody wins." : winner;
  const causes = Object.entries(forfeits).map(([name, cause]) => `${name} ${FORFEITS[cause]}`);
  if (causes.length) return `Forfeit: ${causes.join(", ")}. ${outcome}`;
  return `${reason === "STOPPED" ? "The match was stopped." : "The match is over."} ${outcome}`;
}

/**
 * The position after the last tick has the next one's number.
 * @param {number} tick
 * @param {number | null} last Null in a match without end.
 */
export const tickInWords = (tick, last) =>
  last === null ? `Tick ${tick}` : tick > last ? "Final position" : `Tick ${tick} of ${last}`;

/** @param {number} ticks */
export const ticksInWords = (ticks) => (ticks === 1 ? "1 tick" : `${ticks} ticks`);
