import { el } from "../dom.js";
import { nameTag } from "./standings.js";

/** @import { Board } from "../board/board.js" */
/** @import { Cell } from "../grid.js" */
/** @import { Palette } from "../palette.js" */
/** @import { Standing } from "../protocol/types.js" */

/** @typedef {{name: string, core: Cell | null, standing: Standing | null}} Followed */

/** Keeps the camera on one player's Core, and says so in a bar above the board. */
export class Following {
  /** Nobody is followed if it is empty. */
  name = "";
  isCameraFree = false;
  /** @type {Cell | null} */
  #core = null;
  #words = el("span");
  #rank = el("span");
  #back = el("button", { hidden: true, onclick: () => this.start(this.name) }, "Go back");
  #board;
  #palette;

  /**
   * @param {Board} board
   * @param {Palette} palette
   * @param {() => void} stop
   */
  constructor(board, palette, stop) {
    this.#board = board;
    this.#palette = palette;
    const end = el("button", { title: "Stop following", ariaLabel: "Stop following" }, "✕");
    end.onclick = stop;
    this.element = el(
      "div",
      { className: "following", hidden: true },
      this.#words,
      this.#back,
      end,
    );
  }

  /** @param {string} name */
  start(name) {
    if (name !== this.name) {
      this.#core = null;
      this.#words.replaceChildren(name);
    }
    this.name = this.#board.highlighted = name;
    this.#board.redraw();
    this.element.hidden = !name;
    this.isCameraFree = false;
    this.#back.hidden = true;
    if (this.#core) this.#board.track(this.#core);
  }

  /** Leave the camera where the viewer puts it, until the next `start`. */
  freeCamera() {
    this.isCameraFree = true;
    this.#back.hidden = false;
  }

  /** @param {Standing | undefined} standing */
  showRank(standing) {
    this.#rank.textContent = standing ? ` · rank ${standing.rank}` : "";
  }

  /**
   * @param {Followed} followed
   * @param {boolean} wasReframed Whether the page has just moved the camera.
   */
  show({ name, core }, wasReframed) {
    this.#words.replaceChildren(
      "Following ",
      nameTag(name, this.#palette),
      this.#rank,
      core ? "" : " · waiting for a new Core",
    );
    const hasMoved = wasReframed || `${core}` !== `${this.#core}`;
    if (core && hasMoved && !this.isCameraFree) this.#board.track(core);
    this.#core = core;
  }
}
