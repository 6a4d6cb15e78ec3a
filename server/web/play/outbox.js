/** @import { Plan } from "../board/orders.js" */
/** @import { Action } from "../text/events.js" */
/** @import { Message } from "../protocol/types.js" */
/** @import { Clock } from "./clock.js" */

/** @typedef {{action: Action | null, wasSent?: boolean}} Edit Null takes an action back. */

/** The Core's key in a map of actions. A Unit's key is its id. */
export const CORE = "core";
// The server takes 64 plans a tick. The first go at once, and the rest are spread over the tick.
const IMMEDIATE_PLANS = 32;
const MOST_PLANS = 60;
const TOO_LATE = ["TICK_MISMATCH", "COMMAND_WINDOW_CLOSED"];

/** @param {Plan} plan */
export function actionsOf({ unit_actions, core_action }) {
  const actions = new Map(Object.entries(unit_actions ?? {}));
  return core_action ? actions.set(CORE, core_action) : actions;
}

/** @param {Map<string, Action>} actions */
export function planOf(actions) {
  const { [CORE]: core_action, ...unit_actions } = Object.fromEntries(actions);
  return { unit_actions, core_action };
}

/** This tick's plan: what the server holds of it, and the edits that it has yet to confirm. */
export class Outbox {
  /** Whether the player has ended the turn. */
  isFinal = false;
  /** @type {Map<string, Action>} */
  stored = new Map();
  /** @type {Map<string, Edit>} */
  #edits = new Map();
  /** @type {Map<number, Map<string, Edit>>} The edits in each unanswered plan, by `ref`. */
  #unanswered = new Map();
  #tick = 0;
  #ref = 0;
  #sentThisTick = 0;
  #isDue = false;
  #isOnline = false;
  #timer = 0;
  #send;
  #clock;

  /**
   * @param {(message: Message) => void} send
   * @param {Clock} clock
   */
  constructor(send, clock) {
    this.#send = send;
    this.#clock = clock;
  }

  get actions() {
    const actions = new Map(this.stored);
    for (const [key, edit] of this.#edits) applyEdit(actions, key, edit);
    return actions;
  }

  get isSaved() {
    return !this.#isDue && this.#edits.size === 0 && this.#unanswered.size === 0;
  }

  /** @param {string} key */
  actionOf(key) {
    const edit = this.#edits.get(key);
    return edit ? edit.action : (this.stored.get(key) ?? null);
  }

  /**
   * @param {string} key
   * @param {Action | null} action
   */
  set(key, action) {
    if (JSON.stringify(action) === JSON.stringify(this.actionOf(key))) return;
    this.#edits.set(key, { action });
    this.#isDue = true;
  }

  /**
   * An ack comes before the next tick's diff, so an edit without one was too late. It is resent in
   * the new tick. After a reconnect, a sent edit may have been played already, so it is dropped.
   * @param {Message} frame
   * @param {Set<string>} living
   * @returns {boolean} Whether an edit was given up.
   */
  open({ tick, type }, living) {
    const isNewTick = tick !== this.#tick;
    const isUnsure = (/** @type {Edit} */ edit) => isNewTick && type === "snapshot" && edit.wasSent;
    const hasGivenUp = [...this.#edits.values()].some(isUnsure);
    if (isNewTick) {
      const kept = [...this.#edits].filter(
        ([key, edit]) => edit.action && living.has(key) && !isUnsure(edit),
      );
      this.#edits = new Map(kept.map(([key, { action }]) => [key, { action }]));
      [this.#tick, this.#sentThisTick, this.isFinal, this.stored] = [tick, 0, false, new Map()];
    }
    this.#unanswered.clear();
    this.#isOnline = true;
    this.#isDue = this.#edits.size > 0 || this.isFinal;
    clearTimeout(this.#timer);
    this.#timer = 0;
    return hasGivenUp;
  }

  /** Nothing is sent until the next frame. */
  suspend() {
    this.#isOnline = false;
  }

  /** @param {Message} received A plan of this source, from an earlier or another connection. */
  restore({ plan, final }) {
    this.stored = actionsOf(plan);
    this.isFinal = this.#clock.isLockstep && (this.isFinal || final);
    this.#isDue ||= this.#edits.size > 0;
  }

  /** @param {Message} ack */
  confirm({ ref }) {
    for (const [key, edit] of this.#unanswered.get(ref) ?? []) {
      applyEdit(this.stored, key, edit);
      if (this.#edits.get(key) === edit) this.#edits.delete(key);
    }
    this.#unanswered.delete(ref);
  }

  /**
   * Give up the edits at fault, so that the others get through.
   * @param {Message} rejection
   * @returns {string[] | null} Their keys; null if the player need not hear of it.
   */
  refuse({ ref, error, details }) {
    const edits = this.#unanswered.get(ref);
    this.#unanswered.delete(ref);
    if (!edits || TOO_LATE.includes(error)) return null;
    if (error === "COMMAND_RATE_LIMITED") {
      this.#sentThisTick = MOST_PLANS;
      return [];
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
    this.isFinal = true;
    this.#post();
  }

  /** Send what has changed, now or as soon as the tick's allowance permits. */
  flush() {
    if (!this.#isDue) return;
    const spare = MOST_PLANS - this.#sentThisTick;
    if (this.#sentThisTick < IMMEDIATE_PLANS) this.#post();
    else if (spare > 0 && this.#clock.isRunning && !this.#timer) {
      this.#timer = setTimeout(() => this.#post(), this.#clock.leftMs / (spare + 1));
    }
  }

  #post() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    if (!this.#isOnline) return;
    this.#isDue = false;
    this.#sentThisTick++;
    for (const edit of this.#edits.values()) edit.wasSent = true;
    this.#unanswered.set(++this.#ref, new Map(this.#edits));
    const final = this.isFinal || !this.#clock.isLockstep;
    this.#send({ type: "plan", tick: this.#tick, ref: this.#ref, final, ...planOf(this.actions) });
  }
}

/**
 * @param {Map<string, Action>} actions
 * @param {string} key
 * @param {Edit} edit
 */
function applyEdit(actions, key, { action }) {
  if (action) actions.set(key, action);
  else actions.delete(key);
}
