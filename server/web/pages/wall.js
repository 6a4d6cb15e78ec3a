import { el, fragment, section, update } from "../dom.js";
import { LadderLayout } from "../ladder/layout.js";
import { fetchOverview } from "../ladder/overview.js";
import { rankingTable } from "../ladder/tables.js";
import { WallScreen } from "../ladder/wall-screen.js";
import { ladderPath, publicAddress } from "../links.js";
import { counted, disqualifiedInWords, ORDERS, resultInWords } from "../text/ladder.js";

/** @import { Overview } from "../ladder/overview.js" */
/** @import { Entrant, Result } from "../ladder/types.js" */
/** @import { Message } from "../protocol/types.js" */

/** The leaders stay on screen, and under them the others take turns. */
const [LEADERS, OTHERS_AT_ONCE, TURN_MS] = [5, 5, 6000];
const RESULTS_SHOWN = 3;
/** A replay gives way to something newer, but not so soon that the screen flickers. */
const SHORTEST_REPLAY_MS = 10_000;
const IDLE = {
  running: "Waiting for a match to show…",
  paused: "The ladder is paused.",
  closed: "The ladder is closed.",
};

/** A screen that nobody operates: one match after another, beside the leaders. */
class WallPage {
  #screen = new WallScreen();
  #rankingTitle = el("h2");
  #order = el("p", { className: "quiet order" });
  #results = el("div");
  #invitation = el("p", { className: "invitation" });
  /** @type {Set<string>} Those of the latest results that have been replayed. */
  #replayed = new Set();
  /** The `number` of the newest result that has been replayed. */
  #newestReplayed = 0;
  /** Whether the replay on screen only passes the time until another match finishes. */
  #isOldReplay = false;
  #startedAt = 0;
  #ranking;

  /** @param {string} name */
  constructor(name) {
    this.#ranking = rankingTable(name);
    const sidebar = el(
      "aside",
      {},
      el("section", {}, this.#rankingTitle, this.#ranking.element, this.#order),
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
    update(
      this.#rankingTitle,
      `${titles[status]} · ${counted(ranking.length, "entrant", "entrants")}`,
    );
    this.#ranking.show(rowsInTurn(ranking));
    update(this.#order, `${ORDERS[ladder.ranked_by]} ${disqualifiedInWords(ladder)}`);
    const lines = results.slice(0, RESULTS_SHOWN).map(resultInWords);
    update(this.#results, ...(lines.length ? lines : ["None yet."]).map((t) => el("p", {}, t)));
    const parts = `${publicAddress()}/${ladderPath(name, "join")}`.split(/(?<=\/)/);
    const address = el("b", {}, ...parts.flatMap((part) => [part, el("wbr")]));
    const code = fragment().get("code");
    const toAskFor = ladder.needs_invitation ? [" with the organiser's code"] : [];
    const withCode = code ? [" with the code ", el("b", {}, code)] : toAskFor;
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
    if (live.some(({ id }) => id === showing?.id)) return;
    const replays = results.filter((result) => result.replay && !result.void);
    const hasNewResult = replays.some(({ number }) => number > this.#newestReplayed);
    if (!isOver && !(hasNewResult && this.#isOldReplay)) return;
    const result = this.#nextReplay(replays);
    if (!result) return this.#screen.stop(IDLE[ladder.status]);
    this.#isOldReplay = !hasNewResult;
    this.#newestReplayed = Math.max(this.#newestReplayed, result.number);
    const players = result.seats.map(({ name }) => name);
    this.#play({ id: result.match, role: "replay", players, outcome: resultInWords(result) });
  }

  /** @param {Result[]} replays The newest that has not been replayed is next, round and round. */
  #nextReplay(replays) {
    const seen = replays.map(({ match }) => match).filter((id) => this.#replayed.has(id));
    this.#replayed = new Set(seen.length < replays.length ? seen : []);
    const next = replays.find(({ match }) => !this.#replayed.has(match));
    if (next) this.#replayed.add(next.match);
    return next;
  }

  /** @param {import("../ladder/wall-screen.js").Showing} showing */
  #play(showing) {
    this.#startedAt = performance.now();
    this.#screen.play(showing);
  }
}

/** @param {Entrant[]} ranking */
function rowsInTurn(ranking) {
  const others = ranking.slice(LEADERS);
  const turns = Math.max(1, Math.ceil(others.length / OTHERS_AT_ONCE));
  const turn = Math.floor(performance.now() / TURN_MS) % turns;
  // The last turn overlaps the one before it, so that the table keeps its height.
  const upToTurn = others.slice(0, (turn + 1) * OTHERS_AT_ONCE);
  return [...ranking.slice(0, LEADERS), ...upToTurn.slice(-OTHERS_AT_ONCE)];
}

/** @param {Message} match Its public view is empty until it is as old as the delay. */
const canBeWatched = ({ status, ticks, settings: { spectator_delay: delay } }) =>
  status === "running" && delay !== null && ticks >= delay;

/** @param {string} ladder */
export function open(ladder) {
  new WallPage(ladder);
}
