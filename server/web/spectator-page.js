import { el, section } from "./dom.js";
import { MatchLayout } from "./layout.js";
import { urlOf } from "./links.js";
import { Chart } from "./panels/chart.js";
import { Feed } from "./panels/feed.js";
import { groundLegend, legend } from "./panels/legend.js";
import { standingsTable } from "./panels/standings.js";
import { Connection } from "./protocol/connection.js";
import { FrameReader } from "./protocol/frames.js";
import { CHUNK_SIDE } from "./protocol/terrain.js";

/** @import { Scene } from "./protocol/frames.js" */
/** @import { Message, Standing } from "./protocol/types.js" */

// Well below the rate that the server allows.
const LOOK_PAUSE_MS = 200;
const MOST_CORES_FRAMED = 8;

/** What the watch and replay pages share. It asks only for the chunks on screen. */
export class SpectatorPage {
  /** @type {(message: Message) => void} Called after this class has handled a message. */
  onMessage = () => {};
  /** Whose fog is shown; nobody's if empty. */
  player = "";

  /** @type {FrameReader | null} */
  #reader = null;
  #standings = el("div");
  #groundLegend = el("div");
  #fog = el("select", { id: "fog" }, el("option", { value: "" }, "Everything"));
  #lastLook = "";
  #isLookDue = false;
  /** The most that a server grants by default. */
  #mostChunksAcross = 8;

  /**
   * @param {string} matchId
   * @param {string} role The last part of the socket's path.
   * @param {string | null} token
   */
  constructor(matchId, role, token) {
    this.layout = new MatchLayout(matchId);
    const { board, palette, sidebar, extras } = this.layout;
    this.chart = new Chart(palette);
    this.feed = new Feed(palette, (cell) => board.centreOn(cell));
    extras.append(el("label", {}, "Show ", this.#fog));
    sidebar.append(
      section("Standings", this.#standings, this.chart.element),
      section("News", this.feed.element),
      section("Legend", legend(), this.#groundLegend),
    );
    this.#fog.onchange = () => this.showFogOf(this.#fog.value);
    this.#fog.onfocus = () => this.#offerEveryPlayer(matchId);
    board.onCameraMove = () => this.#lookSoon();
    const listener = this.layout.listener((message) => this.#handle(message));
    this.connection = new Connection(`/matches/${matchId}/${role}`, { token }, listener);
  }

  /** @param {string} player Empty for no fog. */
  showFogOf(player) {
    this.#offer(player ? [player] : []);
    this.player = player;
    this.#fog.value = player;
    this.#lookSoon();
  }

  /** @param {Message} message */
  #handle(message) {
    if (message.type === "welcome") {
      this.#reader = new FrameReader(message);
      this.#groundLegend.replaceChildren(groundLegend(message.rules));
      this.#lastLook = "";
      this.#lookSoon();
    } else if (this.#reader && (message.type === "snapshot" || message.type === "diff")) {
      this.#show(this.#reader.read(message));
    } else if (message.type === "end") {
      this.#showStandings(message.standings);
    } else if (message.error === "UNKNOWN_PLAYER") {
      this.showFogOf("");
    } else if (message.error === "INVALID_REGION" && this.#mostChunksAcross > 1) {
      this.#mostChunksAcross -= 1;
      this.#lastLook = "";
      this.#lookSoon();
    }
    this.onMessage(message);
  }

  /** @param {Scene} scene */
  #show(scene) {
    const { board } = this.layout;
    const isNewSubject = !board.scene || (scene.player && scene.player !== board.scene.player);
    const areHidden = !scene.standings.length;
    if (areHidden) this.#standings.replaceChildren("Hidden until the end.");
    else this.#showStandings(scene.standings);
    this.chart.element.hidden = areHidden;
    this.layout.showTick(scene.tick);
    this.chart.add(scene.tick, scene.standings);
    this.feed.show(scene);
    board.show(scene);
    if (isNewSubject) board.frame(subjectOf(scene));
  }

  /** @param {Standing[]} standings */
  #showStandings(standings) {
    const names = standings.map((row) => row.name);
    this.layout.palette.assign(names);
    this.#offer(names);
    this.#standings.replaceChildren(standingsTable(standings, this.layout.palette));
  }

  /** @param {string[]} players */
  #offer(players) {
    const offered = new Set([...this.#fog.options].map((option) => option.value));
    for (const value of players.filter((name) => !offered.has(name)).sort()) {
      this.#fog.append(el("option", { value }, `What ${value} sees`));
    }
  }

  /**
   * Fetch all names for the fog menu, because frames list only the leading players.
   * @param {string} matchId
   */
  async #offerEveryPlayer(matchId) {
    const answer = await fetch(urlOf(`api/matches/${matchId}`)).catch(() => null);
    if (answer?.ok) this.#offer((await answer.json()).players);
  }

  #lookSoon() {
    if (this.#isLookDue) return;
    this.#isLookDue = true;
    setTimeout(() => {
      this.#isLookDue = false;
      // The first scene is framed from the server's default region, which is wider than the screen.
      if (!this.#reader || !(this.layout.board.scene || this.player)) return;
      const onScreen = this.layout.board.camera.region(this.#reader.grid);
      const region = wholeChunks(onScreen, this.#mostChunksAcross);
      const look = { type: "look", ...(this.player ? { player: this.player } : { region }) };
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

/**
 * The cells to open on: a player's own objects, or the Beacon and the Cores nearest to it.
 * @param {Scene} scene
 */
function subjectOf({ pieces, beacon, grid, player }) {
  const own = pieces.filter((piece) => piece.controlled).map((piece) => piece.position);
  if (player && own.length) return own;
  const cores = pieces.filter((piece) => piece.type === "CORE").map((piece) => piece.position);
  cores.sort((a, b) => grid.distance(a, beacon.position) - grid.distance(b, beacon.position));
  return [beacon.position, ...cores.slice(0, MOST_CORES_FRAMED)];
}
