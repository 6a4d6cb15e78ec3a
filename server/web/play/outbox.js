import { PlanBudget } from "./plan-budget.js";
import { actionsOf, CORE, fingerprintOf, planOf, sameAction } from "./plans.js";

/** @import { Action } from "../text/events.js" */
/** @import { Message } from "../protocol/types.js" */
/** @import { Clock } from "./clock.js" */

/**
 * A change to one object's action that the server has not confirmed.
 * @typedef {object} Edit
 * @property {Action | null} action Null takes an action back.
 * @property {number} givenIn A tick.
 * @property {number} [sentIn] The tick in which the server may have stored it.
 * @property {(Action | undefined)[]} [replaces] What the server could hold when it was sent.
 */
/** @typedef {{edits: [string, Edit][], unanswered: string[]}} Unconfirmed */
/** @typedef {"UNSURE" | "STALE" | "GONE" | "PLAYED" | "REPLACED" | "TOO_LARGE" | "ENDED"} DropReason */

/** A draft older than this was meant for another position. */
export const STALE_TICKS = 20;
const TOO_LATE = ["TICK_MISMATCH", "COMMAND_WINDOW_CLOSED"];

/**
 * This tick's plan: what the server has stored, and the edits that it has yet to confirm.
 * A plan replaces the stored one whole, so none is sent until the stored one is known.
 */
export class Outbox {
  /** Whether the player has ended the turn. */
  isFinal = false;
  /** Whether there is a connection, and `stored` is what the server holds. */
  isSynced = false;
  /** @type {Map<string, Action>} */
  stored = new Map();
  /** @type {(key: string, action: Action | null, reason: DropReason) => void} */
  onDropped = () => {};
  /** @type {Map<string, Edit>} */
  #edits = new Map();
  /** @type {Map<number, {edits: Map<string, Edit>, actions: Map<string, Action>}>} By `ref`. */
  #unanswered = new Map();
  /** @type {string[]} Fingerprints of the plans that lost connections may still deliver. */
  #lost = [];
  #tick = 0;
  #ref = 0;
  #isDue = false;
  #isFinalSent = false;
  #mostBytes = 0;
  #timer = 0;
  #budget;
  #send;
  #clock;

  /**
   * @param {(message: Message) => void} send
   * @param {Clock} clock
   */
  constructor(send, clock) {
    this.#send = send;
    this.#clock = clock;
    this.#budget = new PlanBudget(clock);
  }

  get actions() {
    const actions = new Map(this.stored);
    for (const [key, { action }] of this.#edits) {
      if (action) actions.set(key, action);
      else actions.delete(key);
    }
    return actions;
  }

  get isOutOfPlans() {
    return this.isSynced && this.#budget.left <= 0;
  }

