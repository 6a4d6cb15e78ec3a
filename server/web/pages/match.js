import { el } from "../dom.js";
import { header } from "../layout.js";
import { urlOf } from "../links.js";
import { call, Refusal } from "../lobby/api.js";
import { adminToken, borrowAdminToken } from "../lobby/tokens.js";
import { Ending, Running } from "../match/controls.js";
import { Heading } from "../match/heading.js";
import { Invitations } from "../match/invitations.js";
import { Joining } from "../match/joining.js";
import { forgetDeadTokens } from "../match/kept-tokens.js";
import { Players } from "../match/players.js";
import { Settings } from "../match/settings.js";
import { Watching } from "../match/watching.js";
import { poll } from "../polling.js";

/** @import { Message } from "../protocol/types.js" */
/** @import { Context } from "../match/context.js" */

/** @param {string} matchId */
export async function open(matchId) {
  document.title = `Match ${matchId} · Fogline`;
  document.body.className = "cards match-page";
  const page = new MatchPage(matchId);
  const refresh = async () => page.isGone || page.refresh();
  borrowAdminToken().then(async (isBorrowed) => isBorrowed && refresh());
  await poll(refresh);
}

/** Its parts are built once and then updated, so that typing, focus and clicks survive a refresh. */
class MatchPage {
  isGone = false;
  #notice = el("p", { className: "trouble", role: "status" });
  #main = el("main");
  /** @type {{show: (match: Message) => void}[]} */
  #parts = [];
  #players;
  #invitations;
  /** @type {Context} */
  #context;
  #asked = 0;
  #shown = 0;
  #shownAt = "";

  /** @param {string} matchId */
  constructor(matchId) {
    this.#context = {
      matchId,
      refresh: () => this.refresh(),
      invite: (seat) => this.#invitations.add(seat),
      uninvite: (name) => this.#invitations.remove(name),
    };
    this.#players = new Players(this.#context);
    this.#invitations = new Invitations(matchId);
    const back = el("a", { href: urlOf() }, "All matches");
    document.body.append(header(back), this.#main, this.#notice);
  }

  async refresh() {
    const { matchId } = this.#context;
    const turn = ++this.#asked;
    try {
      const match = await call(`matches/${matchId}/overview?${this.#players.query()}`);
      if (!this.#parts.length) this.#build((await call("server")).bots);
      await forgetDeadTokens(match);
      // An answer that a later one has overtaken would undo it.
      if (turn < this.#shown) return;
      this.#shown = turn;
      this.#show(match);
    } catch (error) {
      if (turn > this.#shown) this.#showTrouble(/** @type {Error} */ (error));
    }
  }

  /** @param {string[]} bots */
  #build(bots) {
    if (this.#parts.length) return;
    const context = this.#context;
    const [heading, running] = [new Heading(), new Running(context)];
    const wide = [new Joining(context, bots), this.#invitations, this.#players];
    const narrow = [new Watching(context), new Settings(), new Ending(context)];
    heading.actions.append(running.element);
    this.#parts = [heading, running, ...wide, ...narrow];
    const columns = [wide, narrow].map((parts) => el("div", {}, ...parts.map((p) => p.element)));
    this.#main.replaceChildren(heading.element, ...columns);
  }

  /** @param {Message} match */
  #show(match) {
    this.#shownAt = new Date().toLocaleTimeString();
    for (const part of this.#parts) part.show(match);
    this.#main.classList.remove("stale");
    const isTokenStale = adminToken() && !match.viewer.admin;
    this.#notify(isTokenStale ? "The admin token has changed. Sign in again at the lobby." : "");
  }

  /** @param {Error} error */
  #showTrouble(error) {
    if (error instanceof Refusal && error.code === "UNKNOWN_MATCH") {
      this.isGone = true;
      const gone = this.#shownAt ? "This match was deleted." : "This server has no such match.";
      this.#main.replaceChildren(el("h1", {}, gone));
      return this.#notify("");
    }
    this.#main.classList.add("stale");
    const age = this.#shownAt && ` This is how the match stood at ${this.#shownAt}.`;
    this.#notify(`${error.message}${age} Trying again…`);
  }

  /** @param {string} text */
  #notify(text) {
    // A screen reader would read it out again at each refresh.
    if (this.#notice.textContent !== text) this.#notice.textContent = text;
  }
}
