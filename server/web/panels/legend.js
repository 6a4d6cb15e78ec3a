import { drawSample } from "../board/ground.js";
import { CRYSTAL, drawShape, GOLD } from "../board/shapes.js";
import { drawZone, hasZone } from "../board/zone.js";
import { clearedContext, el } from "../dom.js";
import { Grid } from "../grid.js";
import { plain } from "../text/status.js";

/** @import { Rules } from "../protocol/types.js" */

const ICON_PX = 22;
const NEUTRAL = "#b6c2d4";
const ENTRIES = [
  ["BEACON", GOLD, "Beacon", "hold it longest to win"],
  ["CORE", NEUTRAL, "Core", "builds Units; its ring is a shield"],
  ["WORKER", NEUTRAL, "Worker", "brings resources to the Core"],
  ["VANGUARD", NEUTRAL, "Vanguard", "hits a neighbouring cell"],
  ["RANGER", NEUTRAL, "Ranger", "shoots along a line"],
  ["RESOURCE", CRYSTAL, "Resource", "pays for Units"],
];

/**
 * @param {string} shape
 * @param {string} colour
 */
export function icon(shape, colour) {
  const canvas = el("canvas", { className: "icon" });
  drawShape(
    clearedContext(canvas, ICON_PX, ICON_PX),
    shape,
    [ICON_PX / 2, ICON_PX / 2],
    ICON_PX - 2,
    colour,
  );
  return canvas;
}

export function legend() {
  const rows = ENTRIES.map(([shape, colour, name, about]) =>
    el("li", {}, icon(shape, colour), el("b", {}, name), el("span", {}, about)),
  );
  return el("ul", { className: "legend" }, ...rows);
}

/** @param {Grid} grid */
function zoneRow(grid) {
  const canvas = el("canvas", { className: "icon" });
  const context = clearedContext(canvas, ICON_PX, ICON_PX);
  const oneCell = { rules: { zone_radius: 0 }, grid };
  drawZone(context, oneCell, () => [ICON_PX / 2, ICON_PX / 2], ICON_PX * 0.8);
  return el("li", {}, canvas, el("b", {}, "Zone"), el("span", {}, "the Beacon scores only here"));
}

/** @param {Rules} rules */
export function groundLegend(rules) {
  const grid = new Grid(rules);
  /** @type {(name: string, about: string, base?: string) => HTMLElement} */
  const row = (name, about, base = name) => {
    const canvas = el("canvas", { className: "icon" });
    drawSample(clearedContext(canvas, ICON_PX, ICON_PX), grid, base, name, ICON_PX);
    return el("li", {}, canvas, el("b", {}, plain(name)), el("span", {}, about));
  };
  const zone = hasZone(rules) ? [zoneRow(grid)] : [];
  if (!rules.bases) {
    const obstacle = row("OBSTACLE", "blocks moves, sight and shots");
    return el("ul", { className: "legend" }, ...zone, obstacle);
  }
  const terrain = el(
    "ul",
    { className: "legend terrain", title: "What it costs a Unit to enter" },
    ...rules.bases.map(({ name, cost }) => row(name, cost ? `cost ${cost}` : "impassable")),
    ...(rules.features ?? []).map(({ name, cost }) => row(name, `adds ${cost}`, "PLAINS")),
  );
  return el("div", {}, ...zone.map((item) => el("ul", { className: "legend" }, item)), terrain);
}
