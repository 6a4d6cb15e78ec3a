import { el, section, update } from "../dom.js";
import { AuthorCards } from "../ladder/author-cards.js";
import { entrantNotes } from "../ladder/entrant-notes.js";
import { LadderLayout } from "../ladder/layout.js";
import { RatingChart } from "../ladder/rating-chart.js";
import { entrantResultsTable, headToHeadTable, liveTable } from "../ladder/tables.js";
import { ladderPath } from "../links.js";
import { call } from "../lobby/api.js";
import { form } from "../lobby/forms.js";
import { borrowAdminToken } from "../lobby/tokens.js";
import { counted, points, presenceInWords } from "../text/ladder.js";

/** @import { Entrant, Rating, Result, Tally } from "../ladder/types.js" */

/** @typedef {{results: Result[], next: number | null}} ResultsPage */
/** @typedef {Entrant & {history: Rating[], head_to_head: Tally[]}} EntrantDetails */

const PAGE_SIZE = 20;

class EntrantPage {
  #presence = el("span", { className: "badge" });
  #about = el("p", { className: "quiet" });
  #figures = el("dl", { className: "figures" });
  #chart = new RatingChart();
  #chartNote = el("p", { className: "quiet" });
  #newer = el("button", {}, "Newer");
  #older = el("button", {}, "Older");
  /** @type {number[]} The cursor of each page of results that was turned to. The last is on show. */
  #cursors = history.state?.cursors ?? [];
  /** @type {number | null} */
  #next = null;
  #ladder;
  #name;
  #rivals;
  #results;
  #refresh;

  /**
   * @param {string} ladder
   * @param {string} name
   */
  constructor(ladder, name) {
    this.#ladder = ladder;
    this.#name = name;
    this.#rivals = headToHeadTable(ladder);
    this.#results = entrantResultsTable(ladder, name);
    const title = el("div", { className: "title" }, el("h1", {}, name), this.#presence);
    const pager = form((button) => this.#turn(button === "Older"), this.#newer, this.#older);
    pager.className = "buttons";
    const author = new AuthorCards(ladder, name, () => this.#refresh());
    const [notes, playing] = [el("div", { className: "notes" }), liveTable()];
    const inPlay = section("In play", playing.element);
    const layout = new LadderLayout(
      ladder,
      name,
      el("div", { className: "heading" }, title, this.#about, this.#figures, notes),
      el(
        "div",
        {},
        author.main,
        section("Rating over time", this.#chart.element, this.#chartNote),
        section("Matches", this.#results.element, pager),
      ),
      el("div", {}, author.side, inPlay, section("Head-to-head", this.#rivals.element)),
    );
    this.#refresh = layout.keepShowing(
      async () => {
        const loaded = await this.#load();
        return { ...loaded, record: await author.load(loaded.entrant) };
      },
      ({ entrant, ladder, live, page, record }) => {
        this.#show(entrant, page);
        author.show(entrant, ladder, record);
        update(notes, ...entrantNotes(entrant, ladder));
        playing.show(live);
        inPlay.hidden = !live.length;
      },
    );
    addEventListener("hashchange", this.#refresh);
    borrowAdminToken().then(async (isBorrowed) => isBorrowed && this.#refresh());
  }

  async #load() {
    const [before, path] = [this.#cursors.at(-1), ladderPath(this.#ladder)];
    const entrant = await call(`${ladderPath(this.#ladder, "entrants", this.#name)}?removed=true`);
    const ladder = await call(path);
    const inPlay = `ladder=${ladder.name}&player=${entrant.name}&finished=false&started=true`;
    const { matches: live } = await call(`matches?${inPlay}`);
    const older = `${path}/results?entrant=${entrant.name}&before=${before}&limit=${PAGE_SIZE}`;
    return { entrant, ladder, live, page: before === undefined ? entrant : await call(older) };
  }

  /** @param {boolean} isOlder */
  async #turn(isOlder) {
    if (!isOlder) this.#cursors.pop();
    else if (this.#next !== null && this.#next !== this.#cursors.at(-1)) {
      this.#cursors.push(this.#next);
    }
    history.replaceState({ cursors: this.#cursors }, ""); // For Back from a replay.
    await this.#refresh();
  }

  /**
   * @param {EntrantDetails} entrant
   * @param {ResultsPage} page
   */
  #show(entrant, page) {
    const { online, house, version, forfeits, matches, wins, draws, losses } = entrant;
    update(this.#presence, presenceInWords(entrant));
    this.#presence.dataset.status = online ? "running" : "";
    const notes = [
      house ? "House bot" : (matches || online) && `Version ${version}`,
      forfeits && counted(forfeits, "forfeit", "forfeits"),
    ];
    update(this.#about, notes.filter(Boolean).join(" · "));
    const figures = Object.entries({
      Rank: entrant.rank ?? "–",
      "Ranked as": matches ? points(entrant.ranked_as) : "–",
      Rating: matches ? `${points(entrant.rating)} ± ${points(entrant.uncertainty)}` : "–",
      Matches: matches,
      "Won, drawn, lost": `${wins} – ${draws} – ${losses}`,
    }).map(([label, value]) => el("div", {}, el("dt", {}, label), el("dd", {}, `${value}`)));
    update(this.#figures, ...figures);
    this.#chart.show(entrant.history);
    update(
      this.#chartNote,
      this.#chart.element.hidden
        ? "The chart begins after two rated matches."
        : "The band is the uncertainty. A dashed line marks a new version.",
    );
    this.#rivals.show(entrant.head_to_head);
    this.#results.show(page.results);
    this.#next = page.next;
    this.#newer.hidden = !this.#cursors.length;
    this.#older.hidden = page.next === null;
  }
}

/**
 * @param {string} ladder
 * @param {string} name
 */
export function open(ladder, name) {
  new EntrantPage(ladder, name);
}
