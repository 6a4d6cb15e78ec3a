import { FrameReader } from "../protocol/frames.js";
import { describeAction, describeRejection } from "../text/events.js";
import { DROPPED } from "./order-status.js";
import { OrderStorage } from "./order-storage.js";
import { Orders, planKeyOf } from "./orders.js";
import { Outbox } from "./outbox.js";
import { actionsOf, CORE, isWork } from "./plans.js";
import { SavedState } from "./saved-state.js";

/** @import { Scene } from "../protocol/frames.js" */
/** @import { Message, Piece } from "../protocol/types.js" */
/** @import { Action } from "../text/events.js" */
/** @import { Clock } from "./clock.js" */
/** @import { Log } from "./log.js" */
/** @import { DropReason } from "./outbox.js" */

/** One player's side of a match, across connections. */
export class Game {
  /** @type {Scene | null} */
  scene = null;
  /** @type {Piece[]} The Core, and then the Units by name. */
  own = [];
  /** False while another tab of this browser gives the seat's orders. */
  isInCharge = false;
  isConnected = false;
  #isOver = false;
  /** Of this connection. */
  #hasSnapshot = false;
  #storage;
  #send;
  #reader;
  #log;

  /**
   * @param {Message} welcome
   * @param {(message: Message) => void} send
   * @param {Clock} clock
   * @param {Log} log
   */
  constructor(welcome, send, clock, log) {
    const seat = `fogline ${welcome.match} ${welcome.player}`;
    this.savedState = new SavedState(seat);
    this.#storage = new OrderStorage(seat);
    this.#send = send;
    this.outbox = new Outbox((plan) => {
      // First, so that a page that closes at once still knows that the plan may have arrived.
      this.save();
      send(plan);
    }, clock);
    this.outbox.onDropped = (key, action, reason) => this.#reportDropped(key, action, reason);
    this.orders = new Orders(this.outbox);
    this.orders.onGivenUp = ({ id }, words) =>
      this.#warn(`${this.savedState.nameOf(id)} ${words}.`);
    this.#reader = new FrameReader(welcome, this.savedState.terrain);
    this.#log = log;
    log.keepForReload(`log ${seat}`);
    this.takeCharge();
  }

  get core() {
    return this.own.find((piece) => piece.type === "CORE");
  }

  /** @param {Message} message */
  handle(message) {
    const { type, source } = message;
    this.checkCharge();
    this.isConnected = true;
    if (type === "welcome" || type === "snapshot") this.#hasSnapshot = type === "snapshot";
    if (type === "snapshot" || type === "diff") this.#open(message);
    else if (type === "final") this.#showFinal(message.frame);
    else if (type === "ack") this.outbox.confirm(message);
    else if (type === "rejected") this.#refuse(message);
    else if (type === "welcome" && message.limits) this.outbox.setLimits(message.limits);
    else if (type === "pong") this.#sync(message);
    else if (type === "end") this.#end();
    else if (type === "received" && message.tick === this.scene?.tick) {
      if (source === "MANUAL") this.#restore(message);
      else this.orders.bot = actionsOf(message.plan);
    }
  }

  disconnect() {
    this.isConnected = false;
    this.outbox.suspend();
  }

  /** Go on from where the last tab on this seat left off. */
  takeCharge() {
    this.checkCharge();
    if (this.isInCharge || this.#isOver) return;
    const { goals = [], names = [], edits = [], unanswered = [] } = this.#storage.claim();
    for (const [id, name] of names) this.savedState.names.set(id, name);
    this.orders.goals = new Map(goals);
    this.outbox.unconfirmed = { edits, unanswered };
    this.isInCharge = true;
    if (this.outbox.isSynced) this.#planTick(null);
  }

  /** Take charge if the tab that had it has closed. */
  takeFreeCharge() {
    this.checkCharge();
    if (this.#storage.isUnclaimed) this.takeCharge();
  }

  /** This tab is closing. */
  releaseCharge() {
    this.checkCharge();
    if (!this.isInCharge) return;
    this.save();
    this.#storage.release();
    this.#leaveCharge();
  }

  checkCharge() {
    if (this.isInCharge && this.#storage.isClaimedByAnother) this.#leaveCharge();
  }

  /** The goals and the drafts are another tab's to send. */
  #leaveCharge() {
    this.isInCharge = false;
    this.orders.goals.clear();
    this.orders.routes.clear();
    this.outbox.unconfirmed = { edits: [], unanswered: [] };
  }

  save() {
    if (!this.isInCharge || this.#isOver) return;
    const [goals, names] = [[...this.orders.goals], [...this.savedState.names]];
    this.#storage.write({ goals, names, ...this.outbox.unconfirmed });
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
    const before = isNewTick ? outbox.stored : null;
    outbox.open(frame);
    if (isNewTick) {
      orders.bot = new Map();
      this.#report(scene);
    }
    // The stored plans follow a snapshot, so they are all here by the time of the answer.
    if (frame.type === "snapshot") this.#send({ type: "ping" });
    else this.#planTick(before);
  }

  /** @param {Message} pong */
  #sync(pong) {
    if (this.outbox.isSynced || !this.#hasSnapshot) return;
    this.outbox.sync(pong);
    this.#planTick(null);
  }

  /** @param {Message} received */
  #restore(received) {
    const { outbox, orders, own, scene } = this;
    outbox.restore(received);
    // An action that is missing may only have crossed the other device's plan, which then adds it.
    const ordered = own.filter((piece) => outbox.stored.has(planKeyOf(piece)));
    if (scene && outbox.isSynced) orders.dropOverruled(scene, ordered, null);
  }

  /** @param {Map<string, Action> | null} before The plan of the tick just resolved, if it is known. */
  #planTick(before) {
    if (!this.scene) return;
    this.orders.dropOverruled(this.scene, this.own, before);
    this.outbox.dropOutdated(new Set(this.own.map(planKeyOf)));
    this.orders.advance(this.scene, before);
    // Nobody should wait for a player who has nothing to command.
    if (!this.core) this.outbox.endTurn();
  }

  #end() {
    this.#isOver = true;
    this.outbox.end();
    this.#storage.clear();
  }

  /**
   * @param {string} key
   * @param {Action | null} action
   * @param {DropReason} reason
   */
  #reportDropped(key, action, reason) {
    const piece = this.own.find((piece) => planKeyOf(piece) === key);
    const isRouteStep = piece && this.orders.goals.has(piece.id) && !isWork(action);
    // The route is planned again, or else reported as a whole.
    if (isRouteStep && ["UNSURE", "STALE", "REPLACED"].includes(reason)) return;
    const name = key === CORE ? "Core" : this.savedState.nameOf(key);
    this.#warn(`${name}: “${action ? describeAction(action) : "Take back"}” ${DROPPED[reason]}.`);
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
