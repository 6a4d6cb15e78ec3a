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

/** The known ground around the camera, a pixel a cell. */
export class Minimap {
  canvas = el("canvas", { className: "minimap", title: "Click to go there" });
  #ground = el("canvas", { width: SIDE, height: SIDE });
  #camera;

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
    /** @type {(cell: Point) => Point} */
    const pixelOf = (cell) => {
      const [x, y] = scene.grid.centreOf(cell);
      return [x - centre[0] + SIDE / 2, y - centre[1] + SIDE / 2];
    };
    this.#ground.getContext("2d")?.putImageData(this.#groundImage(scene), 0, 0);
    context.drawImage(this.#ground, 0, 0);
    drawZone(context, scene, pixelOf, 1);
    for (const piece of scene.pieces) {
      const [[x, y], size] = [pixelOf(piece.position), piece.type === "CORE" ? 5 : 2];
      context.fillStyle = palette.of(ownerOf(scene, piece));
      context.fillRect(x - size / 2, y - size / 2, size, size);
    }
    const [x, y] = pixelOf(scene.beacon.position).map((n) => Math.min(Math.max(n, 5), SIDE - 5));
    drawShape(context, "BEACON", [x, y], 11, GOLD);
    const [across, down] = [width / cellPx, height / cellPx];
    Object.assign(context, { strokeStyle: "rgb(255 255 255 / 0.7)", lineWidth: 1 });
    context.strokeRect((SIDE - across) / 2, (SIDE - down) / 2, across, down);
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
    const [midX, midY] = this.#camera.centre;
    return [midX + x - SIDE / 2, midY + y - SIDE / 2];
  }
}
