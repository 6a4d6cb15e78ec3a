import { drawLine } from "../board/shapes.js";
import { clearedContext, el } from "../dom.js";
import { SCORES } from "../text/status.js";

/** @import { Point } from "../grid.js" */
/** @import { Palette } from "../palette.js" */
/** @import { Standing } from "../protocol/types.js" */

const MOST_SAMPLES = 400;
const MOST_LINES = 7;
const [HEIGHT, LEFT, TOP, BOTTOM, RIGHT] = [120, 34, 8, 18, 6];

/** One score over time, for the leaders. */
export class Chart {
  /** A player to chart even if it is not a leader. */
  followed = "";

  #canvas = el("canvas", { className: "chart", role: "img", ariaLabel: "Scores over time" });
  #score = el(
    "select",
    { className: "chart-score", ariaLabel: "Score to chart" },
    ...SCORES.map(({ title }) => el("option", {}, title)),
  );
  /** @type {Map<number, Standing[]>} */
  #samples = new Map();
  #ticksPerSample = 1;
  #tick = 0;
  #isAtTheEnd = false;
  #isScoreChosen = false;
  #palette;

  /** @param {Palette} palette */
  constructor(palette) {
    this.#palette = palette;
    this.element = el("div", {}, this.#score, this.#canvas);
    this.#score.onchange = () => {
      this.#isScoreChosen = true;
      this.#draw();
    };
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
  }

  /**
   * The chart ends at the tick added last.
   * @param {number} tick
   * @param {Standing[]} standings
   * @param {boolean} isTheEnd The final position has the number of a tick that was never played.
   */
  add(tick, standings, isTheEnd) {
    this.#isAtTheEnd = isTheEnd;
    if (this.#tick % this.#ticksPerSample) this.#samples.delete(this.#tick);
    this.#samples.set(tick, standings);
    this.#tick = tick;
    if (this.#samples.size > MOST_SAMPLES) {
      this.#ticksPerSample *= 2;
      this.#samples = new Map(
        [...this.#samples].filter(([at]) => at === tick || at % this.#ticksPerSample === 0),
      );
    }
    this.#draw();
  }

  /**
   * Add a sample of an earlier tick, without moving the chart's end.
   * @param {number} tick
   * @param {Standing[]} standings
   */
  insert(tick, standings) {
    this.#samples.set(tick, standings);
    if (tick < this.#tick) this.#draw();
  }

  /** @param {(typeof SCORES)[number]} score It is charted, unless the viewer has chosen one. */
  suggest(score) {
    if (this.#isScoreChosen) return;
    this.#score.value = score.title;
    this.#draw();
  }

  #draw() {
    const width = this.#canvas.clientWidth;
    const context = clearedContext(this.#canvas, width, HEIGHT);
    const samples = [...this.#samples]
      .filter(([tick]) => tick <= this.#tick)
      .sort((a, b) => a[0] - b[0]);
    const leaders = (this.#samples.get(this.#tick) ?? []).filter(
      (row, place) => place < MOST_LINES || row.name === this.followed,
    );
    const { field } = SCORES[this.#score.selectedIndex];
    const [first, most] = [samples[0]?.[0] ?? 0, Math.max(1, ...leaders.map((row) => row[field]))];
    /** @type {(tick: number, score: number) => Point} */
    const pixelOf = (tick, score) => [
      LEFT + ((width - LEFT - RIGHT) * (tick - first)) / Math.max(1, this.#tick - first),
      TOP + (HEIGHT - TOP - BOTTOM) * (1 - score / most),
    ];
    drawLine(
      context,
      [pixelOf(first, most), pixelOf(first, 0), [width - RIGHT, HEIGHT - BOTTOM]],
      "#3a4556",
      1,
    );
    Object.assign(context, {
      font: "11px system-ui, sans-serif",
      fillStyle: "#93a0b4",
      textAlign: "right",
    });
    context.fillText(String(most), LEFT - 5, TOP + 5);
    context.fillText("0", LEFT - 5, HEIGHT - BOTTOM + 3);
    context.fillText(this.#isAtTheEnd ? "end" : `tick ${this.#tick}`, width - RIGHT, HEIGHT - 3);
    context.textAlign = "left";
    context.fillText(`tick ${first}`, LEFT, HEIGHT - 3);
    for (const { name } of leaders.toReversed()) {
      const line = samples.flatMap(([tick, rows]) =>
        rows.filter((row) => row.name === name).map((row) => pixelOf(tick, row[field])),
      );
      drawLine(context, line, this.#palette.of(name), 2);
    }
  }
}
