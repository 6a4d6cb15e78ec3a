import { el } from "../dom.js";
import { describeAction, describeEvent } from "../explain.js";
import { icon } from "../panels/legend.js";
import { nameTag } from "../panels/standings.js";
import { plain } from "../words.js";
import { actionOf, isInVain, isMissed, playedPlan, subjectOf } from "./plays.js";

/** @import { MatchLayout } from "../layout.js" */
/** @import { GameEvent, Piece } from "../protocol/types.js" */
/** @import { Play } from "./plays.js" */

const ID_DIGITS = 4;

/** What one player ordered in the tick on show, and what came of it. */
export class PlansPanel {
  #tabs = el("div", { className: "plan-tabs" });
  #summary = el("p", { id: "plan-summary" });
  #rows = el("ul", { id: "plan" });
  element = el("div", { className: "plans" }, this.#tabs, this.#summary, this.#rows);
  /** @type {Play[]} */
  plays = [];
  tick = 0;

  #chosen = "";
  #layout;

  /** @param {MatchLayout} layout */
  constructor(layout) {
    this.#layout = layout;
  }

  /**
   * @param {number} tick
   * @param {Play[]} plays
   */
  show(tick, plays) {
    const names = (/** @type {Play[]} */ list) => list.map(({ name }) => name).join();
    // Replacing a tab in the middle of a click would swallow it.
    if (names(plays) !== names(this.plays)) {
      this.#tabs.replaceChildren(...plays.map(({ name }) => this.#tab(name)));
    }
    [this.tick, this.plays] = [tick, plays];
    this.#draw();
  }

  /** @param {string} name */
  #tab(name) {
    const onclick = () => {
      this.#chosen = name;
      this.#draw();
    };
    return el("button", { onclick }, nameTag(name, this.#layout.palette));
  }

  #draw() {
    const play = this.plays.find(({ name }) => name === this.#chosen) ?? this.plays[0];
    this.plays.forEach((each, place) => {
      const [tab, failures] = [this.#tabs.children[place], each.events.filter(isInVain).length];
      tab.ariaPressed = String(each === play);
      tab.setAttribute("data-trouble", isMissed(each) ? "no plan" : failures ? `✕${failures}` : "");
    });
    this.#summary.textContent = play ? summaryOf(play, this.tick) : "No plans for this position.";
    this.#summary.className = play && isMissed(play) ? "bad" : "quiet";
    this.#rows.replaceChildren(...(play ? this.#rowsOf(play) : []));
  }

  /** @param {Play} play */
  #rowsOf(play) {
    const [plan, ids] = [playedPlan(play), new Set(play.objects.map(({ id }) => id))];
    const rows = play.objects.map((piece) => {
      const action = actionOf(plan, piece);
      const isByHand = play.sent.AGENT && actionOf(play.sent.MANUAL, piece);
      const order = action
        ? `${describeAction(action)}${isByHand ? " (by hand)" : ""}`
        : piece.order
          ? `${describeAction(piece.order)} (earlier)`
          : "No order";
      const onclick = () => this.#layout.board.centreOn(piece.position);
      const name = el(
        "button",
        { onclick, className: "object", title: `${piece.id} at [${piece.position.join(", ")}]` },
        icon(piece.type, this.#layout.palette.of(play.name)),
        shortName(piece),
      );
      const events = play.events.filter((event) => subjectOf(event) === piece.id);
      const told = el("span", { className: action || piece.order ? "" : "quiet" }, order);
      return el("li", {}, name, told, ...this.#outcomes(play, events));
    });
    const others = play.events.filter((event) => !ids.has(subjectOf(event) ?? ""));
    return others.length ? [...rows, el("li", {}, ...this.#outcomes(play, others))] : rows;
  }

  /**
   * @param {Play} play
   * @param {GameEvent[]} events
   */
  #outcomes(play, events) {
    return events.map((event) => {
      const isBad = isInVain(event) || /_(DAMAGED|DESTROYED)$/.test(event.event_type);
      const words = describeEvent(event, (id) => this.#nameOf(id, play, subjectOf(event)));
      return el("p", { className: isBad ? "bad" : "quiet" }, words);
    });
  }

  /**
   * @param {string} id
   * @param {Play} play
   * @param {string | undefined} subject Its row names it already.
   */
  #nameOf(id, play, subject) {
    const own = play.objects.find((piece) => piece.id === id);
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
 * @param {Play} play
 * @param {number} tick
 */
function summaryOf(play, tick) {
  if (!play.objects.length) return `${play.name} had no Core in tick ${tick}.`;
  if (isMissed(play)) return `${play.name} missed tick ${tick}: no valid plan came in time.`;
  const plan = playedPlan(play);
  const orders = play.objects.filter((piece) => actionOf(plan, piece)).length;
  const failures = play.events.filter(isInVain).length;
  const sent = ["an empty plan", "1 order"][orders] ?? `${orders} orders`;
  return `${play.name} sent ${sent} in tick ${tick}${failures ? `; ${failures} failed` : ""}.`;
}
