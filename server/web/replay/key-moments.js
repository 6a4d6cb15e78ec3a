import { el } from "../dom.js";
import { describeReason } from "../text/events.js";
import { describeMiss, FORFEITS, headline } from "../text/status.js";

/** @import { Cell } from "../grid.js" */
/** @import { Message } from "../protocol/types.js" */
/** @import { Playhead } from "./playhead.js" */

/**
 * @typedef {object} Moment
 * @property {number} tick
 * @property {"BEACON" | "CORE_LOST" | "FAILURE" | "MISSED"} kind
 * @property {string} player
 * @property {string} cause
 * @property {number} count
 * @property {Cell | null} position
 */
/** @typedef {Omit<Moment, "kind" | "count">} Target */

const SIGNS = { BEACON: "★", CORE_LOST: "■", FAILURE: "✕", MISSED: "▲" };
const GRAVEST_FIRST = ["CORE_LOST", "MISSED", "FAILURE", "BEACON"];
const MOST_MARKS_OF_A_KIND = 200;
const MOST_DESCRIBED = 3;

/** Marks on the slider, and ways to them. Failed orders are marked for one player only. */
export class KeyMoments {
  strip = el("div", { className: "moment-marks", ariaHidden: "true" });
  #previous = el("button", { ariaLabel: "Previous mark", title: "Previous mark (P)" }, "‹ Mark");
  #next = el("button", { ariaLabel: "Next mark", title: "Next mark (N)" }, "Mark ›");
  #menu = el("select", { ariaLabel: "What to mark" });
  #caption = el("output", { id: "moment", className: "quiet" });
  bar = el(
    "div",
    { className: "moment-bar" },
    this.#previous,
    this.#next,
    this.#menu,
    this.#caption,
  );
  /** A kind, or a failure's cause. Everything is marked if it is empty. */
  filter = "";
  onFilter = () => {};

  /** @type {Moment[]} Everyone's. */
  #all = [];
  /** @type {Moment[]} Oldest first. */
  #marked = [];
  #player = "";
  #searched = { tick: 0, isDone: false };
  #isDrawDue = false;
  #playhead;
  #goTo;

  /**
   * @param {Playhead} playhead
   * @param {(target: Target) => void} goTo
   */
  constructor(playhead, goTo) {
    this.#playhead = playhead;
    this.#goTo = goTo;
    this.#previous.onclick = () => this.goOn(-1);
    this.#next.onclick = () => this.goOn(1);
    this.#menu.onchange = () => {
      this.mark(this.#menu.value);
      this.onFilter();
    };
    this.strip.onclick = ({ clientX }) => this.#goNear(clientX);
  }

