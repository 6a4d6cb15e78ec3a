import { el, section } from "../dom.js";
import { call } from "./api.js";
import { Card } from "./card.js";

/** @import { Message } from "../protocol/types.js" */
/** @import { ServerInfo } from "./api.js" */

const PAGE_SIZE = 20;

/** One page of the server's matches. */
export class Listing {
  /** @type {Map<string, Card>} */
  #cards = new Map();
  /** @type {string[]} The cursors of the pages that led here. */
  #cursors = [];
  #next = "";
  #requests = 0;
  #shownRequest = 0;
  #error = el("p", { className: "bad", role: "status" });
  #live = el("div");
  #finished = el("div");
  #newer = el("button", { hidden: true, onclick: () => this.#turnTo(this.#cursors.slice(0, -1)) });
  #older = el("button", {
    hidden: true,
    onclick: () => this.#turnTo([...this.#cursors, this.#next]),
  });
  #empty;
  #serverInfo;

  /** @param {ServerInfo} serverInfo */
  constructor(serverInfo) {
    this.#serverInfo = serverInfo;
    this.#empty = emptyState(serverInfo.admin);
    this.#newer.append("Newer");
    this.#older.append("Older");
    this.element = el(
      "div",
      { className: "listing" },
      this.#error,
      this.#empty,
      section("Live", this.#live),
      section("Finished", this.#finished),
      el("nav", {}, this.#newer, this.#older),
    );
  }

  showNewest() {
    return this.#turnTo([]);
  }

  async refresh() {
    const [request, cursor] = [++this.#requests, this.#cursors.at(-1)];
    try {
      const page = await call(`matches?limit=${PAGE_SIZE}${cursor ? `&cursor=${cursor}` : ""}`);
      const olderLive = page.next && !cursor ? await unfinishedBeyond(page.matches) : [];
      if (request < this.#shownRequest) return;
      this.#shownRequest = request;
      this.#show([...page.matches, ...olderLive], page.next);
      this.#error.textContent = "";
    } catch (error) {
      this.#error.textContent = `${/** @type {Error} */ (error).message} Trying again…`;
    }
  }

  /** @param {string[]} cursors */
  #turnTo(cursors) {
    this.#cursors = cursors;
    this.#older.disabled = true;
    this.#shownRequest = this.#requests + 1;
    return this.refresh();
  }

  /**
   * @param {Message[]} matches
   * @param {string | null} next
   */
  #show(matches, next) {
    const before = this.#cards;
    this.#cards = new Map();
    /** @type {HTMLElement[][]} */
    const [live, finished] = [[], []];
    for (const match of matches) {
      const card = before.get(match.id) ?? new Card(match, this.#serverInfo, () => this.refresh());
      this.#cards.set(match.id, card);
      card.show(match);
      (match.status === "finished" ? finished : live).push(card.element);
    }
    arrange(this.#live, live);
    arrange(this.#finished, finished);
    this.#next = next ?? "";
    this.#empty.hidden = matches.length + this.#cursors.length > 0;
    this.#newer.hidden = this.#cursors.length === 0;
    Object.assign(this.#older, { hidden: !next, disabled: false });
  }
}

/**
 * A long match belongs on the first page, however many short ones have come and gone since.
 * @param {Message[]} listed
 * @returns {Promise<Message[]>}
 */
async function unfinishedBeyond(listed) {
  const ids = new Set(listed.map((match) => match.id));
  const { matches } = await call(`matches?limit=${PAGE_SIZE}&finished=false`);
  return matches.filter((/** @type {Message} */ match) => !ids.has(match.id));
}

/**
 * Like `replaceChildren`, but those that stay are not moved, which would take their focus.
 * @param {HTMLElement} parent
 * @param {Element[]} children
 */
function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, place) => {
    if (parent.children[place] !== child)
      parent.insertBefore(child, parent.children[place] ?? null);
  });
}

/** @param {boolean} isAdmin */
function emptyState(isAdmin) {
  const how = isAdmin
    ? "Create one under New match, and seat bots or yourself."
    : "If this is your server, enter its admin token to create one.";
  return el(
    "article",
    { className: "empty", hidden: true },
    el("h3", {}, "No matches yet"),
    el("p", {}, `${how} Or, in the server's folder, run:`),
    el("code", {}, `fogline new --server ${location.origin} --open --spectator-delay 0`),
  );
}
