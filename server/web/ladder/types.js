// What the ladder routes answer, as far as the pages read it. docs/organisers/http-api.md has the rest.

/**
 * @typedef {object} Ladder
 * @property {string} name
 * @property {"running" | "paused" | "closed"} status
 * @property {boolean} open
 * @property {boolean} needs_invitation
 * @property {boolean} hosted Whether it takes hand-ins.
 * @property {string | null} hand_in_until
 * @property {number} hand_in_bytes
 * @property {number | null} matches_per_hour
 * @property {number} entrants
 * @property {number} matches
 * @property {import("../protocol/types.js").Message} settings
 * @property {"cautious_rating" | "rating"} ranked_by
 * @property {Entrant[]} ranking
 * @property {Entrant[]} disqualified Removed after the close.
 */

/** @typedef {{name: string, wins: number, draws: number, losses: number}} Tally */

/** @typedef {{matches: number, rating: number, uncertainty: number, version: number}} Rating */

/** @typedef {Rating & {rank: number | null, ranked_as: number}} Ranked Without `matches`, only `version` is set. */

/** @typedef {{online: boolean, hosted: boolean, house: boolean, removed: "removed" | "disqualified" | null}} State */

/** @typedef {Tally & Ranked & State & {forfeits: number}} Entrant */

/**
 * @typedef {object} Seat
 * @property {string} name
 * @property {number | null} place
 * @property {"win" | "loss" | "draw" | "void"} outcome
 * @property {string | null} forfeit Its cause.
 * @property {number} version
 * @property {number} rating After the match.
 * @property {number} change
 */

/**
 * @typedef {object} Result
 * @property {number} number
 * @property {string} match
 * @property {number} finished_ms
 * @property {string} reason
 * @property {boolean} void
 * @property {string | null} void_cause
 * @property {boolean} replay Whether it has one.
 * @property {Seat[]} seats
 */

/**
 * @typedef {object} HandIn
 * @property {number} number
 * @property {number} created_ms
 * @property {string} file_name
 * @property {"checking" | "good" | "failed"} status
 * @property {number | null} version
 * @property {string} sha256
 * @property {string | null} error
 * @property {string} output
 */

/**
 * @typedef {object} Forfeit
 * @property {string} match
 * @property {number} finished_ms
 * @property {boolean} replay Whether it has one.
 * @property {string} cause
 * @property {number} version
 * @property {string | null} what
 * @property {string | null} log
 */

/** @typedef {{name: string, hand_ins: HandIn[], forfeits: Forfeit[]}} AuthorsRecord Newest first. */

export {};
