import { keyOf } from "../grid.js";
import { bytesOf, Terrain } from "../protocol/terrain.js";
import { plain } from "../text/status.js";

/** @import { Piece } from "../protocol/types.js" */

/** The objects' names, and the explored map, which `sessionStorage` keeps for a reload. */
export class SavedState {
  terrain = new Terrain();
  /** @type {Map<string, string>} Of own objects, dead ones too, by id. */
  names = new Map();
  /** @type {Map<string, string>} Of the enemies seen since the page was loaded. */
  #enemies = new Map();

  /** @param {string} key Names the match and the player. */
  constructor(key) {
    const { chunks = [], resources = [] } = keptForReload(key, () => this.#saved());
    for (const [chunk, codes] of chunks) this.terrain.chunks.set(chunk, bytesOf(codes));
    for (const cell of resources) this.terrain.resources.set(keyOf(cell), cell);
  }

  /** @param {Piece[]} pieces Own Units are numbered by type, in the order of their arrival. */
  assignNames(pieces) {
    for (const { id, type, controlled } of pieces) {
      const kind = plain(type);
      if (!controlled) this.#enemies.set(id, `an enemy ${kind}`);
      else if (!this.names.has(id)) {
        const earlier = [...this.names.values()].filter((name) => name.startsWith(kind));
        this.names.set(id, type === "CORE" ? kind : `${kind} ${earlier.length + 1}`);
      }
    }
  }

  /** @param {string} id */
  nameOf = (id) => this.names.get(id) ?? this.#enemies.get(id) ?? "an unseen object";

  #saved() {
    return {
      chunks: [...this.terrain.chunks].map(([chunk, codes]) => [
        chunk,
        btoa(String.fromCharCode(...codes)),
      ]),
      resources: [...this.terrain.resources.values()],
    };
  }
}

/**
 * @param {string} key
 * @param {() => object} state What to keep when the page goes.
 * @returns {Record<string, any>} What was kept the last time.
 */
export function keptForReload(key, state) {
  const save = () => {
    try {
      sessionStorage.setItem(key, JSON.stringify(state()));
    } catch (error) {
      console.warn("The map and the log cannot be kept for a reload.", error);
    }
  };
  addEventListener("pagehide", save);
  // A browser may discard a background tab without firing `pagehide`.
  addEventListener("visibilitychange", () => document.hidden && save());
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? "{}");
  } catch {
    // The browser forbids storage. The game needs none.
    return {};
  }
}
