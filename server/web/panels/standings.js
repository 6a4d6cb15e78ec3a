import { el } from "../dom.js";

/** @import { Palette } from "../palette.js" */
/** @import { Standing } from "../protocol/types.js" */

const ROWS_SHOWN = 10;

/** @type {{field: "beacon_ticks" | "cores_destroyed" | "damage" | "deposited", heading: string, title: string}[]} */
export const SCORES = [
  { field: "beacon_ticks", heading: "Beacon", title: "Ticks with the Beacon" },
  { field: "cores_destroyed", heading: "Cores", title: "Cores destroyed" },
  { field: "damage", heading: "Hits", title: "Damage dealt" },
  { field: "deposited", heading: "Mined", title: "Resources deposited" },
];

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
 * @param {Standing[]} standings
 * @param {Palette} palette
 */
export function standingsTable(standings, palette) {
  const headings = SCORES.map(({ heading, title }) => el("th", { title }, heading));
  const rows = standings.slice(0, ROWS_SHOWN).map((row) => {
    const scores = SCORES.map(({ field }) => el("td", {}, String(row[field])));
    return el(
      "tr",
      {},
      el("td", {}, String(row.rank)),
      el("td", {}, nameTag(row.name, palette)),
      ...scores,
    );
  });
  const head = el("tr", {}, el("th", {}, "#"), el("th", {}, "Player"), ...headings);
  return el("table", { className: "standings" }, el("thead", {}, head), el("tbody", {}, ...rows));
}
