import { el, section } from "../dom.js";
import { publicLinkTo } from "../links.js";
import { call } from "../lobby/api.js";
import { copyable, form } from "../lobby/forms.js";
import { saveTokens, tokensOf } from "../lobby/tokens.js";
import { ticksInWords } from "../text/status.js";
import { isLive } from "./context.js";

/** @import { Message } from "../protocol/types.js" */
/** @import { Context } from "./context.js" */

const PRIVATE =
  "Watching is private: it needs a link from the organiser. The replay is public once the match has ended.";
const LOST = "The link to watch live is shown only in the tab that made it.";
const RENEW = "Make a new watch link? The old one stops working, also for those who are watching.";

/** The links that let other people follow the match. */
export class Watching {
  #links = el("div");
  #renewal;
  #shown = "";

  /** @param {Context} context */
  constructor({ matchId, refresh }) {
    async function renew() {
      if (!confirm(RENEW)) return;
      const { watch_token } = await call(`matches/${matchId}/watch-token`, {});
      saveTokens(matchId, { watchToken: watch_token });
      await refresh();
    }
    this.#renewal = form(renew, el("button", {}, "New watch link"));
    this.element = section("Share", this.#links, this.#renewal);
  }

  /** @param {Message} match */
  show(match) {
    this.#renewal.hidden = !(match.viewer.admin && isLive(match));
    const items = itemsOf(match);
    if (String(items) === this.#shown) return;
    this.#shown = String(items);
    this.#links.replaceChildren(
      ...items.map(([text, link]) =>
        link ? copyable(text, link) : el("p", { className: "quiet" }, text),
      ),
    );
  }
}

/**
 * @param {Message} match
 * @returns {string[][]} Each is a label with a link, or a note alone.
 */
function itemsOf(match) {
  const { id, ticks, settings, viewer } = match;
  const page = ["This page", publicLinkTo(id)];
  if (!isLive(match)) return ticks ? [page, ["The replay", publicLinkTo(id, "replay")]] : [page];
  const [items, delay, { watchToken }] = [[page], settings.spectator_delay, tokensOf(id)];
  if (delay !== null) {
    const label = delay ? `For anyone, ${ticksInWords(delay)} behind` : "For anyone to watch";
    items.push([label, publicLinkTo(id, "watch")]);
  }
  if (viewer.admin) {
    items.push(watchToken ? ["To watch live", publicLinkTo(id, "watch", watchToken)] : [LOST]);
  } else if (delay === null) items.push([PRIVATE]);
  return items;
}
