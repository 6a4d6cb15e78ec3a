import { isWellOnScreen } from "../board/action.js";
import { el, section } from "../dom.js";
import { keyOf } from "../grid.js";
import { urlOf } from "../links.js";
import { Controls } from "../replay/controls.js";
import { KeyMoments } from "../replay/key-moments.js";
import { readLink, writeLink } from "../replay/link.js";
import { drawPlayerTick } from "../replay/marks.js";
import { drawNotes } from "../replay/note-marks.js";
import { PlansPanel } from "../replay/plans-panel.js";
import { hasNotes } from "../replay/player-tick.js";
import { Playhead } from "../replay/playhead.js";
import { SeenGround } from "../replay/seen-ground.js";
import { SpectatorPage } from "../spectator-page.js";
import { ending, FORFEITS } from "../text/status.js";

/** @import { Scene } from "../protocol/frames.js" */
/** @import { Message } from "../protocol/types.js" */
/** @import { Target } from "../replay/key-moments.js" */
/** @import { Link } from "../replay/link.js" */

// Browsers limit how often the address may change.
const LINK_PAUSE_MS = 150;

class ReplayPage {
  /** @type {Scene["news"]} Of the whole match, as far as the server has told it. */
  #news = [];
  /** @type {Message | null} */
  #timeline = null;
  /** @type {Link | null} The link that is being opened, until its picture is on show. */
  #opening = null;
  /** @type {Target | null} Where to look once its tick is on show. */
  #target = null;
  #linkTimer = 0;
  #followed = "";
  #seenGround = new SeenGround();
  #spectator;
  #board;
  #playhead;
  #plans;
  #moments;

