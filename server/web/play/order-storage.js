/**
 * One seat's goals, unconfirmed orders and Unit names in `localStorage`, where they outlive the
 * tab. Two tabs would both send them, so only the tab that claimed the seat last may.
 */
export class OrderStorage {
  #tab = String(Math.random());
  #key;
  #tabKey;
  #written = "";

  /** @param {string} key Names the match and the player. */
  constructor(key) {
    this.#key = `orders ${key}`;
    this.#tabKey = `tab ${key}`;
  }

  get isClaimedByAnother() {
    return (attempt(() => localStorage.getItem(this.#tabKey)) ?? this.#tab) !== this.#tab;
  }

  get isUnclaimed() {
    return attempt(() => localStorage.getItem(this.#tabKey)) === null;
  }

  release() {
    attempt(() => localStorage.removeItem(this.#tabKey));
  }

  /** @returns {Record<string, any>} What the tab before left. */
  claim() {
    this.#written = "";
    attempt(() => localStorage.setItem(this.#tabKey, this.#tab));
    return attempt(() => JSON.parse(localStorage.getItem(this.#key) ?? "{}")) ?? {};
  }

  /** @param {object} state */
  write(state) {
    const text = JSON.stringify(state);
    if (text !== this.#written) attempt(() => localStorage.setItem(this.#key, text));
    this.#written = text;
  }

  clear() {
    for (const key of [this.#key, this.#tabKey]) attempt(() => localStorage.removeItem(key));
  }
}

/**
 * The browser may forbid storage, or have no room. The game goes on without it.
 * @template T
 * @param {() => T} use
 */
function attempt(use) {
  try {
    return use();
  } catch (error) {
    console.warn("Orders cannot be kept for a reload.", error);
    return null;
  }
}
