import { el, fragment, section, update } from "../dom.js";
import { LadderLayout } from "../ladder/layout.js";
import { fetchOverview } from "../ladder/overview.js";
import { rankingTable } from "../ladder/tables.js";
import { WallScreen } from "../ladder/wall-screen.js";
import { ladderPath, publicAddress } from "../links.js";
import { resultInWords } from "../text/ladder.js";

/** @import { Overview } from "../ladder/overview.js" */
/** @import { Result } from "../ladder/types.js" */
/** @import { Message } from "../protocol/types.js" */

const ROWS_SHOWN = 10;
const RESULTS_SHOWN = 3;
/** A replay gives way to a live match, but not so soon that the screen flickers. */
const SHORTEST_REPLAY_MS = 10_000;
const IDLE = {
  running: "Waiting for the next match…",
  paused: "The ladder is paused.",
  closed: "The ladder is closed.",
};

/** A screen that nobody operates: one match after another, beside the leaders. */
class WallPage {
  #screen = new WallScreen();
  #rankingTitle = el("h2");
  #more = el("p", { className: "quiet" });
  #results = el("div");
  #invitation = el("p", { className: "invitation" });
  /** @type {Set<string>} Those of the latest results that have been on screen. */
  #shown = new Set();
  #startedAt = 0;
  #ranking;

  /** @param {string} name */
  constructor(name) {
    this.#ranking = rankingTable(name);
    const sidebar = el(
      "aside",
      {},
      el("section", {}, this.#rankingTitle, this.#ranking.element, this.#more),
      section("Latest results", this.#results),
      this.#invitation,
    );
    const layout = new LadderLayout(name, "Wall screen", this.#screen.element, sidebar);
    document.body.classList.add("wall");
    const onclick = () => document.documentElement.requestFullscreen();
    if (document.fullscreenEnabled) layout.extras.append(el("button", { onclick }, "Full screen"));
    layout.keepShowing(
      () => fetchOverview(name),
      (overview) => {
        this.#showSidebar(overview);
        this.#moveOn(overview);
      },
    );
    // For the console, and for tests, which cannot read a canvas.
    Object.assign(window, { board: this.#screen.board });
  }

  /** @param {Overview} overview */
  #showSidebar({ ladder, results }) {
    const { name, status, ranking } = ladder;
    const titles = { running: "Ranking", paused: "Ranking (paused)", closed: "Final ranking" };
    update(this.#rankingTitle, titles[status]);
    this.#ranking.show(ranking.slice(0, ROWS_SHOWN));
    update(
      this.#more,
      ranking.length > ROWS_SHOWN ? `and ${ranking.length - ROWS_SHOWN} more` : "",
    );
    const lines = results.slice(0, RESULTS_SHOWN).map(resultInWords);
    update(this.#results, ...(lines.length ? lines : ["None yet."]).map((t) => el("p", {}, t)));
    const address = el("b", {}, `${publicAddress()}/${ladderPath(name, "join")}`);
    const code = fragment().get("code");
    const withCode = code ? [" with the code ", el("b", {}, code)] : [];
    update(this.#invitation, "Enter your bot at ", address, ...withCode);
    this.#invitation.hidden = !ladder.open || status === "closed";
  }

  /** @param {Overview} overview */
  #moveOn({ ladder, live, results }) {
    const { showing, isOver } = this.#screen;
    const isReplayDone =
      showing?.role === "replay" && performance.now() > this.#startedAt + SHORTEST_REPLAY_MS;
    if (!isOver && !isReplayDone) return;
    // The newest match has the most left to see.
    const match = live.find((match) => match.id !== showing?.id && canBeWatched(match));
    if (match) return this.#play({ id: match.id, role: "watch", players: match.players });
    const isStillLive = live.some(({ id }) => id === showing?.id);
    if (!isOver || isStillLive) return;
    const result = this.#nextReplay(results);
    if (!result) return this.#screen.stop(IDLE[ladder.status]);
    const players = result.seats.map(({ name }) => name);
    this.#play({ id: result.match, role: "replay", players, outcome: resultInWords(result) });
  }

  /** @param {Result[]} results */
  #nextReplay(results) {
    const replays = results.filter((result) => result.replay && !result.void);
    const unseen = replays.find(({ match }) => !this.#shown.has(match));
    const seen = replays.map(({ match }) => match).filter((id) => this.#shown.has(id));
    const next = unseen ?? replays.at(0);
    this.#shown = new Set([...(unseen ? seen : []), ...(next ? [next.match] : [])]);
    return next;
  }

  /** @param {import("../ladder/wall-screen.js").Showing} showing */
  #play(showing) {
    this.#startedAt = performance.now();
    this.#screen.play(showing);
  }
}

/** @param {Message} match Its public view is empty until it is as old as the delay. */
const canBeWatched = ({ status, ticks, settings: { spectator_delay: delay } }) =>
  status === "running" && delay !== null && ticks >= delay;

/** @param {string} ladder */
export function open(ladder) {
  new WallPage(ladder);
}
