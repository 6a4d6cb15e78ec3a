import { sameCell } from "../grid.js";
import { describeAction, describeReason } from "../text/events.js";
import { Journey } from "./journey.js";
import { STALE_TICKS } from "./outbox.js";
import { CORE, isWork, sameAction, standingOrderOf } from "./plans.js";
import { isAsLeft, isLastStep, leftAs } from "./resuming.js";

/** @import { Action } from "../text/events.js" */
/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Piece } from "../protocol/types.js" */
/** @import { Outbox } from "./outbox.js" */
/** @import { Route } from "./routes.js" */

/**
 * What an object is to do over several ticks.
 * @typedef {object} Goal
 * @property {Action} order `MOVE_TO` or `EXPLORE`, also under rules that have neither.
 * @property {number} fromTick
 * @property {Action} [onArrival]
 * @property {import("./resuming.js").Left} [left]
 */

const PERMANENT_FAILURES = ["IMPASSABLE", "OUT_OF_BOUNDS", "WALLED_IN"];
const WAIT = { type: "WAIT" };
const STATES = { draft: "not sent yet", sent: "sending", stored: "saved" };

/** @param {Piece} piece */
export const planKeyOf = (piece) => (piece.type === "CORE" ? CORE : piece.id);

/**
 * @param {Scene} scene
 * @param {Cell} from
 * @param {Cell} to
 */
export const directionTo = ({ grid }, from, to) =>
  Object.keys(grid.directions).find((direction) => sameCell(grid.step(from, direction), to));

/** @param {(Action | null | undefined)[]} actions */
const inWords = (actions) =>
  actions.flatMap((action) => (action ? [describeAction(action)] : [])).join(", then ");

/** Turns the player's commands and multi-tick goals into each tick's actions. */
export class Orders {
  /** @type {Map<string, Route>} By id, for the objects that are on their way. */
  routes = new Map();
  /** @type {Map<string, Action>} What the player's own bot has planned for this tick. */
  bot = new Map();
  /** @type {Map<string, Goal>} By id. */
  goals = new Map();
  /** @type {(piece: Piece, words: string) => void} The words follow the object's name. */
  onGivenUp = () => {};
  /** @type {Scene | null} */
  #scene = null;
  /** @type {WeakMap<Action, Journey>} By a goal's order. */
  #journeys = new WeakMap();
  #outbox;

  /** @param {Outbox} outbox */
  constructor(outbox) {
    this.#outbox = outbox;
  }

  /**
   * @param {Scene} scene
   * @param {Piece} piece
   * @param {Action} action
   */
  give(scene, piece, action) {
    const planned = this.#outbox.actionOf(planKeyOf(piece));
    const [route, goal] = [this.#routeOf(piece), this.goals.get(piece.id)];
    const target =
      route?.target ??
      (planned?.type === "MOVE" && scene.grid.step(piece.position, planned.direction));
    // An object has one action a tick. A route's step is part of the route.
    const single = isWork(planned) || (!route && planned?.type !== "WAIT") ? planned : null;
    if (action.type === "SPAWN" && sameAction(target ? goal?.onArrival : planned, action)) {
      const once = `“${describeAction(action)}” is ordered already`;
      this.onGivenUp(piece, `builds only one Unit a tick: ${once}`);
    } else if (isWork(action) && target) {
      if (!sameAction(goal?.onArrival, action))
        this.#tellCancelled(piece, [goal?.onArrival], action);
      const way = goal ?? { order: { type: "MOVE_TO", target }, fromTick: 0 };
      this.goals.set(piece.id, { ...way, onArrival: action });
      this.#noteLeft(scene, piece);
    } else if (action.type === "MOVE_TO" || action.type === "EXPLORE") {
      const replaced = sameAction(route, action) ? null : route;
      this.#tellCancelled(
        piece,
        [isWork(single) ? null : single, replaced, goal?.onArrival],
        action,
      );
      this.goals.set(piece.id, { order: action, fromTick: scene.tick + Number(isWork(planned)) });
      this.#steer(scene, piece);
      this.#noteLeft(scene, piece);
    } else {
      const replaced = sameAction(single, action) ? null : single;
      this.#tellCancelled(piece, [replaced, route, goal?.onArrival], action);
      this.#finish(piece, action);
    }
  }

  /**
   * The cell that the object has been sent to, if any.
   * @param {Piece} piece
   * @returns {Cell | undefined}
   */
  targetOf(piece) {
    return this.goals.get(piece.id)?.order.target;
  }

