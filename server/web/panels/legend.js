import { CRYSTAL, drawShape, GOLD } from "../board/shapes.js";
import { el, freshContext } from "../dom.js";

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
    freshContext(canvas, ICON_PX, ICON_PX),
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
