// Text about a ladder, its ratings and its results.

/** @import { Ladder, Result } from "../ladder/types.js" */

export const LADDER_STATUSES = { running: "Running", paused: "Paused", closed: "Closed" };

export const ORDERS = {
  cautious_rating: "Ranked by the rating less three uncertainties.",
  rating: "Ranked by the rating.",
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

/** @param {Result} result */
export function resultInWords({ seats, void: isVoid }) {
  if (isVoid) return `Void: ${namesOf(seats)}`;
  const first = seats.filter(({ place }) => place === 1);
  const others = seats.filter(({ place }) => place !== 1);
  if (!others.length) return `Draw: ${namesOf(seats)}`;
  const how = others.every(({ forfeit }) => forfeit) ? " by forfeit" : "";
  return `${namesOf(first)} beat ${namesOf(others)}${how}`;
}
