import { el, fragment } from "../dom.js";
import { linkTo } from "../links.js";
import { adminToken } from "../lobby/tokens.js";
import { SpectatorPage } from "../spectator-page.js";
import { ticksInWords } from "../text/status.js";

/** @param {string} matchId */
export function open(matchId) {
  const token = fragment().has("admin") ? adminToken() : fragment().get("token");
  const spectator = new SpectatorPage(matchId, "watch", token);
  // Browsers do not reload for a link that differs only in its token.
  addEventListener("hashchange", () => location.reload());
  const { layout } = spectator;
  const delay = el("span", { id: "delay", className: "badge" });
  layout.extras.prepend(delay);
  let isWaitingOutTheDelay = false;

  spectator.onMessage = (message) => {
    if (message.type === "welcome") {
      const ticks = message.delay_ticks;
      delay.textContent = ticks ? `${ticksInWords(ticks)} behind` : "Live";
      isWaitingOutTheDelay = Boolean(ticks);
    } else if (message.type === "end") {
      delay.textContent = "Finished";
      // A spectator who arrives after the end gets no frame, so show the replay instead.
      if (message.ticks && !layout.board.scene) location.replace(linkTo(matchId, "replay"));
    } else if (message.type === "snapshot" && isWaitingOutTheDelay) {
      isWaitingOutTheDelay = false;
      layout.notify();
    }
    if (isWaitingOutTheDelay && (message.type === "welcome" || message.status === "running")) {
      layout.notify(`This view is ${delay.textContent}, and begins when the match is that old.`);
    }
  };
}
