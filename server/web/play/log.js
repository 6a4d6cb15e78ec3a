import { el } from "../dom.js";
import { sameCell } from "../grid.js";
import { describeEvent, isFailure } from "../text/events.js";
import { keptForReload } from "./saved-state.js";

/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Piece } from "../protocol/types.js" */

/** @typedef {[tick: number, words: string, isBad: boolean, cell?: Cell]} Line */

const MOST_KEPT = 100;
const ALERT_MS = 4000;
/** Events left out of the log, because the board already shows them. */
const ROUTINE = ["UNIT_MOVE_SUCCEEDED", "CORE_MOVE_PROGRESS", "CORE_MOVE_SUCCEEDED"];

/** What came of the player's orders, newest first. A click goes to where it happened. */
export class Log {
  element = el("ol", { id: "log", className: "feed" });
  /** Shows the latest failure over the board, for a few seconds. */
  alert = el("p", { className: "notice alert bad", role: "alert" });
  #timer = 0;
  /** @type {Set<string>} The Units that stood beside a taken target in the last tick. */
  #queueing = new Set();
  /** @type {Line[]} Oldest first. */
  #lines = [];
  /** Of the last scene whose events were told. A reload brings them again. */
  #tick = 0;
  #goTo;

  /** @param {(cell: Cell) => void} goTo */
  constructor(goTo) {
    this.#goTo = goTo;
  }

  /** @param {string} key Names the match and the player. */
  keepForReload(key) {
    const { lines = [], tick = 0 } = keptForReload(key, () => ({
      lines: this.#lines,
      tick: this.#tick,
    }));
    this.#tick = tick;
    for (const line of lines) this.#show(line);
  }

  /**
   * @param {Scene} scene
   * @param {(id: string) => string} nameOf
   * @param {(piece: Piece) => Cell | undefined} targetOf Where the piece was sent.
   */
  addEvents({ tick: sceneTick, events, pieces }, nameOf, targetOf) {
    if (sceneTick === this.#tick) return;
    this.#tick = sceneTick;
    const told = this.#queueing;
    this.#queueing = new Set();
    for (const event of events.filter(({ event_type }) => !ROUTINE.includes(event_type))) {
      const { tick, event_type: type, position } = event;
      const unit = type === "ROUTE_COMPLETED" && pieces.find(({ id }) => id === event.actor_id);
      const target = unit && targetOf(unit);
      // The server calls an order complete beside a taken cell, and again each time it is resent.
      if (target && !sameCell(target, unit.position)) {
        this.#queueing.add(unit.id);
        const words = `${nameOf(unit.id)} stopped next to [${target.join(", ")}]: that cell is taken.`;
        if (!told.has(unit.id)) this.add(tick, words, true, position);
      } else {
        const isBad = isFailure(event) || /_(DAMAGED|DESTROYED|RETURNED)$/.test(type);
        this.add(tick, describeEvent(event, nameOf), isBad, position);
      }
    }
  }

  /**
   * @param {number} tick
   * @param {string} words
   * @param {boolean} isBad
   * @param {Cell} [cell]
   */
  add(tick, words, isBad, cell) {
    this.#show([tick, words, isBad, cell]);
    if (!isBad) return;
    this.alert.textContent = words;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.alert.replaceChildren(), ALERT_MS);
  }

  /** @param {Line} line */
  #show(line) {
    const [tick, words, isBad, cell] = line;
    const onclick = () => cell && this.#goTo(cell);
    const button = el("button", { className: isBad ? "bad" : "", onclick }, words);
    this.element.prepend(el("li", {}, el("time", { title: "Tick" }, String(tick)), button));
    this.element.children[MOST_KEPT]?.remove();
    this.#lines = [...this.#lines, line].slice(-MOST_KEPT);
  }
}
