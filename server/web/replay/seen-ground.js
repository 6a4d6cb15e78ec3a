import { EMPTY, OBSTACLE } from "../protocol/terrain.js";

/** @import { Scene } from "../protocol/frames.js" */
/** @import { Message } from "../protocol/types.js" */

/** What a player had seen by each tick, under rules whose frames hold only what is in sight. */
export class SeenGround {
  #player = "";
  /** @type {Map<number, Message>} The `seen` messages, by tick. */
  #seen = new Map();

  /** @param {Message} seen */
  add(seen) {
    if (seen.player !== this.#player) this.#seen.clear();
    this.#player = seen.player;
    this.#seen.set(seen.tick, seen);
  }

  /**
   * Add the remembered ground to a scene's terrain.
   * @param {Scene} scene
   * @param {Iterable<Message>} [messages] All of them, unless the scene has the others already.
   */
  fillIn({ player, tick, terrain }, messages = this.#seen.values()) {
    for (const seen of messages) {
      if (seen.player !== player || seen.tick > tick) continue;
      for (const cell of seen.passable) terrain.setCode(cell, EMPTY);
      for (const cell of seen.obstacles) terrain.setCode(cell, OBSTACLE);
    }
  }
}
