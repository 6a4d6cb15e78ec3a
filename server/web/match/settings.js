import { el, section, update } from "../dom.js";
import { ticksInWords } from "../text/status.js";

/** @import { Message } from "../protocol/types.js" */

export class Settings {
  #list = el("dl");
  #rules = el("dl");
  #customRules = el("details", {}, el("summary", {}, "This match's own rules"), this.#rules);
  element = section("Settings", this.#list, this.#customRules);

  /** @param {Message} match */
  show(match) {
    // A damaged match may have none.
    this.element.hidden = !match.settings.rules;
    if (this.element.hidden) return;
    const rows = Object.entries(described(match)).filter(([, value]) => value);
    update(this.#list, ...rows.flatMap(definition));
    this.#customRules.hidden = !match.settings.custom_rules;
    update(this.#rules, ...dottedKeys(match.settings.custom_rules ?? {}).flatMap(definition));
  }
}

/** @param {[string, unknown]} row */
const definition = ([term, value]) => [el("dt", {}, term), el("dd", {}, String(value))];

/**
 * The values of nested tables, under keys such as `kinds.WORKER.cost`.
 * @param {object} table
 * @returns {[string, unknown][]}
 */
function dottedKeys(table, prefix = "") {
  return Object.entries(table).flatMap(([key, value]) =>
    typeof value === "object" ? dottedKeys(value, `${prefix}${key}.`) : [[prefix + key, value]],
  );
}

/** @param {Message} match */
function described({ settings, created_ms, seed }) {
  const { ticks, tick_seconds, spectator_delay: delay, keep_ticks } = settings;
  const isLockstep = settings.pacing === "lockstep";
  const publicView = delay ? `Anyone, ${ticksInWords(delay)} behind` : "Anyone, live";
  return {
    Rules: settings.rules,
    Length: ticks ? ticksInWords(ticks) : "No end",
    "A tick": `${tick_seconds} s${isLockstep ? ", or until all have moved" : ""}`,
    Players: `${settings.min_players} to start, ${settings.max_players} at most`,
    "Starting Units": settings.starting_units,
    "Map radius": settings.map_radius,
    Joining: settings.open ? "Anyone" : "By invitation",
    Watching: delay === null ? "With the watch link" : publicView,
    Standings: settings.public_standings ? "Public" : "Hidden until the end",
    "History kept": keep_ticks && ticksInWords(keep_ticks),
    Created: new Date(created_ms).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    Seed: seed,
  };
}
