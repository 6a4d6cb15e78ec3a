// Text about a ladder, its ratings and its results.

import { FORFEITS, plain, VOID_CAUSES } from "./status.js";

/** @import { Entrant, HandIn, Ladder, Result } from "../ladder/types.js" */

export const LADDER_STATUSES = { running: "Running", paused: "Paused", closed: "Closed" };

export const ORDERS = {
  cautious_rating: "Ranked by the rating less three uncertainties.",
  rating: "Ranked by the rating.",
};

export const STATUS_NOTES = {
  running: "",
  paused: "The organiser has paused this ladder, so no new match starts.",
  closed: "This ladder is closed, and its ranking is final.",
};

/** @type {Record<string, string>} By the `reason` of a void result that has no `void_cause`. */
const VOID_REASONS = {
  ABANDONED: "nobody came",
  ERROR: "the match failed",
  INTERRUPTED: "the server interrupted the match",
  STOPPED: "the match was stopped",
};

/** @type {Record<string, string>} */
export const FORFEIT_ADVICE = {
  CRASHED: "The last lines of its log usually say why. Mend that, and try it with fogline check.",
  HUNG: "It sent no plan for three ticks in a row. Look for an endless loop, or a wait for input.",
  LEFT: "Its connection was lost for too long. If your computer runs it, keep that online.",
  NO_SHOW: "It was not ready when its match began. Check that it starts, and does so quickly.",
  OUT_OF_TIME:
    "It used up its time bank. Think less in each tick, and rehearse with the contest file.",
};

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
export const counted = (count, one, many) =>
  `${count.toLocaleString()} ${count === 1 ? one : many}`;

/** @param {Ladder} ladder */
export const ladderSize = ({ entrants, matches }) =>
  `${counted(entrants, "entrant", "entrants")} · ${counted(matches, "match", "matches")} rated`;

/** @param {Ladder} ladder */
export const paceInWords = ({ matches_per_hour: pace }) =>
  pace === null
    ? "Bots play match after match."
    : `A new version plays 50 matches at full speed, and then about ${pace.toLocaleString()} an hour.`;

/** @param {Ladder} ladder In the reader's time zone. Empty if there is none. */
export function deadlineInWords({ hosted, hand_in_until: until }) {
  if (!hosted || !until) return "";
  const time = new Date(until);
  const day = time.toLocaleDateString([], { dateStyle: "full" });
  const hour = time.toLocaleTimeString([], {
    hour: "numeric",
    minute: "2-digit",
    timeZoneName: "short",
  });
  return `Hand-ins ${time > new Date() ? "close" : "closed"} on ${day}, at ${hour}.`;
}

/**
 * @param {HandIn | undefined} latest
 * @param {HandIn | undefined} playing
 */
export function checkInWords(latest, playing) {
  if (!latest) return "Nothing is handed in yet.";
  const meanwhile = playing ? `Version ${playing.version} plays on.` : "No version plays yet.";
  return {
    checking: `${latest.file_name} is stored, and is being built and checked… ${meanwhile}`,
    good: `${latest.file_name} passed its check. The server plays it as version ${latest.version}.`,
    failed: `${latest.file_name} failed its check. ${meanwhile}`,
  }[latest.status];
}

/** @param {Entrant} entrant */
export const presenceInWords = ({ hosted, online, removed }) =>
  removed ? plain(removed) : hosted ? "Hosted" : online ? "Online" : "Offline";

/** @param {number} bytes */
export const megabytes = (bytes) => `${(bytes / 2 ** 20).toLocaleString()} MB`;

/** @param {number} rating Or an uncertainty. */
export const points = (rating) => rating.toFixed(1).replace("-", "−");

/** @param {number} change */
export const signedPoints = (change) => `${change < 0 ? "−" : "+"}${Math.abs(change).toFixed(2)}`;

/** @param {number} ms The date is left out if it is today. */
export function timeOf(ms) {
  const time = new Date(ms);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString([], { dateStyle: isToday ? undefined : "short", timeStyle: "short" });
}

/** @param {{name: string}[]} seats */
export const namesOf = (seats) => seats.map(({ name }) => name).join(", ");

/** @param {Ladder} ladder Empty if there are none. */
export const disqualifiedInWords = ({ disqualified }) =>
  disqualified.length ? `Disqualified after the close: ${namesOf(disqualified)}.` : "";

/** @param {Result} result Why it is void, or who forfeited and why, in brackets. Or else empty. */
export function causeInWords({ seats, reason, void: isVoid, void_cause: cause }) {
  const forfeits = seats.flatMap(({ name, forfeit }) =>
    forfeit ? [`${name} ${FORFEITS[forfeit]}`] : [],
  );
  const why =
    (isVoid && (cause ? VOID_CAUSES[cause] : VOID_REASONS[reason])) || forfeits.join(", ");
  return why && ` (${why})`;
}

/** @param {Result} result */
export const resultInWords = (result) => outcomeInWords(result) + causeInWords(result);

/** @param {Result} result */
function outcomeInWords({ seats, void: isVoid }) {
  if (isVoid) return `Void: ${namesOf(seats)}`;
  const first = seats.filter(({ place }) => place === 1);
  const others = seats.filter(({ place }) => place !== 1);
  if (!others.length) return `Draw: ${namesOf(seats)}`;
  const how = others.every(({ forfeit }) => forfeit) ? " by forfeit" : "";
  return `${namesOf(first)} beat ${namesOf(others)}${how}`;
}
