import { Grid, keyOf } from "../grid.js";
import { ChangeReader } from "./changes.js";
import { bytesOf, EMPTY, OBSTACLE, Terrain } from "./terrain.js";

/** @import { Cell } from "../grid.js" */
/** @import { GameEvent, Message, Piece, Rules, Standing } from "./types.js" */

/**
 * What the page knows at the start of a tick.
 * @typedef {object} Scene
 * @property {Rules} rules
 * @property {Grid} grid
 * @property {number} tick
 * @property {Piece[]} pieces
 * @property {GameEvent[]} events
 * @property {Terrain} terrain Shared with later scenes, which add to it.
 * @property {{position: Cell, status?: string, carrier_id?: string}} beacon
 * @property {Standing[]} standings
 * @property {{player: string, event: GameEvent}[]} news
 * @property {Set<string> | null} visible The keys of the cells in sight; null without fog.
 * @property {string} [player] Whose fog it is.
 * @property {number} [resources]
 * @property {number | null} [respawnAtTick]
 * @property {number} [mapRadius]
 * @property {number} [lastTick] The last that the match will play. Only under a fog.
 * @property {Omit<Standing, "rank" | "name">} [scores] Those of `player`.
 */

const [SEEN_OBSTACLE, SEEN_RESOURCE, HIDDEN] = [1, 2, 3];

/** Turns snapshots and diffs, a player's or a spectator's, into scenes. */
export class FrameReader {
  /** @type {Map<string, ChangeReader>} By chunk. A player's objects are all under "". */
  #readers = new Map();
  /** @type {Message} Each field as it was last sent. */
  #last = {};
  #world = new Terrain();
  #words;
  #remembered;

  /**
   * @param {Message} welcome
   * @param {Terrain} [remembered] Gathers all that the player sees. Without it, a fogged scene has
   *   only what its frames tell.
   */
  constructor(welcome, remembered) {
    /** @type {Rules} */
    this.rules = welcome.rules;
    this.grid = new Grid(this.rules);
    this.#words = welcome.words;
    this.#remembered = remembered;
  }

  /**
   * @param {Message} frame
   * @returns {Scene}
   */
  read(frame) {
    if (frame.type === "snapshot") {
      this.#readers.clear();
      this.#last = { known: this.#remembered ?? new Terrain() };
    }
    const last = Object.assign(this.#last, frame);
    const events = (frame.chunks ?? [frame]).flatMap((/** @type {Message} */ part) =>
      this.#readerOf(part).apply(part, frame.tick - 1),
    );
    const pieces = [...this.#readers.values()].flatMap((reader) => [...reader.pieces.values()]);
    return {
      rules: this.rules,
      grid: this.grid,
      tick: frame.tick,
      pieces,
      events,
      beacon: last.beacon,
      standings: frame.standings ?? [],
      news:
        frame.news ??
        events.map((/** @type {GameEvent} */ event) => ({ player: last.player, event })),
      player: last.player,
      resources: last.resources,
      respawnAtTick: last.respawn_at_tick,
      mapRadius: last.map_radius,
      lastTick: last.last_tick,
      scores: last.scores,
      ...(frame.chunks ? this.#withoutFog(frame.chunks) : this.#underFog(frame, pieces)),
    };
  }

  /** @param {Message} part */
  #readerOf(part) {
    const key = part.chunk ? keyOf(part.chunk) : "";
    const reader = this.#readers.get(key) ?? new ChangeReader(this.#words);
    this.#readers.set(key, reader);
    return reader;
  }

  /** @param {Message[]} chunks */
  #withoutFog(chunks) {
    for (const { chunk, ground, resources } of chunks) {
      if (ground) this.#world.chunks.set(keyOf(chunk), bytesOf(ground));
      if (resources) this.#world.setResources(chunk, resources);
    }
    return { terrain: this.#world, visible: null };
  }

  /**
   * @param {Message} frame
   * @param {Piece[]} pieces
   */
  #underFog(frame, pieces) {
    const isKeptByServer = Boolean(this.rules.bases);
    /** @type {Terrain} */
    const terrain = this.#remembered || isKeptByServer ? this.#last.known : new Terrain();
    terrain.wallRadius = this.rules.map?.radius ?? Infinity;
    if (!this.#remembered) terrain.resources.clear();
    for (const [x, y, codes] of frame.explored ?? [])
      terrain.chunks.set(keyOf([x, y]), bytesOf(codes));
    for (const [x, y, code] of frame.terrain ?? []) terrain.setCode([x, y], code);
    const visible = new Set();
    for (const [cell, code] of pieces.flatMap((piece) => this.#sightOf(piece))) {
      visible.add(keyOf(cell));
      if (!isKeptByServer) terrain.setCode(cell, code === SEEN_OBSTACLE ? OBSTACLE : EMPTY);
      if (code === SEEN_RESOURCE) terrain.resources.set(keyOf(cell), cell);
      else terrain.resources.delete(keyOf(cell));
    }
    return { terrain, visible };
  }

  /**
   * @param {Piece} piece
   * @returns {[Cell, number][]}
   */
  #sightOf({ sight, type, position: [x, y] }) {
    if (!sight) return [];
    const bytes = bytesOf(sight);
    return this.grid.disc(this.rules.kinds[type].sight).flatMap(([dx, dy], place) => {
      const code = (bytes[place >> 2] >> (2 * (place % 4))) & HIDDEN;
      return code === HIDDEN ? [] : [/** @type {[Cell, number]} */ ([[x + dx, y + dy], code])];
    });
  }
}

/**
 * @param {Scene} scene
 * @param {Piece} piece
 */
export const ownerOf = (scene, piece) => (piece.controlled ? scene.player : piece.owner);
