import { actionIn, isActionMissing, isWellOnScreen } from "./board/action.js";
import { el, section } from "./dom.js";
import { keyOf } from "./grid.js";
import { MatchLayout } from "./layout.js";
import { Chart } from "./panels/chart.js";
import { Feed } from "./panels/feed.js";
import { Following } from "./panels/following.js";
import { groundLegend, legend } from "./panels/legend.js";
import { PlayerFinder } from "./panels/player-finder.js";
import { StandingsPanel } from "./panels/standings.js";
import { Connection } from "./protocol/connection.js";
import { FrameReader } from "./protocol/frames.js";
import { CHUNK_SIDE } from "./protocol/terrain.js";
import { decidingScore } from "./text/status.js";

/** @import { Cell } from "./grid.js" */
/** @import { Scene } from "./protocol/frames.js" */
/** @import { Message, Standing } from "./protocol/types.js" */

// Well below the rate that the server allows.
const LOOK_PAUSE_MS = 200;
const TICKS_BETWEEN_SEARCHES = 10;
const SEARCH_CELLS = 80;

/** What the watch and replay pages share. It asks only for the chunks on screen. */
export class SpectatorPage {
  /** @type {(message: Message) => void} Called after this class has handled a message. */
  onMessage = () => {};
  /** Called when `player` or `followed` has changed. */
  onChoice = () => {};
  onCameraMove = () => {};
  /** Whose fog is shown; nobody's if empty. */
  player = "";

  /** @type {FrameReader | null} */
  #reader = null;
  #standings;
  /** @type {Standing[]} */
  #rows = [];
  /** @type {Record<string, string>} */
  #forfeits = {};
  #following;
  #finder;
  #newsSince = Number.POSITIVE_INFINITY;
  #newsNote = el("div", { className: "quiet" });
  #groundLegend = el("div");
  #fog = el("select", { id: "fog" }, el("option", { value: "" }, "Everything"));
  #lastLook = "";
  #isLookDue = false;
  /** The most that a server grants by default. */
  #mostChunksAcross = 8;
  /** @type {"" | "due" | "asked"} One look far around the Beacon, for action that left the screen. */
  #search = "";
  #searchedTick = 0;
  /** Messages are handled in turn, because one may have to wait for the players' names. */
  #handled = Promise.resolve();
  #hasColours = false;

