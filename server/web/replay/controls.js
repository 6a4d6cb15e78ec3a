import { el } from "../dom.js";

/** @import { KeyMoments } from "./key-moments.js" */
/** @import { Playhead } from "./playhead.js" */

const SPEEDS = [1, 2, 5, 10, 20, 50];
const LEAP_TICKS = 10;

/** The bar under the board, and the keys that do the same. */
export class Controls {
  #play = el("button", { className: "primary", title: "Space" }, "Play");
  #back = el("button", { ariaLabel: "Step back", title: "Step back (←, or Shift ← for 10)" }, "‹");
  #on = el("button", { ariaLabel: "Step on", title: "Step on (→, or Shift → for 10)" }, "›");
  #slider = el("input", { type: "range", ariaLabel: "Tick" });
  #number = el("input", { type: "number", ariaLabel: "Go to tick", title: "Go to tick" });
  #speed = el(
    "select",
    { ariaLabel: "Speed", title: "Speed (< and >)" },
    ...SPEEDS.map((n) => el("option", { value: `${n}` }, n === 1 ? "1 tick/s" : `${n} ticks/s`)),
  );
  element = el("div", { className: "playback", inert: true });
  #playhead;
  #moments;

  /**
   * @param {Playhead} playhead
   * @param {KeyMoments} moments
   */
  constructor(playhead, moments) {
    this.#playhead = playhead;
    this.#moments = moments;
    const timeline = el("div", { className: "timeline" }, moments.strip, this.#slider);
    this.element.append(
      ...[this.#back, this.#play, this.#on, timeline, this.#number, this.#speed, moments.bar],
    );
    // A click leaves the focus on its button, where Space would only repeat the click.
    addEventListener("click", ({ detail, target }) => {
      if (detail && target instanceof Element) target.closest("button")?.blur();
    });
    this.#play.onclick = () => playhead.toggle();
    this.#back.onclick = () => playhead.stopAt(playhead.tick - 1);
    this.#on.onclick = () => playhead.stopAt(playhead.tick + 1);
    this.#slider.oninput = () => playhead.stopAt(this.#slider.valueAsNumber);
    this.#number.onfocus = () => playhead.stopAt(playhead.tick);
    this.#number.onchange = () =>
      playhead.stopAt(Math.round(this.#number.valueAsNumber) || playhead.tick);
    this.#speed.value = `${playhead.ticksPerSecond}`;
    this.#speed.onchange = () => this.#changeSpeed(0);
    addEventListener("keydown", (event) => this.#press(event));
  }

  update() {
    const { first, last, tick, isPlaying } = this.#playhead;
    this.element.inert = false;
    this.#play.textContent = isPlaying ? "Pause" : "Play";
    for (const input of [this.#slider, this.#number]) {
      Object.assign(input, { min: first, max: last, value: tick });
    }
  }

  /** @param {number} notches */
  #changeSpeed(notches) {
    const place = this.#speed.selectedIndex + notches;
    this.#speed.selectedIndex = Math.min(Math.max(place, 0), SPEEDS.length - 1);
    this.#playhead.ticksPerSecond = Number(this.#speed.value);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const [playhead, { target }] = [this.#playhead, event];
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const stride = event.shiftKey ? LEAP_TICKS : 1;
    /** @type {Record<string, () => void>} */
    const keys = {
      " ": () => playhead.toggle(),
      ArrowLeft: () => playhead.stopAt(playhead.tick - stride),
      ArrowRight: () => playhead.stopAt(playhead.tick + stride),
      Home: () => playhead.stopAt(playhead.first),
      End: () => playhead.stopAt(playhead.last),
      ">": () => this.#changeSpeed(1),
      "<": () => this.#changeSpeed(-1),
      n: () => this.#moments.goOn(1),
      p: () => this.#moments.goOn(-1),
    };
    const isTheBrowsers = event.altKey || event.ctrlKey || event.metaKey;
    const isTheTargets =
      (target instanceof HTMLInputElement && target !== this.#slider) ||
      (key === " " && target instanceof HTMLButtonElement);
    if (this.element.inert || isTheBrowsers || isTheTargets || !keys[key]) return;
    event.preventDefault();
    keys[key]();
  }
}