  /** @param {string} matchId */
  constructor(matchId) {
    const spectator = new SpectatorPage(matchId, "replay", null);
    const { board, palette, sidebar, stage, extras } = spectator.layout;
    const playhead = new Playhead((message) => spectator.connection.send(message));
    const moments = new KeyMoments(playhead, (target) => this.#goTo(target));
    const [controls, plans] = [new Controls(playhead, moments), new PlansPanel(spectator.layout)];
    this.#spectator = spectator;
    this.#board = board;
    this.#playhead = playhead;
    this.#plans = plans;
    this.#moments = moments;
    stage.append(controls.element);
    sidebar.prepend(section("Plans", plans.element));
    extras.prepend(
      el("span", { className: "badge" }, "Replay"),
      el("a", { href: urlOf(`api/matches/${matchId}/replay`) }, "Download"),
    );
    playhead.onChange = () => {
      controls.update();
      moments.update();
    };
    plans.onChoose = () => {
      moments.showFailuresOf(plans.player);
      this.#updateLinkSoon();
    };
    plans.onToggleNotes = () => {
      board.redraw();
      this.#updateLinkSoon();
    };
    moments.onFilter = () => this.#updateLinkSoon();
    board.overlay = (context) => {
      if (plans.tick !== board.scene?.tick) return;
      for (const playerTick of plans.playerTicks) {
        drawPlayerTick(context, board, playerTick, palette.of(playerTick.name));
      }
      // Last, so that no arrow crosses out their words.
      for (const playerTick of plans.showsNotes ? plans.playerTicks : []) {
        drawNotes(context, board, board.scene, playerTick, palette.of(playerTick.name));
      }
    };
    spectator.onCameraMove = () => this.#updateLinkSoon();
    spectator.onChoice = () => this.#showPlansOfTheFollowed();
    spectator.onMessage = (message) => this.#handle(message);
    spectator.feed.onPick = ({ tick, position, event_type: cause }, player) =>
      this.#goTo({ tick, position: position ?? null, cause, player });
    this.#open(readLink());
    addEventListener("hashchange", () => this.#open(readLink()));
  }

  /** @param {Link} link */
  #open(link) {
    this.#opening = link;
    this.#spectator.follow(link.follow);
    this.#spectator.showFogOf(link.player);
    if (link.plans && !link.player) this.#plans.choose(link.plans);
    this.#plans.showNotes(link.notes !== "hidden");
    this.#moments.mark(link.marks);
    if (this.#timeline) this.#playhead.stopAt(link.tick);
  }

  /** @param {Target} target */
  #goTo(target) {
    this.#target = target;
    this.#playhead.stopAt(target.tick);
  }

  /** @param {Target} target Its tick is on show, with its plans. */
  #lookAt({ position, player, cause }) {
    const [board, spectator, plans] = [this.#board, this.#spectator, this.#plans];
    // The Beacon changes hands too often to turn the panel away from the chosen player.
    if (!cause.startsWith("BEACON")) {
      // Plans come only for the leaders and the followed player, and under a fog for its owner.
      if (!plans.playerTicks.some(({ name }) => name === player)) spectator.follow(player);
      plans.choose(player);
    }
    if (!position) return;
    const isFogged = board.scene?.visible?.has(keyOf(position)) === false;
    if (cause === "CORE_DESTROYED" || isFogged || !isWellOnScreen(board, position)) {
      board.centreOn(position);
    }
    board.isMovedByViewer = true;
  }

  /** @param {Message} message */
  #handle(message) {
    const { scene } = this.#board;
    if (message.type === "timeline") {
      this.#start(message);
    } else if (message.type === "history") {
      this.#news.push(...message.news);
      for (const [tick, kind, player, cause, , position] of message.moments) {
        if (kind !== "MISSED" || !FORFEITS[cause]) continue;
        this.#news.push({ player, event: { tick, event_type: cause, position } });
      }
      this.#spectator.chart.insert(message.tick, message.standings);
      this.#moments.add(message);
      this.#showNews();
    } else if (message.type === "seen") {
      this.#seenGround.add(message);
      if (!scene || message.tick > scene.tick) return;
      this.#seenGround.fillIn(scene, [message]);
      this.#board.show(scene);
    } else if (scene && (message.type === "snapshot" || message.type === "diff")) {
      this.#seenGround.fillIn(scene);
      this.#showNews();
      this.#placeCamera(scene, message.followed?.name ?? "");
    } else if (message.type === "plans") {
      this.#plans.show(message.tick, message.players);
      const first = message.players.find(hasNotes) ?? message.players[0];
      if (!this.#plans.player) this.#plans.choose(first?.name ?? this.#leader());
      if (this.#target && this.#target.tick === message.tick) {
        this.#lookAt(this.#target);
        this.#target = null;
      }
      this.#board.redraw();
      this.#showEnding();
      this.#playhead.arrived(message.tick);
      this.#updateLinkSoon();
    }
  }

  /** @param {Message} timeline It comes on each connection. */
  #start(timeline) {
    // `fogline replay view` serves every file under one id.
    if (this.#timeline && JSON.stringify(timeline) !== JSON.stringify(this.#timeline)) {
      // Frames still move the camera, and writing that to the address could cancel the load.
      this.#opening = readLink();
      this.#spectator.onMessage = () => {};
      return location.replace(location.pathname);
    }
    [this.#news, this.#timeline] = [[], timeline];
    this.#spectator.layout.lastTick = timeline.last_tick - 1;
    // A large match's first picture takes seconds.
    if (!this.#board.scene) this.#spectator.layout.notify("Loading the replay…");
    this.#playhead.start(timeline, this.#opening?.tick ?? this.#playhead.tick);
  }

  #leader() {
    return this.#board.scene?.standings[0]?.name ?? "";
  }

  #showPlansOfTheFollowed() {
    const { followed, player } = this.#spectator;
    // An empty choice, after an unknown name too, falls to the first player on offer.
    if (player || followed !== this.#followed) this.#plans.choose(followed);
    this.#followed = followed;
    this.#updateLinkSoon();
  }

  /**
   * @param {Scene} scene
   * @param {string} followed Whom the frame follows.
   */
  #placeCamera(scene, followed) {
    const [board, spectator, camera] = [this.#board, this.#spectator, this.#opening?.camera];
    // The first frames may answer requests from before the link's fog and player.
    const isAsLinked = (scene.player ?? "") === spectator.player && followed === spectator.followed;
    if (camera) {
      const isOffTheCore = camera.centre.some(
        (n, i) => Math.abs(n - board.camera.centre[i]) > 0.01,
      );
      board.place(camera);
      if (isAsLinked && isOffTheCore) board.onPan();
    }
    if (isAsLinked) this.#opening = null;
  }

  /** With that of the tick on show, as its plans come with their outcomes. */
  #showNews() {
    const tick = (this.#board.scene?.tick ?? 0) + 1;
    this.#spectator.feed.show({ news: this.#news.filter(({ event }) => event.tick < tick), tick });
  }

  #showEnding() {
    const { layout } = this.#spectator;
    if (this.#timeline && this.#board.scene?.tick === this.#playhead.last) {
      layout.notify(ending(this.#timeline));
      this.#spectator.showFinalStandings(this.#timeline);
    } else {
      layout.notify();
    }
  }

  #updateLinkSoon() {
    clearTimeout(this.#linkTimer);
    this.#linkTimer = setTimeout(() => {
      const [{ tick, isPlaying }, { player, followed }] = [this.#playhead, this.#spectator];
      if (isPlaying || this.#opening) return;
      const [plans, marks, { camera }] = [this.#plans.player, this.#moments.filter, this.#board];
      const notes = this.#plans.showsNotes ? "" : "hidden";
      writeLink({ tick, player, follow: followed, plans, marks, notes, camera });
    }, LINK_PAUSE_MS);
  }
}

/** @param {string} matchId */
export function open(matchId) {
  new ReplayPage(matchId);
}
