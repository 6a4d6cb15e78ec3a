import { fragment } from "../dom.js";
import { MatchLayout } from "../layout.js";
import { Clock } from "../play/clock.js";
import { Controls } from "../play/controls.js";
import { Game } from "../play/game.js";
import { handlerFor } from "../play/keyboard.js";
import { Log } from "../play/log.js";
import { drawMarks } from "../play/marks.js";
import { OrderStatus } from "../play/order-status.js";
import { Panels } from "../play/panels.js";
import { finalStandings } from "../play/score.js";
import { Connection } from "../protocol/connection.js";

/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Message } from "../protocol/types.js" */

/** @param {string} matchId */
export function open(matchId) {
  const layout = new MatchLayout(matchId);
  /** @type {PlayPage | null} */
  let page = null;
  const listener = layout.listener((message) => {
    page ??= new PlayPage(layout, message, (plan) => connection.send(plan));
    page.handle(message);
  });
  const onLost = (/** @type {string | undefined} */ reason) => {
    listener.onLost(reason);
    page?.disconnected();
  };
  const onRefused = (/** @type {string} */ reason) => {
    listener.onRefused(reason);
    page?.disconnected();
  };
  const hello = { token: fragment().get("token"), source: "MANUAL" };
  const connection = new Connection(`/matches/${matchId}/play`, hello, {
    ...listener,
    onLost,
    onRefused,
  });
  // The fragment holds the token, so a new fragment means another player.
  addEventListener("hashchange", () => location.reload());
}

/** Joins the game to the board, the panels, the mouse and the keyboard. */
class PlayPage {
  #clock = new Clock();
  #status = new OrderStatus();
  #layout;
  #controls;
  #panels;
  #player;

  /**
   * @param {MatchLayout} layout
   * @param {Message} welcome
   * @param {(message: Message) => void} send
   */
  constructor(layout, welcome, send) {
    const { board } = layout;
    const log = new Log((cell) => board.centreOn(cell));
    const game = new Game(welcome, send, this.#clock, log);
    const controls = new Controls(game);
    this.game = game;
    this.#player = welcome.player;
    this.#layout = layout;
    this.#controls = controls;
    layout.extras.append(this.#clock.element);
    layout.stage.append(this.#status.element);
    this.#panels = new Panels(layout, welcome, game, controls, log, (handler) =>
      this.#act(handler),
    );
    board.overlay = (context) => drawMarks(context, board, game, controls);
    board.onClick = (cell) => {
      this.#act((scene) => controls.click(scene, cell), cell);
      if (!controls.selected) this.#reveal(cell);
    };
    addEventListener("keydown", (event) => {
      const handler = game.scene && handlerFor(event, game.scene, game, controls);
      if (!handler) return;
      event.preventDefault();
      this.#act(handler);
    });
    for (const type of ["storage", "pageshow"]) {
      addEventListener(type, () => {
        game.takeFreeCharge();
        this.#update();
      });
    }
    addEventListener("pagehide", () => game.releaseCharge());
    // A button that kept the focus after a click would take Enter and Space for itself.
    addEventListener("mousedown", (event) => {
      if (event.target instanceof Element && event.target.closest("button")) event.preventDefault();
    });
  }

  /** @param {Message} message */
  handle(message) {
    const { board, sidebar, palette } = this.#layout;
    const coreBefore = this.game.core?.id;
    this.#clock.handle(message);
    this.game.handle(message);
    const { scene, core, own } = this.game;
    if (scene && scene !== board.scene) {
      this.#layout.showTick(scene.tick);
      this.#controls.refresh(scene);
      board.show(scene);
      if (core && core.id !== coreBefore) board.frame(own.map((piece) => piece.position));
    }
    if (message.type === "end") {
      document.body.classList.add("over");
      board.overlay = () => {};
      sidebar.prepend(finalStandings(message, this.#player, palette));
    }
    this.#update();
  }

  disconnected() {
    this.game.disconnect();
    this.#update();
  }

  /**
   * @param {(scene: Scene) => void} handler What a click or a key press does.
   * @param {Cell} [clicked] The camera does not go to it, so that a second click means it too.
   */
  #act(handler, clicked) {
    const controls = this.#controls;
    const [selected, cursor] = [controls.selected, controls.cursor];
    this.game.takeCharge();
    if (this.game.scene) handler(this.game.scene);
    const focus =
      (controls.cursor !== cursor && controls.cursor !== clicked && controls.cursor) ||
      (controls.selected !== selected && controls.selected?.position);
    if (focus) this.#reveal(focus);
    this.#update();
  }

  /** @param {Cell} cell */
  #reveal(cell) {
    const { board } = this.#layout;
    if (!board.camera.shows(board.pixelOf(cell), board.camera.cellPx / 2)) board.centreOn(cell);
  }

  #update() {
    const { outbox, scene } = this.game;
    outbox.flush();
    this.game.save();
    this.#status.show(this.game);
    if (scene) this.#panels.show(scene);
    this.#layout.board.redraw();
  }
}
