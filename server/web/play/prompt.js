// A question or a problem over the board, with the buttons that answer it.

import { describePiece } from "../board/tooltip.js";
import { el } from "../dom.js";
import { sameCell } from "../grid.js";
import { cellAside, describeJam, findJam } from "./jams.js";

/** @import { Scene } from "../protocol/frames.js" */
/** @import { Command } from "./commands.js" */
/** @import { Controls } from "./controls.js" */
/** @import { Game } from "./game.js" */

/** @typedef {[label: string, handler: (scene: Scene) => void]} Answer */

const CONFIRM_MS = 10_000;

export class Prompt {
  element = el("div", { id: "prompt", role: "status" });
  /** @type {Answer[]} */
  #answers = [];
  #shown = "";
  /** @type {Command | null} The self-destruct that is being asked about. */
  #question = null;
  #timer = 0;
  #game;
  #controls;
  #act;

  /**
   * @param {Game} game
   * @param {Controls} controls
   * @param {(handler: (scene: Scene) => void) => void} act Runs a handler, then redraws.
   */
  constructor(game, controls, act) {
    this.#game = game;
    this.#controls = controls;
    this.#act = act;
  }

  /** @param {Scene} scene */
  show(scene) {
    this.#timeQuestion();
    const [words, ...answers] = this.#content(scene);
    this.#answers = answers;
    const shown = JSON.stringify([words, answers]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    const buttons = answers.map(([label], place) => {
      // The second half of a double click is not an answer to what the first half brought up.
      const onclick = (/** @type {MouseEvent} */ event) =>
        event.detail > 1 || this.#act(this.#answers[place][1]);
      return el("button", { onclick }, label);
    });
    this.element.replaceChildren(...(words ? [el("span", {}, words)] : []), ...buttons);
  }

  #timeQuestion() {
    const { pending } = this.#controls;
    const question = pending && !pending.aim ? pending : null;
    if (question === this.#question) return;
    this.#question = question;
    clearTimeout(this.#timer);
    if (question)
      this.#timer = setTimeout(() => this.#act(() => this.#controls.cancel()), CONFIRM_MS);
  }

  /**
   * @param {Scene} scene
   * @returns {[string, ...Answer[]]}
   */
  #content(scene) {
    const controls = this.#controls;
    const { selected, pending, cursor } = controls;
    if (!selected || !pending) return this.#jam(scene);
    /** @type {Answer} */
    const cancel = ["Cancel", () => controls.cancel()];
    if (!pending.aim) {
      const name = this.#game.savedState.nameOf(selected.id);
      const loss = selected.type === "CORE" ? "your Core, and all your Units with it" : name;
      return [`Destroy ${loss}?`, [`Destroy ${name}`, (now) => controls.confirm(now)], cancel];
    }
    const isShot = pending.aim === "expected_cell" && cursor;
    const enemies = isShot
      ? scene.pieces.filter((piece) => !piece.controlled && sameCell(piece.position, cursor))
      : [];
    /** @type {Answer[]} */
    const shots = enemies.map((enemy) => [
      `Shoot ${describePiece(scene, enemy)}${enemy.id === scene.beacon.carrier_id ? " ★" : ""}`,
      (now) => controls.shoot(now, enemy),
    ]);
    return [enemies.length > 1 ? "Which one?" : "", ...shots, cancel];
  }

  /**
   * @param {Scene} scene
   * @returns {[string, ...Answer[]]}
   */
  #jam(scene) {
    const { orders, savedState } = this.#game;
    const jam = findJam(scene, this.#game, this.#controls.selected);
    if (!jam) return [""];
    const words = describeJam(scene, jam, savedState.nameOf);
    const target = cellAside(scene, jam);
    if (!target) return [`${words} First make room beside it.`];
    const label = `Move ${savedState.nameOf(jam.blocker.id)} aside`;
    // Unlike a step, a route lets the blocker finish this tick's work first.
    return [words, [label, (now) => orders.give(now, jam.blocker, { type: "MOVE_TO", target })]];
  }
}
