import { sameCell } from "../grid.js";
import { describeAction, describeReason } from "../text/events.js";
import { CORE, sameAction } from "./plans.js";
import { headFor } from "./routes.js";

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
 */

/** Given during a route, these run on arrival. A route given after one starts a tick later. */
const WORK = ["HARVEST", "DEPOSIT", "PICKUP_BEACON", "SPAWN", "HEAL", "REPAIR_SHIELD"];
const PERMANENT_FAILURES = ["IMPASSABLE", "OUT_OF_BOUNDS", "WALLED_IN"];
const WAIT = { type: "WAIT" };
const STATES = { draft: "not sent yet", sent: "sending", stored: "saved" };

/** @param {Piece} piece */
export const planKeyOf = (piece) => (piece.type === "CORE" ? CORE : piece.id);

/** @param {Action | null} action */
export const isWork = (action) => WORK.includes(action?.type ?? "");

/**
 * @param {Scene} scene
 * @param {Cell} from
 * @param {Cell} to
 */
export const directionTo = ({ grid }, from, to) =>
  Object.keys(grid.directions).find((direction) => sameCell(grid.step(from, direction), to));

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
    if (isWork(action) && target) {
      if (!sameAction(goal?.onArrival, action))
        this.#tellCancelled(piece, [goal?.onArrival], action);
      const way = goal ?? { order: { type: "MOVE_TO", target }, fromTick: 0 };
      this.goals.set(piece.id, { ...way, onArrival: action });
    } else if (action.type === "MOVE_TO" || action.type === "EXPLORE") {
      const replaced = sameAction(route, action) ? null : route;
      this.#tellCancelled(piece, [replaced, goal?.onArrival], action);
      this.goals.set(piece.id, { order: action, fromTick: scene.tick + Number(isWork(planned)) });
      this.#steer(scene, piece);
    } else {
      this.#tellCancelled(piece, [route, goal?.onArrival], action);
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

  /** @param {Piece} piece Control returns to the player's bot, or to its standing order. */
  takeBack(piece) {
    const goal = this.goals.get(piece.id);
    const goesOn = sameAction(goal?.order, piece.order);
    this.#tellCancelled(piece, [goesOn ? null : goal?.order, goal?.onArrival]);
    this.#finish(piece, null);
  }

  /** @param {Piece} piece */
  forgetGoal({ id }) {
    this.goals.delete(id);
    this.routes.delete(id);
  }

  /**
   * Plan every goal afresh.
   * @param {Scene} scene
   * @param {Map<string, Action>} before The plan that the tick just resolved had from this page.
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
        sameAction(before.get(id), order);
      if (!piece) this.goals.delete(id);
      else if (isOver) {
        this.#tellCancelled(piece, [onArrival]);
        this.#finish(piece, null);
      } else this.#steer(scene, piece);
    }
  }

  /** @param {Piece} piece Whether some of its orders wait in this page for a later tick. */
  needsTab(piece) {
    const goal = this.goals.get(piece.id);
    if (!goal) return false;
    const isKeptByServer = this.#scene?.rules.kinds[piece.type].actions.includes(goal.order.type);
    const current = this.#outbox.actionOf(planKeyOf(piece)) ?? piece.order;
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
    const actions = goal ? [isWork(own) && own, goal.order, goal.onArrival] : [own];
    const words = actions
      .flatMap((action) => (action ? [describeAction(action)] : []))
      .join(", then ");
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
    const current = this.goals.get(piece.id)?.order ?? planned ?? piece.order;
    return current && ["MOVE_TO", "EXPLORE"].includes(current.type) ? current : null;
  }

  /**
   * @param {Piece} piece
   * @param {(Action | null | undefined)[]} actions
   * @param {Action} [replacement]
   */
  #tellCancelled(piece, actions, replacement) {
    const what = actions.flatMap((action) => (action ? [describeAction(action)] : []));
    const why = replacement ? ` for “${describeAction(replacement)}”` : "";
    if (what.length) this.onGivenUp(piece, `cancelled “${what.join(", then ")}”${why}`);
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
    const found = order.target ? headFor(scene, piece, order.target) : { steps: [] };
    this.routes.set(piece.id, found);
    if (scene.tick < fromTick || isWork(this.#outbox.actionOf(key))) return;
    if (order.target && sameCell(piece.position, order.target)) {
      this.#finish(piece, onArrival ?? null);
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
