import { Board } from "../board/board.js";
import { el, update } from "../dom.js";
import { Palette } from "../palette.js";
import { nameTag, standingsTable } from "../panels/standings.js";
import { Connection } from "../protocol/connection.js";
import { FrameReader } from "../protocol/frames.js";
import { ending, tickInWords } from "../text/status.js";

/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Message } from "../protocol/types.js" */

/**
 * @typedef {object} Showing
 * @property {string} id The match's.
 * @property {"watch" | "replay"} role
 * @property {string[]} players
 * @property {string} [outcome] What a replay ends by saying.
 */

/** Bots in lockstep may play hundreds of ticks a second, so frames wait their turn. */
const FRAME_MS = 100;
/** With more waiting than this, the screen skips ahead. */
const MOST_QUEUED = 1000;
const OUTCOME_MS = 3000;
const STALLED_MS = 20_000;
const SHOWN_TYPES = ["welcome", "timeline", "snapshot", "diff", "end"];

/** A board that plays one match at a time, at a pace that people can follow. */
export class WallScreen {
  /** @type {Showing | null} */
  showing = null;
  #palette = new Palette();
  board = new Board(this.#palette);
  #players = el("h1");
  #badge = el("span", { className: "badge" });
  #tick = el("span", { id: "tick", className: "quiet" });
  #notice = el("p", { className: "notice", role: "status" });
  #standings = el("div", { className: "scores" });
  element = el(
    "div",
    { className: "stage" },
    el("div", { className: "title" }, this.#players, this.#badge, this.#tick),
    this.board.element,
    this.#standings,
  );
  /** @type {Connection | null} */
  #connection = null;
  /** @type {FrameReader | null} */
  #reader = null;
  /** @type {Message[]} */
  #queue = [];
  /** @type {number | null} */
  #lastPlayedTick = null;
  /** @type {number | null} A replay's final position. */
  #lastTick = null;
  /** @type {Message} */
  #timeline = {};
  #isBoardCurrent = false;
  #overAt = 0;

  constructor() {
    this.board.element.append(this.#notice);
    new ResizeObserver(() => this.#frame()).observe(this.board.element);
    setInterval(() => this.#playFrame(), FRAME_MS);
  }

  /** Whether the match has ended and its outcome has been up for a while, or it has stalled. */
  get isOver() {
    return performance.now() >= this.#overAt;
  }

  /** @param {Showing} showing */
  play(showing) {
    this.stop("");
    this.showing = showing;
    this.#overAt = performance.now() + STALLED_MS;
    this.#palette.assign(showing.players);
    const tags = showing.players.map((name) => nameTag(name, this.#palette));
    update(this.#players, ...tags.flatMap((tag, place) => [place ? " v " : "", tag]));
    const onMessage = (/** @type {Message} */ message) => {
      if (SHOWN_TYPES.includes(message.type)) this.#queue.push(message);
    };
    const listener = { onMessage, onLost: () => {}, onRefused: () => this.stop("") };
    this.#connection = new Connection(`/matches/${showing.id}/${showing.role}`, {}, listener);
  }

  /** @param {string} notice */
  stop(notice) {
    this.#connection?.close();
    [this.showing, this.#connection, this.#lastTick, this.#overAt] = [null, null, null, 0];
    this.#queue = [];
    this.#palette.clear();
    this.board.clear();
    for (const part of [this.#players, this.#badge, this.#tick, this.#standings]) update(part);
    update(this.#notice, notice);
  }

  #playFrame() {
    do {
      const message = this.#queue.shift();
      if (message) this.#handle(message);
    } while (this.#queue.length > MOST_QUEUED);
  }

  /** @param {Message} message */
  #handle(message) {
    if (message.type === "welcome") {
      [this.#reader, this.#isBoardCurrent] = [new FrameReader(message), false];
      // A match that ended while the connection was lost no longer tells its delay.
      if (this.board.scene) return;
      this.#lastPlayedTick = message.last_tick ?? null;
      const live = message.delay_ticks ? "Live, delayed" : "Live";
      update(this.#badge, this.showing?.role === "replay" ? "Replay" : live);
    } else if (message.type === "timeline") {
      [this.#lastTick, this.#timeline] = [message.last_tick, message];
      this.#lastPlayedTick = message.last_tick - 1;
      this.#connection?.send({ type: "seek", tick: this.board.scene?.tick ?? message.first_tick });
    } else if (message.type === "end") {
      // One who comes back after the end has an old board, which the final scores would not fit.
      if (this.#isBoardCurrent) this.#showStandings(message);
      this.#finish(ending(message));
    } else if (this.#reader) {
      this.#show(this.#reader.read(message));
    }
  }

  /** @param {Scene} scene */
  #show(scene) {
    const isFirst = !this.board.scene;
    this.board.show(scene);
    this.#isBoardCurrent = true;
    if (isFirst) this.#frame();
    this.#overAt = performance.now() + STALLED_MS;
    update(this.#tick, tickInWords(scene.tick, this.#lastPlayedTick));
    const { tick } = scene;
    this.#showStandings(tick === this.#lastTick ? this.#timeline : scene);
    if (tick === this.#lastTick) this.#finish(this.showing?.outcome ?? "");
    else if (this.#lastTick) this.#connection?.send({ type: "seek", tick: tick + 1 });
  }

  /** @param {Message} sceneOrResult */
  #showStandings({ standings, forfeits }) {
    const table = standings.length ? standingsTable(standings, this.#palette, forfeits) : "";
    update(this.#standings, table);
  }

  /** @param {string} outcome */
  #finish(outcome) {
    this.#connection?.close();
    update(this.#notice, outcome);
    this.#overAt = performance.now() + (this.board.scene ? OUTCOME_MS : 0);
  }

  /** Nobody moves this camera, so it takes in the whole of a walled map, or else every object. */
  #frame() {
    const { scene } = this.board;
    if (!scene) return;
    const radius = scene.rules.map?.radius;
    /** @type {Cell[]} */
    const cells = radius
      ? [-radius, radius].map((n) => [n, n])
      : [scene.beacon, ...scene.pieces].map(({ position }) => position);
    this.board.frame(cells);
  }
}
