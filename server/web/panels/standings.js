import { el, update } from "../dom.js";
import { FORFEITS, SCORES } from "../text/status.js";

/** @import { Palette } from "../palette.js" */
/** @import { Standing } from "../protocol/types.js" */

const ROWS_SHOWN = 10;

/**
 * @param {string} player
 * @param {Palette} palette
 */
export function nameTag(player, palette) {
  const tag = el("span", { className: "player", title: player }, player);
  tag.style.setProperty("--colour", palette.of(player));
  return tag;
}

/**
 * @param {string} player
 * @param {Record<string, string>} forfeits Causes by player.
 */
export function forfeitTag(player, forfeits) {
  if (!Object.hasOwn(forfeits, player)) return [];
  return [el("small", { className: "forfeit bad" }, `Forfeit: ${FORFEITS[forfeits[player]]}`)];
}

/**
 * @param {Standing[]} standings
 * @param {Palette} palette
 * @param {Record<string, string>} [forfeits]
 */
export function standingsTable(standings, palette, forfeits = {}) {
  const rows = standings.slice(0, ROWS_SHOWN).map((row) => {
    const scores = SCORES.map(({ field }) => el("td", {}, String(row[field])));
    return el(
      "tr",
      {},
      el("td", {}, String(row.rank)),
      el("td", {}, nameTag(row.name, palette), ...forfeitTag(row.name, forfeits)),
      ...scores,
    );
  });
  return el("table", { className: "standings" }, tableHead(), el("tbody", {}, ...rows));
}

/** The leaders and the followed player. A click on a row picks its player. */
export class StandingsPanel {
  element = el("div");
  #body = el("tbody");
  #table = el("table", { className: "standings" }, tableHead(), this.#body);
  #palette;
  #pick;

  /**
   * @param {Palette} palette
   * @param {(name: string) => void} pick
   */
  constructor(palette, pick) {
    this.#palette = palette;
    this.#pick = pick;
  }

  /**
   * Rows are updated in place, because replacing one would swallow a click and drop the focus.
   * @param {Standing[]} standings Empty while they are hidden.
   * @param {string} followed
   * @param {Record<string, string>} forfeits
   */
  show(standings, followed, forfeits) {
    if (!standings.length) return this.element.replaceChildren("Hidden until the end.");
    if (!this.#table.isConnected) this.element.replaceChildren(this.#table);
    const shown = standings.filter((row, place) => place < ROWS_SHOWN || row.name === followed);
    while (this.#body.rows.length > shown.length) this.#body.deleteRow(-1);
    for (const [place, standing] of shown.entries()) {
      const row = this.#body.rows[place] ?? this.#addRow();
      const [rank, player, ...scores] = row.cells;
      rank.textContent = String(standing.rank);
      for (const [column, { field }] of SCORES.entries()) {
        scores[column].textContent = String(standing[field]);
      }
      const { name } = standing;
      const button = /** @type {HTMLElement} */ (player.firstChild);
      update(button, nameTag(name, this.#palette), ...forfeitTag(name, forfeits));
      row.onclick = () => this.#pick(name);
      row.ariaCurrent = String(name === followed);
    }
  }

  #addRow() {
    const player = el("td", {}, el("button"));
    const scores = SCORES.map(() => el("td"));
    const row = el("tr", { className: "pickable" }, el("td"), player, ...scores);
    return this.#body.appendChild(row);
  }
}

function tableHead() {
  const headings = SCORES.map(({ heading, title }) => el("th", { title }, heading));
  return el("thead", {}, el("tr", {}, el("th", {}, "#"), el("th", {}, "Player"), ...headings));
}
