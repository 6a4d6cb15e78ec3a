// The play page's buttons and lists. They are changed in place, because replacing a button in
// the middle of a click would swallow the click.

import { el, section } from "../dom.js";
import { groundLegend, icon, legend } from "../panels/legend.js";
import { plain } from "../text/status.js";
import { commandsOf, DIRECTION_KEYS, unitTypesOf } from "./commands.js";
import { capacity, price, upkeep } from "./economy.js";
import { hint, zoneWarning } from "./hints.js";
import { Prompt } from "./prompt.js";
import { Score } from "./score.js";

/** @import { MatchLayout } from "../layout.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Piece, Rules } from "../protocol/types.js" */
/** @import { Controls } from "./controls.js" */
/** @import { Game } from "./game.js" */

/** With less of the board than this on screen, the prompt leaves it for the screen's edge. */
const PROMPT_ROOM_PX = 160;

/** @param {string} key */
const kbd = (key) => el("kbd", {}, key);

export class Panels {
  #stock = el("p", { id: "stock" });
  #builds = el("div", { className: "builds" });
  #roster = el("div", { id: "roster" });
  /** @type {Map<string, HTMLButtonElement>} */
  #rows = new Map();
  #subject = el("b", { id: "selected" });
  #hint = el("span", { id: "hint" });
  #commands = el("div", { id: "commands" });
  #commandsKind = "";
  #endTurn = el("button", { id: "end-turn", className: "primary", disabled: true });
  #endTurnWords = el("span", {}, "End turn");
  #zone = el("p", { id: "zone", className: "notice" });
  #score = new Score();
  #prompt;
  #game;
  #controls;
  #colour;
  #act;

