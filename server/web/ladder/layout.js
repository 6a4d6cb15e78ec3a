import { el, update } from "../dom.js";
import { header } from "../layout.js";
import { ladderLink, ladderPath, urlOf } from "../links.js";
import { Refusal } from "../lobby/api.js";
import { poll } from "../polling.js";

const PAGES = { Ranking: [], "Sign up": ["join"], "Wall screen": ["wall"] };
/** @type {Record<string, string>} */
const MISSING = {
  UNKNOWN_LADDER: "This server has no such ladder.",
  UNKNOWN_ENTRANT: "This ladder has no such entrant.",
};

/** What every page of a ladder has: a header, and a body that is kept up to date. */
export class LadderLayout {
  /** For a page's own items in the header. */
  extras = el("span", { className: "extras" });
  #main = el("main", { hidden: true });
  #missing = el("h1", { className: "missing" });
  #trouble = el("p", { className: "trouble", role: "status" });
  #asked = 0;
  #shown = 0;
  #shownAt = "";

  /**
   * @param {string} ladder
   * @param {string} title
   * @param {...HTMLElement} content
   */
  constructor(ladder, title, ...content) {
    const links = Object.entries(PAGES).map(([text, parts]) => {
      const href = ladderLink(ladder, ...parts);
      return el("a", { href, ariaCurrent: text === title ? "page" : null }, text);
    });
    const href = urlOf(`api/${ladderPath(ladder, "contest.toml")}`);
    const why = "The ladder's rules and clock, for fogline check, run and compare --rules";
    links.push(el("a", { href, download: "contest.toml", title: why }, "Contest file"));
    document.title = `${title} · ${ladder} · Fogline`;
    document.body.className = "cards ladder-page";
    this.#main.append(...content);
    const top = header(el("b", {}, ladder), el("nav", {}, ...links), this.extras);
    document.body.append(top, this.#missing, this.#main, this.#trouble);
  }

  /**
   * Load and show, again and again. Returns a function that does so at once.
   * @template Answer
   * @param {() => Promise<Answer>} load
   * @param {(answer: Answer) => void} show
   */
  keepShowing(load, show) {
    const refresh = async () => {
      const turn = ++this.#asked;
      const answer = await load().catch((/** @type {Error} */ error) => error);
      // An answer that a later one has overtaken would undo it.
      if (turn < this.#shown) return;
      this.#shown = turn;
      this.#showTrouble(answer instanceof Error ? answer : null);
      if (!(answer instanceof Error)) show(answer);
    };
    poll(refresh);
    return refresh;
  }

  /** @param {Error | null} error */
  #showTrouble(error) {
    const missing = (error instanceof Refusal && MISSING[error.code]) || "";
    if (!error) this.#shownAt = new Date().toLocaleTimeString();
    const age = this.#shownAt && ` This is how the ladder stood at ${this.#shownAt}.`;
    update(this.#missing, missing);
    update(this.#trouble, error && !missing ? `${error.message}${age} Trying again…` : "");
    this.#main.hidden = Boolean(missing || !this.#shownAt);
    this.#main.classList.toggle("stale", Boolean(error));
  }
}
