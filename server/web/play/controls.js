import { sameCell } from "../grid.js";
import { aimedAction, commandsOf, enemiesToShoot } from "./commands.js";
import { headFor } from "./routes.js";

/** @import { Action } from "../text/events.js" */
/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Piece } from "../protocol/types.js" */
/** @import { Command } from "./commands.js" */
/** @import { Game } from "./game.js" */
/** @import { Route } from "./routes.js" */

/** The order that the player is putting together, by mouse or by keyboard. */
export class Controls {
  /** @type {Command | null} A command that waits for a cell, or for confirmation. */
  pending = null;
  /** @type {Cell | null} */
  cursor = null;
  /** @type {Route | null} To the cursor. */
  preview = null;
  /** @type {string | undefined} The enemy that a pending shot is meant for. */
  targetId;
  /** @type {string | undefined} */
  #selectedId;
  #game;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
  }

  get selected() {
    return this.#game.own.find((piece) => piece.id === this.#selectedId);
  }

  /** Whether a cell that is picked is one to go to. */
  get #isRouting() {
    return !this.pending || this.pending.aim === "target";
  }

  /** @param {Piece | undefined} piece */
  select(piece) {
    this.#selectedId = piece?.id;
    this.pending = this.cursor = this.preview = null;
    this.targetId = undefined;
  }

  /** @param {number} places Down the list of own objects. */
  selectNext(places) {
    const { own } = this.#game;
    const place = own.findIndex((piece) => piece.id === this.#selectedId);
    this.select(own.at((place + places) % own.length));
  }

  cancel() {
    this.select(this.pending || this.cursor ? this.selected : undefined);
  }

  /** @param {Scene} scene A new one. */
  refresh(scene) {
    if (!this.selected) this.select(undefined);
    else if (this.cursor) this.point(scene, this.cursor);
  }

  /**
   * @param {Scene} scene
   * @param {Cell} cell
   */
  point(scene, cell) {
    const { selected } = this;
    this.cursor = cell;
    this.preview = selected && this.#isRouting ? headFor(scene, selected, cell) : null;
  }

  /**
   * @param {Scene} scene
   * @param {Cell} cell
   */
  click(scene, cell) {
    if (this.pending && !this.pending.aim) this.cancel();
    const { selected } = this;
    const here = this.#game.own.filter((piece) => sameCell(piece.position, cell));
    const isSecondClick = this.preview && this.cursor && sameCell(this.cursor, cell);
    const enemies = scene.pieces.filter((p) => !p.controlled && sameCell(p.position, cell));
    // `Prompt` asks which of them is meant.
    if (this.pending?.aim === "expected_cell" && enemies.length > 1) this.point(scene, cell);
    else if (isSecondClick || !this.#isRouting) this.confirm(scene, cell);
    else if (here.length && !this.pending && !this.#isBoundFor(here)) {
      // Units first, since a newcomer's first click is meant for the Worker on the Core.
      const inTurn = here.toReversed();
      this.select(inTurn[((selected ? inTurn.indexOf(selected) : -1) + 1) % here.length]);
    } else if (selected) this.point(scene, cell);
  }

  /**
   * @param {Scene} scene
   * @param {Cell | null} cell
   */
  confirm(scene, cell = this.cursor) {
    const { selected, pending } = this;
    if (!selected) return;
    if (pending && !pending.aim) return this.#give(scene, selected, { type: pending.type });
    if (!cell) return;
    if (this.#isRouting) {
      this.#give(scene, selected, { type: "MOVE_TO", target: cell });
    } else if (pending?.aim) {
      const action = aimedAction(scene, selected, pending, cell, this.targetId);
      if (action) this.#give(scene, selected, action);
    }
  }

  /**
   * @param {Scene} scene
   * @param {Piece} enemy
   */
  shoot(scene, enemy) {
    this.targetId = enemy.id;
    this.confirm(scene, enemy.position);
  }

  /**
   * @param {Scene} scene
   * @param {Command} command
   */
  choose(scene, command) {
    const { selected, targetId } = this;
    if (!selected) return;
    if (!command.aim && command.type !== "SELF_DESTRUCT") {
      return this.#give(scene, selected, { type: command.type });
    }
    this.select(selected);
    this.pending = command;
    if (command.aim === "expected_cell") {
      const all = enemiesToShoot(scene, selected);
      const next = all.at((all.findIndex(({ id }) => id === targetId) + 1) % all.length);
      this.targetId = next?.id;
      this.cursor = next?.position ?? null;
    }
  }

  /**
   * Aim the pending command, or else take a step.
   * @param {Scene} scene
   * @param {string} direction
   */
  steer(scene, direction) {
    const { selected, pending, cursor } = this;
    if (!selected) return;
    const command = pending ?? commandsOf(scene.rules, selected.type).find((c) => c.key === "M");
    if (command?.aim === "direction")
      this.#give(scene, selected, { type: command.type, direction });
    else if (command?.aim)
      this.point(scene, scene.grid.step(cursor ?? selected.position, direction));
  }

  /**
   * @param {Scene} scene
   * @param {string} unitType
   */
  build(scene, unitType) {
    const { core, orders } = this.#game;
    if (core) orders.give(scene, core, { type: "SPAWN", unit_type: unitType });
  }

  takeBack() {
    if (this.selected) this.#game.orders.takeBack(this.selected);
  }

  /**
   * A click on the Core sends a laden Worker there, instead of selecting it.
   * @param {Piece[]} pieces
   */
  #isBoundFor(pieces) {
    const { selected } = this;
    if (!selected || pieces.includes(selected)) return false;
    const hasCargo = selected.cargo || this.#game.outbox.actionOf(selected.id)?.type === "HARVEST";
    return Boolean(hasCargo) && pieces.some((piece) => piece.type === "CORE");
  }

  /**
   * @param {Scene} scene
   * @param {Piece} piece
   * @param {Action} action
   */
  #give(scene, piece, action) {
    this.#game.orders.give(scene, piece, action);
    this.select(piece);
  }
}
