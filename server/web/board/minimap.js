import { clearedContext, el } from "../dom.js";
import { ownerOf } from "../protocol/frames.js";
import { colourOf } from "./ground.js";
import { drawShape, GOLD } from "./shapes.js";
import { drawZone } from "./zone.js";

/** @import { Point } from "../grid.js" */
/** @import { Palette } from "../palette.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Camera } from "./camera.js" */

const SIDE = 150;

/** The known ground around the camera, a pixel a cell; or the whole of a walled map. */
export class Minimap {
  canvas = el("canvas", { className: "minimap", title: "Click to go there" });
  #ground = el("canvas", { width: SIDE, height: SIDE });
  #camera;
  /** @type {Point} */
  #centre = [0, 0];
  #cellPx = 1;

  /**
   * @param {Camera} camera
   * @param {(point: Point) => void} goTo
   */
  constructor(camera, goTo) {
    this.#camera = camera;
    this.canvas.onclick = ({ offsetX, offsetY }) => {
      const scale = SIDE / this.canvas.clientWidth;
      goTo(this.#toPlane([offsetX * scale, offsetY * scale]));
    };
  }

  /**
   * @param {Scene} scene
   * @param {Palette} palette
   */
  draw(scene, palette) {
    const context = clearedContext(this.canvas, SIDE, SIDE);
    const { centre, width, height, cellPx } = this.#camera;
    const wallRadius = scene.rules.map?.radius;
    this.#centre = wallRadius ? [0, 0] : centre;
    this.#cellPx = wallRadius ? SIDE / (2 * wallRadius + 3) : 1;
    /** @type {(cell: Point) => Point} */
    const pixelOf = (cell) => this.#toPixel(scene.grid.centreOf(cell));
    this.#ground.getContext("2d")?.putImageData(this.#groundImage(scene), 0, 0);
    context.drawImage(this.#ground, 0, 0);
    drawZone(context, scene, pixelOf, this.#cellPx);
    for (const piece of scene.pieces) {
      const [[x, y], size] = [pixelOf(piece.position), piece.type === "CORE" ? 5 : 2];
      context.fillStyle = palette.of(ownerOf(scene, piece));
      context.fillRect(x - size / 2, y - size / 2, size, size);
    }
    const [x, y] = pixelOf(scene.beacon.position).map((n) => Math.min(Math.max(n, 5), SIDE - 5));
    drawShape(context, "BEACON", [x, y], 11, GOLD);
    const [across, down] = [width, height].map((px) => (px / cellPx) * this.#cellPx);
    const [midX, midY] = this.#toPixel(centre);
    Object.assign(context, { strokeStyle: "rgb(255 255 255 / 0.7)", lineWidth: 1 });
    context.strokeRect(midX - across / 2, midY - down / 2, across, down);
  }

  /** @param {Scene} scene */
  #groundImage({ grid, terrain, rules }) {
    const image = new ImageData(SIDE, SIDE);
    /** @type {number[][]} */
    const colours = [];
    for (let index = 0; index < SIDE * SIDE; index++) {
      const code = terrain.code(
        grid.cellAt(this.#toPlane([index % SIDE, Math.floor(index / SIDE)])),
      );
      colours[code] ??= colourOf(rules, code)?.concat(255) ?? [];
      image.data.set(colours[code], 4 * index);
    }
    return image;
  }

  /**
   * @param {Point} pixel
   * @returns {Point}
   */
  #toPlane([x, y]) {
    const [midX, midY] = this.#centre;
    return [midX + (x - SIDE / 2) / this.#cellPx, midY + (y - SIDE / 2) / this.#cellPx];
  }

  /**
   * @param {Point} point
   * @returns {Point}
   */
  #toPixel([x, y]) {
    const [midX, midY] = this.#centre;
    return [(x - midX) * this.#cellPx + SIDE / 2, (y - midY) * this.#cellPx + SIDE / 2];
  }
}
