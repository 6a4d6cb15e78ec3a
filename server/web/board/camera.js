/** @import { Grid, Point } from "../grid.js" */

const LARGEST_CELL_PX = 90;
// On hexes a square window spans 1.58 times as many rows, which must fit in 8 chunks wherever it is.
const MOST_CELLS_ACROSS = 136;

/** Which part of the plane is on screen. */
export class Camera {
  /** @type {Point} */
  centre = [0, 0];
  cellPx = 26;
  width = 1;
  height = 1;

  /**
   * @param {Point} point
   * @returns {Point}
   */
  toScreen([x, y]) {
    return [
      (x - this.centre[0]) * this.cellPx + this.width / 2,
      (y - this.centre[1]) * this.cellPx + this.height / 2,
    ];
  }

  /**
   * @param {Point} pixel
   * @returns {Point}
   */
  toPlane([x, y]) {
    return [
      (x - this.width / 2) / this.cellPx + this.centre[0],
      (y - this.height / 2) / this.cellPx + this.centre[1],
    ];
  }

  /** @param {Point} pixels */
  drag([dx, dy]) {
    this.centre = [this.centre[0] - dx / this.cellPx, this.centre[1] - dy / this.cellPx];
  }

  /**
   * @param {number} factor
   * @param {Point} [pixel] What is under it stays there.
   */
  zoom(factor, pixel = [this.width / 2, this.height / 2]) {
    const held = this.toPlane(pixel);
    this.cellPx = Math.min(Math.max(this.cellPx * factor, this.#smallestCellPx()), LARGEST_CELL_PX);
    const [x, y] = this.toScreen(held);
    this.drag([pixel[0] - x, pixel[1] - y]);
  }

  /**
   * Show all of these, with some room around them.
   * @param {Point[]} points
   */
  frame(points) {
    const { centre, cellPx } = this.#around(points);
    this.centre = centre;
    this.zoom(Math.min(cellPx, 40) / this.cellPx);
  }

  /** @param {Point[]} points */
  canFrame(points) {
    return this.#around(points).cellPx >= this.#smallestCellPx();
  }

  #smallestCellPx() {
    return Math.max(this.width, this.height) / MOST_CELLS_ACROSS;
  }

  /**
   * @param {Point[]} points
   * @returns {{centre: Point, cellPx: number}}
   */
  #around(points) {
    const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
    const [left, right, top, bottom] = [
      Math.min(...xs),
      Math.max(...xs),
      Math.min(...ys),
      Math.max(...ys),
    ];
    const cellPx = Math.min(this.width / (right - left + 9), this.height / (bottom - top + 9));
    return { centre: [(left + right) / 2, (top + bottom) / 2], cellPx };
  }

  /**
   * @param {Grid} grid
   * @returns {number[]} [x0, y0, x1, y1] of all cells on screen.
   */
  region(grid) {
    /** @type {Point[]} */
    const corners = [
      [0, 0],
      [this.width, 0],
      [0, this.height],
      [this.width, this.height],
    ];
    const cells = corners.map((corner) => grid.cellAt(this.toPlane(corner)));
    const [xs, ys] = [0, 1].map((axis) => cells.map((cell) => cell[axis]));
    return [Math.min(...xs) - 1, Math.min(...ys) - 1, Math.max(...xs) + 1, Math.max(...ys) + 1];
  }

  /** @param {Point} pixel */
  shows([x, y], marginPx = this.cellPx) {
    return (
      x > -marginPx && y > -marginPx && x < this.width + marginPx && y < this.height + marginPx
    );
  }
}
