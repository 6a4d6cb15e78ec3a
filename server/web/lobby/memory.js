// What this tab remembers: the admin token, and the tokens that the server shows only once.

/** @typedef {{seats: Record<string, string>, watchToken?: string}} Keys A seat is a name's token. */

const ADMIN = "fogline.admin";

export const adminToken = () => sessionStorage.getItem(ADMIN) ?? "";

/** @param {string} token Empty to forget it. */
export const keepAdminToken = (token) => sessionStorage.setItem(ADMIN, token);

/**
 * @param {string} matchId
 * @returns {Keys}
 */
export const keysOf = (matchId) =>
  JSON.parse(sessionStorage.getItem(`fogline.keys.${matchId}`) ?? '{"seats": {}}');

/**
 * @param {string} matchId
 * @param {Partial<Keys>} added
 */
export function keepKeys(matchId, added) {
  const kept = keysOf(matchId);
  const keys = { ...kept, ...added, seats: { ...kept.seats, ...added.seats } };
  sessionStorage.setItem(`fogline.keys.${matchId}`, JSON.stringify(keys));
}