  /**
   * @param {MatchLayout} layout
   * @param {import("../protocol/types.js").Message} welcome
   * @param {Game} game
   * @param {Controls} controls
   * @param {import("./log.js").Log} log
   * @param {(handler: (scene: Scene) => void) => void} act Runs a handler, then redraws.
   */
  constructor(layout, { rules, settings, player }, game, controls, log, act) {
    this.#game = game;
    this.#controls = controls;
    this.#colour = layout.palette.of(player);
    this.#act = act;
    this.#prompt = new Prompt(game, controls, act);
    const anchor = el("div", { className: "prompt-anchor" }, this.#prompt.element);
    layout.board.element.after(anchor);
    layout.board.element.append(el("div", { className: "warnings" }, this.#zone, log.alert));
    new IntersectionObserver(
      (changes) => layout.stage.classList.toggle("scrolled", !changes.at(-1)?.isIntersecting),
      { rootMargin: `-${PROMPT_ROOM_PX}px 0px 0px` },
    ).observe(anchor);
    unitTypesOf(rules).forEach((type, place) => {
      const onclick = () => act((scene) => controls.build(scene, type));
      const parts = [icon(type, this.#colour), plain(type), el("small"), kbd(String(place + 1))];
      this.#builds.append(el("button", { title: `Build a ${plain(type)}`, onclick }, ...parts));
    });
    this.#endTurn.append(this.#endTurnWords, kbd("Space"));
    this.#endTurn.onclick = () => act(() => game.outbox.endTurn());
    if (settings.pacing === "lockstep") layout.extras.append(this.#endTurn);
    const line = el("p", {}, this.#subject, this.#hint);
    layout.stage.append(el("div", { className: "deck" }, line, this.#commands));
    layout.sidebar.append(
      section(`Playing as ${player}`, this.#stock, this.#builds),
      section("Your score", this.#score.element),
      section("Your objects", this.#roster),
      section("What happened", log.element),
      section("Keys", keyTable(rules)),
      section("Legend", legend(), groundLegend(rules)),
    );
  }

  /** @param {Scene} scene */
  show(scene) {
    const { outbox, savedState } = this.#game;
    const { selected } = this.#controls;
    this.#showStock(scene);
    this.#score.show(scene);
    this.#prompt.show(scene);
    this.#showRoster(scene);
    this.#showCommands(scene.rules, selected?.type ?? "");
    this.#subject.textContent = selected ? savedState.nameOf(selected.id) : "";
    this.#hint.textContent = hint(scene, this.#game, this.#controls);
    this.#zone.textContent = zoneWarning(scene);
    this.#endTurn.disabled = outbox.isFinal;
    this.#endTurnWords.textContent = outbox.isFinal ? "Waiting for the others" : "End turn";
  }

  /** @param {Scene} scene */
  #showStock({ rules, resources = 0 }) {
    const units = this.#game.own.filter((piece) => piece.type !== "CORE").length;
    const most = capacity(rules, units);
    this.#stock.replaceChildren(
      el("b", {}, String(resources)),
      `${most ? ` of ${most}` : ""} resources · ${units} ${units === 1 ? "Unit" : "Units"}`,
      rules.upkeep_tier_units ? ` · upkeep ${upkeep(rules, units)}` : "",
    );
    this.#builds.querySelectorAll("small").forEach((tag, place) => {
      const cost = price(rules, unitTypesOf(rules)[place], units);
      tag.textContent = `costs ${cost}`;
      tag.className = cost > resources ? "bad" : "quiet";
    });
  }

  /** @param {Scene} scene */
  #showRoster({ rules, beacon }) {
    const { own, orders } = this.#game;
    const { selected } = this.#controls;
    this.#rows = new Map(
      own.map((piece) => [piece.id, this.#rows.get(piece.id) ?? this.#row(piece)]),
    );
    const rows = [...this.#rows.values()];
    own.forEach((piece, place) => {
      const [, , state, order] = rows[place].children;
      const { by, words } = orders.describe(piece);
      const notes = [
        `${piece.hp}/${rules.kinds[piece.type].hp} HP`,
        piece.type === "CORE" && `shield ${piece.shield ?? 0}`,
        piece.cargo && `carrying ${piece.cargo}`,
        beacon.carrier_id === piece.id && "★",
      ];
      state.textContent = notes.filter(Boolean).join(" · ");
      Object.assign(order, { textContent: words, className: `order by-${by}` });
      const isNewlySelected = piece === selected && rows[place].ariaPressed !== "true";
      rows[place].ariaPressed = String(piece === selected);
      if (isNewlySelected) this.#reveal(rows[place]);
    });
    const shown = this.#roster.children;
    if (rows.length !== shown.length || rows.some((row, place) => row !== shown[place])) {
      this.#roster.replaceChildren(...rows);
    }
  }

  /** @param {HTMLElement} row Only the list scrolls: on a phone, the board must stay in view. */
  #reveal(row) {
    const [list, item] = [this.#roster.getBoundingClientRect(), row.getBoundingClientRect()];
    this.#roster.scrollTop += Math.min(item.top - list.top, Math.max(0, item.bottom - list.bottom));
  }

  /** @param {Piece} piece */
  #row(piece) {
    return el(
      "button",
      { onclick: () => this.#act(() => this.#controls.select(piece)) },
      icon(piece.type, this.#colour),
      el("b", {}, this.#game.savedState.nameOf(piece.id)),
      el("small", { className: "quiet" }),
      el("span"),
    );
  }

  /**
   * @param {Rules} rules
   * @param {string} kind Empty if nothing is selected.
   */
  #showCommands(rules, kind) {
    if (kind === this.#commandsKind) return;
    this.#commandsKind = kind;
    if (!kind) return this.#commands.replaceChildren();
    /** @type {(label: string, key: string, handler: (scene: Scene) => void) => HTMLElement} */
    const button = (label, key, handler) =>
      el("button", { onclick: () => this.#act(handler) }, label, kbd(key));
    this.#commands.replaceChildren(
      ...commandsOf(rules, kind).map((command) =>
        button(command.label, command.key, (scene) => this.#controls.choose(scene, command)),
      ),
      button("Take back", "Backspace", () => this.#controls.takeBack()),
    );
  }
}

/** @param {Rules} rules */
function keyTable(rules) {
  const steps = Object.keys(DIRECTION_KEYS).filter((direction) => direction in rules.directions);
  /** @type {[string[], string][]} */
  const entries = [
    [["N", "C"], "Select the next object, or the Core"],
    [steps.map((direction) => DIRECTION_KEYS[direction]), "Take a step"],
    [["←", "↑", "↓", "→"], "Pick a cell"],
    [["T"], "Pick the Beacon's cell"],
    [["Enter", "Esc"], "Confirm, or cancel"],
  ];
  const rows = entries.flatMap(([keys, about]) => [
    el("dt", {}, ...keys.map(kbd)),
    el("dd", {}, about),
  ]);
  return el("dl", { className: "keys" }, ...rows);
}
