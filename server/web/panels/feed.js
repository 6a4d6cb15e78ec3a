import { el } from "../dom.js";
import { headline } from "../text/status.js";
import { nameTag } from "./standings.js";

/** @import { Palette } from "../palette.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { GameEvent } from "../protocol/types.js" */

const MOST_KEPT = 200;

/** Notable events, newest first. A click goes to where one happened. */
export class Feed {
  element = el("ol", { className: "feed" });
  /** @type {Map<string, {tick: number, row: HTMLElement}>} */
  #items = new Map();
  #palette;

  /**
   * @param {Palette} palette
   * @param {(event: GameEvent, player: string) => void} onPick
   */
  constructor(palette, onPick) {
    this.#palette = palette;
    this.onPick = onPick;
  }

  /** @param {Pick<Scene, "news" | "tick">} scene Later events are dropped, for a replay that went back. */
  show({ news, tick }) {
    for (const { player, event } of news.slice(-MOST_KEPT)) {
      const [what, key] = [headline(event), `${event.tick} ${player} ${event.event_type}`];
      if (!what || this.#items.has(key)) continue;
      const onclick = () => this.onPick(event, player);
      const words = el("button", { onclick }, nameTag(player, this.#palette), ` ${what}`);
      const row = el("li", {}, el("time", { title: "Tick" }, String(event.tick)), words);
      this.#items.set(key, { tick: event.tick, row });
    }
    const past = [...this.#items].filter(([, item]) => item.tick < tick);
    this.#items = new Map(past.sort((a, b) => a[1].tick - b[1].tick).slice(-MOST_KEPT));
    const rows = [...this.#items.values()].map((item) => item.row).reverse();
    // Replacing rows in the middle of a click would swallow it.
    if (rows.length !== this.element.children.length || rows[0] !== this.element.children[0]) {
      this.element.replaceChildren(...rows);
    }
  }
}