  /** @param {Piece} piece Its latest order ends, and control returns to the player's bot. */
  takeBack(piece) {
    const [key, goal] = [planKeyOf(piece), this.goals.get(piece.id)];
    const [route, standing] = [this.#routeOf(piece), standingOrderOf(piece)];
    this.#tellCancelled(piece, [route, goal?.onArrival]);
    // What the server has begun goes on, unless some action stops it.
    if (this.bot.has(key)) this.#finish(piece, null);
    else if (standing && sameAction(route, standing)) this.#finish(piece, WAIT);
    else if (goal && piece.migration) this.#finish(piece, { type: "CANCEL_MOVE" });
    else {
      this.#finish(piece, null);
      if (standing) this.onGivenUp(piece, `goes on with “${describeAction(standing)}”`);
    }
  }

  /**
   * End the goals of objects that have had other orders, from another device or from a bot.
   * @param {Scene} scene
   * @param {Piece[]} pieces
   * @param {Map<string, Action> | null} before The stored plan of the last tick, if it is known.
   */
  dropOverruled(scene, pieces, before) {
    for (const piece of pieces) {
      const goal = this.goals.get(piece.id);
      if (!goal || this.#stillHolds(scene, piece, goal, before)) continue;
      const { order, onArrival, left } = goal;
      const wasPlayed =
        left && left.tick < scene.tick && !this.#outbox.isUnconfirmed(planKeyOf(piece));
      const lost = inWords([wasPlayed && isLastStep(left, order) ? null : order, onArrival]);
      if (lost)
        this.onGivenUp(piece, `dropped “${lost}”: it may have moved or had another order since`);
      this.forgetGoal(piece);
      this.#outbox.discard(planKeyOf(piece));
    }
  }

  /** @param {Piece} piece */
  forgetGoal({ id }) {
    this.goals.delete(id);
    this.routes.delete(id);
  }

  /**
   * Plan every goal afresh.
   * @param {Scene} scene
   * @param {Map<string, Action> | null} before The stored plan of the last tick, if it is known.
   */
  advance(scene, before) {
    const own = new Map(scene.pieces.filter((p) => p.controlled).map((p) => [p.id, p]));
    this.#scene = scene;
    this.routes.clear();
    for (const [id, { order, onArrival }] of this.goals) {
      const piece = own.get(id);
      const ending = scene.events.find((e) => e.actor_id === id && /^ROUTE_/.test(e.event_type));
      // A Unit with an `onArrival` action keeps its goal, and so queues beside a full cell.
      const isOver =
        (ending?.event_type === "ROUTE_FAILED" || (ending && !onArrival)) &&
        sameAction(before?.get(id), order);
      if (!piece) this.goals.delete(id);
      else if (isOver) {
        this.#tellCancelled(piece, [onArrival]);
        this.#finish(piece, null);
      } else {
        this.#steer(scene, piece);
        this.#noteLeft(scene, piece);
      }
    }
  }

  /** @param {Piece} piece Whether some of its orders wait in this page for a later tick. */
  needsTab(piece) {
    const goal = this.goals.get(piece.id);
    if (!goal) return false;
    const isKeptByServer = this.#scene?.rules.kinds[piece.type].actions.includes(goal.order.type);
    const current = this.#outbox.actionOf(planKeyOf(piece)) ?? standingOrderOf(piece);
    return Boolean(goal.onArrival) || !isKeptByServer || !sameAction(current, goal.order);
  }

  /**
   * Who commands the object in this tick, and to do what.
   * @param {Piece} piece
   * @returns {{by: "you" | "bot" | "server" | "nobody", words: string}}
   */
  describe(piece) {
    const [key, goal] = [planKeyOf(piece), this.goals.get(piece.id)];
    const [own, bots] = [this.#outbox.actionOf(key), this.bot.get(key)];
    const words = inWords(goal ? [isWork(own) ? own : null, goal.order, goal.onArrival] : [own]);
    const isHeldUp = goal && own?.type === "WAIT" && !piece.migration;
    if (words) {
      const overridden = bots ? ` (overrides the bot's ${describeAction(bots)})` : "";
      const state = this.#outbox.stateOf(key);
      const notes = [state && STATES[state], this.needsTab(piece) && "later steps need this tab"];
      const what = words + (isHeldUp ? " (held up)" : "") + overridden;
      return { by: "you", words: [what, ...notes].filter(Boolean).join(" · ") };
    }
    if (bots) return { by: "bot", words: `Bot: ${describeAction(bots)}` };
    if (!piece.order) return { by: "nobody", words: piece.migration ? "Migrating" : "Idle" };
    return { by: "server", words: `Standing order: ${describeAction(piece.order)}` };
  }

  /**
   * @param {Piece} piece
   * @returns {Action | null} The route that it follows, whether the page or the server keeps it.
   */
  #routeOf(piece) {
    const planned = this.#outbox.actionOf(planKeyOf(piece));
    const current = this.goals.get(piece.id)?.order ?? planned ?? standingOrderOf(piece);
    return current && ["MOVE_TO", "EXPLORE"].includes(current.type) ? current : null;
  }

  /**
   * @param {Piece} piece
   * @param {(Action | null | undefined)[]} actions
   * @param {Action} [replacement]
   */
  #tellCancelled(piece, actions, replacement) {
    const what = inWords(actions);
    const why = replacement ? ` for “${describeAction(replacement)}”` : "";
    if (what) this.onGivenUp(piece, `cancelled “${what}”${why}`);
  }

  /**
   * @param {Scene} scene
   * @param {Piece} piece
   */
  #noteLeft(scene, piece) {
    const [goal, action] = [this.goals.get(piece.id), this.#outbox.actionOf(planKeyOf(piece))];
    if (goal) goal.left = leftAs(scene, piece, action, !this.#outbox.isSynced);
  }

  /**
   * @param {Scene} scene
   * @param {Piece} piece
   * @param {Goal} goal
   * @param {Map<string, Action> | null} before
   */
  #stillHolds(scene, piece, { order, left }, before) {
    if (!left) return false;
    const [key, ticksAgo] = [planKeyOf(piece), scene.tick - left.tick];
    const stored = this.#outbox.stored.get(key);
    const isInDoubt = this.#outbox.isUnconfirmed(key);
    if (left.wasOffline && !ticksAgo) return true;
    if (!ticksAgo) return isInDoubt || sameAction(stored, left.action);
    if (stored) return sameAction(stored, order);
    if (left.wasOffline && ticksAgo <= STALE_TICKS) return true;
    if (before && ticksAgo === 1) return isInDoubt || sameAction(before.get(key), left.action);
    return isAsLeft(scene, piece, order, left, isInDoubt);
  }

  /**
   * @param {Piece} piece
   * @param {Action | null} action
   */
  #finish(piece, action) {
    this.forgetGoal(piece);
    this.#outbox.set(planKeyOf(piece), action);
  }

