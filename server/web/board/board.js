import { clearedContext, el } from "../dom.js";
import { ownerOf } from "../protocol/frames.js";
import { Camera } from "./camera.js";
import { drawEffect } from "./effects.js";
import { listenForGestures } from "./gestures.js";
import { drawGround } from "./ground.js";
import { Minimap } from "./minimap.js";
import { pointOf, spritesOf } from "./motion.js";
import { drawBeacon, drawPiece } from "./pieces.js";
import { drawLabel, drawRing, freePlaceForLabel, GOLD } from "./shapes.js";
import { describeCell } from "./tooltip.js";
import { drawZone } from "./zone.js";

/** @import { Cell, Point } from "../grid.js" */
/** @import { Palette } from "../palette.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Sprite } from "./motion.js" */

const LONGEST_ANIMATION_MS = 450;
const SMALLEST_PIECE_PX = 11;
/** Takes in the arrow's label too. */
const ARROW_REACH_PX = 30;
const ZOOM_STEP = 1.3;
/** @type {Record<string, number>} On many keyboards, = is the + key without Shift. */
const ZOOM_KEYS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP };

/** The map. It draws the scenes that it is shown, and decides nothing. */
export class Board {
  camera = new Camera();
  /** @type {Scene | null} */
  scene = null;
  /** @type {Point | null} Where the arrow to an off-screen Beacon is drawn. */
  beaconArrow = null;
  /** The player whose objects are ringed. */
  highlighted = "";
  /** Whether the viewer has sent the camera anywhere, or zoomed. */
  isMovedByViewer = false;
  /** @type {(cell: Cell) => void} */
  onClick = () => {};
  onCameraMove = () => {};
  /** @type {(target?: Cell) => void} The camera was sent elsewhere, by anything but `track`. */
  onPan = () => {};
  /** @type {(context: CanvasRenderingContext2D) => void} Draws a page's own marks on top. */
  overlay = () => {};

