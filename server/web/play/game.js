import { FrameReader } from "../protocol/frames.js";
import { describeRejection } from "../text/events.js";
import { Orders, planKeyOf } from "./orders.js";
import { actionsOf, Outbox } from "./outbox.js";
import { SavedState } from "./saved-state.js";

/** @import { Scene } from "../protocol/frames.js" */
/** @import { Message, Piece } from "../protocol/types.js" */
/** @import { Clock } from "./clock.js" */
/** @import { Log } from "./log.js" */

/** One player's side of a match, across connections. */
export class Game {
  /** @type {Scene | null} */
  scene = null;
  /** @type {Piece[]} The Core, and then the Units by name. */
  own = [];
  #reader;
  #log;

  /**
   * @param {Message} welcome
   * @param {(message: Message) => void} send
   * @param {Clock} clock
   * @param {Log} log
   */
  constructor(welcome, send, clock, log) {
    this.savedState = new SavedState(`fogline ${welcome.match} ${welcome.player}`);
    this.outbox = new Outbox(send, clock);
    this.orders = new Orders(this.outbox, this.savedState.goals);
    this.orders.onNoRoute = ({ id }, reason) =>
      this.#warn(`${this.savedState.nameOf(id)} gave up its route: ${reason}.`);
    this.#reader = new FrameReader(welcome, this.savedState.terrain);
    this.#log = log;
  }

  get core() {
    return this.own.find((piece) => piece.type === "CORE");
  }

  /** @param {Message} message */
  handle(message) {
    const { type, source } = message;
    if (type === "snapshot" || type === "diff") this.#open(message);
    else if (type === "final") this.#showFinal(message.frame);
    else if (type === "ack") this.outbox.confirm(message);
    else if (type === "rejected") this.#refuse(message);
    else if (type === "end") this.outbox.suspend();
    else if (type === "received" && message.tick === this.scene?.tick) {
      if (source === "MANUAL") this.outbox.restore(message);
      else this.orders.bot = actionsOf(message.plan);
    }
  }

  /** @param {Message} frame */
  #read(frame) {
    const scene = this.#reader.read(frame);
    const { savedState } = this;
    savedState.assignNames(scene.pieces);
    this.scene = scene;
    this.own = scene.pieces
      .filter((piece) => piece.controlled)
      .sort((a, b) =>
        savedState.nameOf(a.id).localeCompare(savedState.nameOf(b.id), "en", { numeric: true }),
      );
    return scene;
  }

  /** @param {Message} frame */
  #open(frame) {
    const isNewTick = frame.tick !== this.scene?.tick;
    const scene = this.#read(frame);
    const { outbox, orders } = this;
    const before = isNewTick ? outbox.stored : new Map();
    if (outbox.open(frame, new Set(this.own.map(planKeyOf)))) {
      this.#warn("Your last orders before the connection was lost may not have arrived.");
    }
    if (isNewTick) {
      orders.bot = new Map();
      this.#report(scene);
    }
    orders.advance(scene, before);
    // Nobody should wait for a player who has nothing to command.
    if (!this.core) outbox.endTurn();
  }

  /** @param {Scene} scene */
  #report(scene) {
    this.#log.addEvents(scene, this.savedState.nameOf, (piece) => this.orders.targetOf(piece));
  }

  /** @param {Message} frame The position after the last tick, which takes no orders. */
  #showFinal(frame) {
    this.#report(this.#read(frame));
  }

  /** @param {Message} rejection */
  #refuse(rejection) {
    const faulty = this.outbox.refuse(rejection);
    if (!faulty) return;
    for (const piece of this.own.filter((piece) => faulty.includes(planKeyOf(piece)))) {
      this.orders.forgetGoal(piece);
    }
    this.#warn(describeRejection(rejection, this.savedState.nameOf));
  }

  /** @param {string} words */
  #warn(words) {
    this.#log.add(this.scene?.tick ?? 0, words, true);
  }
}
