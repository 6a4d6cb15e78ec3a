import { el } from "../dom.js";

/** @import { Message } from "../protocol/types.js" */

const REFRESH_MS = 100;

/** The countdown to the open tick's deadline. */
export class Clock {
  isLockstep = false;
  isRunning = false;
  #deadline = 0;
  #periodMs = 1;
  #bar = el("progress", { ariaLabel: "Time left in this tick", value: 0 });
  #words = el("span", { id: "countdown" });
  element = el("span", { className: "clock" }, this.#bar, this.#words);

  constructor() {
    setInterval(() => this.#show(), REFRESH_MS);
  }

  get leftMs() {
    return Math.max(0, this.#deadline - performance.now());
  }

  /** @param {Message} message */
  handle({ type, settings, status, left_ms }) {
    if (type === "welcome") {
      this.isLockstep = settings.pacing === "lockstep";
      this.#periodMs = 1000 * settings.tick_seconds;
      this.isRunning = true;
    }
    if (type === "status" || type === "end") this.isRunning = status === "running";
    if (left_ms !== undefined) this.#deadline = performance.now() + left_ms;
  }

  #show() {
    const seconds = this.leftMs / 1000;
    const inMinutes = `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
    const words = seconds < 60 ? `${seconds.toFixed(1)} s` : inMinutes;
    const shown = this.isRunning ? words : "–";
    if (shown === this.#words.textContent) return;
    this.#words.textContent = shown;
    this.#bar.value = this.isRunning ? this.leftMs / this.#periodMs : 0;
  }
}