  /**
   * @param {string} matchId
   * @param {string} role The last part of the socket's path.
   * @param {string | null} token
   */
  constructor(matchId, role, token) {
    this.layout = new MatchLayout(matchId);
    const { board, palette, sidebar, stage, extras } = this.layout;
    this.chart = new Chart(palette);
    this.feed = new Feed(palette, ({ position }) => position && board.centreOn(position));
    this.#standings = new StandingsPanel(palette, (name) => this.follow(name));
    this.#following = new Following(board, palette, () => this.follow(""));
    const finder = new PlayerFinder(matchId, (name) => this.follow(name));
    this.#finder = finder;
    finder.onNames = (names) => {
      // In the order of joining, so that every visit gives each player the same colour.
      for (const name of names) palette.of(name);
      this.#offer(names);
    };
    stage.prepend(this.#following.element);
    extras.append(finder.element, el("label", { className: "fog" }, "Show ", this.#fog));
    sidebar.append(
      section("Standings", this.#standings.element, this.chart.element),
      section("News", this.feed.element, this.#newsNote),
      section("Legend", legend(), this.#groundLegend),
    );
    this.#fog.onchange = () => this.showFogOf(this.#fog.value);
    this.#fog.onfocus = () => finder.loadNames();
    board.onCameraMove = () => {
      this.#lookSoon();
      this.onCameraMove();
    };
    board.onPan = (target) => this.#onPan(target);
    const listener = this.layout.listener((message) => this.#handle(message));
    /** @param {() => unknown} action */
    const inTurn = (action) => {
      this.#handled = this.#handled.then(action).then(() => {}, reportError);
    };
    this.connection = new Connection(
      `/matches/${matchId}/${role}`,
      { token },
      {
        onMessage: (message) => {
          if (!this.#hasColours && ["snapshot", "recap", "history"].includes(message.type)) {
            this.#hasColours = true;
            inTurn(() => finder.loadNames());
          }
          inTurn(() => listener.onMessage(message));
        },
        onLost: (reason) => inTurn(() => listener.onLost(reason)),
        onRefused: (reason) =>
          inTurn(() =>
            listener.onRefused(reason === "UNAUTHORIZED" && !token ? "PRIVATE_MATCH" : reason),
          ),
      },
    );
  }

  /** The player whose row is pinned and whose Core the camera follows; nobody if empty. */
  get followed() {
    return this.#following.name;
  }

  /** @param {string} name Empty for nobody. A fog that is shown becomes this player's. */
  follow(name) {
    this.#following.start(name);
    this.#choose(this.player && name);
  }

  /** @param {string} player Empty for no fog. Otherwise this player is followed too. */
  showFogOf(player) {
    if (player && player !== this.followed) this.#following.start(player);
    this.#choose(player);
  }

  /** @param {string} player */
  #choose(player) {
    this.#offer(this.followed ? [this.followed] : []);
    this.player = player;
    this.#fog.value = player;
    this.chart.followed = this.followed;
    if (this.#rows.length) this.#showStandings(this.#rows, this.#forfeits);
    this.#lookSoon();
    this.onChoice();
  }

  /** @param {Message} message */
  #handle(message) {
    if (message.type === "welcome") {
      this.#reader = new FrameReader(message);
      this.#groundLegend.replaceChildren(groundLegend(message.rules));
      this.#lastLook = "";
      // Only a live match has `delay_ticks`. A replay sends its history unasked.
      if ("delay_ticks" in message) this.connection.send({ type: "look", recap: true });
      this.#lookSoon();
    } else if (message.type === "recap") {
      this.#catchUp(message);
    } else if (this.#reader && (message.type === "snapshot" || message.type === "diff")) {
      this.#show(this.#reader.read(message), message);
    } else if (message.type === "end" || message.type === "timeline") {
      const score = decidingScore(message);
      if (score) this.chart.suggest(score);
    } else if (message.error === "UNKNOWN_PLAYER") {
      this.#finder.complain(`This match has no player “${this.followed}”.`);
      [...this.#fog.options].find(({ value }) => value && value === this.followed)?.remove();
      this.follow("");
    } else if (message.error === "INVALID_REGION" && this.#mostChunksAcross > 1) {
      this.#mostChunksAcross -= 1;
      this.#lastLook = "";
      this.#lookSoon();
    }
    this.onMessage(message);
  }

  /** @param {Message} recap The news and scores from before this page connected. */
  #catchUp({ since_tick: since, scores, news }) {
    for (const { tick, standings } of scores) this.chart.insert(tick, standings);
    this.feed.show({ news, tick: Number.POSITIVE_INFINITY });
    this.#newsSince = Math.min(this.#newsSince, since);
    this.#newsNote.textContent = this.#newsSince > 1 ? `Since tick ${this.#newsSince}.` : "";
  }

  /**
   * @param {Scene} scene
   * @param {Message} frame
   */
  #show(scene, { type, followed }) {
    const { board } = this.layout;
    const isNewSubject = !board.scene || (scene.player && scene.player !== board.scene.player);
    const own = followed?.standing;
    const isListed = scene.standings.some((row) => row.name === own?.name);
    const standings = own && !isListed ? [...scene.standings, own] : scene.standings;
    this.#showStandings(standings, {});
    this.chart.element.hidden = !standings.length;
    this.layout.showTick(scene.tick);
    this.chart.add(scene.tick, standings, scene.tick - 1 === this.layout.lastTick);
    this.feed.show(scene);
    board.show(scene);
    if (isNewSubject && !this.#following.isCameraFree) this.#frame(scene);
    else this.#keepActionInView(scene, type === "snapshot");
    if (followed?.name === this.followed) this.#following.show(followed, Boolean(isNewSubject));
  }

  /** @param {Scene} scene */
  #frame(scene) {
    const { board } = this.layout;
    this.#searchedTick = scene.tick;
    board.frame(actionIn(scene, board));
  }

  /**
   * @param {Scene} scene
   * @param {boolean} isSnapshot A look is answered with one.
   */
  #keepActionInView(scene, isSnapshot) {
    const { board } = this.layout;
    if (board.isMovedByViewer || this.followed) return;
    const ticksOn = Math.abs(scene.tick - this.#searchedTick);
    const isRested = ticksOn >= (isSnapshot ? 1 : TICKS_BETWEEN_SEARCHES);
    if (this.#search === "asked" && isSnapshot) {
      this.#search = "";
      this.#frame(scene);
    } else if (scene.beacon.carrier_id && !isWellOnScreen(board, scene.beacon.position)) {
      board.frame(actionIn(scene, board));
    } else if (!this.#search && isRested && isActionMissing(scene, board)) {
      [this.#search, this.#lastLook] = ["due", ""];
      this.#lookSoon();
    }
  }

  /**
   * @param {Standing[]} standings
   * @param {Record<string, string>} forfeits
   */
  #showStandings(standings, forfeits) {
    const names = standings.map((row) => row.name);
    this.layout.palette.assign(names);
    this.#offer(names);
    [this.#rows, this.#forfeits] = [standings, forfeits];
    this.#standings.show(standings, this.followed, forfeits);
    this.#following.showRank(standings.find((row) => row.name === this.followed));
  }

  /** @param {Message} end It lists only the leaders, so a pinned row is kept. */
  showFinalStandings({ standings, forfeits = {} }) {
    const isPinned = (/** @type {Standing} */ row) => row.name === this.followed;
    const pinned = standings.some(isPinned) ? [] : this.#rows.filter(isPinned);
    this.#showStandings([...standings, ...pinned], forfeits);
  }

  /** @param {Cell} [target] Where ★ or a line of news leads. A fog would show nothing there. */
  #onPan(target) {
    this.#following.freeCamera();
    if (target && this.layout.board.scene?.visible?.has(keyOf(target)) === false) {
      this.showFogOf("");
    }
  }

  /** @param {string[]} players */
  #offer(players) {
    const offered = new Set([...this.#fog.options].map((option) => option.value));
    for (const value of players.filter((name) => !offered.has(name)).sort()) {
      this.#fog.append(el("option", { value }, `What ${value} sees`));
    }
  }

  #lookSoon() {
    if (this.#isLookDue) return;
    this.#isLookDue = true;
    setTimeout(() => {
      this.#isLookDue = false;
      // The first scene is framed from the server's default region, which is wider than the screen.
      if (!this.#reader || !(this.layout.board.scene || this.player)) return;
      const { camera, scene, isMovedByViewer } = this.layout.board;
      this.#search = this.#search && !isMovedByViewer && !this.followed ? "asked" : "";
      const [x, y] = scene?.beacon.position ?? [0, 0];
      const wanted = this.#search
        ? [x - SEARCH_CELLS, y - SEARCH_CELLS, x + SEARCH_CELLS, y + SEARCH_CELLS]
        : camera.region(this.#reader.grid);
      const region = wholeChunks(wanted, this.#mostChunksAcross);
      const subject = this.player ? { player: this.player } : { region };
      const look = { type: "look", ...subject, follow: this.followed || undefined };
      if (JSON.stringify(look) !== this.#lastLook) this.connection.send(look);
      this.#lastLook = JSON.stringify(look);
    }, LOOK_PAUSE_MS);
  }
}

/**
 * Round a region to chunk origins, so that a small camera move needs no new `look` message.
 * @param {number[]} region
 * @param {number} mostAcross Of a larger region, the middle is kept.
 */
function wholeChunks(region, mostAcross) {
  const chunks = region.map((n) => Math.floor(n / CHUNK_SIDE));
  for (const axis of [0, 1]) {
    const excess = Math.max(0, chunks[axis + 2] - chunks[axis] + 1 - mostAcross);
    chunks[axis] += Math.floor(excess / 2);
    chunks[axis + 2] -= Math.ceil(excess / 2);
  }
  return chunks.map((n) => n * CHUNK_SIDE);
}
