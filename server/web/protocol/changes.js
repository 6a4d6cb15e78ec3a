/** @import { GameEvent, Message, Piece } from "./types.js" */

/** One set of objects under their handles. A piece that changes is replaced, never edited. */
export class ChangeReader {
  /** @type {Map<number, Piece>} */
  pieces = new Map();
  #words;

  /** @param {string[]} words */
  constructor(words) {
    this.#words = words;
  }

  /**
   * Update `pieces`, and return the events.
   * @param {Message} changes
   * @param {number} eventsTick
   * @returns {GameEvent[]}
   */
  apply({ moved = [], objects = [], events = [], gone = [] }, eventsTick) {
    for (const [handle, dx, dy, sight] of moved) {
      const old = this.#piece(handle);
      this.pieces.set(handle, {
        ...old,
        position: [old.position[0] + dx, old.position[1] + dy],
        sight,
      });
    }
    for (const [handle, fields] of objects) {
      this.pieces.set(handle, { ...this.pieces.get(handle), ...fields });
    }
    const told = events.map((/** @type {any[]} */ row) => this.#event(row, eventsTick));
    for (const handle of gone) this.pieces.delete(handle);
    return told;
  }

  /**
   * @param {any[]} row
   * @param {number} tick
   * @returns {GameEvent}
   */
  #event([type, actor, reason, values, target, position], tick) {
    const word = (/** @type {any} */ value) =>
      typeof value === "number" ? this.#words[value] : value;
    const id = (/** @type {any} */ value) =>
      typeof value === "number" ? this.#piece(value).id : value;
    return {
      tick,
      event_type: word(type),
      reason_code: word(reason) ?? undefined,
      actor_id: id(actor) ?? undefined,
      target_id: id(target) ?? undefined,
      position: position ?? (typeof actor === "number" ? this.#piece(actor).position : undefined),
      values: values ?? undefined,
    };
  }

  /** @param {number} handle */
  #piece(handle) {
    const piece = this.pieces.get(handle);
    if (!piece) throw new Error(`The server named the unknown handle ${handle}.`);
    return piece;
  }
}