  /** @returns {Unconfirmed} What must outlive the page. */
  get unconfirmed() {
    const plans = [...this.#unanswered.values()].map(({ actions }) => fingerprintOf(actions));
    return { edits: [...this.#edits], unanswered: [...this.#lost, ...plans] };
  }

  set unconfirmed({ edits, unanswered }) {
    [this.#edits, this.#lost, this.#isDue] = [new Map(edits), unanswered, edits.length > 0];
    this.#stopTimer();
  }

  /** @param {string} key */
  actionOf(key) {
    const edit = this.#edits.get(key);
    return edit ? edit.action : (this.stored.get(key) ?? null);
  }

  /**
   * @param {string} key
   * @returns {"draft" | "sent" | "stored" | null} Null if the object has no action from this page.
   */
  stateOf(key) {
    const edit = this.#edits.get(key);
    if (!edit) return this.stored.has(key) ? "stored" : null;
    return this.isSynced && edit.sentIn === this.#tick ? "sent" : "draft";
  }

  /**
   * @param {string} key
   * @param {Action | null} action
   */
  set(key, action) {
    if (sameAction(action, this.actionOf(key))) return;
    const mayBeStored = this.stored.has(key) || this.#unanswered.size + this.#lost.length > 0;
    if (action || mayBeStored) this.#edits.set(key, { action, givenIn: this.#tick });
    else this.#edits.delete(key);
    this.#isDue = true;
  }

  /** @param {string} key */
  isUnconfirmed(key) {
    return this.#edits.has(key);
  }

  /** @param {string} key Whatever the server has stored for it stands. */
  discard(key) {
    this.#edits.delete(key);
  }

  /** @param {Message} limits From the welcome. */
  setLimits({ plans_per_tick, frame_bytes }) {
    this.#budget.setLimit(plans_per_tick);
    this.#mostBytes = frame_bytes;
  }

  /**
   * An ack comes before the next tick's diff, so an edit without one was too late, and goes into
   * the new tick. After a snapshot, `sync` must say that the stored plan has arrived.
   * @param {Message} frame
   */
  open({ tick, type }) {
    if (type === "diff") {
      // This connection saw only the last tick end. An edit sent before that stays in doubt.
      for (const edit of this.#edits.values()) {
        if (edit.sentIn === this.#tick) edit.sentIn = undefined;
      }
      this.#unanswered.clear();
      this.#lost = [];
    }
    if (tick !== this.#tick) {
      [this.#tick, this.isFinal, this.stored] = [tick, false, new Map()];
      this.#budget.renew();
    }
    this.isSynced = type === "diff";
    this.#isFinalSent = false;
    this.#isDue = this.#edits.size > 0 || this.isFinal;
    this.#stopTimer();
  }

  /** @param {Message} pong The server has told all that it has stored. */
  sync({ plans_left }) {
    this.#budget.left = plans_left;
    this.isSynced = true;
  }

  /**
   * Give up the edits that cannot go into this tick. One that was sent in an earlier tick, on a
   * connection that was lost, may have been played, and must not be played twice.
   * @param {Set<string>} living
   */
  dropOutdated(living) {
    for (const [key, { action, givenIn, sentIn = this.#tick }] of this.#edits) {
      const isReplaced =
        givenIn !== this.#tick && !sameAction(action, this.stored.get(key) ?? action);
      if (sentIn !== this.#tick) this.#drop(key, "UNSURE");
      else if (!action && givenIn !== this.#tick) this.#drop(key, "PLAYED");
      else if (isReplaced) this.#drop(key, "REPLACED");
      else if (!living.has(key)) this.#drop(key, "GONE");
      else if (this.#tick - givenIn > STALE_TICKS) this.#drop(key, "STALE");
    }
  }

  /** Nothing is sent until the next connection is in sync. */
  suspend() {
    this.#lost = this.unconfirmed.unanswered;
    this.#unanswered.clear();
    this.isSynced = false;
  }

  end() {
    this.suspend();
    for (const key of this.#edits.keys()) this.#drop(key, "ENDED");
  }

  /** @param {Message} received A plan of this source, from an earlier or another connection. */
  restore({ plan, final }) {
    const [wanted, theirs] = [this.actions, actionsOf(plan)];
    const isOwn = this.#lost.includes(fingerprintOf(theirs));
    const isOwnButLate = this.isSynced && isOwn;
    const inFlight = [...this.#unanswered.values()].at(-1)?.actions;
    const before = this.stored;
    this.stored = theirs;
    for (const key of new Set([...wanted.keys(), ...theirs.keys(), ...this.#edits.keys()])) {
      const edit = this.#edits.get(key);
      if (edit) {
        const holds = (/** @type {Map<string, Action>} */ p) => sameAction(edit.action, p.get(key));
        const isNews = edit.replaces?.every((known) => !sameAction(known, theirs.get(key)));
        const wasSentFirst = !this.isSynced && !isOwn && edit.sentIn === this.#tick && isNews;
        if (holds(theirs) && holds(inFlight ?? theirs)) this.#edits.delete(key);
        else if (wasSentFirst && theirs.has(key)) this.#drop(key, "REPLACED");
      } else if (isOwnButLate) {
        this.set(key, wanted.get(key) ?? null);
      } else if (inFlight && !sameAction(before.get(key), theirs.get(key))) {
        // The plan on its way would undo this change, so the next plan makes it again.
        this.#edits.set(key, { action: theirs.get(key) ?? null, givenIn: this.#tick });
      }
    }
    this.#budget.left--;
    this.#isFinalSent = this.#clock.isLockstep && final;
    this.isFinal ||= this.#isFinalSent;
    this.#isDue = this.#edits.size > 0 || this.isFinal !== this.#isFinalSent;
  }

  /** @param {Message} ack */
  confirm({ ref }) {
    const plan = this.#unanswered.get(ref);
    if (!plan) return;
    this.#unanswered.delete(ref);
    this.stored = plan.actions;
    for (const [key, edit] of plan.edits) {
      if (this.#edits.get(key) === edit) this.#edits.delete(key);
    }
  }

  /**
   * Give up the edits at fault, so that the others get through.
   * @param {Message} rejection
   * @returns {string[] | null} Their keys; null if the player need not hear of it.
   */
  refuse({ ref, error, details }) {
    const edits = this.#unanswered.get(ref)?.edits;
    this.#unanswered.delete(ref);
    // The server counts a late plan against the tick in which it arrives.
    if (!edits && error === "TICK_MISMATCH") this.#budget.left--;
    if (!edits || TOO_LATE.includes(error)) return null;
    this.#isFinalSent = false;
    if (error === "COMMAND_RATE_LIMITED") {
      [this.#budget.left, this.#isDue] = [0, true];
      for (const edit of edits.values()) edit.sentIn = undefined;
      return null;
    }
    /** @type {string[]} */
    const named = details.map((/** @type {Message} */ detail) => detail.unit_id ?? CORE);
    const faulty = (named.length ? named : [...edits.keys()]).filter(
      (key) => edits.has(key) && edits.get(key) === this.#edits.get(key),
    );
    for (const key of faulty) this.#edits.delete(key);
    this.#isDue ||= faulty.length > 0 && (this.#edits.size > 0 || this.isFinal);
    return faulty.length ? faulty : null;
  }

  endTurn() {
    if (this.isFinal || !this.#clock.isLockstep) return;
    this.isFinal = this.#isDue = true;
  }

  /** Send what has changed, now or as soon as the tick's allowance permits. */
  flush() {
    if (!this.#isDue || !this.isSynced) return;
    if (this.isOutOfPlans) this.isFinal = this.#isFinalSent;
    const delayMs = this.isFinal && !this.isOutOfPlans ? 0 : this.#budget.delayMs;
    if (delayMs === 0) this.#post();
    else if (delayMs !== null) this.#timer ||= setTimeout(() => this.#post(), delayMs);
  }

  #post() {
    this.#stopTimer();
    if (!this.isSynced) return;
    const final = this.isFinal || !this.#clock.isLockstep;
    const envelope = { type: "plan", tick: this.#tick, ref: ++this.#ref, final };
    const message = () => ({ ...envelope, ...planOf(this.actions) });
    // Plans are ASCII, so their length is their size.
    for (const key of [...this.#edits.keys()].reverse()) {
      if (JSON.stringify(message()).length <= this.#mostBytes) break;
      this.#drop(key, "TOO_LARGE");
    }
    [this.#isDue, this.#isFinalSent] = [false, this.isFinal];
    this.#budget.left--;
    const earlier = [this.stored, ...[...this.#unanswered.values()].map(({ actions }) => actions)];
    for (const [key, edit] of this.#edits) {
      Object.assign(edit, { sentIn: this.#tick, replaces: earlier.map((plan) => plan.get(key)) });
    }
    this.#unanswered.set(this.#ref, { edits: new Map(this.#edits), actions: this.actions });
    this.#send(message());
  }

  /**
   * @param {string} key
   * @param {DropReason} reason
   */
  #drop(key, reason) {
    const action = this.#edits.get(key)?.action ?? null;
    this.#edits.delete(key);
    this.onDropped(key, action, reason);
  }

  #stopTimer() {
    clearTimeout(this.#timer);
    this.#timer = 0;
  }
}
