import { el, update } from "../dom.js";
import { ladderLink, linkTo } from "../links.js";
import { tokensOf } from "../lobby/tokens.js";
import { ending, ticksInWords } from "../text/status.js";
import { isLive } from "./context.js";

/** @import { Message } from "../protocol/types.js" */

/** @type {Record<string, string>} */
const STATUSES = { lobby: "Waiting", running: "Running", paused: "Paused", finished: "Finished" };
/** @type {Record<string, string>} */
const PAUSES = {
  ADMIN: "Paused by the organiser.",
  STORAGE: "The server cannot save the match just now. It goes on by itself once saving works.",
};

/** The match's state, and the pages that this user can open for it. */
export class Heading {
  #title = el("h1");
  #status = el("span", { className: "badge" });
  #progress = el("p");
  #links = el("nav");
  actions = el("div", { className: "actions" }, this.#links);
  element = el(
    "div",
    { className: "heading" },
    el("div", { className: "name" }, this.#title, this.#status),
    this.#progress,
    this.actions,
  );

  /** @param {Message} match */
  show(match) {
    const isLost = match.reason === "UNAVAILABLE";
    update(this.#title, `Match ${match.id}`);
    update(this.#status, isLost ? "Unavailable" : STATUSES[match.status]);
    this.#status.dataset.status = match.status;
    update(this.#progress, progressOf(match));
    const ladder = match.ladder ? [[`Ladder ${match.ladder}`, ladderLink(match.ladder)]] : [];
    update(
      this.#links,
      ...[...linksOf(match), ...ladder].map(([text, href]) => el("a", { href }, text)),
    );
  }
}

/** @param {Message} match */
function progressOf(match) {
  const { status, reason, problem, seated, connected, tick, ticks, settings } = match;
  if (problem === "NEWER") return "It needs a newer Fogline than this server runs.";
  if (reason === "UNAVAILABLE") return "The server could not recover it. Its log says why.";
  if (status === "finished") {
    const played = ticks ? ` ${ticksInWords(ticks)} played.` : "";
    return ending({ ...match, standings: match.leaders }) + played;
  }
  if (status === "lobby") {
    return seated < settings.min_players
      ? `${seated} seated. It starts when ${settings.min_players} are seated and all are connected.`
      : `It starts when all are connected: waiting for ${seated - connected} of ${seated}.`;
  }
  const now = settings.ticks ? `Tick ${ticks + 1} of ${settings.ticks}.` : `Tick ${tick}.`;
  return `${now} ${PAUSES[reason] ?? ""}`;
}

/**
 * @param {Message} match
 * @returns {string[][]} A text and an address each.
 */
function linksOf(match) {
  const { id, status, ticks, settings, viewer } = match;
  if (!isLive(match))
    return status === "finished" && ticks ? [["Replay", linkTo(id, "replay")]] : [];
  const links = Object.entries(tokensOf(id).seats).map(([name, token]) => [
    `Resume as ${name}`,
    linkTo(id, "play", token),
  ]);
  const [delay, watch] = [settings.spectator_delay, linkTo(id, "watch")];
  if (delay === 0) return [...links, ["Watch live", watch]];
  if (delay) links.push([`Watch ${ticksInWords(delay)} behind`, watch]);
  // The admin token stays out of the address, which people pass on.
  return viewer.admin ? [...links, ["Watch live", `${watch}#admin`]] : links;
}
