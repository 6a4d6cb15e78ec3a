/** @import { Point } from "../grid.js" */

const CLICK_SLACK_PX = 5;

/**
 * Mouse, pen and fingers on a canvas.
 * @param {HTMLElement} canvas
 * @param {object} handlers
 * @param {(pixels: Point) => void} handlers.drag
 * @param {(factor: number, pixel: Point) => void} handlers.zoom
 * @param {(pixel: Point) => void} handlers.click
 * @param {(pixel: Point | null) => void} handlers.hover
 */
export function listenForGestures(canvas, { drag, zoom, click, hover }) {
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  let travelledPx = 0;
  /** @type {(event: MouseEvent) => Point} */
  const pixelOf = (event) => [event.offsetX, event.offsetY];

  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    travelledPx = pressed.size ? Number.POSITIVE_INFINITY : 0;
    pressed.set(event.pointerId, pixelOf(event));
  };
  canvas.onpointermove = (event) => {
    const [now, before] = [pixelOf(event), pressed.get(event.pointerId)];
    if (!before) return hover(now);
    const other = [...pressed.values()].find((pixel) => pixel !== before);
    pressed.set(event.pointerId, now);
    travelledPx += apart(now, before);
    if (other) zoom(apart(now, other) / apart(before, other) || 1, other);
    else if (travelledPx > CLICK_SLACK_PX) drag([now[0] - before[0], now[1] - before[1]]);
  };
  canvas.onpointerup = (event) => {
    if (pressed.delete(event.pointerId) && travelledPx <= CLICK_SLACK_PX) {
      hover(pixelOf(event));
      click(pixelOf(event));
    }
  };
  canvas.onpointercancel = (event) => pressed.delete(event.pointerId);
  canvas.onmouseleave = () => hover(null);
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoom(
      Math.exp(-Math.sign(event.deltaY) * Math.min(0.25, Math.abs(event.deltaY) / 300)),
      pixelOf(event),
    );
  };
}

/**
 * @param {Point} a
 * @param {Point} b
 */
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
