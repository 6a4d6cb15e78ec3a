import { el } from "../dom.js";
import { publicAddress } from "../links.js";
import { quoted } from "../text/commands.js";
import { field } from "./forms.js";
import { Row } from "./row.js";
import { fetchPage, placeInUrl, STATES, urlOfPlace } from "./search.js";

/** @import { Page, Place } from "./search.js" */

const TYPING_PAUSE_MS = 200;
const LONGEST_SEARCH = 64;

/** One page of the server's matches. The address says which. */
export class Listing {
  /** @type {Map<string, Row>} */
  #rows = new Map();
  #next = "";
  #requests = 0;
  #shownRequest = 0;
  /** The user has asked for a change, so the next answer may move the rows. */
  #mayMove = true;
  #shownAt = "";
  #typing = 0;
  #search = el("input", { type: "search", maxLength: LONGEST_SEARCH, autocapitalize: "none" });
  #state = el("select", {}, ...Object.entries(STATES).map(([key, text]) => new Option(text, key)));
  #count = el("span", { className: "count quiet", role: "status" });
  #update = el("button", { hidden: true, onclick: () => this.#reload() }, "Update the list");
  #list = el("ul", { className: "matches" });
  #empty = emptyState();
  #stale = el("p", { className: "stale-notice", role: "status" });
  #newer = el("button", { hidden: true }, "Previous");
  #older = el("button", { hidden: true, className: "next" }, "Next");

  constructor() {
    const filters = [
      field("Player, ladder or match id", this.#search),
      field("State", this.#state),
    ];
    filters[1].className = "state";
    this.element = el(
      "div",
      { className: "listing" },
      el("search", {}, ...filters),
      el("div", { className: "summary" }, this.#count, this.#update),
      this.#empty,
      this.#list,
      el("nav", {}, this.#newer, this.#older),
      this.#stale,
    );
    this.#search.oninput = () => {
      clearTimeout(this.#typing);
      this.#typing = setTimeout(() => this.#filter("replaceState"), TYPING_PAUSE_MS);
    };
    this.#state.onchange = () => this.#filter("pushState");
    this.#older.onclick = ({ detail }) =>
      detail > 1 || this.#turnTo(this.#next, [...earlierPages(), placeInUrl().from]);
    this.#newer.onclick = ({ detail }) =>
      detail > 1 || this.#turnTo(earlierPages().at(-1) ?? "", earlierPages().slice(0, -1));
    addEventListener("popstate", () => {
      this.#fillFilters();
      this.#reload();
    });
    this.#fillFilters();
  }

  async refresh() {
    const [request, place] = [++this.#requests, placeInUrl()];
    const answer = await fetchPage(place).catch((/** @type {Error} */ error) => error);
    if (request < this.#shownRequest) return;
    this.#shownRequest = request;
    this.element.classList.toggle("stale", answer instanceof Error);
    if (answer instanceof Error) {
      const age = this.#shownAt && ` This list is from ${this.#shownAt}.`;
      this.#stale.textContent = `${answer.message}${age} Trying again…`;
    } else {
      this.#stale.textContent = "";
      this.#shownAt = new Date().toLocaleTimeString();
      this.#show(answer, place);
    }
  }

  #fillFilters() {
    ({ search: this.#search.value, state: this.#state.value } = placeInUrl());
  }

  /** @param {"pushState" | "replaceState"} record */
  #filter(record) {
    const place = { search: this.#search.value.trim(), state: this.#state.value, from: "" };
    history[record](null, "", urlOfPlace(place));
    this.#reload();
  }

  /**
   * @param {string} from
   * @param {string[]} earlier
   */
  async #turnTo(from, earlier) {
    if (this.#mayMove) return; // The last turn has not arrived, so `#next` is out of date.
    history.pushState({ earlier }, "", urlOfPlace({ ...placeInUrl(), from }));
    await this.#reload();
    this.#list.querySelector("a")?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  #reload() {
    this.#mayMove = true;
    this.#shownRequest = this.#requests + 1;
    return this.refresh();
  }

  /**
   * @param {Page} page
   * @param {Place} place
   */
  #show({ matches, next, total, isCapped }, { search, state, from }) {
    const fresh = new Map(matches.map((match) => [match.id, match]));
    const hasChanged = String([...fresh.keys()]) !== String([...this.#rows.keys()]);
    const isHeld = hasChanged && !this.#mayMove && this.#isInUse();
    if (hasChanged && !isHeld) {
      this.#rows = new Map([...fresh].map(([id, m]) => [id, this.#rows.get(id) ?? new Row(m)]));
      this.#list.replaceChildren(...[...this.#rows.values()].map((row) => row.element));
    }
    for (const [id, row] of this.#rows) {
      const match = fresh.get(id);
      if (match) row.show(match, search);
      else row.showGone();
    }
    if (!isHeld) this.#next = next;
    this.#mayMove = false;
    this.#update.hidden = !isHeld;
    this.#empty.hidden = Boolean(this.#rows.size || search || state || from);
    this.#newer.hidden = !from;
    this.#newer.textContent = earlierPages().length ? "Previous" : "First page";
    this.#older.hidden = !this.#next;
    const amount = `${total.toLocaleString()}${isCapped ? " or more" : ""}`;
    const found = search || state ? " found" : "";
    this.#count.textContent = `${amount} ${total === 1 ? "match" : "matches"}${found}`;
  }

  /** A finger gives no warning of where it will land, so on a touch screen rows always hold. */
  #isInUse() {
    const isPointedAt = this.element.querySelector(":is(.matches, nav):hover, a:focus-visible");
    return this.#rows.size > 0 && (isPointedAt !== null || matchMedia("(hover: none)").matches);
  }
}

/** @returns {string[]} Where each page that led here starts. A link from elsewhere has none. */
const earlierPages = () => history.state?.earlier ?? [];

function emptyState() {
  return el(
    "article",
    { className: "empty", hidden: true },
    el("h3", {}, "No matches yet"),
    el("p", {}, "The server's admin can create one on this page, or run in the server's folder:"),
    el("code", {}, `fogline new --server ${quoted(publicAddress())} --open --spectator-delay 0`),
  );
}
