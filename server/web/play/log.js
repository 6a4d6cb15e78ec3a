import { el } from "../dom.js";

/** @import { Cell } from "../grid.js" */

const MOST_KEPT = 100;
const ALERT_MS = 4000;

/** What came of the player's orders, newest first. A click goes to where it happened. */
export class Log {
  element = el("ol", { id: "log", className: "feed" });
  /** Shows the latest failure over the board, for a few seconds. */
  alert = el("p", { className: "notice alert bad", role: "alert" });
  #timer = 0;
  #goTo;

  /** @param {(cell: Cell) => void} goTo */
  constructor(goTo) {
    this.#goTo = goTo;
  }

  /**
   * @param {number} tick
   * @param {string} words
   * @param {boolean} isBad
   * @param {Cell} [cell]
   */
  add(tick, words, isBad, cell) {
    const onclick = () => cell && this.#goTo(cell);
    const button = el("button", { className: isBad ? "bad" : "", onclick }, words);
    this.element.prepend(el("li", {}, el("time", { title: "Tick" }, String(tick)), button));
    this.element.children[MOST_KEPT]?.remove();
    if (!isBad) return;
    this.alert.textContent = words;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.alert.replaceChildren(), ALERT_MS);
  }
}
