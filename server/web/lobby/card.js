import { el } from "../dom.js";
import { ending, ticksInWords } from "../text/status.js";
import { linkTo } from "../links.js";
import { call } from "./api.js";
import { copyable, form } from "./forms.js";
import { botForm, playerForm } from "./join-forms.js";
import { tokensOf } from "./tokens.js";

/** @import { Message } from "../protocol/types.js" */
/** @import { ServerInfo } from "./api.js" */

const NAMES_SHOWN = 6;
/** @type {Record<string, string>} */
const STATUSES = { lobby: "Waiting", running: "Running", paused: "Paused", finished: "Finished" };
/** @type {Record<string, string[]>} */
const CONTROLS = {
  lobby: ["Start", "Stop"],
  running: ["Pause", "Stop"],
  paused: ["Resume", "Stop"],
};

/** One match in the list. A refresh leaves its forms alone, with whatever is typed in them. */
export class Card {
  #status = el("span", { className: "badge" });
  #progress = el("span");
  #players = el("p");
  #links = el("nav");
  #buttons = ["Start", "Pause", "Resume", "Stop"].map((text) => el("button", {}, text));
  #joining = el("div", { className: "joining" });
  #forms = el("div");
  #isAdmin;

  /**
   * @param {Message} match
   * @param {ServerInfo} serverInfo
   * @param {() => Promise<void>} onChange
   */
  constructor({ id, settings, created_ms }, { admin, bots }, onChange) {
    this.#isAdmin = admin;
    const created = new Date(created_ms).toLocaleString([], {
      dateStyle: "medium",
      timeStyle: "short",
    });
    const pace = `${settings.rules} rules · ${settings.tick_seconds} s a tick`;
    const about = settings.rules ? `${pace} · ${created}` : "Its settings cannot be read.";
    const title = [this.#status, el("h3", {}, id), this.#progress, this.#links];
    this.element = el(
      "article",
      { id: `match-${id}` },
      el("div", { className: "title" }, ...title),
      this.#players,
      el("p", { className: "quiet" }, about),
      this.#forms,
    );
    this.#forms.append(this.#joining);
    if (admin || settings.open) this.#joining.append(playerForm(id, admin, onChange));
    if (admin && bots.length) this.#joining.append(botForm(id, bots, onChange));
    if (admin) this.#forms.append(...this.#adminTools(id, onChange));
  }

  /** @param {Message} match */
  show(match) {
    const { status, players, settings } = match;
    this.#status.textContent = STATUSES[status];
    this.#status.dataset.status = status;
    this.#progress.textContent = progressOf(match);
    this.#players.textContent = playersOf(match);
    this.#forms.hidden = status === "finished";
    this.#joining.classList.toggle("full", players.length >= settings.max_players);
    for (const button of this.#buttons) {
      button.hidden = !CONTROLS[status]?.includes(button.textContent ?? "");
    }
    const links = linksOf(match, this.#isAdmin).map(([text, href]) => el("a", { href }, text));
    // Replacing a link in the middle of a click would swallow it.
    if (String(links) !== String([...this.#links.children])) this.#links.replaceChildren(...links);
  }

  /**
   * @param {string} id
   * @param {() => Promise<void>} onChange
   */
  #adminTools(id, onChange) {
    /** @param {string} button */
    async function control(button) {
      if (button === "Stop" && !confirm(`Stop match ${id} for good?`)) return;
      await call(`matches/${id}/${button.toLowerCase()}`, {});
      await onChange();
    }
    const { watchToken } = tokensOf(id);
    const link = watchToken && copyable("To watch live", linkTo(id, "watch", watchToken));
    return [form(control, ...this.#buttons), link ?? ""];
  }
}

/** @param {Message} match */
function progressOf({ status, reason, standings, players, tick, ticks, settings }) {
  if (reason === "UNAVAILABLE") return "The server could not recover it.";
  if (status === "finished") return ending({ reason, standings });
  if (status === "lobby") {
    const lacksPlayers = players.length < settings.min_players;
    const awaited = lacksPlayers ? `${settings.min_players} to start` : "not all connected";
    return `${players.length} seated, ${awaited}`;
  }
  return settings.ticks ? `Tick ${ticks + 1} of ${settings.ticks}` : `Tick ${tick}`;
}

/**
 * The leaders first, once there are any.
 * @param {Message} match
 */
function playersOf({ standings, players }) {
  const ranked = standings.map((/** @type {Message} */ row) => row.name);
  const names = [...new Set([...ranked, ...players])];
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
  return names.slice(0, NAMES_SHOWN).join(", ") + more || "No players.";
}

/**
 * The links that this user can open for a match.
 * @param {Message} match
 * @param {boolean} isAdmin
 * @returns {string[][]} A text and an address each.
 */
function linksOf({ id, status, reason, ticks, settings }, isAdmin) {
  if (status === "finished") return ticks ? [["Replay", linkTo(id, "replay")]] : [];
  if (reason === "UNAVAILABLE") return [];
  const { seats, watchToken } = tokensOf(id);
  const links = Object.entries(seats).map(([name, token]) => [
    `Resume as ${name}`,
    linkTo(id, "play", token),
  ]);
  const [delay, watch] = [settings.spectator_delay, linkTo(id, "watch")];
  if (delay === 0) return [...links, ["Watch live", watch]];
  if (delay) links.push([`Watch ${ticksInWords(delay)} behind`, watch]);
  // The admin token stays out of the address, which people pass on.
  const live = watchToken ? linkTo(id, "watch", watchToken) : `${watch}#admin`;
  return isAdmin ? [...links, ["Watch live", live]] : links;
}