  /** @param {Message} history Each connection tells it anew, so known ticks are skipped. */
  add({ tick, moments, is_last }) {
    if (tick <= this.#searched.tick) return;
    for (const [tick, kind, player, cause, count, position] of moments)
      this.#all.push({ tick, kind, player, cause, count, position });
    this.#searched = { tick, isDone: is_last };
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    requestAnimationFrame(() => {
      this.#isDrawDue = false;
      this.#draw();
    });
  }

  /** @param {string} player */
  showFailuresOf(player) {
    if (player === this.#player) return;
    this.#player = player;
    this.#draw();
  }

  /** @param {string} filter */
  mark(filter) {
    this.filter = /^[A-Z_]+$/.test(filter) ? filter : "";
    this.#draw();
  }

  /** @param {1 | -1} direction */
  goOn(direction) {
    const moment = this.#neighbour(direction);
    if (moment) this.#goTo(moment);
  }

  /** Call when the playhead has moved. */
  update() {
    this.#previous.disabled = !this.#neighbour(-1);
    this.#next.disabled = !this.#neighbour(1);
    const here = this.#marked.filter(({ tick }) => tick === this.#playhead.tick);
    const told = here.slice(0, MOST_DESCRIBED).map(describe);
    if (here.length > told.length) told.push(`And ${here.length - told.length} more.`);
    this.#caption.textContent = told.join(" ") || this.#note();
    this.#caption.className = here.length ? "" : "quiet";
  }

  #note() {
    const { tick, isDone } = this.#searched;
    if (!isDone) return "Finding the marks…";
    if (tick < this.#playhead.last) return `This match is too large to mark past tick ${tick - 1}.`;
    if (!this.#marked.length) return "Nothing to mark.";
    const { BEACON, CORE_LOST, FAILURE, MISSED } = SIGNS;
    return `${BEACON} Beacon · ${CORE_LOST} lost Core · ${MISSED} no plan · ${FAILURE} failure of ${this.#player}`;
  }

  /** @param {1 | -1} direction */
  #neighbour(direction) {
    const now = this.#playhead.tick;
    const before = this.#marked.findLast(({ tick }) => tick < now);
    return this.#marked.find(({ tick }) => (direction > 0 ? tick > now : tick === before?.tick));
  }

  /** @param {number} clientX */
  #goNear(clientX) {
    const [{ left, width }, { first, last }] = [this.strip.getBoundingClientRect(), this.#playhead];
    const clicked = first + ((clientX - left) / width) * (last - first);
    const [nearest] = this.#marked.toSorted(
      (a, b) => Math.abs(a.tick - clicked) - Math.abs(b.tick - clicked),
    );
    if (nearest) this.#goTo(nearest);
  }

  #draw() {
    const offered = this.#all.filter((m) => m.kind !== "FAILURE" || m.player === this.#player);
    this.#marked = offered.filter((m) => !this.filter || this.#keysOf(m).has(this.filter));
    // The camera goes to a tick's first mark, so that is the gravest.
    const gravity = (/** @type {Moment} */ { kind }) => GRAVEST_FIRST.indexOf(kind);
    this.#marked.sort((a, b) => a.tick - b.tick || gravity(a) - gravity(b));
    this.#drawMenu(offered);
    const { first, last } = this.#playhead;
    const marks = new Map();
    for (const moment of this.#marked) {
      const share = (moment.tick - first) / (last - first);
      const place = `${moment.kind} ${Math.round(share * MOST_MARKS_OF_A_KIND)}`;
      if (marks.has(place)) continue;
      const title = `Tick ${moment.tick}: ${describe(moment)}`;
      const mark = el("i", { className: moment.kind, title }, SIGNS[moment.kind]);
      mark.style.left = `${100 * share}%`;
      marks.set(place, mark);
    }
    this.strip.replaceChildren(...marks.values());
    this.update();
  }

  /** @param {Moment} moment The menu's entries that count it. */
  #keysOf({ kind, cause, player }) {
    const isOwnFailure = player === this.#player && (kind === "FAILURE" || kind === "MISSED");
    return new Set(isOwnFailure ? [kind, "FAILURE", cause] : [kind]);
  }

  /** @param {Moment[]} offered */
  #drawMenu(offered) {
    const keys = ["BEACON", "CORE_LOST", "MISSED", "FAILURE", this.filter];
    const counts = new Map(keys.map((key) => [key, 0]));
    for (const moment of offered) {
      for (const key of this.#keysOf(moment))
        counts.set(key, (counts.get(key) ?? 0) + moment.count);
    }
    counts.delete("");
    /** @type {Record<string, string>} */
    const names = {
      BEACON: `${SIGNS.BEACON} Beacon changes`,
      CORE_LOST: `${SIGNS.CORE_LOST} Lost Cores`,
      MISSED: `${SIGNS.MISSED} Ticks without a plan`,
      FAILURE: `${SIGNS.FAILURE} Failures of ${this.#player}`,
    };
    const options = [...counts].map(([value, count]) =>
      el("option", { value }, `${names[value] ?? `${SIGNS.FAILURE} ${value}`} (${count})`),
    );
    this.#menu.replaceChildren(el("option", { value: "" }, "All marks"), ...options);
    this.#menu.value = this.filter;
  }
}

/** @param {Moment} moment */
function describe({ tick, kind, player, cause, count }) {
  if (kind === "MISSED" && !FORFEITS[cause]) {
    const ticks = count === 1 ? "this tick" : `ticks ${tick} to ${tick + count - 1}`;
    return `${player} missed ${ticks}: ${describeMiss(cause)}.`;
  }
  if (kind !== "FAILURE") return `${player} ${headline({ tick, event_type: cause })}.`;
  const orders = count === 1 ? "An order" : `${count} orders`;
  return `${orders} of ${player} failed: ${describeReason(cause)}.`;
}
