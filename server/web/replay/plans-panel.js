import { el } from "../dom.js";
import { icon } from "../panels/legend.js";
import { nameTag } from "../panels/standings.js";
import { describeAction, describeEvent } from "../text/events.js";
import { FORFEITS, plain } from "../text/status.js";
import { actionOf, isFailedOrMissed, isMissed, playedPlan, subjectOf } from "./player-tick.js";

/** @import { MatchLayout } from "../layout.js" */
/** @import { GameEvent, Piece } from "../protocol/types.js" */
/** @import { PlayerTick } from "./player-tick.js" */

const ID_DIGITS = 4;
/** @type {Record<string, string>} */
const WHY_MISSED = {
  LATE: "no plan came in time",
  REJECTED: "its plan was rejected",
  DISCONNECTED: "it was not connected",
  ...Object.fromEntries(Object.entries(FORFEITS).map(([cause, words]) => [cause, `it ${words}`])),
};

/** What one player ordered in the tick on show, and what came of it. */
export class PlansPanel {
  #tabs = el("div", { className: "plan-tabs" });
  #summary = el("p", { id: "plan-summary" });
  #rows = el("ul", { id: "plan" });
  element = el("div", { className: "plans" }, this.#tabs, this.#summary, this.#rows);
  /** @type {PlayerTick[]} */
  playerTicks = [];
  tick = 0;
  /** Whose plans are listed. */
  player = "";
  onChoose = () => {};

  #layout;

  /** @param {MatchLayout} layout */
  constructor(layout) {
    this.#layout = layout;
  }

  /**
   * @param {number} tick
   * @param {PlayerTick[]} playerTicks
   */
  show(tick, playerTicks) {
    const names = (/** @type {PlayerTick[]} */ list) => list.map(({ name }) => name).join();
    // Replacing a tab in the middle of a click would swallow it.
    if (names(playerTicks) !== names(this.playerTicks)) {
      this.#tabs.replaceChildren(...playerTicks.map(({ name }) => this.#tab(name)));
    }
    [this.tick, this.playerTicks] = [tick, playerTicks];
    this.#draw();
  }

  /** @param {string} player */
  choose(player) {
    this.player = player;
    this.#draw();
    this.onChoose();
  }

  /** @param {string} name */
  #tab(name) {
    const onclick = () => this.choose(name);
    return el("button", { onclick }, nameTag(name, this.#layout.palette));
  }

  #draw() {
    const playerTick = this.playerTicks.find(({ name }) => name === this.player);
    this.playerTicks.forEach((each, place) => {
      const [tab, failures] = [
        this.#tabs.children[place],
        each.events.filter(isFailedOrMissed).length,
      ];
      tab.ariaPressed = String(each === playerTick);
      tab.setAttribute(
        "data-failures",
        isMissed(each) ? "no plan" : failures ? `✕${failures}` : "",
      );
    });
    this.#summary.textContent = playerTick
      ? summaryOf(playerTick, this.tick)
      : this.playerTicks.length
        ? `${this.player} is not among the leaders in this tick. Follow it to see its plans.`
        : "No plans for this position.";
    this.#summary.className = playerTick && isMissed(playerTick) ? "bad" : "quiet";
    this.#rows.replaceChildren(...(playerTick ? this.#rowsOf(playerTick) : []));
  }

  /** @param {PlayerTick} playerTick */
  #rowsOf(playerTick) {
    const [plan, ids] = [playedPlan(playerTick), new Set(playerTick.objects.map(({ id }) => id))];
    // Failures first: the list may be longer than its box.
    const failed = new Set(playerTick.events.filter(isFailedOrMissed).map(subjectOf));
    const objects = playerTick.objects.toSorted((a, b) => +failed.has(b.id) - +failed.has(a.id));
    const rows = objects.map((piece) => {
      const action = actionOf(plan, piece);
      const isByHand = playerTick.sent.AGENT && actionOf(playerTick.sent.MANUAL, piece);
      const order = action
        ? `${describeAction(action)}${isByHand ? " (by hand)" : ""}`
        : piece.order
          ? `${describeAction(piece.order)} (earlier)`
          : "No order";
      const onclick = () => this.#layout.board.centreOn(piece.position);
      const name = el(
        "button",
        { onclick, className: "object", title: `${piece.id} at [${piece.position.join(", ")}]` },
        icon(piece.type, this.#layout.palette.of(playerTick.name)),
        shortName(piece),
      );
      const events = playerTick.events.filter((event) => subjectOf(event) === piece.id);
      const told = el("span", { className: action || piece.order ? "" : "quiet" }, order);
      return el("li", {}, name, told, ...this.#outcomes(playerTick, events));
    });
    const others = playerTick.events.filter((event) => !ids.has(subjectOf(event) ?? ""));
    return others.length ? [...rows, el("li", {}, ...this.#outcomes(playerTick, others))] : rows;
  }

  /**
   * @param {PlayerTick} playerTick
   * @param {GameEvent[]} events
   */
  #outcomes(playerTick, events) {
    return events.map((event) => {
      const isBad = isFailedOrMissed(event) || /_(DAMAGED|DESTROYED)$/.test(event.event_type);
      const words = describeEvent(event, (id) => this.#nameOf(id, playerTick, subjectOf(event)));
      return el("p", { className: isBad ? "bad" : "quiet" }, words);
    });
  }

  /**
   * @param {string} id
   * @param {PlayerTick} playerTick
   * @param {string | undefined} subject Its row names it already.
   */
  #nameOf(id, playerTick, subject) {
    const own = playerTick.objects.find((piece) => piece.id === id);
    if (own) return id === subject ? "it" : shortName(own);
    const other = this.#layout.board.scene?.pieces.find((piece) => piece.id === id);
    if (!other) return "an object out of view";
    return `${other.owner ? `${other.owner}'s` : "the enemy"} ${shortName(other)}`;
  }
}

/** @param {Piece} piece */
const shortName = ({ type, id }) =>
  type === "CORE" ? "Core" : `${plain(type)} ${id.slice(-ID_DIGITS)}`;

/**
 * @param {PlayerTick} playerTick
 * @param {number} tick
 */
function summaryOf(playerTick, tick) {
  if (!playerTick.objects.length) return `${playerTick.name} had no Core in tick ${tick}.`;
  if (playerTick.missed) {
    const { reason, detail } = playerTick.missed;
    const why = WHY_MISSED[reason] ?? "the replay does not say why";
    return `${playerTick.name} missed tick ${tick}: ${why}. ${detail}`.trim();
  }
  const plan = playedPlan(playerTick);
  const orders = playerTick.objects.filter((piece) => actionOf(plan, piece)).length;
  const failures = playerTick.events.filter(isFailedOrMissed).length;
  const sent = ["an empty plan", "1 order"][orders] ?? `${orders} orders`;
  return `${playerTick.name} sent ${sent} in tick ${tick}${failures ? `; ${failures} failed` : ""}.`;
}
