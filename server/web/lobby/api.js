import { adminToken } from "./tokens.js";

/** @import { Message } from "../protocol/types.js" */

/** @typedef {{rulesets: string[], bots: string[], admin: boolean}} ServerInfo From `/api/server`. */

/**
 * Call the HTTP API. What it throws has a message for the user.
 * @param {string} path
 * @param {object} [body] Makes it a POST.
 * @param {string} [token]
 * @returns {Promise<any>}
 */
export async function call(path, body, token = adminToken()) {
  const response = await fetch(`/api/${path}`, {
    headers: token ? { Authorization: `Bearer ${asHeader(token)}` } : {},
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  }).catch(() => null);
  /** @type {Message | null} */
  const answer = await response?.json().catch(() => null);
  if (!answer) throw new Error("The server does not answer.");
  if (!response?.ok) throw new Error(`Refused: ${answer.message}.`);
  return answer;
}

/**
 * Encode as UTF-8, one character per byte, which is how `fetch` takes a header.
 * @param {string} text
 */
const asHeader = (text) => String.fromCharCode(...new TextEncoder().encode(text));

/**
 * @param {string} matchId
 * @param {"watch" | "play" | "replay"} page
 * @param {string} [token]
 */
export const linkTo = (matchId, page, token) =>
  `${location.origin}/matches/${matchId}/${page}${token ? `#${new URLSearchParams({ token })}` : ""}`;
