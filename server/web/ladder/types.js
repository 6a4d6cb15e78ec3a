// What the ladder routes answer, as far as the pages read it. docs/organisers/http-api.md has the rest.

/**
 * @typedef {object} Ladder
 * @property {string} name
 * @property {"running" | "paused" | "closed"} status
 * @property {boolean} open
 * @property {boolean} needs_invitation
 * @property {number} entrants
 * @property {number} matches
 * @property {import("../protocol/types.js").Message} settings
 * @property {"cautious_rating" | "rating"} ranked_by
 * @property {Entrant[]} ranking
 */

/** @typedef {{name: string, wins: number, draws: number, losses: number}} Tally */

/** @typedef {{matches: number, rating: number, uncertainty: number, version: number}} Rating */

/** @typedef {Rating & {rank: number, ranked_as: number}} Ranked Without `matches`, only `version` is set. */

/** @typedef {Tally & Ranked & {forfeits: number, online: boolean, house: boolean}} Entrant */

/**
 * @typedef {object} Seat
 * @property {string} name
 * @property {number | null} place
 * @property {"win" | "loss" | "draw" | "void"} outcome
 * @property {string | null} forfeit Its cause.
 * @property {number} rating After the match.
 * @property {number} change
 */

/**
 * @typedef {object} Result
 * @property {number} number
 * @property {string} match
 * @property {number} finished_ms
 * @property {boolean} void
 * @property {boolean} replay Whether it has one.
 * @property {Seat[]} seats
 */

export {};
