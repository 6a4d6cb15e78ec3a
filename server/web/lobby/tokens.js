// Tokens kept in `sessionStorage`: the admin's, and those that the server shows only once.

/** @typedef {{seats: Record<string, string>, watchToken?: string}} Tokens Seats map names to tokens. */

const ADMIN = "fogline.admin";

export const adminToken = () => sessionStorage.getItem(ADMIN) ?? "";

/** @param {string} token Empty to forget it. */
export const saveAdminToken = (token) => sessionStorage.setItem(ADMIN, token);

/**
 * @param {string} matchId
 * @returns {Tokens}
 */
export const tokensOf = (matchId) =>
  JSON.parse(sessionStorage.getItem(`fogline.keys.${matchId}`) ?? '{"seats": {}}');

/**
 * @param {string} matchId
 * @param {Partial<Tokens>} added
 */
export function saveTokens(matchId, added) {
  const kept = tokensOf(matchId);
  const keys = { ...kept, ...added, seats: { ...kept.seats, ...added.seats } };
  sessionStorage.setItem(`fogline.keys.${matchId}`, JSON.stringify(keys));
}
