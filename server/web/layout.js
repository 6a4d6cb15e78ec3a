import { Board } from "./board/board.js";
import { el } from "./dom.js";
import { linkTo, urlOf } from "./links.js";
import { Palette } from "./palette.js";
import { describeRefusal, ending, FORFEITS, tickInWords } from "./text/status.js";

/** @import { Message } from "./protocol/types.js" */

/** @param {...(Node | string)} items */
export function header(...items) {
  const home = el(
    "a",
    { href: urlOf(), className: "brand" },
    el("img", { src: urlOf("static/icon.svg"), alt: "" }),
    "Fogline",
  );
  return el("header", {}, home, ...items);
}

/** What every page of a match has: a header, the board with a notice over it, and a sidebar. */
export class MatchLayout {
  palette = new Palette();
  board = new Board(this.palette);
  /** For a page's own items in the header. */
  extras = el("span", { className: "extras" });
  sidebar = el("aside");
  /** Holds the board, and under it a page's own controls. */
  stage = el("div", { className: "stage" }, this.board.element);
  #about = el("span", { className: "quiet" });
  #tick = el("b", { id: "tick" });
  #notice = el("p", { className: "notice", role: "status" }, "Connecting…");
  #matchId;
  /** @type {number | null} The last that is played; null if the match has no set end. */
  lastTick = null;

  /** @param {string} matchId */
  constructor(matchId) {
    this.#matchId = matchId;
    this.replayLink = el("a", { href: linkTo(matchId, "replay") }, "Watch the replay");
    this.board.element.append(this.#notice);
    document.title = `Match ${matchId} · Fogline`;
    document.body.className = "match";
    document.body.append(
      header(this.#tick, this.#about, this.extras),
      el("main", {}, this.stage, this.sidebar),
    );
    // For the console, and for tests, which cannot read a canvas.
    Object.assign(window, { board: this.board });
  }

  /** @param {...(Node | string)} content With no content, the notice is hidden. */
  notify(...content) {
    this.#notice.replaceChildren(...content);
  }

  /** @param {number} tick */
  showTick(tick) {
    this.#tick.textContent = tickInWords(tick, this.lastTick);
  }

  /**
   * A connection's listener that keeps the header and the notice up to date.
   * @param {(message: Message) => void} onMessage
   * @returns {import("./protocol/connection.js").Listener}
   */
  listener(onMessage) {
    return {
      onMessage: (message) => {
        this.#handle(message);
        onMessage(message);
      },
      onLost: (reason) =>
        this.notify(
          reason === "TOO_MANY_REPLAYS"
            ? "This server is showing as many replays as it may. Waiting for a place…"
            : "The connection is lost. Trying again…",
        ),
      onRefused: (reason) => {
        this.notify(describeRefusal(reason), " ", el("a", { href: urlOf() }, "Go to the lobby"));
        document.body.classList.toggle("refused", !this.board.scene);
      },
    };
  }

  /** @param {Message} message */
  #handle(message) {
    const { type, status, reason } = message;
    if (type === "welcome") {
      this.lastTick = message.last_tick ?? null;
      this.#about.textContent = `${message.rules.name} rules · match ${this.#matchId}`;
      this.notify();
    } else if (type === "status" && status === "lobby") {
      this.notify("Waiting for the players.");
    } else if (type === "status" && status === "paused") {
      this.notify(
        reason === "ADMIN"
          ? "Paused by the organiser."
          : "Paused: the server cannot save the match just now.",
      );
    } else if (type === "status" && status === "forfeited") {
      this.notify(`You ${FORFEITS[reason]}, and forfeit. The others play on.`);
    } else if (type === "status") {
      this.notify();
    } else if (type === "end") {
      this.notify(ending(message), " ", message.ticks && !message.deleted ? this.replayLink : "");
    }
  }
}
