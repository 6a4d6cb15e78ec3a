import { el, section } from "../dom.js";
import { publicLinkTo } from "../links.js";
import { copyable } from "../lobby/forms.js";
import { botCommand } from "../text/commands.js";
import { isLive } from "./context.js";

/** @import { Message } from "../protocol/types.js" */

const SHOWN_ONCE = "Copy these before you leave. If they get lost, press New links at the seat.";

/** The links of the seats whose tokens this page was given. The server shows a token only once. */
export class Invitations {
  #list = el("div");
  element = section("Links to send", el("p", { className: "quiet" }, SHOWN_ONCE), this.#list);
  /** @type {Map<string, HTMLElement>} */
  #byName = new Map();
  #matchId;

  /** @param {string} matchId */
  constructor(matchId) {
    this.#matchId = matchId;
  }

  /** @param {Message} seat */
  add({ name, token, url }) {
    this.remove(name);
    const links = el(
      "div",
      { className: "invitation" },
      el("h3", {}, `For ${name}`),
      copyable("To play in a browser", publicLinkTo(this.#matchId, "play", token)),
      copyable("To play with a bot", botCommand("BOT", url, token)),
    );
    this.#byName.set(name, links);
    this.#list.prepend(links);
    this.element.hidden = false;
    links.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} name */
  remove(name) {
    this.#byName.get(name)?.remove();
    this.#byName.delete(name);
  }

  /** @param {Message} match */
  show(match) {
    this.element.hidden = !(this.#byName.size && isLive(match));
  }
}
