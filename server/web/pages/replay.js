import { el, fragment, section } from "../dom.js";
import { Controls } from "../replay/controls.js";
import { drawPlay } from "../replay/marks.js";
import { PlansPanel } from "../replay/plans.js";
import { Playhead } from "../replay/playhead.js";
import { Viewer } from "../viewer.js";
import { ending } from "../words.js";

/** @import { Scene } from "../protocol/frames.js" */
/** @import { Message } from "../protocol/types.js" */

const linkedTick = () => Math.round(Number(fragment().get("tick"))) || 0;
const linkedPlayer = () => fragment().get("player") ?? "";

class ReplayPage {
  /** @type {Scene["news"]} Of the whole match, as far as the server has told it. */
  #news = [];
  #endReason = "";
  #viewer;
  #playhead;
  #plans;

  /** @param {string} matchId */
  constructor(matchId) {
    const viewer = new Viewer(matchId, "replay", null);
    const { board, palette, sidebar, stage, extras } = viewer.layout;
    const playhead = new Playhead((message) => viewer.connection.send(message));
    const [controls, plans] = [new Controls(playhead), new PlansPanel(viewer.layout)];
    this.#viewer = viewer;
    this.#playhead = playhead;
    this.#plans = plans;
    stage.append(controls.element);
    sidebar.prepend(section("Plans", plans.element));
    extras.prepend(
      el("span", { className: "badge" }, "Replay"),
      el("a", { href: `/api/matches/${matchId}/replay` }, "Download"),
    );
    playhead.onChange = () => controls.update();
    board.overlay = (context) => {
      if (plans.tick !== board.scene?.tick) return;
      for (const play of plans.plays) drawPlay(context, board, play, palette.of(play.name));
    };
    viewer.onMessage = (message) => this.#take(message);
    viewer.lookThrough(linkedPlayer());
    addEventListener("hashchange", () => {
      viewer.lookThrough(linkedPlayer());
      playhead.stopAt(linkedTick());
    });
  }

  /** @param {Message} message */
  #take(message) {
    if (message.type === "timeline") {
      [this.#news, this.#endReason] = [[], message.reason];
      this.#playhead.start(message, this.#playhead.tick || linkedTick());
    } else if (message.type === "history") {
      this.#news.push(...message.news);
      this.#viewer.chart.insert(message.tick, message.standings);
      this.#showNews();
    } else if (message.type === "plans") {
      this.#plans.show(message.tick, message.players);
      this.#viewer.layout.board.redraw();
      this.#showNews();
      this.#showEnding();
      this.#playhead.arrived(message.tick);
      this.#updateLink(message.tick);
    }
  }

  #showNews() {
    const tick = this.#viewer.layout.board.scene?.tick ?? 0;
    this.#viewer.feed.show({ news: this.#news.filter(({ event }) => event.tick < tick), tick });
  }

  #showEnding() {
    const { layout } = this.#viewer;
    const { tick, standings = [] } = layout.board.scene ?? {};
    if (tick === this.#playhead.last) layout.notify(ending({ reason: this.#endReason, standings }));
    else layout.notify();
  }

  /** @param {number} tick Browsers limit how often an address may change, so only at rest. */
  #updateLink(tick) {
    if (this.#playhead.isPlaying || tick !== this.#playhead.tick) return;
    const { player } = this.#viewer;
    const link = new URLSearchParams({ tick: `${tick}`, ...(player && { player }) });
    history.replaceState(null, "", `#${link}`);
  }
}

/** @param {string} matchId */
export function open(matchId) {
  new ReplayPage(matchId);
}