  /**
   * @param {Scene} scene
   * @param {Piece} piece
   */
  #steer(scene, piece) {
    const [key, goal] = [planKeyOf(piece), this.goals.get(piece.id)];
    if (!goal) return;
    const { order, onArrival, fromTick } = goal;
    const journey = this.#journeys.get(order) ?? new Journey();
    this.#journeys.set(order, journey);
    const found = order.target ? journey.plan(scene, piece, order.target) : { steps: [] };
    this.routes.set(piece.id, found);
    if (scene.tick < fromTick || isWork(this.#outbox.actionOf(key))) return;
    if (order.target && sameCell(piece.position, order.target)) {
      this.#finish(piece, onArrival ?? null);
    } else if (found.reason === "TURNED_BACK") {
      this.#finish(piece, piece.order ? WAIT : null);
      this.onGivenUp(piece, `gave up its route: ${describeReason(found.reason)}`);
    } else if (scene.rules.kinds[piece.type].actions.includes(order.type)) {
      // The server keeps a standing order, but resending it stops the player's bot replacing it.
      this.#outbox.set(key, order);
    } else if (found.reason && PERMANENT_FAILURES.includes(found.reason)) {
      this.#finish(piece, null);
      this.onGivenUp(piece, `gave up its route: ${describeReason(found.reason)}`);
    } else {
      this.#outbox.set(key, firstStep(scene, piece, found));
    }
  }
}

/**
 * @param {Scene} scene
 * @param {Piece} piece
 * @param {Route} found
 * @returns {Action}
 */
function firstStep(scene, { type, position, migration }, { steps }) {
  const direction = steps.length ? directionTo(scene, position, steps[0].cell) : undefined;
  if (migration) return migration.direction === direction ? WAIT : { type: "CANCEL_MOVE" };
  return direction ? { type: type === "CORE" ? "START_MOVE" : "MOVE", direction } : WAIT;
}
