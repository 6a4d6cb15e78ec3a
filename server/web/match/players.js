import { el, section, update } from "../dom.js";
import { field } from "../lobby/forms.js";
import { forfeitTag } from "../panels/standings.js";
import { SCORES, ticksInWords } from "../text/status.js";
import { isLive } from "./context.js";
import { SeatList } from "./seat-list.js";

/** @import { Message, Standing } from "../protocol/types.js" */
/** @import { Context } from "./context.js" */

const [FEW_ROWS, MANY_ROWS] = [10, 200];
const TYPING_MS = 200;

/** The standings and the seats. The server filters and cuts both, so a large match stays light. */
export class Players {
  #search = el("input", { type: "search", autocapitalize: "none", maxLength: 100 });
  #absentOnly = el("input", { type: "checkbox" });
  #absentLabel = el("label", { className: "check" }, this.#absentOnly, "Only those not connected");
  #more = el("button");
  #finder = el("div", { className: "finder" }, field("Find a player", this.#search), this.#more);
  #table = el("table");
  #tableNote = el("p", { className: "quiet" });
  #standings = section("Standings", this.#table, this.#tableNote);
  #seatCount = el("p");
  #seatNote = el("p", { className: "quiet" });
  #seatList;
  #seats;
  #limit = FEW_ROWS;

  /** @param {Context} context */
  constructor(context) {
    this.#seatList = new SeatList(context);
    const seatParts = [this.#seatCount, this.#absentLabel, this.#seatList.element, this.#seatNote];
    this.#seats = section("Seats", ...seatParts);
    this.element = el("div", {}, this.#finder, this.#standings, this.#seats);
    let typing = 0;
    this.#search.oninput = () => {
      clearTimeout(typing);
      typing = setTimeout(context.refresh, TYPING_MS);
    };
    this.#absentOnly.onchange = context.refresh;
    this.#more.onclick = ({ detail }) => {
      if (detail > 1) return;
      this.#limit = this.#limit === FEW_ROWS ? MANY_ROWS : FEW_ROWS;
      context.refresh();
    };
  }

  /** What to ask the overview for. */
  query() {
    const query = new URLSearchParams({ limit: String(this.#limit), search: this.#search.value });
    if (this.#absentOnly.checked) query.set("connected", "false");
    return query;
  }

  /** @param {Message} match */
  show(match) {
    const isCut = match.seated > FEW_ROWS || match.standings.length >= FEW_ROWS;
    this.#finder.hidden = !(isCut || this.#search.value);
    this.#absentLabel.hidden = !(isCut || this.#absentOnly.checked);
    update(this.#more, this.#limit === FEW_ROWS ? "Show more" : "Show fewer");
    this.#showStandings(match);
    this.#showSeats(match);
  }

  /** @param {Message} match */
  #showStandings(match) {
    const { standings, status, ticks, leaders, forfeits = {} } = match;
    this.#standings.hidden = status === "lobby" || !(isLive(match) || ticks || leaders.length);
    this.#table.hidden = !standings.length;
    const headings = SCORES.map(({ heading, title }) => el("th", { title }, heading));
    const head = el("tr", {}, el("th", {}, "#"), el("th", {}, "Player"), ...headings);
    const rows = standings.map((/** @type {Standing} */ row) => standingRow(row, forfeits));
    update(this.#table, el("thead", {}, head), el("tbody", {}, ...rows));
    update(this.#tableNote, standingsNote(match));
  }

  /** @param {Message} match */
  #showSeats(match) {
    const { seats, seats_found: found, seated, connected } = match;
    this.#seats.hidden = !isLive(match) && (!seated || match.leaders.length > 0);
    const count = `${seated} seated${isLive(match) ? `, ${connected} connected` : ""}.`;
    update(this.#seatCount, seated ? count : "Nobody has a seat yet.");
    this.#seatList.show(match);
    const cut = found > seats.length ? `Showing ${seats.length} of ${found}.` : "";
    update(this.#seatNote, seated && !found ? "No seat fits." : cut);
  }
}

/**
 * @param {Standing} row
 * @param {Record<string, string>} forfeits
 */
function standingRow(row, forfeits) {
  const name = el("td", {}, row.name, ...forfeitTag(row.name, forfeits));
  const scores = SCORES.map(({ field }) => el("td", {}, String(row[field])));
  return el("tr", {}, el("td", {}, String(row.rank)), name, ...scores);
}

/** @param {Message} match */
function standingsNote({ standings, status, settings, viewer }) {
  const isRestricted = status !== "finished" && !viewer.live;
  if (isRestricted && !settings.public_standings) return "They are hidden until the match ends.";
  if (!standings.length) return "No player fits.";
  const delay = isRestricted && settings.spectator_delay;
  const order = SCORES.map(({ heading, title }) => `${heading}: ${title}`).join(" · ");
  return `${delay ? `These are ${ticksInWords(delay)} behind. ` : ""}Ranked in this order. ${order}`;
}
