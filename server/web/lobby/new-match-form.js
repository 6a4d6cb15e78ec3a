import { el } from "../dom.js";
import { linkTo } from "../links.js";
import { call, upload } from "./api.js";
import { choice, field, form } from "./forms.js";
import { adminToken, saveTokens } from "./tokens.js";

/**
 * The form for a new match. Only the server validates, so that the limits are in one place.
 * @param {string[]} rulesets
 */
export function newMatchForm(rulesets) {
  /** @type {(value: string, placeholder?: string) => HTMLInputElement} */
  const number = (value, placeholder = "") =>
    el("input", { type: "number", step: "any", value, placeholder, required: !placeholder });
  const numbers = {
    min_players: number("2"),
    ticks: number("300"),
    tick_seconds: number("1"),
    starting_units: number("1"),
    spectator_delay: number("", "private"),
    time_bank_seconds: number("", "none"),
    time_increment_seconds: number("", "none"),
  };
  for (const [name, input] of Object.entries(numbers)) input.name = name;
  const [rules, pacing] = [choice(rulesets), choice(["deadline", "lockstep"])];
  const seed = el("input", { name: "seed", placeholder: "random" });
  const open = el("input", { type: "checkbox" });
  const publicStandings = el("input", { type: "checkbox", checked: true });
  /** @type {Map<string, unknown>} By the text of their option. */
  const fileRules = new Map();
  const picker = el("input", { type: "file", accept: ".toml", hidden: true });
  const pick = el("button", { type: "button", onclick: () => picker.click() }, "Use a rules file");
  const fileForm = form(readFile, pick, picker);
  picker.onchange = () => fileForm.requestSubmit();

  /** The file's `[match]` table fills in the fields of the same names. */
  async function readFile() {
    const [file] = picker.files ?? [];
    picker.value = ""; // Or choosing the same file again, once mended, is no change.
    const settings = await upload("rules", file, adminToken());
    const option = `File ${file.name}`;
    if (!fileRules.has(option)) rules.append(el("option", { value: option }, option));
    fileRules.set(option, settings.rules);
    rules.value = option;
    for (const [name, input] of Object.entries(numbers))
      input.value = settings[name] ?? input.value;
  }

  async function create() {
    const given = Object.entries(numbers).filter(([, input]) => input.value);
    const match = await call("matches", {
      ...Object.fromEntries(given.map(([name, input]) => [name, input.valueAsNumber])),
      rules: fileRules.get(rules.value) ?? rules.value,
      pacing: pacing.value,
      seed: seed.value || null,
      open: open.checked,
      public_standings: publicStandings.checked,
    });
    saveTokens(match.id, { watchToken: match.watch_token });
    location.assign(linkTo(match.id));
    // The form stays busy until the page has gone, or a second Enter would make a second match.
    await new Promise((left) => addEventListener("pagehide", left, { once: true }));
  }

  /** @type {(title: string, label: HTMLElement) => HTMLElement} */
  const explained = (title, label) => Object.assign(label, { title });
  const fields = el(
    "div",
    { className: "fields" },
    field("Rules", rules),
    field("Players to start", numbers.min_players),
    field("Ticks (0: endless)", numbers.ticks),
    field("Seconds per tick", numbers.tick_seconds),
    explained("Lockstep ends a tick as soon as every plan is in", field("Pacing", pacing)),
    field("Starting Units", numbers.starting_units),
    explained(
      "A number lets anyone watch, that many ticks late",
      field("Public view's delay", numbers.spectator_delay),
    ),
    field("Seed", seed),
    field("Lockstep: time bank, s", numbers.time_bank_seconds),
    field("Added each tick, s", numbers.time_increment_seconds),
  );
  const settingsForm = form(
    create,
    fields,
    el("label", { className: "check" }, open, "Anyone may join"),
    el("label", { className: "check" }, publicStandings, "Public standings before the end"),
    el("button", { className: "primary" }, "Create match"),
  );
  return el("div", { className: "new-match" }, fileForm, settingsForm);
}
