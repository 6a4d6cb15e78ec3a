// The shapes of the protocol's messages, as docs/clients/protocol.md gives them.

/** @import { Cell } from "../grid.js" */

/**
 * @typedef {object} Piece
 * @property {string} id
 * @property {string} type
 * @property {Cell} position
 * @property {number} hp
 * @property {boolean} [controlled]
 * @property {number} [cargo]
 * @property {number} [shield]
 * @property {{direction: string, progress: number} | null} [migration]
 * @property {{type: string, target?: Cell} | null} [order]
 * @property {string} [sight]
 * @property {string | null} [owner]
 */

/**
 * @typedef {object} GameEvent
 * @property {number} tick
 * @property {string} event_type
 * @property {string} [reason_code]
 * @property {string} [actor_id]
 * @property {string} [target_id]
 * @property {Cell} [position]
 * @property {Record<string, any>} [values]
 */

/**
 * @typedef {object} Standing
 * @property {number} rank
 * @property {string} name
 * @property {number} beacon_ticks
 * @property {number} cores_destroyed
 * @property {number} damage
 * @property {number} deposited
 */

/**
 * @typedef {object} KnownRules
 * @property {string} name
 * @property {string} grid
 * @property {Record<string, Cell>} directions
 * @property {Record<string, {hp: number, sight: number, cost: number, actions: string[]}>} kinds
 * @property {number} shield
 * @property {number} migration_ticks
 * @property {number | null} [zone_radius]
 * @property {number} [beacon_return_distance]
 * @property {number} [harvest_bonus_distance]
 * @property {number} [basic_income_ticks]
 * @property {{name: string, cost: number | null}[]} [bases]
 * @property {{name: string, cost: number}[]} [features]
 */
/** @typedef {KnownRules & Record<string, any>} Rules */

/** @typedef {Record<string, any>} Message */

export {};
