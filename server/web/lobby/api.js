import { el } from "../dom.js";
import { urlOf } from "../links.js";
import { adminToken } from "./tokens.js";

/** @import { Message } from "../protocol/types.js" */

/** @typedef {{rulesets: string[], bots: string[], admin: boolean}} ServerInfo From `/api/server`. */

/** A frozen server accepts a connection and never answers, so every call has a time limit. */
const READ_MS = 5000;
const WRITE_MS = 30_000;
const FILE_MS = 600_000;
const NO_CONTENT = 204;

/** @param {string} text One that begins with a file's name stays as it is. */
const capitalised = (text) => text.replace(/^[a-z](?!\S*\.)/, (first) => first.toUpperCase());

/** The server's refusal. Any other error of `call` means that no answer came. */
export class Refusal extends Error {
  /** @param {Message} answer */
  constructor({ error, message }) {
    super(
      error === "UNAUTHORIZED"
        ? "This needs the server's admin token. Sign in at the lobby."
        : `${capitalised(message)}.`,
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
export function call(path, body, token = adminToken(), method = body ? "POST" : "GET") {
  const init = { method, body: body && JSON.stringify(body) };
  return request(path, token, init, method === "GET" ? READ_MS : WRITE_MS);
}

/** @type {(path: string, file: File, token: string) => Promise<any>} */
export const upload = (path, file, token) =>
  request(path, token, { method: "POST", body: file }, FILE_MS);

/**
 * Save a file that needs a token, which a link cannot send.
 * @param {string} path
 * @param {string} fileName
 * @param {string} token
 */
export async function download(path, fileName, token) {
  const href = URL.createObjectURL(await request(path, token, { method: "GET" }, FILE_MS, "blob"));
  el("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), FILE_MS);
}

/**
 * @param {string} path
 * @param {string} token
 * @param {RequestInit} init
 * @param {number} patienceMs
 * @param {"json" | "blob"} kind Of a good answer. A refusal is always JSON.
 */
async function request(path, token, init, patienceMs, kind = "json") {
  const response = await fetch(urlOf(`api/${path}`), {
    ...init,
    headers: token ? { Authorization: `Bearer ${asHeader(token)}` } : {},
    signal: AbortSignal.timeout(patienceMs),
  }).catch(() => null);
  if (response?.status === NO_CONTENT) return {};
  const answer = await response?.[response.ok ? kind : "json"]().catch(() => null);
  if (answer && response?.ok) return answer;
  if (answer?.message) throw new Refusal(answer);
  const doubt = init.method === "GET" ? "" : " Check whether it acted before you try again.";
  throw new Error(`The server does not answer.${doubt}`);
}

/**
 * Encode as UTF-8, one character per byte, which is how `fetch` takes a header.
 * @param {string} text
 */
const asHeader = (text) => String.fromCharCode(...new TextEncoder().encode(text));