  #ground = el("canvas");
  #top = el("canvas", { role: "img", ariaLabel: "The map" });
  #tools;
  #tooltip = el("output", { className: "tooltip" });
  #minimap = new Minimap(this.camera, (point) => {
    this.#steer(() => Object.assign(this.camera, { centre: point }));
    this.onPan();
  });
  #palette;
  /** @type {Map<string, Sprite>} */
  #sprites = new Map();
  /** @type {Map<string, Sprite>} The previous tick's, to draw attacks by objects that died. */
  #former = new Map();
  /** @type {Point | null} */
  #pointer = null;
  #shownAt = 0;
  #animationMs = 0;
  #isGroundStale = true;
  #isDrawDue = false;

  /** @param {Palette} palette */
  constructor(palette) {
    this.#palette = palette;
    /** @type {(label: string, title: string, onclick: () => void) => HTMLElement} */
    const button = (label, title, onclick) =>
      el("button", { title, ariaLabel: title, onclick }, label);
    this.#tools = el(
      "div",
      { className: "tools" },
      button("+", "Zoom in", () => this.#steer(() => this.camera.zoom(ZOOM_STEP))),
      button("−", "Zoom out", () => this.#steer(() => this.camera.zoom(1 / ZOOM_STEP))),
      button(
        "★",
        "Go to the Beacon",
        () => this.scene && this.centreOn(this.scene.beacon.position),
      ),
    );
    this.element = el(
      "div",
      { className: "board blank" },
      this.#ground,
      this.#top,
      this.#minimap.canvas,
      this.#tools,
      this.#tooltip,
    );
    new ResizeObserver(() => this.#move(() => this.#measure())).observe(this.element);
    addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
      const isTyping = target instanceof HTMLInputElement && target.type !== "range";
      if (key in ZOOM_KEYS && !(isTyping || ctrlKey || metaKey || altKey)) {
        this.#steer(() => this.camera.zoom(ZOOM_KEYS[key]));
      }
    });
    listenForGestures(this.#top, {
      drag: (pixels) => {
        this.#steer(() => this.camera.drag(pixels));
        this.onPan();
      },
      zoom: (factor, pixel) => this.#steer(() => this.camera.zoom(factor, pixel)),
      click: (pixel) => this.scene && this.onClick(this.#cellMeant(this.scene, pixel)),
      hover: (pixel) => {
        this.#pointer = pixel;
        this.redraw();
      },
    });
  }

  /** @param {Scene} scene A scene one tick after the last is animated. */
  show(scene) {
    const ticksOn = scene.tick - (this.scene?.tick ?? Number.NaN);
    if (ticksOn !== 0) {
      const skipsAnimation = ticksOn !== 1 || matchMedia("(prefers-reduced-motion)").matches;
      this.#animationMs = skipsAnimation
        ? 0
        : Math.min(performance.now() - this.#shownAt, LONGEST_ANIMATION_MS);
      this.#shownAt = performance.now();
      this.#former = ticksOn === 1 ? this.#sprites : new Map();
    }
    this.scene = scene;
    this.element.classList.remove("blank");
    this.#sprites = spritesOf(scene, this.#former);
    this.#isGroundStale = true;
    this.redraw();
  }

  /** Go blank, as before the first scene. */
  clear() {
    this.scene = null;
    this.element.classList.add("blank");
    for (const canvas of [this.#ground, this.#top]) clearedContext(canvas, 1, 1);
  }

  /** @param {Cell[]} cells */
  frame(cells) {
    const grid = this.scene?.grid;
    this.#measure();
    if (grid) this.#move(() => this.camera.frame(cells.map((cell) => grid.centreOf(cell))));
  }

  /** @param {Cell} cell */
  centreOn(cell) {
    this.#steer(() => this.track(cell));
    this.onPan(cell);
  }

  /** @param {Cell} cell Where something that the camera follows is. */
  track(cell) {
    this.#move(() =>
      Object.assign(this.camera, { centre: this.scene?.grid.centreOf(cell) ?? cell }),
    );
  }

  /** @param {{centre: Point, cellPx: number}} camera */
  place({ centre, cellPx }) {
    this.#steer(() => Object.assign(this.camera, { centre, cellPx }).zoom(1));
  }

  /** @param {Cell} cell */
  pixelOf(cell) {
    return this.camera.toScreen(this.scene?.grid.centreOf(cell) ?? cell);
  }

  redraw() {
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    requestAnimationFrame(() => {
      this.#isDrawDue = false;
      if (this.scene) this.#draw(this.scene);
    });
  }

  /**
   * @param {Scene} scene
   * @param {Point} pixel
   */
  #cellMeant({ beacon, grid }, pixel) {
    const [x, y] = this.beaconArrow ?? [Infinity, Infinity];
    const isOnArrow = Math.hypot(pixel[0] - x, pixel[1] - y) <= ARROW_REACH_PX;
    return isOnArrow ? beacon.position : grid.cellAt(this.camera.toPlane(pixel));
  }

  #measure() {
    Object.assign(this.camera, {
      width: this.element.clientWidth || 1,
      height: this.element.clientHeight || 1,
    });
    this.camera.zoom(1);
  }

  /** @param {() => unknown} change One that the viewer asked for. */
  #steer(change) {
    this.isMovedByViewer = true;
    this.#move(change);
  }

  /** @param {() => unknown} change */
  #move(change) {
    change();
    this.#isGroundStale = true;
    this.redraw();
    this.onCameraMove();
  }

  /** @param {Scene} scene */
  #draw(scene) {
    const { width, height } = this.camera;
    if (this.#isGroundStale) {
      this.#isGroundStale = false;
      const ground = clearedContext(this.#ground, width, height);
      drawGround(ground, scene, this.camera);
      drawZone(ground, scene, (cell) => this.pixelOf(cell), this.camera.cellPx);
      this.#minimap.draw(scene, this.#palette);
    }
    const progress = this.#animationMs
      ? Math.min(1, (performance.now() - this.#shownAt) / this.#animationMs)
      : 1;
    const context = clearedContext(this.#top, width, height);
    this.#drawFigures(context, scene, progress);
    this.#drawEvents(context, scene, progress);
    this.overlay(context);
    const pointed = this.#pointer && this.#cellMeant(scene, this.#pointer);
    this.#tooltip.textContent = pointed ? describeCell(scene, pointed).join("\n") : "";
    if (progress < 1) this.redraw();
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Scene} scene
   * @param {number} progress
   */
  #drawFigures(context, scene, progress) {
    const sizePx = Math.max(this.camera.cellPx, SMALLEST_PIECE_PX);
    const placed = [...this.#sprites.values()]
      .map((sprite) => ({ ...sprite, pixel: this.camera.toScreen(pointOf(sprite, progress)) }))
      .filter(({ pixel }) => this.camera.shows(pixel));
    for (const { piece, pixel, size } of placed) {
      if (ownerOf(scene, piece) !== this.highlighted) continue;
      const radiusPx = sizePx * size * (piece.type === "CORE" ? 0.85 : 0.5) + 2;
      drawRing(context, pixel, radiusPx, GOLD, 2);
    }
    // Names too, so that nobody depends on colour alone. They go first, to cover no piece.
    for (const { piece, pixel } of placed.filter(({ piece }) => piece.type === "CORE")) {
      const owner = ownerOf(scene, piece);
      drawLabel(
        context,
        owner ?? "enemy",
        freePlaceForLabel(context, owner ?? "enemy", pixel, sizePx, placed),
        `color-mix(in srgb, ${this.#palette.of(owner)} 55%, white)`,
      );
    }
    for (const { piece, pixel, size } of placed) {
      drawPiece(
        context,
        scene,
        piece,
        pixel,
        sizePx * size,
        this.#palette.of(ownerOf(scene, piece)),
      );
    }
    const carrier = placed.find(({ piece }) => piece.id === scene.beacon.carrier_id);
    this.beaconArrow = drawBeacon(
      context,
      this.camera,
      carrier?.pixel ?? this.pixelOf(scene.beacon.position),
      Boolean(carrier),
      [this.#tools, this.#minimap.canvas],
    );
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Scene} scene
   * @param {number} progress
   */
  #drawEvents(context, scene, progress) {
    for (const event of scene.events) {
      if (!event.position) continue;
      const actor =
        this.#sprites.get(event.actor_id ?? "") ?? this.#former.get(event.actor_id ?? "");
      const place = {
        at: this.pixelOf(event.position),
        from: actor && this.camera.toScreen(pointOf(actor, 1)),
        colour: this.#palette.of(actor && ownerOf(scene, actor.piece)),
        sizePx: this.camera.cellPx,
      };
      drawEffect(context, event, place, progress);
    }
  }
}
