// The tokens of the entrants that this browser signed up. The server shows a token only once.

/** @param {string} ladder */
const keyOf = (ladder) => `fogline.entrants.${ladder}`;

/**
 * @param {string} ladder
 * @returns {Map<string, string>} By name, oldest first.
 */
export const entrantTokens = (ladder) =>
  new Map(JSON.parse(localStorage.getItem(keyOf(ladder)) ?? "[]"));

/**
 * @param {string} ladder
 * @param {string} name
 * @param {string} token Empty to forget it.
 */
export function saveEntrantToken(ladder, name, token) {
  const tokens = entrantTokens(ladder);
  if (token) tokens.set(name, token);
  else tokens.delete(name);
  localStorage.setItem(keyOf(ladder), JSON.stringify([...tokens]));
}
