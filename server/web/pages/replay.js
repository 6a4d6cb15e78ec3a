import { el, fragment, section } from "../dom.js";
import { urlOf } from "../links.js";
import { Controls } from "../replay/controls.js";
import { drawPlayerTick } from "../replay/marks.js";
import { PlansPanel } from "../replay/plans-panel.js";
import { Playhead } from "../replay/playhead.js";
import { SpectatorPage } from "../spectator-page.js";
import { ending } from "../text/status.js";

/** @import { Scene } from "../protocol/frames.js" */
/** @import { Message } from "../protocol/types.js" */

const linkedTick = () => Math.round(Number(fragment().get("tick"))) || 0;
const linkedPlayer = () => fragment().get("player") ?? "";

class ReplayPage {
  /** @type {Scene["news"]} Of the whole match, as far as the server has told it. */
  #news = [];
  #endReason = "";
  #spectator;
  #playhead;
  #plans;

  /** @param {string} matchId */
  constructor(matchId) {
    const spectator = new SpectatorPage(matchId, "replay", null);
    const { board, palette, sidebar, stage, extras } = spectator.layout;
    const playhead = new Playhead((message) => spectator.connection.send(message));
    const [controls, plans] = [new Controls(playhead), new PlansPanel(spectator.layout)];
    this.#spectator = spectator;
    this.#playhead = playhead;
    this.#plans = plans;
    stage.append(controls.element);
    sidebar.prepend(section("Plans", plans.element));
    extras.prepend(
      el("span", { className: "badge" }, "Replay"),
      el("a", { href: urlOf(`api/matches/${matchId}/replay`) }, "Download"),
    );
    playhead.onChange = () => controls.update();
    board.overlay = (context) => {
      if (plans.tick !== board.scene?.tick) return;
      for (const playerTick of plans.playerTicks)
        drawPlayerTick(context, board, playerTick, palette.of(playerTick.name));
    };
    spectator.onMessage = (message) => this.#handle(message);
    spectator.showFogOf(linkedPlayer());
    addEventListener("hashchange", () => {
      spectator.showFogOf(linkedPlayer());
      playhead.stopAt(linkedTick());
    });
  }

  /** @param {Message} message */
  #handle(message) {
    if (message.type === "timeline") {
      [this.#news, this.#endReason] = [[], message.reason];
      this.#playhead.start(message, this.#playhead.tick || linkedTick());
    } else if (message.type === "history") {
      this.#news.push(...message.news);
      this.#spectator.chart.insert(message.tick, message.standings);
      this.#showNews();
    } else if (message.type === "plans") {
      this.#plans.show(message.tick, message.players);
      this.#spectator.layout.board.redraw();
      this.#showNews();
      this.#showEnding();
      this.#playhead.arrived(message.tick);
      this.#updateLink(message.tick);
    }
  }

  #showNews() {
    const tick = this.#spectator.layout.board.scene?.tick ?? 0;
    this.#spectator.feed.show({ news: this.#news.filter(({ event }) => event.tick < tick), tick });
  }

  #showEnding() {
    const { layout } = this.#spectator;
    const { tick, standings = [] } = layout.board.scene ?? {};
    if (tick === this.#playhead.last) layout.notify(ending({ reason: this.#endReason, standings }));
    else layout.notify();
  }

  /** @param {number} tick Only while paused: browsers limit how often the address may change. */
  #updateLink(tick) {
    if (this.#playhead.isPlaying || tick !== this.#playhead.tick) return;
    const { player } = this.#spectator;
    const link = new URLSearchParams({ tick: `${tick}`, ...(player && { player }) });
    history.replaceState(null, "", `#${link}`);
  }
}

/** @param {string} matchId */
export function open(matchId) {
  new ReplayPage(matchId);
}
