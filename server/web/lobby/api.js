import { urlOf } from "../links.js";
import { adminToken } from "./tokens.js";

/** @import { Message } from "../protocol/types.js" */

/** @typedef {{rulesets: string[], bots: string[], admin: boolean}} ServerInfo From `/api/server`. */

/** A frozen server accepts a connection and never answers, so every call has a time limit. */
const READ_MS = 5000;
const WRITE_MS = 30_000;
const NO_CONTENT = 204;

/** The server's refusal. Any other error of `call` means that no answer came. */
export class Refusal extends Error {
  /** @param {Message} answer */
  constructor({ error, message }) {
    super(
      error === "UNAUTHORIZED"
        ? "This needs the server's admin token. Sign in at the lobby."
        : `${message.charAt(0).toUpperCase()}${message.slice(1)}.`,
    );
    /** @type {string} */
    this.code = error;
  }
}

/**
 * Call the HTTP API. What it throws has a message for the user.
 * @param {string} path
 * @param {object} [body] Makes it a POST.
 * @param {string} [token]
 * @param {string} [method]
 * @returns {Promise<any>}
 */
export async function call(path, body, token = adminToken(), method = body ? "POST" : "GET") {
  const isRead = method === "GET";
  const response = await fetch(urlOf(`api/${path}`), {
    method,
    headers: token ? { Authorization: `Bearer ${asHeader(token)}` } : {},
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(isRead ? READ_MS : WRITE_MS),
  }).catch(() => null);
  if (response?.status === NO_CONTENT) return {};
  /** @type {Message | null} */
  const answer = await response?.json().catch(() => null);
  if (answer && response?.ok) return answer;
  if (answer?.message) throw new Refusal(answer);
  const doubt = isRead ? "" : " Check whether it acted before you try again.";
  throw new Error(`The server does not answer.${doubt}`);
}

/**
 * Encode as UTF-8, one character per byte, which is how `fetch` takes a header.
 * @param {string} text
 */
const asHeader = (text) => String.fromCharCode(...new TextEncoder().encode(text));
