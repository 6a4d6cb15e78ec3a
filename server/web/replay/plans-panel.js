import { el } from "../dom.js";
import { icon } from "../panels/legend.js";
import { nameTag } from "../panels/standings.js";
import { describeAction, describeEvent } from "../text/events.js";
import { describeMiss, plain } from "../text/status.js";
import {
  actionOf,
  cellOfNote,
  hasNotes,
  isFailedOrMissed,
  isMissed,
  playedPlan,
  subjectOf,
} from "./player-tick.js";

/** @import { MatchLayout } from "../layout.js" */
/** @import { GameEvent, Piece } from "../protocol/types.js" */
/** @import { Note, PlayerTick } from "./player-tick.js" */

const ID_DIGITS = 4;

/** What one player ordered in the tick on show, what came of it, and what its bot noted. */
export class PlansPanel {
  #tabs = el("div", { className: "plan-tabs" });
  #summary = el("p", { id: "plan-summary" });
  #rows = el("ul", { id: "plan" });
  #notesButton = el(
    "button",
    { hidden: true, title: "Show or hide the bots' notes and logs" },
    "Notes",
  );
  #notes = el("div", { id: "plan-notes" });
  element = el(
    "div",
    { className: "plans" },
    this.#tabs,
    el("div", { className: "plan-heading" }, this.#summary, this.#notesButton),
    this.#rows,
    this.#notes,
  );
  /** @type {PlayerTick[]} */
  playerTicks = [];
  tick = 0;
  /** Whose plans are listed. */
  player = "";
  showsNotes = true;
  onChoose = () => {};
  onToggleNotes = () => {};

  #layout;

  /** @param {MatchLayout} layout */
  constructor(layout) {
    this.#layout = layout;
    this.#notesButton.onclick = () => this.showNotes(!this.showsNotes);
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
    // Once there it stays, so that the panel does not jump from tick to tick.
    if (playerTicks.some(hasNotes)) this.#notesButton.hidden = false;
    this.#draw();
  }

  /** @param {boolean} showsNotes */
  showNotes(showsNotes) {
    this.showsNotes = showsNotes;
    this.#notesButton.ariaPressed = String(showsNotes);
    this.#draw();
    this.onToggleNotes();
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
    this.#notes.replaceChildren(...(playerTick ? this.#otherNotesAndLog(playerTick) : []));
  }

  /** @param {PlayerTick} playerTick */
  #writtenNotes({ notes = [] }) {
    return this.showsNotes ? notes.filter(({ text }) => text) : [];
  }

  /** @param {PlayerTick} playerTick The notes on its own objects are in their rows. */
  #otherNotesAndLog(playerTick) {
    const lines = this.#writtenNotes(playerTick)
      .filter(({ unit }) => !playerTick.objects.some(({ id }) => id === unit))
      .map((note) => noteLine(note, ...this.#placeOf(note, playerTick)));
    const log = this.showsNotes && playerTick.log;
    return log ? [...lines, el("pre", { title: "What the bot printed" }, log.join("\n"))] : lines;
  }

  /**
   * @param {Note} note
   * @param {PlayerTick} playerTick
   */
  #placeOf(note, playerTick) {
    const { board } = this.#layout;
    const cell = cellOfNote(note, playerTick, board.scene);
    const name = note.unit ? this.#nameOf(note.unit, playerTick) : cell && `[${cell.join(", ")}]`;
    if (!name) return [];
    return [el("button", { disabled: !cell, onclick: () => cell && board.centreOn(cell) }, name)];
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
      const notes = this.#writtenNotes(playerTick).filter(({ unit }) => unit === piece.id);
      const lines = notes.map((note) => noteLine(note));
      return el("li", {}, name, told, ...lines, ...this.#outcomes(playerTick, events));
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
   * @param {string} [subject] Its row names it already.
   */
  #nameOf(id, playerTick, subject) {
    const own = playerTick.objects.find((piece) => piece.id === id);
    if (own) return id === subject ? "it" : shortName(own);
    const other = this.#layout.board.scene?.pieces.find((piece) => piece.id === id);
    if (!other) return "an object out of view";
    return `${other.owner ? `${other.owner}'s` : "the enemy"} ${shortName(other)}`;
  }
}

/**
 * @param {Note} note
 * @param {...Node} place
 */
const noteLine = ({ text = "" }, ...place) =>
  el("p", { className: "note" }, ...place, el("bdi", {}, text));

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
    return `${playerTick.name} missed tick ${tick}: ${describeMiss(reason)}. ${detail}`.trim();
  }
  const plan = playedPlan(playerTick);
  const orders = playerTick.objects.filter((piece) => actionOf(plan, piece)).length;
  const failures = playerTick.events.filter(isFailedOrMissed).length;
  const sent = ["an empty plan", "1 order"][orders] ?? `${orders} orders`;
  return `${playerTick.name} sent ${sent} in tick ${tick}${failures ? `; ${failures} failed` : ""}.`;
}
