import { el, fragment } from "../dom.js";
import { linkTo } from "../links.js";
import { adminToken, borrowAdminToken } from "../lobby/tokens.js";
import { SpectatorPage } from "../spectator-page.js";
import { ticksInWords } from "../text/status.js";

/** @import { Message } from "../protocol/types.js" */

// A replay that is asked for a tick past its end opens on its final position.
const THE_END = Number.MAX_SAFE_INTEGER;

class WatchPage {
  #badge = el("span", { id: "delay", className: "badge" });
  #delayTicks = 0;
  #status = "running";
  /** @type {Message | null} */
  #end = null;
  #hasFrameOfThisConnection = false;
  #matchId;
  #spectator;

  /** @param {string} matchId */
  constructor(matchId) {
    const link = fragment();
    const token = link.has("admin") ? adminToken() : link.get("token");
    const spectator = new SpectatorPage(matchId, "watch", token);
    this.#matchId = matchId;
    this.#spectator = spectator;
    spectator.layout.extras.prepend(this.#badge);
    spectator.follow(link.get("follow") ?? "");
    spectator.showFogOf(link.get("player") ?? "");
    spectator.onMessage = (message) => this.#handle(message);
    spectator.onChoice = () => this.#keepChoice();
    // A finished match's watch page leads to the replay, so Back must not come here again.
    spectator.layout.replayLink.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
      event.preventDefault();
      location.replace(spectator.layout.replayLink.href);
    };
    // Browsers do not reload for a link that differs only after the #.
    addEventListener("hashchange", () => location.reload());
  }

  /** @param {Message} message */
  #handle(message) {
    const { layout } = this.#spectator;
    if (message.type === "welcome") {
      this.#delayTicks = message.delay_ticks ?? 0;
      this.#status = "running";
      this.#hasFrameOfThisConnection = false;
      this.#badge.textContent = this.#delayTicks
        ? `${ticksInWords(this.#delayTicks)} behind`
        : "Live";
    } else if (message.type === "snapshot") {
      this.#hasFrameOfThisConnection = true;
    } else if (message.type === "status") {
      this.#status = message.status;
    } else if (message.type === "end") {
      this.#end = message;
      this.#badge.textContent = message.deleted ? "Deleted" : "Finished";
      layout.replayLink.href = this.#linkToReplay({});
      // The final position is not sent to one who connects after the end, nor after a failure.
      const isCutShort = message.deleted || message.reason === "ERROR";
      const isBehind = !this.#hasFrameOfThisConnection || (isCutShort && this.#delayTicks > 0);
      if (isBehind && this.#hasReplay()) this.#goToTheEndOfTheReplay();
      else if (message.standings.length && !(isBehind && layout.board.scene)) {
        this.#spectator.showFinalStandings(message);
      }
    }
    // The lobby, a pause and the end have notices of their own.
    if (this.#end || this.#status !== "running" || !this.#delayTicks) return;
    if (message.type === "snapshot") layout.notify();
    else if (!layout.board.scene) {
      layout.notify(
        `This view is ${this.#badge.textContent}, and begins when the match is that old.`,
      );
    }
  }

  #hasReplay() {
    return Boolean(this.#end?.ticks && !this.#end.deleted);
  }

  #keepChoice() {
    history.replaceState(null, "", `#${this.#withChoice(fragment())}`);
    // The socket closes with the match, so only the replay can show anything else.
    if (this.#hasReplay()) this.#goToTheEndOfTheReplay();
  }

  #goToTheEndOfTheReplay() {
    location.replace(this.#linkToReplay({ tick: `${THE_END}` }));
  }

  /** @param {Record<string, string>} fields */
  #linkToReplay(fields) {
    const link = this.#withChoice(new URLSearchParams(fields));
    return `${linkTo(this.#matchId, "replay")}#${link}`;
  }

  /** @param {URLSearchParams} link */
  #withChoice(link) {
    const { followed: follow, player } = this.#spectator;
    for (const [key, name] of Object.entries({ follow, player })) {
      if (name) link.set(key, name);
      else link.delete(key);
    }
    return link;
  }
}

/** @param {string} matchId */
export async function open(matchId) {
  if (fragment().has("admin")) await borrowAdminToken();
  new WatchPage(matchId);
}
