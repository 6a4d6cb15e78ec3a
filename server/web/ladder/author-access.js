import { fragment } from "../dom.js";
import { ladderPath } from "../links.js";
import { call, Refusal } from "../lobby/api.js";
import { adminToken } from "../lobby/tokens.js";
import { entrantTokens, saveEntrantToken } from "./entrant-tokens.js";

/** @import { AuthorsRecord } from "./types.js" */

const DEAD_LINK =
  "That link does not open this page: its token was replaced, or is not this entrant's.";
const DEAD_TOKEN =
  "The token that this browser keeps was replaced, and no longer works. Ask the organiser for your new link.";

/** Reads an entrant's hand-ins and forfeits, with the author's token or else the admin's. */
export class AuthorAccess {
  /** @type {Set<string>} So that none is sent again at each refresh. */
  #refused = new Set([""]);
  #hadDeadLink = false;
  #ladder;
  #name;

  /**
   * @param {string} ladder
   * @param {string} name
   */
  constructor(ladder, name) {
    this.#ladder = ladder;
    this.#name = name;
  }

  /** The author's, or empty if this browser has none that works. */
  get token() {
    return this.#refused.has(this.#kept) ? "" : this.#kept;
  }

  get problem() {
    if (this.token) return "";
    if (this.#hadDeadLink) return `${DEAD_LINK} Ask the organiser for your link.`;
    return this.#kept ? DEAD_TOKEN : "";
  }

  get #kept() {
    return entrantTokens(this.#ladder).get(this.#name) ?? "";
  }

  /** Null for a visitor. */
  async load() {
    const linked = fragment().get("token");
    if (linked !== null) {
      // The server judges it first, so that an old link cannot replace a token that works.
      this.#hadDeadLink = !(await this.#read(linked));
      if (!this.#hadDeadLink) saveEntrantToken(this.#ladder, this.#name, linked);
      history.replaceState(history.state, "", location.pathname + location.search);
    }
    return (await this.loadAsAuthor()) ?? this.#read(adminToken(), `?entrant=${this.#name}`);
  }

  /** Null if this browser has no token that works. */
  loadAsAuthor() {
    return this.#read(this.#kept);
  }

  /**
   * @param {string} token
   * @returns {Promise<AuthorsRecord | null>}
   */
  async #read(token, query = "") {
    if (this.#refused.has(token)) return null;
    const path = ladderPath(this.#ladder, "hand-ins") + query;
    const record = await call(path, undefined, token).catch((error) => {
      if (!(error instanceof Refusal && error.code === "UNAUTHORIZED")) throw error;
    });
    if (record?.name === this.#name) return record;
    this.#refused.add(token);
    return null;
  }
}
