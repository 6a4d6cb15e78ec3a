// What the parts of a match's page share.

/** @import { Message } from "../protocol/types.js" */

/**
 * @typedef {object} Context
 * @property {string} matchId
 * @property {() => Promise<void>} refresh Show the match as it is after a change.
 * @property {(seat: Message) => void} invite Show the links of a seat that has a new token.
 * @property {(name: string) => void} uninvite Take a seat's links away.
 */

/**
 * Whether the match is in its lobby or under way, on a server that can run it.
 * @param {Message} match
 */
export const isLive = ({ status, reason }) => status !== "finished" && reason !== "UNAVAILABLE";
