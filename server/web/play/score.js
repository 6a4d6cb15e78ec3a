// The player's own score: during the match, and among the others' at its end.

import { el, section } from "../dom.js";
import { standingsTable } from "../panels/standings.js";
import { SCORES } from "../text/status.js";
import { inTicks } from "./hints.js";

/** @import { Palette } from "../palette.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Message, Standing } from "../protocol/types.js" */

const LEADERS_SHOWN = 9;

export class Score {
  #values = SCORES.map(() => el("dd", {}, "0"));
  #end = el("p", { className: "quiet" });
  element = el(
    "div",
    { id: "score" },
    el(
      "dl",
      {},
      ...SCORES.map(({ title }, place) => el("div", {}, el("dt", {}, title), this.#values[place])),
    ),
    el(
      "p",
      { className: "quiet" },
      "Beacon ticks decide. What breaks ties: Cores, then damage, then resources.",
    ),
    this.#end,
  );

  /** @param {Scene} scene */
  show({ scores, tick, lastTick }) {
    SCORES.forEach(({ field }, place) => {
      this.#values[place].textContent = String(scores?.[field] ?? 0);
    });
    this.#end.textContent = lastTick
      ? `${inTicks(lastTick - tick + 1)} left: the last is tick ${lastTick}.`
      : "The match goes on until it is stopped.";
  }
}

/**
 * The leaders, and the player's own row wherever it ranks.
 * @param {Message} end
 * @param {string} player
 * @param {Palette} palette
 */
export function finalStandings(end, player, palette) {
  /** @type {Standing[]} */
  const standings = end.standings;
  const rows = standings.filter(({ name }, place) => place < LEADERS_SHOWN || name === player);
  const table = standingsTable(rows, palette, end.forfeits);
  const place = rows.findIndex(({ name }) => name === player);
  table.tBodies[0].rows[place]?.classList.add("own");
  return section(place < 0 ? "Standings" : `Standings: you rank ${rows[place].rank}`, table);
}
