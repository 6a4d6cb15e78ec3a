import { el } from "../dom.js";
import { linkTo } from "../links.js";
import { forgetDeadTokens } from "../match/kept-tokens.js";
import { ending } from "../text/status.js";
import { tokensOf } from "./tokens.js";

/** @import { Message } from "../protocol/types.js" */

const NAMES_SHOWN = 3;
/** @type {Record<string, string>} */
const STATUSES = { lobby: "Waiting", running: "Running", paused: "Paused", finished: "Finished" };

/** One match in the list: a link to its page. Its height does not depend on what it says. */
export class Row {
  #status = el("span", { className: "badge" });
  #players = el("b", { className: "players" });
  #progress = el("span", { className: "progress" });

  /** @param {Message} match */
  constructor(match) {
    const { id, settings, created_ms, ladder } = match;
    // The list's own requests report a server that is down.
    forgetDeadTokens(match).catch(() => {});
    const created = new Date(created_ms).toLocaleString([], {
      dateStyle: "medium",
      timeStyle: "short",
    });
    const facts = [ladder && `Ladder ${ladder}`, settings.rules, created].filter(Boolean);
    const about = el("span", { className: "about quiet" }, facts.join(" · "));
    const parts = [this.#status, this.#players, el("code", {}, id), this.#progress, about];
    this.element = el("li", { id: `match-${id}` }, el("a", { href: linkTo(id) }, ...parts));
  }

  /**
   * @param {Message} match
   * @param {string} search
   */
  show(match, search) {
    const isLost = match.reason === "UNAVAILABLE";
    write(this.#status, isLost ? "Failed" : STATUSES[match.status]);
    this.#status.dataset.status = isLost ? "" : match.status;
    write(this.#players, playersOf(match, search.trim().toLowerCase()));
    write(this.#progress, progressOf(match));
  }

  /** For a row that is held in place after its match has left this page of the list. */
  showGone() {
    write(this.#status, "Gone");
    this.#status.dataset.status = "";
    write(this.#progress, "Deleted, or moved to another page of the list.");
  }
}

/**
 * Leaves equal text alone, so that a selection in it lasts.
 * @param {HTMLElement} element
 * @param {string} text
 */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {Message} match */
function progressOf(match) {
  const { id, status, reason, players, settings } = match;
  if (reason === "UNAVAILABLE") return "The server could not recover it.";
  if (status === "finished") return ending(match);
  const seats = Object.keys(tokensOf(id).seats).filter((name) => players.includes(name));
  const hasRoom = settings.open && players.length < settings.max_players;
  const notes = [
    reason === "STORAGE" && "The server cannot save it",
    reason === "ADMIN" && "By the organiser",
    seats.length ? `You are ${seats.join(", ")}` : hasRoom && "Open to join",
    stageOf(match),
  ];
  return notes.filter(Boolean).join(" · ");
}

/** @param {Message} match */
function stageOf({ status, players, tick, ticks, settings }) {
  if (status !== "lobby") {
    return settings.ticks ? `Tick ${ticks + 1} of ${settings.ticks}` : `Tick ${tick}`;
  }
  const lacksPlayers = players.length < settings.min_players;
  const awaited = lacksPlayers ? `${settings.min_players} to start` : "not all connected";
  return `${players.length} seated, ${awaited}`;
}

/**
 * Those who were searched for come first, and then the leaders.
 * @param {Message} match
 * @param {string} search
 */
function playersOf({ standings, players }, search) {
  const ranked = standings.map((/** @type {Message} */ row) => row.name);
  const found = search ? players.filter((/** @type {string} */ name) => name.includes(search)) : [];
  const names = [...new Set([...found, ...ranked, ...players])];
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
  return names.slice(0, NAMES_SHOWN).join(", ") + more || "No players";
}
