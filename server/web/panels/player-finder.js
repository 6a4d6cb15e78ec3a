import { el } from "../dom.js";
import { urlOf } from "../links.js";

const MOST_SUGGESTIONS = 20;
const PATIENCE_MS = 5000;

/** A box that finds a player by its name, or by a part of it. */
export class PlayerFinder {
  /** @type {(names: string[]) => void} Called with every name, in the order of joining. */
  onNames = () => {};

  #input = el("input", {
    type: "search",
    placeholder: "Find a player",
    ariaLabel: "Find a player",
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: false,
  });
  #suggestions = el("datalist", { id: "player-names" });
  #problem = el("output", { className: "bad" });
  /** @type {string[] | null} */
  #names = null;
  #matchId;
  #pick;

  /**
   * @param {string} matchId
   * @param {(name: string) => void} pick
   */
  constructor(matchId, pick) {
    this.#matchId = matchId;
    this.#pick = pick;
    this.#input.setAttribute("list", this.#suggestions.id);
    this.#input.onfocus = () => this.loadNames();
    this.#input.onblur = () => this.#problem.replaceChildren();
    this.#input.oninput = (event) => {
      this.#problem.replaceChildren();
      this.#suggest();
      const wasSuggestion =
        !(event instanceof InputEvent) || event.inputType === "insertReplacementText";
      if (wasSuggestion) this.#find();
    };
    this.element = el(
      "form",
      { className: "finder", role: "search" },
      this.#input,
      this.#suggestions,
      this.#problem,
    );
    this.element.onsubmit = async (event) => {
      event.preventDefault();
      if (!this.#matching().length) await this.loadNames();
      this.#find();
    };
  }

  /** Frames list only the leading players, so the names come from the API. */
  async loadNames() {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const { players } = await fetch(urlOf(`api/matches/${this.#matchId}`), { signal })
      .then((answer) => answer.json())
      .catch(() => ({}));
    if (!players) return;
    this.#names = players;
    this.#suggest();
    this.onNames(players);
  }

  /** @param {string} problem */
  complain(problem) {
    this.#problem.textContent = problem;
  }

  #matching() {
    const typed = this.#input.value.trim().toLowerCase();
    return (this.#names ?? []).filter((name) => name.toLowerCase().includes(typed));
  }

  #suggest() {
    const names = this.#matching().slice(0, MOST_SUGGESTIONS);
    this.#suggestions.replaceChildren(...names.map((value) => el("option", { value })));
  }

  #find() {
    const [typed, names] = [this.#input.value.trim(), this.#matching()];
    if (!typed) return;
    const name =
      names.find((name) => name === typed) ??
      names.find((name) => name.toLowerCase() === typed.toLowerCase() || names.length === 1);
    if (name) {
      this.#input.value = "";
      this.#input.blur();
      this.#pick(name);
    } else if (names.length) {
      this.#problem.textContent = `${names.length} players match. Type more of the name.`;
    } else {
      this.#problem.textContent = this.#names
        ? `No player's name has “${typed}” in it.`
        : "The names could not be loaded. Try again.";
    }
  }
}
